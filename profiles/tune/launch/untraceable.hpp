#pragma once

#include "libcore/base/text.hpp"

namespace ompitool {

/// For a command that ran well and left no trace: what the programs that it names, or that its script names, say of
/// the cause.
std::string why_no_trace(const Strings& command);

}  // namespace ompitool
