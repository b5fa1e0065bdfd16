#include "profiles/tune/search/rule.hpp"

#include <cmath>

namespace ompitool {
namespace {

bool shows_harm(const std::vector<double>& gains) {
  const Interval interval = paired_interval(gains, the_rule.harm_risk);
  const auto is_slower = [&](double by, double at_best) {
    return interval.estimate < -std::log(by) && interval.high < at_best;
  };
  return is_slower(the_rule.harm, -std::log(the_rule.sure_harm)) ||
         is_slower(the_rule.gross_harm, std::log(the_rule.gross_harm_doubt));
}

bool is_damning(const std::vector<double>& gains) {
  return gains.size() >= the_rule.fewest_damning_pairs &&
         *std::max_element(gains.begin(), gains.end()) < -std::log(the_rule.damning_harm);
}

void assess_harm(Change& change, const std::vector<double>& gains, const Demand& demand, bool is_bystander) {
  const auto [estimate, at_worst, at_best] = paired_interval(gains, the_rule.plain_harm_risk);

  // Doubts are settled on many metrics, so a small harm must be as sure as a gain.
  const bool is_sure = !demand.settles_doubts || at_best < 0 || estimate < -std::log(the_rule.gross_harm);
  const bool is_harmed = !is_bystander && is_sure && shows_harm(gains);
  const bool is_settled = is_damning(gains) || (is_harmed && estimate < -std::log(the_rule.plain_harm) &&
                                                at_best < -std::log(the_rule.sure_harm));

  change.is_plainly_harmed =
      at_best < -std::log(the_rule.plain_harm) || (demand.settles_doubts && !is_bystander && is_settled);
  change.is_harmed = change.is_plainly_harmed || is_harmed;
  change.looks_harmed = !is_bystander && estimate < -std::log(the_rule.harm);
}

Ruling ruling_on(const Comparison& comparison, const Demand& demand, bool gains_as_a_whole, bool last_look) {
  const auto any_metric = [&](const auto& holds) {
    return std::any_of(comparison.metrics.begin(), comparison.metrics.end(), holds);
  };
  const bool is_harmed = any_metric([](const Change& metric) { return metric.is_harmed; });
  const bool is_plainly_harmed = any_metric([](const Change& metric) { return metric.is_plainly_harmed; });

  // A doubtful harm earns more pairs first: among many metrics, one often looks bad by chance.
  if (is_plainly_harmed || (is_harmed && last_look)) {
    return Ruling::harmful;
  }

  const bool looks_harmed = any_metric([](const Change& metric) { return metric.looks_harmed; });
  const bool is_in_doubt = is_harmed || (demand.settles_doubts && looks_harmed && !last_look);
  const std::size_t pairs = comparison.pairs;
  const bool is_look = pairs >= demand.looks.fewest_pairs && demand.looks.risk_at(pairs, last_look) > 0;
  if (!demand.least_gain) {
    return !is_in_doubt && is_look ? Ruling::harmless : Ruling::undecided;
  }

  const double worth = std::log(*demand.least_gain);
  if (!is_in_doubt && gains_as_a_whole && comparison.gain.low > 0 && comparison.gain.estimate >= worth) {
    return Ruling::better;
  }

  // What is hopeless is given up early, and the sooner the worse it looks.
  const bool is_hopeless =
      (pairs >= 4 && comparison.gain.estimate < worth / 2) || (pairs >= 6 && comparison.gain.estimate < worth);
  const bool may_give_up = is_look || pairs < demand.looks.fewest_pairs;
  return (is_hopeless && may_give_up) || (last_look && is_look) ? Ruling::no_gain : Ruling::undecided;
}

}  // namespace

Comparison judge(const std::vector<TrialPair>& pairs, const Workload& workload, MetricGroup group, const Demand& demand,
                 bool last_look) {
  Comparison comparison{.pairs = pairs.size(), .confidence = demand.looks.confidence()};
  if (pairs.empty()) {
    return comparison;
  }

  const double risk = demand.looks.risk_at(pairs.size(), last_look);
  std::vector<double> mean_gains(pairs.size());
  std::vector<double> with_bystanders(pairs.size());
  double weights = 0;
  for (std::size_t metric = group.first; metric < group.first + group.count; ++metric) {
    const double weight = workload.metrics.at(metric).weight;
    const bool is_bystander = !demand.is_bystander.empty() && demand.is_bystander.at(metric);
    std::vector<double> before;
    std::vector<double> gains;
    for (const auto& [base, candidate] : pairs) {
      before.push_back(base.costs[metric]);
      gains.push_back(std::log(base.costs[metric] / candidate.costs[metric]));
      mean_gains[gains.size() - 1] += is_bystander ? 0 : weight * gains.back();
      with_bystanders[gains.size() - 1] += weight * gains.back();
    }

    weights += weight;
    const Interval gain = paired_interval(gains, risk);
    Change change{median(before), median(before) / std::exp(gain.estimate), gain};
    if (!workload.metrics[metric].is_advisory) {
      assess_harm(change, gains, demand, is_bystander);
    }

    comparison.metrics.push_back(change);
  }

  for (double& gain : mean_gains) {
    gain /= weights;
  }

  comparison.gain = paired_interval(mean_gains, risk);
  const bool gains_as_a_whole = paired_interval(with_bystanders, risk).estimate > 0;
  comparison.outcome = ruling_on(comparison, demand, gains_as_a_whole, last_look);
  return comparison;
}

bool are_comparable(const Trial& a, const Trial& b) {
  const auto [lower, higher] = std::minmax(a.condition, b.condition);
  return lower >= 0 && higher <= the_rule.like_conditions * lower;
}

}  // namespace ompitool
