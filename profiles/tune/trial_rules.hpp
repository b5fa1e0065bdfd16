#pragma once

#include "libcore/base/json.hpp"
#include "profiles/tune/tuner.hpp"

// Collective rules on trial in a real job.
namespace ompitool {

/// Those that the worker can time, in the order of their likely worth, which matters when time runs short.
inline const Strings tuned_collectives = {"allreduce",      "bcast",   "reduce", "alltoall", "allgather",
                                          "reduce_scatter", "barrier", "gather", "scatter"};

/// The rules' files, beside the worker where every node sees them, for as long as this lives.
class TrialRules {
 public:
  explicit TrialRules(const CollectiveRules& rules);
  /// Those that turn the rules on; none if there are no rules.
  [[nodiscard]] const Config& settings() const { return settings_; }

 private:
  std::vector<Owned<fs::path>> files_;
  Config settings_;
};

/// The microseconds of one call with the choice's algorithm, or the reason why there are none. A negative algorithm
/// leaves the job as it is configured.
Json time_collective(Job& job, const CollectiveRule& choice, std::uint64_t bytes, double microseconds);

struct Firing {
  /// One for each rule.
  std::vector<bool> fired;
  /// What the launch took.
  double seconds;
};

/// Proof that rules fire: with an algorithm that does not exist in their place, their calls are refused.
Firing try_firing(Tuner& tuner, JobShape job, CollectiveRules rules);
/// Times the given collectives as they are, in one job.
Bench collective_bench(Tuner& tuner, int ranks, const std::vector<Metric>& metrics, const Config& pinned);
/// What that bench spends on a metric whose one call takes this long.
double seconds_to_time_collective(double microseconds);

}  // namespace ompitool
