#include "libcore/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ompitool {
namespace {

std::size_t nearest_rank(std::size_t count, double share) {
  return std::clamp<std::size_t>(static_cast<std::size_t>(std::ceil(share * static_cast<double>(count) - 1e-9)), 1,
                                 count) -
         1;
}

/// How many of the lowest rank sums are, together, no likelier than the risk when nothing differs.
std::size_t rejected_sums(std::size_t pairs, double risk) {
  std::vector<double> chance(pairs * (pairs + 1) / 2 + 1);
  chance[0] = 1;
  for (std::size_t rank = 1; rank <= pairs; ++rank) {
    for (std::size_t sum = chance.size(); sum-- > 0;) {
      chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
  }

  std::partial_sum(chance.begin(), chance.end(), chance.begin());
  return static_cast<std::size_t>(std::upper_bound(chance.begin(), chance.end(), risk) - chance.begin());
}

}  // namespace

Summary summarise(std::span<std::uint64_t> samples, double scale) {
  if (samples.empty()) {
    return {};
  }

  std::sort(samples.begin(), samples.end());
  const auto at = [&](double share) {
    return static_cast<double>(samples[nearest_rank(samples.size(), share)]) * scale;
  };
  const double total = std::accumulate(samples.begin(), samples.end(), 0.0);
  return {at(0), at(0.5), total / static_cast<double>(samples.size()) * scale, at(0.99), at(0.999), at(1)};
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) {
    return 0;
  }

  std::sort(values.begin(), values.end());
  return values[nearest_rank(values.size(), share)];
}

double median(std::vector<double> values) {
  if (values.empty()) {
    return 0;
  }

  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double mean(const std::vector<double>& values) {
  return values.empty() ? 0 : std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Interval paired_interval(const std::vector<double>& differences, double risk) {
  std::vector<double> averages;
  for (std::size_t i = 0; i < differences.size(); ++i) {
    for (std::size_t j = i; j < differences.size(); ++j) {
      averages.push_back((differences[i] + differences[j]) / 2);
    }
  }

  std::sort(averages.begin(), averages.end());
  const std::size_t rejected = rejected_sums(differences.size(), risk);
  if (rejected == 0) {
    return {median(averages), -HUGE_VAL, HUGE_VAL};
  }

  return {median(averages), averages[rejected - 1], averages[averages.size() - rejected]};
}

}  // namespace ompitool
