// Uses the installed library: diagnoses this node, resolves a parameter and times a ping-pong.
#include <iostream>
#include <ompitool/ompitool.hpp>

int main() {
  try {
    const ompitool::Report node = ompitool::probe({});
    std::cout << "cores: " << node.value("/snapshot/processors/cores") << "\n";
    for (std::size_t index = 0; index < node.size("/findings"); ++index) {
      std::cout << "finding: " << node.value("/findings/" + std::to_string(index) + "/message") << "\n";
    }

    std::cout << "eager limit: "
              << ompitool::params_show(ompitool::Options().add("argument", "btl_vader_eager_limit")).value("/value")
              << "\n";

    const ompitool::Report speed = ompitool::pingpong(ompitool::Options().add("transport", "shm").add("sizes", "8"));
    std::cout << "latency in us: " << speed.value("/results/0/latency_us/median") << "\n";
    return 0;
  } catch (const ompitool::Error& error) {
    std::cerr << error.what() << "\n";
    return static_cast<int>(error.status());
  }
}
