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

Ruling ruling_on(const Comparison& comparison, double least_gain, bool last_look) {
  const auto& metrics = comparison.metrics;
  const bool is_harmed =
      std::any_of(metrics.begin(), metrics.end(), [](const Change& metric) { return metric.is_harmed; });
  const bool is_plainly_harmed = std::any_of(metrics.begin(), metrics.end(), [](const Change& metric) {
    return metric.gain.high < -std::log(the_rule.plain_harm);
  });
  // A doubtful harm earns more pairs first: among many metrics, one often looks bad by chance.
  if (is_plainly_harmed || (is_harmed && last_look)) return Ruling::harmful;

  const double worth = std::log(least_gain);
  if (!is_harmed && comparison.gain.low > 0 && comparison.gain.estimate >= worth) return Ruling::better;

  // What is hopeless is given up early, and the sooner the worse it looks.
  const std::size_t pairs = comparison.pairs;
  const bool is_hopeless =
      (pairs >= 4 && comparison.gain.estimate < worth / 2) || (pairs >= 6 && comparison.gain.estimate < worth);
  return is_hopeless || (last_look && pairs >= the_rule.fewest_pairs) ? Ruling::no_gain : Ruling::undecided;
}

}  // namespace

Comparison judge(const std::vector<TrialPair>& pairs, const Workload& workload, MetricGroup group, double least_gain,
                 bool last_look) {
  Comparison comparison{.pairs = pairs.size()};
  if (pairs.empty()) return comparison;

  std::vector<double> mean_gains(pairs.size());
  double weights = 0;
  for (std::size_t metric = group.first; metric < group.first + group.count; ++metric) {
    const double weight = workload.metrics.at(metric).weight;
    std::vector<double> before;
    std::vector<double> gains;
    for (const auto& [base, candidate] : pairs) {
      before.push_back(base.costs[metric]);
      gains.push_back(std::log(base.costs[metric] / candidate.costs[metric]));
      mean_gains[gains.size() - 1] += weight * gains.back();
    }
    weights += weight;
    const Interval gain = paired_interval(gains, the_rule.gain_risk);
    comparison.metrics.push_back({median(before), median(before) / std::exp(gain.estimate), gain, shows_harm(gains)});
  }

  for (double& gain : mean_gains) gain /= weights;
  comparison.gain = paired_interval(mean_gains, the_rule.gain_risk);
  comparison.outcome = ruling_on(comparison, least_gain, last_look);
  return comparison;
}

bool are_comparable(const Trial& a, const Trial& b) {
  const auto [lower, higher] = std::minmax(a.condition, b.condition);
  return lower >= 0 && higher <= the_rule.like_conditions * lower;
}

}  // namespace ompitool
