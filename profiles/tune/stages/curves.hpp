#pragma once

#include "profiles/tune/search/search.hpp"

namespace ompitool {

/// The size from which messages go by rendezvous. Nothing leaves it as it is.
using Threshold = std::optional<std::uint64_t>;

/// A message goes eagerly or by rendezvous, and the threshold only chooses between the two. So two launches, one with
/// every size eager and one with every size by rendezvous, predict what each threshold would give on a path.
/// Larger segments change the eager curve, so each variant of them has its own.
class Curves {
 public:
  /// Makes a whole config of a variant and a threshold.
  using Maker = std::function<Config(const Config& variant, Threshold threshold)>;

  /// The first variant must be the empty one. The search must outlive it.
  Curves(Search& search, std::vector<Config> variants, Maker make);

  /// `with_unchanged` also launches each variant with the threshold left alone. See Search::sample() for the rest.
  void measure(bool with_unchanged, int rounds, double until, double at_latest);

  /// The thresholds worth a prediction. None moves further than a measured size supports.
  [[nodiscard]] std::vector<std::uint64_t> thresholds() const;
  /// The logarithm of each metric's gain; nothing if the launches for it are missing.
  [[nodiscard]] std::vector<double> predict(std::size_t variant, Threshold threshold) const;
  [[nodiscard]] bool uses_rendezvous(const Metric& metric, Threshold threshold) const;

  /// The chance that a confirmation finds no harm, by such a prediction.
  [[nodiscard]] double chance_of_passing(std::size_t variant, Threshold threshold) const;
  /// By metric, whether its messages would travel just as they do in the base.
  [[nodiscard]] std::vector<bool> bystanders(std::size_t variant, Threshold threshold) const;

  [[nodiscard]] const std::vector<Config>& variants() const { return variants_; }
  [[nodiscard]] const Workload& workload() const { return search_.workload(); }
  /// Whether both curves of the empty variant are known, or ruled out by a failure.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

 private:
  /// The gains of one variant, by metric.
  struct Measured {
    std::vector<double> eager;
    /// With the threshold left alone.
    std::vector<double> unchanged;
  };

  /// By metric; nothing if it has no comparable launch.
  [[nodiscard]] std::vector<double> gains_of(const Config& probe) const;
  /// The logarithm of the worst harm in a prediction, as far as neighbouring sizes bear it out; 0 if none.
  [[nodiscard]] double predict_harm(std::size_t variant, Threshold threshold) const;
  /// Where the base changes its protocol, which UCX does not tell: there its times leave one curve for the other.
  [[nodiscard]] std::uint64_t estimate_base_threshold(bool of_blocking_sends) const;

  Search& search_;
  std::vector<Config> variants_;
  Maker make_;
  /// Those that a threshold can move, in order.
  std::vector<std::uint64_t> sizes_;
  std::vector<Measured> measured_;
  std::vector<double> rendezvous_;
  /// The base's own. By default, a blocking send changes its protocol much later than others do. Those others share one
  /// estimate, because a pattern whose two curves are close cannot tell which of them it follows.
  std::uint64_t blocking_threshold_ = 0;
  std::uint64_t nonblocking_threshold_ = 0;
  bool is_complete_ = false;
};

}  // namespace ompitool
