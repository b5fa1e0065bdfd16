#include "profiles/tune/stages/curves.hpp"

#include <cmath>

#include "libcore/base/units.hpp"

namespace ompitool {

namespace {

/// A handshake never pays for less.
constexpr std::uint64_t lowest_threshold = 2 * KiB;

/// Leaves room for a header, and for programs that send a little more than a round size.
std::uint64_t just_above(std::uint64_t bytes) {
  return bytes + bytes / 8;
}

/// Only the ping-pong's sends block.
bool blocks(const Metric& metric) {
  return metric.name == "latency";
}

}  // namespace

Curves::Curves(Search& search, std::vector<Config> variants, Maker make)
    : search_(search), variants_(std::move(variants)), make_(std::move(make)), measured_(variants_.size()) {
  for (const Metric& metric : workload().metrics) {
    if (metric.bytes >= lowest_threshold) {
      add_unique(sizes_, metric.bytes);
    }
  }

  std::sort(sizes_.begin(), sizes_.end());
}

void Curves::measure(bool with_unchanged, int rounds, double until, double at_latest) {
  const Config base = make_({}, std::nullopt);
  const std::uint64_t highest = just_above(sizes_.back());
  std::vector<Config> probes = {make_({}, lowest_threshold)};
  for (const Config& variant : variants_) {
    probes.push_back(make_(variant, highest));
    if (with_unchanged && !variant.empty()) {
      probes.push_back(make_(variant, std::nullopt));
    }
  }

  search_.sample(base, probes, rounds, until, at_latest);

  rendezvous_ = gains_of(probes[0]);
  for (std::size_t index = 0; index < variants_.size(); ++index) {
    measured_[index] = {gains_of(make_(variants_[index], highest)), gains_of(make_(variants_[index], std::nullopt))};
  }

  measured_[0].unchanged.assign(workload().metrics.size(), 0);
  is_complete_ = std::all_of(probes.begin(), probes.begin() + 2, [&](const Config& probe) {
    return search_.rejected().contains(probe) || !gains_of(probe).empty();
  });
  blocking_threshold_ = estimate_base_threshold(true);
  nonblocking_threshold_ = estimate_base_threshold(false);
}

std::vector<double> Curves::gains_of(const Config& probe) const {
  std::vector<double> gains = search_.gains(make_({}, std::nullopt), probe, Conditions::any);
  if (gains.empty() || workload().span == Span::node) {
    return gains;
  }

  // Through the kernel, a whole launch is often faster or slower than the next. No probe changes the smallest sizes,
  // so they show by how much.
  std::vector<double> of_smallest;
  for (std::size_t index = 0; index < gains.size(); ++index) {
    if (workload().metrics[index].bytes < lowest_threshold) {
      of_smallest.push_back(gains[index]);
    }
  }

  const double drift = median(of_smallest);
  for (double& gain : gains) {
    gain -= drift;
  }

  return gains;
}

std::uint64_t Curves::estimate_base_threshold(bool of_blocking_sends) const {
  std::vector<std::uint64_t> candidates = sizes_;
  candidates.push_back(just_above(sizes_.back()));

  // On the curve that the base follows, the gain over it is nil. A curve that is missing says nothing either way.
  const auto misfit = [&](std::uint64_t threshold) {
    constexpr double unknown = 0.1;
    double sum = 0;
    for (std::size_t index = 0; index < workload().metrics.size(); ++index) {
      const Metric& metric = workload().metrics[index];
      if (blocks(metric) != of_blocking_sends) {
        continue;
      }

      const std::vector<double>& curve = metric.bytes < threshold ? measured_[0].eager : rendezvous_;
      sum += curve.empty() ? unknown : std::abs(curve[index]);
    }

    return sum;
  };
  return *std::min_element(candidates.begin(), candidates.end(),
                           [&](std::uint64_t a, std::uint64_t b) { return misfit(a) < misfit(b); });
}

std::vector<std::uint64_t> Curves::thresholds() const {
  // Between two measured sizes, messages keep the protocol that the base gives them.
  std::vector<std::uint64_t> thresholds;
  for (const std::uint64_t bytes : sizes_) {
    if (bytes <= blocking_threshold_) {
      thresholds.push_back(bytes);
    }
    if (bytes >= blocking_threshold_) {
      thresholds.push_back(just_above(bytes));
    }
  }

  return thresholds;
}

bool Curves::uses_rendezvous(const Metric& metric, Threshold threshold) const {
  return metric.bytes >= threshold.value_or(blocks(metric) ? blocking_threshold_ : nonblocking_threshold_);
}

std::vector<double> Curves::predict(std::size_t variant, Threshold threshold) const {
  const Measured& measured = measured_.at(variant);
  if (!threshold) {
    return measured.unchanged;
  }

  const std::vector<bool> is_bystander = bystanders(variant, threshold);
  std::vector<double> gains(is_bystander.size());
  for (std::size_t index = 0; index < gains.size(); ++index) {
    const Metric& metric = workload().metrics[index];
    const bool is_rendezvous = uses_rendezvous(metric, threshold);

    // Where nothing changes, whatever was measured is noise.
    if (is_bystander[index] || (is_rendezvous && uses_rendezvous(metric, std::nullopt))) {
      continue;
    }

    const std::vector<double>& curve = is_rendezvous ? rendezvous_ : measured.eager;
    if (curve.empty()) {
      return {};
    }

    gains[index] = curve[index];
  }

  return gains;
}

double Curves::predict_harm(std::size_t variant, Threshold threshold) const {
  const std::vector<double> gains = predict(variant, threshold);
  const std::vector<Metric>& metrics = workload().metrics;
  double worst = 0;
  for (std::size_t index = 0; index < gains.size(); ++index) {
    if (metrics[index].is_advisory || gains[index] >= 0) {
      continue;
    }

    // A few launches often make one size look bad. The harm that a neighbour shares counts in full, the rest by half.
    // The neighbour is read on the same curve, even if it lies beyond the threshold.
    const std::vector<double>& curve = !threshold                                   ? gains
                                       : uses_rendezvous(metrics[index], threshold) ? rendezvous_
                                                                                    : measured_[variant].eager;
    double shared = 0;
    for (const std::size_t neighbour : {index - 1, index + 1}) {
      if (neighbour < gains.size() && metrics[neighbour].name == metrics[index].name) {
        shared = std::max(shared, std::min(-gains[index], -curve[neighbour]));
      }
    }

    worst = std::max(worst, (shared - gains[index]) / 2);
  }

  return worst;
}

double Curves::chance_of_passing(std::size_t variant, Threshold threshold) const {
  constexpr double even_odds = 0.12;
  constexpr double noise = 0.04;
  double chance = 1 / (1 + std::exp((predict_harm(variant, threshold) - even_odds) / noise));

  // Each size that is changed for no clear gain may hide a harm that these few launches missed.
  constexpr double chance_for_each = 0.98;
  const std::vector<double> gains = predict(variant, threshold);
  const std::vector<bool> is_bystander = bystanders(variant, threshold);
  for (std::size_t index = 0; index < gains.size(); ++index) {
    if (!is_bystander[index] && !workload().metrics[index].is_advisory && gains[index] < even_odds) {
      chance *= chance_for_each;
    }
  }

  return chance;
}

std::vector<bool> Curves::bystanders(std::size_t variant, Threshold threshold) const {
  // No transport's own segments are smaller than this, so larger ones change nothing below it.
  constexpr std::uint64_t usual_segment = 8 * KiB;
  std::vector<bool> is_bystander;
  for (const Metric& metric : workload().metrics) {
    const bool keeps_protocol = uses_rendezvous(metric, threshold) == uses_rendezvous(metric, std::nullopt);
    is_bystander.push_back(keeps_protocol && (variant == 0 || metric.bytes < usual_segment));
  }

  return is_bystander;
}

}  // namespace ompitool
