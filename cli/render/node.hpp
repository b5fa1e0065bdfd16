#pragma once

#include "libcore/base/json.hpp"

namespace ompitool::cli {

/// A snapshot on one screen.
std::string inventory_text(const Json& snapshot);

}  // namespace ompitool::cli
