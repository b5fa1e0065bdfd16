// An existing profile, measured against the defaults again.
#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "profiles/export/export.hpp"
#include "profiles/tune/trial_rules.hpp"

namespace ompitool {
namespace {

constexpr const char* tune_again = "tune again: ompitool tune -o NEW.yaml";

Finding harm_finding(const Json& rows) {
  const Json& worst =
      *std::min_element(rows.begin(), rows.end(), [](const Json& a, const Json& b) { return a["gain"] < b["gain"]; });
  return {"tune.profile-harms", Severity::error, "the profile does harm",
          fmt::format("{}{} is {:.2f}x slower", text_of(worst, "metric"),
                      worst["bytes"] == 0 ? "" : " at " + format_size(worst["bytes"]), 1 / worst["gain"].get<double>()),
          tune_again};
}

/// False if the time ran out before a verdict.
bool check_with(Tuner& tuner, const Bench& bench, const Config& config, double until) {
  const Config& base = tuner.request.fixed;
  Search search(tuner.hooks_for(bench, base), until, tuner.journal->seed());
  tuner.progress.step("measuring the profile against the defaults: " + bench.name);
  const Comparison comparison = search.confirm(base, config, {}, 0.02, Search::Patience::to_the_end)[0];
  static const std::map<Ruling, std::string> outcomes = {{Ruling::better, "improved"},
                                                         {Ruling::no_gain, "no gain"},
                                                         {Ruling::harmful, "harmful"},
                                                         {Ruling::failed, "failed"},
                                                         {Ruling::undecided, "out of time"}};
  const Json rows = comparison_rows(bench.metrics, comparison, tuner.request.higher_is_better);
  tuner.stages.push_back({.name = bench.name,
                          .outcome = outcomes.at(comparison.outcome),
                          .launches = search.launches(),
                          .pairs = comparison.pairs,
                          .results = rows});
  if (comparison.outcome == Ruling::failed)
    tuner.findings.push_back({"tune.profile-fails", Severity::error, "the profile no longer works",
                              search.rejected().begin()->second, tune_again});
  if (comparison.outcome == Ruling::harmful) tuner.findings.push_back(harm_finding(rows));
  return comparison.outcome == Ruling::failed || comparison.pairs >= fewest_pairs;
}

/// The profile's settings as this MPI names them. One that is already installed must not be its own baseline.
Config settings_to_check(Tuner& tuner, Profile profile) {
  const bool has_rules = !std::exchange(profile.collectives, {}).empty();
  profile = prepare_for(profile, {"sh", series_of(tuner.mpi)}, tuner.findings);
  Config config = tuner.request.fixed;
  for (const auto& setting : profile.env) {
    config[setting.name] = setting.value;
    if (environment_value(setting.name.c_str()) == setting.value && !tuner.request.fixed.contains(setting.name))
      throw bad_input("{0} is already set in this shell, so the defaults cannot be measured; run: unset {0}",
                      setting.name);
  }
  for (const auto& setting : profile.mca) {
    const std::string variable = "OMPI_MCA_" + setting.name;
    config[variable] = setting.value;
    if (const Parameter* parameter = tuner.parameter_of(variable);
        parameter != nullptr && tuner.starts_at(variable, setting.value))
      tuner.resets[variable] = parameter->default_value;
  }
  for (const char* variable :
       {"OMPI_MCA_coll_tuned_dynamic_rules_filename", "OMPI_MCA_coll_han_dynamic_rules_filename"})
    if (has_rules && !tuner.starting_value(variable).empty()) tuner.resets[variable] = "";
  return config;
}

/// A job is judged as it was when the profile was made; a rate taken for a time would turn the verdict round.
void adopt_metric(TuneRequest& request, const Profile& profile) {
  for (const auto& evidence : request.command.empty() ? Json() : profile.evidence) {
    const std::string metric = text_of(evidence, "metric");
    if (metric.empty() || (!request.metric.empty() && request.metric != metric)) continue;
    request.metric = metric;
    request.higher_is_better = request.higher_is_better || text_of(evidence, "higher_is_better") == "true";
  }
}

/// The rank counts of --np, or else the smallest of each rule.
std::map<int, CollectiveRules> rules_by_ranks(const Tuner& tuner, const CollectiveRules& rules) {
  std::map<int, CollectiveRules> by_ranks;
  for (const auto& rule : rules) {
    if (rule.algorithm == 0 || !has(tuned_collectives, rule.collective)) continue;
    bool is_covered = false;
    for (const int ranks : tuner.rank_counts()) {
      if (std::cmp_less(ranks, rule.min_ranks) || std::cmp_greater(ranks, rule.max_ranks)) continue;
      by_ranks[ranks].push_back(rule);
      is_covered = true;
    }
    if (!is_covered && tuner.request.ranks.empty())
      by_ranks[static_cast<int>(std::clamp<std::uint64_t>(rule.min_ranks, 2, most_ranks))].push_back(rule);
  }
  return by_ranks;
}

std::optional<Bench> bench_for_rules(Tuner& tuner, int ranks, const CollectiveRules& rules, const Config& config) {
  const std::string stage = fmt::format("coll on {} ranks", ranks);
  if (!tuner.inspect(stage, tuner.shape(tuner.hosts(), ranks, tuner.request.fixed, 60))) return std::nullopt;
  const Firing firing = try_firing(tuner, tuner.shape(tuner.hosts(), ranks, tuner.request.fixed, 60), rules);
  std::vector<Metric> metrics;
  Strings idle;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const CollectiveRule& rule = rules[index];
    metrics.push_back(
        {rule.collective, std::max(rule.min_bytes, std::min<std::uint64_t>(rule.max_bytes / 2 + 1, 256 * KiB))});
    if (!firing.fired[index]) idle.push_back(title_of(rule));
  }
  if (!idle.empty() && !config.contains("OMPI_MCA_coll"))
    tuner.findings.push_back(
        {"tune.rule-idle", Severity::warning,
         fmt::format("{} of the rules for {} ranks do not fire: another component, such as han, takes these calls",
                     idle.size(), ranks),
         join(idle, "; "), tune_again});
  return collective_bench(tuner, ranks, metrics, {});
}

}  // namespace

Json check_profile(const Profile& written, TuneRequest request, const Progress& progress) {
  adopt_metric(request, written);
  Tuner tuner(request, progress);
  tuner.start();
  const Config config = settings_to_check(tuner, written);
  tuner.profile.add(config);
  tuner.profile.collectives = written.collectives;
  const Strings& hosts = tuner.hosts();
  std::vector<Bench> benches;
  if (config == request.fixed && written.collectives.empty()) {
    tuner.skip("check", "the profile has no settings and no rules, so there is nothing to measure", "nothing");
  } else if (!request.command.empty()) {
    benches.push_back(command_bench(tuner, "command"));
  } else {
    if (config != request.fixed)
      benches.push_back(
          point_to_point_bench(tuner, "one node", hosts.empty() ? Strings() : Strings{hosts[0]}, Span::node));
    if (config != request.fixed && hosts.size() > 1)
      benches.push_back(point_to_point_bench(tuner, "two hosts", {hosts[0], hosts[1]}, Span::unknown_network));
    for (const auto& [ranks, rules] : rules_by_ranks(tuner, written.collectives))
      if (auto bench = bench_for_rules(tuner, ranks, rules, config)) benches.push_back(std::move(*bench));
  }
  if (benches.empty() && !written.collectives.empty())
    throw unavailable("none of the profile's rules can be timed here; pass the --hosts and --np that it was made for");
  const TrialRules rules(written.collectives);
  Strings unfinished;
  for (std::size_t index = 0; index < benches.size(); ++index) {
    const double now = tuner.journal->clock();
    if (!check_with(tuner, benches[index], merged(config, rules.settings()),
                    now + (tuner.deadline() - now) / static_cast<double>(benches.size() - index)))
      unfinished.push_back(benches[index].name);
  }
  // A harm already shown is a verdict, whatever else is unfinished.
  if (!unfinished.empty() && find_by(tuner.findings, &Finding::severity, Severity::error) == nullptr)
    throw unavailable("a verdict needs {} pairs of launches, and the budget allowed fewer for: {}; raise --budget",
                      fewest_pairs, join(unfinished));
  Json report = tuner.report();
  report["checked"] = written.path;
  return report;
}

}  // namespace ompitool
