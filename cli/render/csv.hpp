#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/text.hpp"

namespace ompitool::cli {

/// The first of the report's lists that it has, with nested keys flattened: latency_us_median.
/// "stages/results" takes the results of every stage.
std::string to_csv(const Json& report, const Strings& tables);

}  // namespace ompitool::cli
