#pragma once

#include "libcore/base/fields.hpp"

namespace ompitool {

/// Something that a result does not speak for. "0 errors" claims only what was looked at.
struct Unexamined {
  std::string what;
  std::string why;

  bool operator==(const Unexamined&) const = default;

  OMPITOOL_FIELDS(what, why)
};
using NotChecked = std::vector<Unexamined>;

}  // namespace ompitool
