#pragma once

#include "libcore/findings/finding.hpp"
#include "libcore/params/configuration.hpp"

namespace ompitool {

/// The variables of the UCX that this libucp belongs to; empty means the system's. It is asked in a helper, so
/// ucx_info need not be installed. What a ucx.conf sets counts as the default. Throws Error if there is no UCX.
Registry list_ucx_variables(const std::string& libucp, double timeout);
/// What UCX prints as its documented configuration, as with `ucx_info -c -f`.
Registry parse_ucx_info(std::string_view output);

}  // namespace ompitool
