#include "cli/render/terminal.hpp"
#include "cli/views.hpp"

namespace ompitool::cli {
namespace {

std::string select_remarks(const Json& report, bool explain) {
  std::string text;
  if (explain) {
    std::vector<Strings> rows;
    for (const auto& candidate : member(report, "candidates")) {
      rows.insert(candidate.at("outcome") == "won" ? rows.begin() : rows.end(),
                  {shown(candidate, "outcome"), shown(candidate, "path") + ": " + shown(candidate, "reason")});
    }

    text = table(rows, "l", "", false);
    text += not_checked_text(report);
    if (!report.at("left_to_user").empty()) {
      text += "left as the user set them: " + shown(report, "left_to_user") + "\n";
    }
  }

  return text + findings_text(report.at("findings"));
}

}  // namespace

View select_view() {
  return {[](const Json& report) { return text_of(report, "text"); }, {"candidates"}, nullptr, select_remarks};
}

}  // namespace ompitool::cli
