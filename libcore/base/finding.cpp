#include "libcore/base/finding.hpp"

#include <fmt/format.h>

namespace ompitool {

NLOHMANN_JSON_SERIALIZE_ENUM(Severity,
                             {{Severity::info, "info"}, {Severity::warning, "warning"}, {Severity::error, "error"}})

void to_json(Json& json, const Finding& item) {
  json = {{"id", item.id},
          {"severity", item.severity},
          {"message", item.message},
          {"evidence", item.evidence},
          {"fix", item.fix}};
  if (!item.settings.empty()) json["settings"] = item.settings;
  if (!item.hosts.empty()) json["hosts"] = item.hosts;
  if (!item.file.empty()) json["file"] = item.file;
  if (item.line > 0) json["line"] = item.line;
}

void from_json(const Json& json,
               Finding& item){NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(OMPITOOL_JSON_GET, id, severity, message,
                                                                       evidence, fix, settings, hosts, file, line))}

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
