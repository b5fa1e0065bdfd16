#include "profiles/tune/stages/reporting.hpp"

#include <fmt/format.h>

#include <cmath>

#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

std::optional<double> factor(double log_gain) {
  return std::isfinite(log_gain) ? std::optional(rounded(std::exp(log_gain))) : std::nullopt;
}

std::string unit_of(const Metric& metric) {
  static const StringMap units = {{"bandwidth", "MB/s"},
                                  {one_buffer_bandwidth, "MB/s"},
                                  {exchange_bandwidth, "MB/s"},
                                  {"wall time", "s"},
                                  {"run time", "s"},
                                  {"figure", ""}};
  return value_or(units, metric.name, "us");
}

StageOutcome outcome_of(const Search& search, const Climb& climb) {
  if (!climb.steps.empty()) {
    return StageOutcome::improved;
  }
  if (climb.out_of_time) {
    return StageOutcome::out_of_time;
  }
  if (search.has_measured_a_candidate()) {
    return StageOutcome::defaults;
  }

  return search.rejected().empty() ? StageOutcome::nothing_to_try : StageOutcome::no_candidate_ran;
}

EvidenceList evidence_of(const StageContext& context, const Workload& workload, const Climb& climb) {
  const Site& site = context.site;
  EvidenceList list;
  for (const auto& step : climb.steps) {
    for (const auto& [variable, value] : step.change) {
      MeasuredGain gain = gain_of(workload.method, workload.metrics, step.comparison);
      gain.value = value;
      gain.default_value = site.variables.starting_value(variable);
      gain.metric = site.request.metric;
      gain.higher_is_better = site.request.higher_is_better;
      if (step.change.size() > 1) {
        gain.measured_together = describe(step.change);
      }

      const SearchSpace space({variable.starts_with("UCX_") ? "ucx" : site.mpi.name()}, site.variables);
      gain.memory_cost = space.memory_cost(variable, value, site.cores(), site.request.hosts().size());

      // A second step on one variable was measured against the first, not against the default.
      const auto [entry, is_first] = list.try_emplace(std::string(without_prefix(variable, "OMPI_MCA_")));
      if (!is_first) {
        entry->second.earlier_step = entry->second.measured;
      }

      entry->second.measured = gain;
    }
  }

  return list;
}

std::string as_harm(const Metric& metric, const Change& change) {
  return fmt::format("{}{} is {:.2f}x slower", metric.name, metric.bytes == 0 ? "" : " at " + format_size(metric.bytes),
                     std::exp(-change.gain.estimate));
}

Strings variables_in(const std::vector<Dimension>& dimensions) {
  Strings names;
  for (const auto& dimension : dimensions) {
    for (const auto& choice : dimension) {
      for (const auto& variable : keys_of(choice)) {
        add_unique(names, std::string(without_prefix(variable, "OMPI_MCA_")));
      }
    }
  }

  return names;
}

}  // namespace

double rounded(double value) {
  return std::stod(fmt::format("{:.3g}", value));
}

StageResult skipped(const std::string& stage, const std::string& reason, const std::string& fix) {
  return {.report = {stage, StageOutcome::skipped, reason},
          .findings = {{"tune.skipped", Severity::warning, fmt::format("the {} stage recommends nothing", stage),
                        reason, fix}},
          .not_checked = {{"the " + stage + " stage", reason}}};
}

std::optional<StageResult> skipped_if_crowded(const std::string& stage, const Inspection& job) {
  if (job.crowded_host.empty()) {
    return std::nullopt;
  }

  return skipped(stage, job.crowded_host + " has more ranks than cores, so its timings mean nothing",
                 "use fewer ranks (--np) or more hosts");
}

std::optional<StageResult> skipped_if_too_late(const StageContext& context) {
  const double least_useful = std::min(8.0, 0.2 * context.site.request.budget);
  if (context.budget.deadline() - context.budget.now() >= least_useful) {
    return std::nullopt;
  }

  StageResult result =
      skipped(context.name, "the budget was spent on the stages before it", "raise --budget, or run it with --only");
  result.is_cut_short = true;
  return result;
}

void note_out_of_time(StageResult& result, const std::string& evidence, double seconds_needed) {
  result.is_cut_short = result.report.outcome != StageOutcome::improved;
  result.findings.push_back(
      {"tune.out-of-time", Severity::info,
       fmt::format("the {} stage could not try or confirm everything within the budget", result.report.name), evidence,
       fmt::format("raise --budget by about {:.0f}s", 10 * std::max(1.0, std::ceil(seconds_needed / 10)))});
}

StageResult result_of(const StageContext& context, Search& search, const Climb& climb,
                      const std::vector<Dimension>& dimensions) {
  const Workload& workload = search.workload();

  // With nothing to show, the table still gives the defaults' own figures.
  Comparison shown = climb.steps.empty() ? Comparison() : climb.overall;
  if (climb.steps.empty()) {
    for (const double cost : search.typical_costs(context.base)) {
      shown.metrics.push_back({cost, cost, {0, 0, 0}});
    }
  }

  StageResult result{.report = {.name = context.name,
                                .outcome = outcome_of(search, climb),
                                .variables = search.searched_variables(),
                                .settings = difference(climb.best, context.base),
                                .launches = search.launches(),
                                .pairs = shown.pairs,
                                .results = rows_of(workload.metrics, shown, context.site.request.higher_is_better),
                                .rejected = rejections_of(search, context.base),
                                .confidence = shown.confidence},
                     .evidence = evidence_of(context, workload, climb),
                     .findings = trade_offs(workload.metrics, shown)};

  const std::string stage = "the " + context.name + " stage";
  if (result.report.outcome == StageOutcome::nothing_to_try) {
    result.report.reason = "there is no other value to try here";
    result.not_checked.push_back({stage, result.report.reason});
  }

  if (result.report.outcome == StageOutcome::no_candidate_ran) {
    result.findings.push_back({"tune.skipped", Severity::warning, stage + " could measure no candidate",
                               search.rejected().begin()->second, "see why each was skipped, above"});
    result.not_checked.push_back({stage, "every candidate failed"});
  }

  if (!climb.out_of_time) {
    return result;
  }

  Strings untried = variables_in(dimensions);
  std::erase_if(untried, [&](const std::string& name) { return has(result.report.variables, name); });
  result.not_checked.push_back(
      {untried.empty() ? "some candidates of " + stage : join(untried) + " in " + stage, "the budget ran out"});
  std::size_t candidates = 0;
  for (const auto& dimension : dimensions) {
    candidates += dimension.size();
  }

  const double launch = search.seconds_for(context.base);
  note_out_of_time(result,
                   fmt::format("a launch takes {:.1f} s, and confirming one change takes at least {}", launch,
                               2 * the_rule.fewest_pairs),
                   launch * (2 * static_cast<double>(candidates) + the_rule.confirmation_launches()));
  return result;
}

std::vector<ResultRow> rows_of(const std::vector<Metric>& metrics, const Comparison& comparison,
                               bool higher_is_better) {
  std::vector<ResultRow> rows;
  for (std::size_t index = 0; index < comparison.metrics.size(); ++index) {
    const Metric& metric = metrics[index];
    const Change& change = comparison.metrics[index];
    const auto shown = [&](double cost) {
      if (unit_of(metric) == "MB/s") {
        return rounded(static_cast<double>(metric.bytes) / cost);
      }

      return rounded(higher_is_better ? 1 / cost : cost);
    };
    rows.push_back({metric.name, metric.bytes, unit_of(metric), shown(change.before), shown(change.after),
                    factor(change.gain.estimate).value_or(1), factor(change.gain.low), factor(change.gain.high)});
  }

  return rows;
}

MeasuredGain gain_of(const std::string& method, const std::vector<Metric>& metrics, const Comparison& comparison) {
  MeasuredGain measured{.gain = factor(comparison.gain.estimate),
                        .confidence_interval = {factor(comparison.gain.low), factor(comparison.gain.high)},
                        .confidence = comparison.confidence,
                        .pairs = comparison.pairs,
                        .method = method + "; interleaved launches, confirmed on fresh pairs"};
  for (std::size_t index = 0; index < metrics.size(); ++index) {
    if (const Interval& gain = comparison.metrics[index].gain;
        metrics[index].bytes > 0 && (gain.low > 0 || gain.high < 0)) {
      measured.sizes.emplace_back(metrics[index].name + " " + format_size(metrics[index].bytes),
                                  rounded(std::exp(gain.estimate)));
    }
  }

  return measured;
}

std::vector<Rejection> rejections_of(const Search& search, const Config& base) {
  std::vector<Rejection> rejections;
  for (const auto& [config, reason] : search.rejected()) {
    rejections.push_back({describe(difference(config, base)), reason});
  }

  return rejections;
}

std::string worst_harm(const std::vector<Metric>& metrics, const Comparison& comparison) {
  const auto severity = [&](std::size_t index) {
    const Change& change = comparison.metrics[index];
    return std::pair(change.is_harmed, -change.gain.estimate);
  };
  std::size_t worst = 0;
  for (std::size_t index = 1; index < comparison.metrics.size(); ++index) {
    if (severity(index) > severity(worst)) {
      worst = index;
    }
  }

  return as_harm(metrics.at(worst), comparison.metrics.at(worst));
}

Findings trade_offs(const std::vector<Metric>& metrics, const Comparison& comparison) {
  Strings losses;
  for (std::size_t index = 0; index < comparison.metrics.size(); ++index) {
    const Change& change = comparison.metrics[index];
    if (metrics[index].is_advisory && change.gain.estimate < -std::log(the_rule.plain_harm)) {
      losses.push_back(as_harm(metrics[index], change));
    }
  }

  if (losses.empty()) {
    return {};
  }

  return {{"tune.trade-off", Severity::info,
           "a stream that sends one unchanged buffer over and over, as osu_bw does, gets slower; fresh data does not",
           join(losses, "; "),
           "nothing, unless your applications send like that; to be sure: tune --check PROFILE -- COMMAND"}};
}

}  // namespace ompitool
