#pragma once

#include "profiles/tune/search/search.hpp"

namespace ompitool {

/// A change that was kept, with the comparison that confirmed it.
struct Step {
  Config change;
  Comparison comparison;
};

/// Where a search has led.
struct Climb {
  Config best;
  std::vector<Step> steps{};
  /// The start against the best.
  Comparison overall{};
  /// Something was left untried or unconfirmed.
  bool out_of_time = false;
};

struct ClimbOptions {
  /// Adds what a config needs to be valid.
  std::function<Config(Config)> complete = [](Config config) { return config; };
  /// A reason against a winner that the metrics cannot show; empty if there is none.
  std::function<std::string(const Config&)> veto = [](const Config&) { return std::string(); };
  /// The same, for a reason that takes long to find: it is asked only of a winner that has been confirmed.
  std::function<std::string(const Config&)> late_veto = [](const Config&) { return std::string(); };
  /// The same, asked only of the result as a whole. Its last steps go until it has no objection.
  std::function<std::string(const Config&)> last_veto = [](const Config&) { return std::string(); };
  /// Spend what is left of the time on a closer look at the result.
  bool thorough = false;
  /// Where an earlier search from the same base has led, to go on from there.
  std::optional<Climb> start{};
  Demand demand{};
  /// The candidates are unrelated, so one that turns out to gain nothing says nothing of the next.
  bool are_unrelated = false;
};

/// Improves one dimension at a time. Each change is confirmed on its own, so none rides on another's gain.
Climb climb(Search& search, const Config& base, const std::vector<Dimension>& dimensions, double until,
            const ClimbOptions& options = {});

}  // namespace ompitool
