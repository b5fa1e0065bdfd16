// Turns comparisons into what the report and the profile say.
#include <fmt/format.h>

#include <cmath>

#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

/// Three digits are all that these measurements hold.
Json rounded(double value) { return std::isfinite(value) ? Json(std::stod(fmt::format("{:.3g}", value))) : Json(); }

Json factor(double log_gain) { return std::isfinite(log_gain) ? rounded(std::exp(log_gain)) : Json(); }

}  // namespace

void to_json(Json& json, const StageReport& item) {
  json = {{"name", item.name},         {"outcome", item.outcome},   {"reason", item.reason},
          {"settings", item.settings}, {"launches", item.launches}, {"pairs", item.pairs},
          {"results", item.results},   {"rejected", item.rejected}};
}

Json Tuner::report() const {
  Json settings = Json::object(), rules = Json::array();
  for (const Settings* list : {&profile.mca, &profile.env})
    for (const auto& setting : *list) settings[setting.name] = setting.value;
  for (const auto& rule : profile.collectives) rules.push_back(rule_to_json(rule));
  std::size_t launches = 0;
  for (const auto& stage : stages) launches += stage.launches;
  return {{"conditions",
           {{"mpi", profile.tested},
            {"seconds", std::round(journal->clock() * 10) / 10},
            {"launches", launches},
            {"resumed_measurements", journal->replayed()}}},
          {"settings", settings},
          {"needs_environment", !profile.env.empty()},
          {"collectives", rules},
          {"evidence", profile.evidence.is_null() ? Json::object() : profile.evidence},
          {"stages", stages},
          {"findings", findings}};
}

Json comparison_rows(const std::vector<Metric>& metrics, const Comparison& comparison, bool higher_is_better) {
  Json rows = Json::array();
  for (std::size_t index = 0; index < comparison.metrics.size(); ++index) {
    const Metric& metric = metrics[index];
    const Change& change = comparison.metrics[index];
    const bool is_rate = metric.name == "bandwidth";
    const auto shown = [&](double cost) {
      return rounded(is_rate ? static_cast<double>(metric.bytes) / cost : higher_is_better ? 1 / cost : cost);
    };
    rows.push_back({{"metric", metric.name},
                    {"bytes", metric.bytes},
                    {"unit", is_rate                      ? "MB/s"
                             : metric.name == "wall time" ? "s"
                             : metric.name == "figure"    ? ""
                                                          : "us"},
                    {"before", shown(change.before)},
                    {"after", shown(change.after)},
                    {"gain", factor(change.gain.estimate)},
                    {"gain_low", factor(change.gain.low)},
                    {"gain_high", factor(change.gain.high)}});
  }
  return rows;
}

Json evidence_of(const Bench& bench, const std::vector<Metric>& metrics, const Comparison& comparison) {
  Json sizes = Json::object();
  for (std::size_t index = 0; index < metrics.size(); ++index)
    if (const Interval& gain = comparison.metrics[index].gain;
        metrics[index].bytes > 0 && (gain.low > 0 || gain.high < 0))
      sizes[metrics[index].name + " " + format_size(metrics[index].bytes)] = factor(gain.estimate);
  return {{"gain", factor(comparison.gain.estimate)},
          {"confidence_interval", {factor(comparison.gain.low), factor(comparison.gain.high)}},
          {"pairs", comparison.pairs},
          {"sizes", sizes},
          {"method", bench.method + "; interleaved launches, confirmed on fresh pairs"}};
}

Json memory_cost(Tuner& tuner, const std::string& variable, const std::string& value) {
  const auto number = [&](const std::string& text) {
    return static_cast<std::int64_t>(std::strtoll(text.c_str(), nullptr, 0));
  };
  const std::int64_t cores = tuner.nodes[0].processors ? tuner.nodes[0].processors->cores : 1;
  const std::int64_t remote_peers =
      cores * std::max<std::int64_t>(1, static_cast<std::int64_t>(tuner.hosts().size()) - 1);
  const Parameter* parameter = tuner.parameter_of(variable);
  const std::string prefix = parameter != nullptr ? "OMPI_MCA_btl_" + parameter->component + "_" : "";
  const auto own = [&](const char* name) { return number(tuner.starting_value(prefix + name)); };
  std::int64_t copies = 0;
  std::string basis = "no buffer that we know of depends on it";
  if (variable == prefix + "eager_limit" || variable == prefix + "max_send_size")
    std::tie(copies, basis) =
        std::pair{own("free_list_num"), "the fragments that each rank starts with; more are made under load"};
  if (variable == prefix + "fbox_size")
    std::tie(copies, basis) =
        std::pair{std::min(cores - 1, own("fbox_max")), "one fast box for each busy peer on the node"};
  if (variable == prefix + "segment_size")
    std::tie(copies, basis) = std::pair{1, "one segment in /dev/shm for each rank"};
  if (variable == prefix + "sndbuf" || variable == prefix + "rcvbuf")
    std::tie(copies, basis) = std::pair{remote_peers, "at most, one socket buffer for each rank on the other hosts"};
  std::int64_t growth = std::max<std::int64_t>(0, number(value) - number(tuner.starting_value(variable)));
  if (variable == prefix + "links")
    std::tie(copies, basis, growth) =
        std::tuple{remote_peers, "one endpoint cache for each further socket, beside the kernel's buffers",
                   growth * own("endpoint_cache")};
  return {{"bytes_per_rank", growth * copies},
          {"ranks_per_node", cores},
          {"bytes_per_node", growth * copies * cores},
          {"basis", basis}};
}

Json rejections_of(const Search& search, const Config& base) {
  Json rejected = Json::array();
  for (const auto& [config, reason] : search.rejected())
    rejected.push_back({{"settings", describe(difference(config, base))}, {"reason", reason}});
  return rejected;
}

}  // namespace ompitool
