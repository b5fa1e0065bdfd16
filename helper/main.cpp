// The program in which the library does what may hang, crash or take over signals. See libcore/base/helper.hpp.
#include <unistd.h>

#include <ompitool/internal.hpp>

int main(int argc, char** argv) {
  // Not exit(): fabric libraries leave threads and handlers behind that can hang an orderly end.
  _exit(ompitool::run_helper_task(argc == 2 ? argv[1] : ""));
}
