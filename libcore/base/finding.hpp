#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/text.hpp"

namespace ompitool {

enum class Severity { error, warning, info };

struct Finding {
  /// Stable, and listed in docs/findings.md.
  std::string id;
  Severity severity = Severity::warning;
  std::string message;
  std::string evidence;
  std::string fix;
  /// The part of the fix that is a setting, by environment name: OMPI_MCA_btl, FI_PROVIDER.
  StringMap settings{};
  Strings hosts{};
  std::string file{};
  int line = 0;
};
using Findings = std::vector<Finding>;

OMPITOOL_DECLARE_JSON(Finding);

/// Settings as lines to paste into a shell.
std::string as_exports(const StringMap& settings);
/// The finding, with these settings as the start of its fix.
Finding fixed_by(Finding finding, StringMap settings);

}  // namespace ompitool
