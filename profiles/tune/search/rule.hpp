#pragma once

#include "libcore/measure/statistics.hpp"
#include "profiles/tune/search/looks.hpp"
#include "profiles/tune/search/runner.hpp"

// The one statistical rule behind every stage of tune.
namespace ompitool {

/// Every threshold by which tune decides. Gains and harms are factors: 1.08 is 8%.
struct Rule {
  /// What a budget must allow for. The risk of a false gain is in looks.hpp.
  std::size_t fewest_pairs = worker_looks.fewest_pairs;
  /// The least gain worth having: of a setting, and of a collective rule.
  double least_gain = 1.02;
  double least_rule_gain = 1.05;

  /// An application is tuned only if it would gain this much if MPI took no time, and is run at most this often.
  double least_possible_gain = 1.03;
  std::size_t most_application_runs = 25;

  /// A metric is harmed if it is slower by `harm`, and at this risk by at least `sure_harm`...
  double harm_risk = 0.05;
  double harm = 1.08;
  double sure_harm = 1.02;
  /// ...or slower by `gross_harm`, and at that risk no faster than `gross_harm_doubt`.
  double gross_harm = 1.25;
  double gross_harm_doubt = 1.05;
  /// Slower by `plain_harm` even at this risk, it needs no further pairs. Harm is looked for after every pair, since
  /// a false alarm only keeps the defaults.
  double plain_harm_risk = 0.005;
  double plain_harm = 1.1;

  /// Slower by this much in every one of `fewest_damning_pairs`, it need not be waited for either.
  double damning_harm = 1.4;
  std::size_t fewest_damning_pairs = 3;

  /// Launches compare if their conditions agree within this.
  double like_conditions = 1.35;
  /// One launch is weak evidence, so the first round of a race drops only what is slower by this.
  double clear_loss = 1.105;
  /// The winner of a race is confirmed if it leads by this, or by twice the scatter between like launches.
  double clear_lead = 1.05;
  /// Between candidates this close, the earlier and cheaper one wins.
  double tie = 1.01;

  /// The launches that a confirmation usually takes, unmatched ones included.
  [[nodiscard]] constexpr double confirmation_launches() const { return 2 * static_cast<double>(fewest_pairs) + 2; }
};
inline constexpr Rule the_rule;

/// One metric of a comparison.
struct Change {
  double before, after;
  /// The logarithm of before / after.
  Interval gain;
  bool is_harmed = false;
  /// Beyond doubt: no further pair could clear it.
  bool is_plainly_harmed = false;
  /// By its estimate alone.
  bool looks_harmed = false;
};

enum class Ruling { undecided, better, harmless, no_gain, harmful, failed };

struct Comparison {
  Ruling outcome = Ruling::undecided;
  std::size_t pairs = 0;
  /// The logarithm of the mean gain.
  Interval gain{0, 0, 0};
  std::vector<Change> metrics{};
  /// Of its intervals.
  double confidence = worker_looks.confidence();
};

/// A launch of the base and one of the candidate, close in time and under like conditions.
using TrialPair = std::pair<Trial, Trial>;

/// Consecutive metrics of a workload that are judged as one.
struct MetricGroup {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// What a candidate must show.
struct Demand {
  /// Nothing asks only that it does no harm.
  std::optional<double> least_gain = the_rule.least_gain;
  /// A metric that looks harmed earns further pairs, even if the harm is far from sure. For settings that move a
  /// border between two protocols, which typically costs one size dearly.
  bool settles_doubts = false;
  /// By metric: the change should leave it alone, so only a plain harm counts. Among many metrics, one would otherwise
  /// look harmed by chance. Its noise would also drown the gain of a few, so it counts as unchanged in the mean, though
  /// the mean with it must not be a loss. Empty means none.
  std::vector<bool> is_bystander{};
  Looks looks = worker_looks;
};

/// Better when the mean gain is real and as large as demanded, and no metric is harmed.
/// `last_look` says that no more pairs will come. Between looks, the intervals are unbounded.
Comparison judge(const std::vector<TrialPair>& pairs, const Workload& workload, MetricGroup group, const Demand& demand,
                 bool last_look);
bool are_comparable(const Trial& a, const Trial& b);

}  // namespace ompitool
