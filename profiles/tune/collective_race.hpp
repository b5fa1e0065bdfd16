#pragma once

#include "libcore/base/json.hpp"
#include "profiles/tune/trial_rules.hpp"

namespace ompitool {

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
  Json rejected = Json::array();
  std::size_t launches = 0;
  /// The collectives that the time did not cover.
  Strings unfinished{};
};

/// Races the algorithms of every collective inside one running job, and ends by `until`.
RaceResult race_algorithms(Tuner& tuner, const std::string& stage, const JobShape& job, double until);

}  // namespace ompitool
