#include "libcore/base/finding.hpp"

#include <fmt/format.h>

namespace ompitool {

std::string as_exports(const StringMap& settings) {
  Strings lines;
  for (const auto& [name, value] : settings) lines.push_back(fmt::format("export {}={}", name, shell_quote(value)));
  return join(lines, "\n");
}

Finding fixed_by(Finding finding, StringMap settings) {
  if (!settings.empty()) finding.fix = as_exports(settings) + (finding.fix.empty() ? "" : "\n") + finding.fix;
  finding.settings = std::move(settings);
  return finding;
}

}  // namespace ompitool
