#pragma once

#include "libcore/findings/finding.hpp"

namespace ompitool {

/// Something that a result does not speak for. "0 errors" claims only what was looked at.
struct Unexamined {
  std::string what;
  std::string why;

  bool operator==(const Unexamined&) const = default;

  OMPITOOL_FIELDS(what, why)
};
using NotChecked = std::vector<Unexamined>;

/// The settings and files of which lint's findings say that it could not judge them.
NotChecked gaps_in_lint(const Findings& findings);

}  // namespace ompitool
