#pragma once

#include "libcore/base/fields.hpp"
#include "libcore/base/text.hpp"

namespace ompitool {

enum class Severity { error, warning, info };
constexpr auto enum_names(Severity /*any*/) { return std::array{"error", "warning", "info"}; }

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

  void visit_fields(auto& visit) {
    visit("id", id);
    visit("severity", severity);
    visit("message", message);
    visit("evidence", evidence);
    visit("fix", fix);
    visit("settings", settings, IfEmpty::omit);
    visit("hosts", hosts, IfEmpty::omit);
    visit("file", file, IfEmpty::omit);
    visit("line", line, IfEmpty::omit);
  }
};
using Findings = std::vector<Finding>;

/// Settings as lines to paste into a shell.
std::string as_exports(const StringMap& settings);
/// The finding, with these settings as the start of its fix.
Finding fixed_by(Finding finding, StringMap settings);

}  // namespace ompitool
