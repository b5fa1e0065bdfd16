#include <fmt/format.h>

#include "cli/render/charts.hpp"
#include "cli/render/terminal.hpp"
#include "cli/views.hpp"
#include "libcore/base/units.hpp"

namespace ompitool::cli {
namespace {

std::string times(const Json& gain) { return gain.is_number() ? fmt::format("{:.2f}", gain.get<double>()) : "?"; }

std::string stage_title(const Json& stage) {
  static const StringMap phrases = {{"defaults", "the defaults are already best"},
                                    {"out of time", "nothing was confirmed in the time"}};
  const std::string outcome = text_of(stage, "outcome");
  if (outcome == "skipped") return shown(stage, "name") + ": skipped";
  return fmt::format("{}: {} ({} launches{})", shown(stage, "name"), value_or(phrases, outcome, outcome),
                     shown(stage, "launches"),
                     stage.at("pairs") == 0 ? "" : ", " + shown(stage, "pairs") + " fresh pairs");
}

std::vector<Strings> result_rows(const Json& stage) {
  const bool compared = stage.value("pairs", 0) > 0;
  std::vector<Strings> rows = {compared ? Strings{"", "size", "before", "after", "", "gain", "99% interval"}
                                        : Strings{"", "size", "default", ""}};
  for (const auto& row : member(stage, "results")) {
    rows.push_back(
        {shown(row, "metric"), row.at("bytes") == 0 ? "" : format_size(row.at("bytes")), figure(row.at("before"))});
    append(rows.back(), compared ? Strings{figure(row.at("after")), shown(row, "unit"), times(row.at("gain")) + "x",
                                           times(row.at("gain_low")) + " to " + times(row.at("gain_high"))}
                                 : Strings{shown(row, "unit")});
  }
  return rows;
}

std::vector<Strings> setting_rows(const Json& report) {
  std::vector<Strings> rows = {{"setting", "value", "was", "gain", "memory on a full node"}};
  for (const auto& item : report.at("evidence").items()) {
    const Json &evidence = item.value(), &memory = member(evidence, "memory_cost");
    rows.push_back(
        {printable(item.key()), shown(evidence, "value"),
         evidence.contains("earlier_step") ? shown(evidence["earlier_step"], "value") : shown(evidence, "default"),
         times(evidence.at("gain")) + "x",
         memory.is_null() || memory.at("bytes_per_node") == 0
             ? ""
             : fmt::format("+{} at {} ranks", format_size(memory.at("bytes_per_node")),
                           shown(memory, "ranks_per_node"))});
  }
  return rows;
}

std::string tune_text(const Json& report) {
  std::string text;
  for (const auto& stage : report.at("stages")) {
    text += styled(stage_title(stage), "1") + "\n";
    if (!member(stage, "results").empty()) text += table(result_rows(stage), "lrrrlrr", "  ");
    for (const auto& rejection : member(stage, "rejected"))
      text +=
          fmt::format("  skipped {}: {}\n", shown(rejection, "settings"), shown(rejection, "reason").substr(0, 140));
    text += "\n";
  }
  if (!report.at("evidence").empty()) text += table(setting_rows(report), "lllrl") + "\n";
  text += findings_text(report.at("findings"));
  if (report.contains("checked")) return text + findings_tally(report.at("findings"));
  if (!text_of(report, "backup").empty())
    text += fmt::format("The earlier profile is kept as {}.\n", shown(report, "backup"));
  if (report.at("resumable") == true) text += "The measurements are kept: go on with --resume and a larger --budget.\n";
  const std::string path = shell_quote(shown(report, "profile"));
  if (report.at("evidence").empty())
    return text + fmt::format("Nothing was shown to beat the defaults. Wrote {}.\n", path);
  return text + fmt::format("Wrote {0}. To use it:\n  ompitool params export {0} --as {1}\n", path,
                            report.at("needs_environment") == true ? "sh" : "conf -o ~/.openmpi/mca-params.conf");
}

std::string tune_html(const Json& report) {
  std::string body = report.at("evidence").empty() ? "" : "<h2>Settings</h2>" + html_table(setting_rows(report));
  for (const auto& stage : report.at("stages")) {
    body += "<h2>" + html_escaped(stage_title(stage)) + "</h2>";
    std::vector<std::pair<std::string, std::vector<Series>>> plots;
    for (const auto& row : member(stage, "results")) {
      const std::string title = shown(row, "metric") + ", " + shown(row, "unit") + " (bars: 99% interval)";
      if (plots.empty() || plots.back().first != title) plots.push_back({title, {{"before"}, {"after"}}});
      const double before = row.at("before");
      const auto bound = [&](const char* key) {
        return !row.at(key).is_number()   ? 0
               : row.at("unit") == "MB/s" ? before * row.at(key).get<double>()
                                          : before / row.at(key).get<double>();
      };
      plots.back().second[0].points.push_back({row.at("bytes"), before});
      if (stage.at("pairs") != 0)
        plots.back().second[1].points.push_back(
            {row.at("bytes"), row.at("after"), bound("gain_low"), bound("gain_high")});
    }
    for (const auto& [title, series] : plots) body += svg_plot(title, series);
    if (!plots.empty()) body += html_table(result_rows(stage));
    for (const auto& rejection : member(stage, "rejected"))
      body += "<p>Skipped <code>" + html_escaped(shown(rejection, "settings")) +
              "</code>: " + html_escaped(shown(rejection, "reason")) + "</p>";
  }
  return html_page("Tuning", report, body);
}

}  // namespace

View tune_view() { return {tune_text, {"stages/results"}, tune_html}; }

}  // namespace ompitool::cli
