#include <fmt/format.h>

#include "cli/render/charts.hpp"
#include "cli/render/terminal.hpp"
#include "cli/views.hpp"
#include "libcore/base/units.hpp"

namespace ompitool::cli {
namespace {

std::vector<Curve> curves(const Json& report, bool latency) {
  std::vector<Curve> series;
  for (const auto& result : report.at("results")) {
    if (series.empty() || series.back().name != text_of(result, "transport"))
      series.push_back({text_of(result, "transport")});
    series.back().points.push_back(
        {result.at("bytes"), latency ? result.at("latency_us").at("median") : result.at("bandwidth_mb_s")});
  }
  return series;
}

std::vector<Strings> detail_rows(const Json& report, const std::string& transport) {
  std::vector<Strings> rows = {{"size", "min us", "median", "mean", "p99", "p99.9", "max", "MB/s", "msg/s"}};
  for (const auto& result : report.at("results")) {
    if (result.at("transport") != transport) continue;
    rows.push_back({format_size(result.at("bytes"))});
    for (const auto& value : result.at("latency_us")) rows.back().push_back(figure(value));
    append(rows.back(), {figure(result.at("bandwidth_mb_s")), figure(result.at("messages_per_s"))});
  }
  return rows;
}

std::vector<Strings> side_by_side(const Json& report) {
  std::vector<Strings> rows = {{"size"}};
  for (const bool latency : {true, false}) {
    for (const auto& series : curves(report, latency)) {
      rows[0].push_back(series.name + (latency ? " us" : " MB/s"));
      rows.resize(series.points.size() + 1);
      for (std::size_t index = 0; index < series.points.size(); ++index) {
        if (rows[index + 1].empty())
          rows[index + 1] = {format_size(static_cast<std::uint64_t>(series.points[index].bytes))};
        rows[index + 1].push_back(figure(series.points[index].value));
      }
    }
  }
  return rows;
}

std::string transport_line(const Json& transport) {
  return fmt::format("{}: {}; peer {}{}{}", shown(transport, "transport"), shown(transport, "path"),
                     shown(transport, "peer"), transport.contains("cpus") ? "; CPUs " + shown(transport, "cpus") : "",
                     transport.contains("shared") ? " (sharing " + shown(transport, "shared") + ")" : "");
}

std::string pingpong_text(const Json& report) {
  if (report.contains("served")) return "served one session\n";
  const Json &findings = report.at("findings"), &conditions = report.at("conditions");
  if (report.contains("pairs"))
    return fmt::format("{} pair(s) in {} round(s) over {}{}\n{}\n", report.at("pairs").size(),
                       shown(conditions, "rounds"), shown(conditions, "transport"),
                       text_of(conditions, "path").empty() ? "" : "; " + shown(conditions, "path"),
                       terminal_heat_map(report)) +
           closing_text(report);
  std::string text;
  const Json& transports = report.at("transports");
  for (const auto& transport : transports) text += transport_line(transport) + "\n";
  if (transports.empty()) return findings_text(findings);
  const bool latency = conditions.at("mode") == "latency";
  text += fmt::format("{} {}, payload {}; latency is {}{}\n\n", shown(conditions, "op"), shown(conditions, "mode"),
                      shown(conditions, "payload"),
                      conditions.at("op") == "send" ? "half a round trip" : "one completed operation",
                      conditions.at("verified") == true ? "; every byte checked" : "");
  text +=
      table(transports.size() == 1 ? detail_rows(report, transports[0].at("transport")) : side_by_side(report), "r");
  return text + terminal_plot(latency ? "median latency, us" : "bandwidth, MB/s", curves(report, latency)) +
         findings_text(findings);
}

std::string pingpong_html(const Json& report) {
  if (report.contains("pairs")) return html_page("All pairs", report, svg_heat_map(report));
  if (report.contains("served"))
    return html_page("Ping-pong", report, "<p>This end only served; the other one has the figures.</p>");
  std::string body =
      svg_plot("Median latency, us", curves(report, true)) + svg_plot("Bandwidth, MB/s", curves(report, false));
  for (const auto& transport : report.at("transports"))
    body += "<h2>" + html_escaped(transport_line(transport)) + "</h2>" +
            html_table(detail_rows(report, transport.at("transport")));
  return html_page("Ping-pong", report, body);
}

}  // namespace

View pingpong_view() { return {pingpong_text, {"pairs", "results"}, pingpong_html}; }

}  // namespace ompitool::cli
