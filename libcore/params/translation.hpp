#pragma once

#include "libcore/base/text.hpp"

namespace ompitool {

/// The same setting as the given series of Open MPI spells it. A name that moved to another
/// namespace comes back with its environment prefix. `from_series` is the one that it was written for, if that is
/// known.
std::pair<std::string, std::string> translate(const std::string& name, const std::string& value,
                                              const std::string& series, const std::string& from_series = "");
/// The setting that Open MPI refuses beside this one, such as the exclude list for an include list.
std::optional<std::string> opposite_list(const std::string& name);

}  // namespace ompitool
