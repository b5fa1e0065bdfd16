#include "libcore/findings/finding.hpp"

#include <fmt/format.h>

namespace ompitool {

std::string as_exports(const StringMap& settings) {
  Strings lines;
  for (const auto& [name, value] : settings) {
    lines.push_back(fmt::format("export {}={}", name, shell_quote(value)));
  }

  return join(lines, "\n");
}

void sort_by_severity(Findings& findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
}

Finding fixed_by(Finding finding, StringMap settings) {
  if (!settings.empty()) {
    finding.fix = as_exports(settings) + (finding.fix.empty() ? "" : "\n") + finding.fix;
  }

  finding.settings = std::move(settings);
  return finding;
}

}  // namespace ompitool
