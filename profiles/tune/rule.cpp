#include <cmath>

#include "profiles/tune/search.hpp"

namespace ompitool {
namespace {

/// One-sided, at each look; 8 pairs are the fewest that can reach it.
constexpr double gain_risk = 0.005;

bool is_harmed(const std::vector<double>& gains) {
  const Interval interval = paired_interval(gains, 0.05);
  return (interval.estimate < -std::log(1.08) && interval.high < -std::log(1.02)) ||
         (interval.estimate < -std::log(1.25) && interval.high < std::log(1.05));
}

}  // namespace

Comparison judge(const std::vector<std::pair<Trial, Trial>>& pairs, std::size_t first_metric, std::size_t metrics,
                 double least_gain, bool last_look) {
  Comparison comparison{.pairs = pairs.size()};
  if (pairs.empty()) return comparison;
  std::vector<double> overall(pairs.size());
  bool harmed = false, plainly_harmed = false;
  for (std::size_t metric = first_metric; metric < first_metric + metrics; ++metric) {
    std::vector<double> before, gains;
    for (const auto& [base, candidate] : pairs) {
      before.push_back(base.costs[metric]);
      const double gain = std::log(base.costs[metric] / candidate.costs[metric]);
      overall[gains.size()] += gain / static_cast<double>(metrics);
      gains.push_back(gain);
    }
    const Interval gain = paired_interval(gains, gain_risk);
    comparison.metrics.push_back({median(before), median(before) / std::exp(gain.estimate), gain});
    harmed = harmed || is_harmed(gains);
    plainly_harmed = plainly_harmed || gain.high < -std::log(1.1);
  }
  comparison.gain = paired_interval(overall, gain_risk);
  const double worth = std::log(1 + least_gain);
  // A doubtful harm earns more pairs first: among many metrics, one often looks bad by chance.
  if (plainly_harmed || (harmed && last_look))
    comparison.outcome = Ruling::harmful;
  else if (!harmed && comparison.gain.low > 0 && comparison.gain.estimate >= worth)
    comparison.outcome = Ruling::better;
  else if (pairs.size() >= 4 &&
           (comparison.gain.estimate < (pairs.size() >= 6 ? worth : worth / 2) || (last_look && pairs.size() >= 8)))
    comparison.outcome = Ruling::no_gain;
  return comparison;
}

}  // namespace ompitool
