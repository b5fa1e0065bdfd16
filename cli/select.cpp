#include "cli/command.hpp"
#include "cli/render/terminal.hpp"

namespace ompitool::cli {
namespace {

std::string select_remarks(const Json& report, bool explain) {
  std::string text;
  if (explain) {
    std::vector<Strings> rows;
    for (const auto& candidate : member(report, "candidates"))
      rows.insert(candidate.at("outcome") == "won" ? rows.begin() : rows.end(),
                  {shown(candidate, "outcome"), shown(candidate, "path") + ": " + shown(candidate, "reason")});
    text = table(rows, "l", "", false);
    if (!report.at("left_to_user").empty())
      text += "left as the user set them: " + shown(report, "left_to_user") + "\n";
  }
  return text + findings_text(report.at("findings"));
}

}  // namespace

CommandSpec select_command() {
  return {
      "select",
      "Print the settings of the profile that fits this node now",
      "Safe in a prolog: it starts no process, prints only settings on standard output, and exits 0\nwhen nothing fits "
      "or a profile is damaged, unless --require or --strict.",
      "",
      {{"profiles", "DIR", "Where to look; may be repeated (default: the user's, the site's and the shipped folder)"},
       {"as", "sh|csh|slurm|provider", "The form (default: sh)"},
       {"explain", "", "Say on standard error why each profile won or lost"},
       {"prefer", "PROVIDER", "Providers or fabrics, best first, such as cxi,verbs,tcp"},
       {"require", "LIST", "Exit 1 unless the profile is `rdma`, or one of these providers or fabrics"},
       {"force", "", "Also print settings that the user has already set"},
       {"sysroot", "DIR", "Take the adapters from a copy of another machine's /sys"},
       strict_option},
      {"eval \"$(ompitool select)\"", "ompitool select --as slurm --prefer cxi,verbs,tcp", "ompitool select --explain"},
      select_profile,
      [](const Json& report) { return text_of(report, "text"); },
      {"candidates"},
      nullptr,
      select_remarks};
}

}  // namespace ompitool::cli
