// A program with a busy thread that uses the library. It exits 9 if the library copies the process with fork().
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <ompitool/ompitool.hpp>
#include <string>
#include <thread>

int main() {
  pthread_atfork([] { _exit(9); }, nullptr, nullptr);
  std::atomic<bool> is_done = false;
  std::thread busy([&] {
    while (!is_done) {
      std::cerr << std::string(4096, ' ').substr(4096);
      usleep(50);
    }
  });
  std::cout << ompitool::probe({}).value("/snapshot/single_copy/cma") << " "
            << ompitool::dump_providers(ompitool::Options().add("provider", "shm").add("verify"))
                   .value("/providers/0/verified")
            << " "
            << ompitool::pingpong(ompitool::Options().add("transport", "shm,tcp").add("sizes", "8")).size("/results")
            << "\n";
  is_done = true;
  busy.join();
  return 0;
}
