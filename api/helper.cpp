#include "libcore/base/helper.hpp"

#include <ompitool/internal.hpp>

namespace ompitool {

int run_helper_task(const char* name) {
  return perform_helper_task(name);
}

}  // namespace ompitool
