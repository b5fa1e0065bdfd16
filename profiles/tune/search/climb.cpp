#include "profiles/tune/search/climb.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ompitool {
namespace {

constexpr double confirmation_launches = the_rule.confirmation_launches();

/// True if a choice of this dimension was kept.
bool improve(Search& search, Climb& climb, const Dimension& dimension, double until, const ClimbOptions& options) {
  std::vector<Config> candidates;
  for (const auto& choice : dimension) {
    if (const Config config = options.complete(merged(climb.best, choice)); config != climb.best) {
      add_unique(candidates, config);
    }
  }

  if (candidates.empty()) {
    return false;
  }

  search.progress().step(fmt::format("trying {} candidate(s): {}{}", candidates.size(), describe(dimension[0]),
                                     candidates.size() > 1 ? " ..." : ""));

  // When the winner turns out to be unacceptable, the next in the standings gets its chance.
  for (auto ranking = search.race(climb.best, candidates, until, confirmation_launches); !ranking.empty();
       ranking = search.standings(climb.best, candidates)) {
    const Config winner = ranking[0];
    const Config change = difference(winner, climb.best);
    if (!search.leads_clearly(climb.best, winner)) {
      break;  // confirming costs more than the race did
    }

    if (const std::string reason = options.veto(winner); !reason.empty()) {
      search.reject(winner, reason);
      continue;
    }

    search.progress().step("confirming " + describe(change));
    const Comparison comparison = search.confirm(climb.best, winner, {.demand = options.demand})[0];
    if (comparison.outcome == Ruling::better) {
      if (const std::string reason = options.late_veto(winner); !reason.empty()) {
        search.reject(winner, reason);
        continue;
      }

      search.progress().notice(fmt::format("kept {}: {:.2f}x over {} pairs", describe(change),
                                           std::exp(comparison.gain.estimate), comparison.pairs));
      climb.steps.push_back({change, comparison});
      climb.best = winner;
      return true;
    }

    if (comparison.outcome == Ruling::harmful) {
      search.reject(winner, "it makes some sizes slower");
    }
    if (comparison.outcome == Ruling::undecided) {
      climb.out_of_time = true;
    }
    if (comparison.outcome != Ruling::no_gain && comparison.outcome != Ruling::undecided) {
      continue;
    }
    if (climb.out_of_time || !options.are_unrelated || !search.affords(0, until)) {
      break;
    }

    std::erase(candidates, winner);
  }

  const auto is_untried = [&](const Config& config) {
    return !search.was_judged(climb.best, config) && !search.rejected().contains(config);
  };
  climb.out_of_time = climb.out_of_time || std::any_of(candidates.begin(), candidates.end(), is_untried);
  return false;
}

/// Small harms can add up, so several steps are judged together too. Returns why they may not be kept, if so.
std::string judge_whole(Search& search, Climb& climb, const Config& base, double until, bool thorough) {
  const bool has_time =
      thorough &&
      search.affords(confirmation_launches * (search.seconds_for(base) + search.seconds_for(climb.best)), until);
  if (climb.steps.size() == 1 && !has_time) {
    climb.overall = climb.steps[0].comparison;
    return "";
  }

  search.progress().step("measuring the result against the defaults once more");
  climb.overall = search.confirm(base, climb.best, {.thorough_until = has_time ? search.deadline() : 0})[0];
  if (climb.overall.pairs == 0) {
    return "it could not be confirmed as a whole";
  }

  return climb.overall.outcome == Ruling::harmful ? "it makes some sizes slower" : "";
}

/// The last steps go until the whole holds.
void confirm_whole(Search& search, Climb& climb, const Config& base, double until, const ClimbOptions& options) {
  for (; !climb.steps.empty(); climb.steps.pop_back()) {
    // A look that the steps need comes before the veto, which has time of its own. One that is a luxury comes after.
    const bool is_needed = climb.steps.size() > 1;
    std::string reason = is_needed ? judge_whole(search, climb, base, until, options.thorough) : "";
    if (reason.empty()) {
      reason = options.last_veto(climb.best);
    }
    if (reason.empty() && !is_needed) {
      reason = judge_whole(search, climb, base, until, options.thorough);
    }
    if (reason.empty()) {
      return;
    }

    search.reject(climb.best, reason);
    climb.overall = {};
    climb.best = base;
    for (std::size_t step = 0; step + 1 < climb.steps.size(); ++step) {
      climb.best = merged(climb.best, climb.steps[step].change);
    }
  }
}

/// Visits the dimensions in turn, and leaves time to confirm the whole.
void take_steps(Search& search, Climb& state, const Config& base, const std::vector<Dimension>& dimensions,
                double until, const ClimbOptions& options) {
  const double deadline = search.deadline();

  // A dimension is worth another visit only after another one has changed.
  std::size_t due = dimensions.size();
  for (std::size_t turn = 0; due > 0 && turn < 2 * dimensions.size(); ++turn, --due) {
    const double launch = search.seconds_for(state.best);
    const double confirmation = confirmation_launches * launch;
    const double for_the_whole =
        state.steps.empty() ? 0 : confirmation_launches * (search.seconds_for(base) + launch) / 2;
    search.set_deadline(deadline - for_the_whole);
    if ((turn > 0 || options.start) && !search.affords(confirmation + 4 * launch, until - for_the_whole)) {
      state.out_of_time = state.out_of_time || turn < dimensions.size();
      break;
    }

    if (improve(search, state, dimensions[turn % dimensions.size()], until - for_the_whole - confirmation, options)) {
      due = dimensions.size();
    }
  }

  search.set_deadline(deadline);
}

}  // namespace

Climb climb(Search& search, const Config& base, const std::vector<Dimension>& dimensions, double until,
            const ClimbOptions& options) {
  Climb state = options.start.value_or(Climb{base});

  // If the last look undoes every step, the first of them is ruled out, and the next best value gets its chance.
  constexpr int most_attempts = 3;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    take_steps(search, state, base, dimensions, until, options);
    const bool has_climbed = !state.steps.empty();
    confirm_whole(search, state, base, until, options);
    if (!has_climbed || !state.steps.empty()) {
      break;
    }
  }

  return state;
}

}  // namespace ompitool
