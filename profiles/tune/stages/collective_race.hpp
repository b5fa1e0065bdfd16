#pragma once

#include "profiles/tune/stages/stage.hpp"

namespace ompitool {

/// Those that the worker can time, in the order of their likely worth, which matters when time runs short.
inline const Strings tuned_collectives = {"allreduce",      "bcast",   "reduce", "alltoall", "allgather",
                                          "reduce_scatter", "barrier", "gather", "scatter"};

/// A rule that won its race, and has yet to be confirmed.
struct Proposal {
  CollectiveRule rule;
  /// The sizes to confirm it at.
  std::vector<Metric> metrics;
  /// The logarithm of its gain in the race.
  double promise;
  /// What timing it adds to a launch.
  double seconds;
};

struct RaceResult {
  std::vector<Proposal> proposals{};
  std::vector<Rejection> rejected{};
  /// The parameters that stand for the collectives that were raced.
  Strings variables{};
  std::size_t launches = 0;
  /// The collectives that the time did not cover.
  Strings unfinished{};
};

/// The sizes at which the algorithms of a collective race.
std::vector<std::uint64_t> anchors_of(const std::string& collective, const TuneRequest& request);
/// The rules for a winner at `anchor`, whose call took `before` and `after` microseconds there. `rule` has the winner,
/// and the sizes that are nearer to this anchor than to another.
std::vector<Proposal> proposals_for(const CollectiveRule& rule, std::uint64_t anchor, double before, double after);

/// For a site's AlgorithmLibrary, which takes a launch for each algorithm. It ends by `until`.
RaceResult race_by_launches(const StageContext& context, const Placement& placement, double until);
/// For the tuned component. Races the algorithms of every collective inside one running job, and ends by `until`.
RaceResult race_algorithms(const StageContext& context, const Placement& placement, double until);

}  // namespace ompitool
