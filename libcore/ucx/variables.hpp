#pragma once

#include "libcore/params/registry.hpp"

namespace ompitool {

/// What `ucx_info -c -f` prints.
Registry parse_ucx_info(std::string_view output);

}  // namespace ompitool
