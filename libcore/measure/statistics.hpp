#pragma once

#include <span>
#include <vector>

#include "libcore/base/fields.hpp"

namespace ompitool {

struct Summary {
  double min = 0, median = 0, mean = 0, p99 = 0, p99_9 = 0, max = 0;

  OMPITOOL_FIELDS(min, median, mean, p99, p99_9, max)
};

/// Over every sample, by nearest rank; each figure is multiplied by the scale. Sorts in place.
Summary summarise(std::span<std::uint64_t> samples, double scale);
/// The value that this share of the values does not exceed.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);
double mean(const std::vector<double>& values);

struct Interval {
  double estimate, low, high;
};

/// The Hodges-Lehmann centre of paired differences, with Wilcoxon's signed-rank bounds. Each bound
/// is wrong with at most the given probability, and is infinite when there are too few pairs for that.
Interval paired_interval(const std::vector<double>& differences, double risk);

}  // namespace ompitool
