#pragma once

#include "profiles/tune/search/runner.hpp"

namespace ompitool {

/// The time that a run has, on its runner's clock, and the part of it that one piece of work should keep to.
class Budget {
 public:
  /// A little is kept back for writing the result.
  Budget(const Runner& runner, double seconds) : runner_(&runner), deadline_(0.98 * seconds), until_(deadline_) {}

  [[nodiscard]] double now() const { return runner_->clock(); }
  /// Nothing is started that would end later.
  [[nodiscard]] double deadline() const { return deadline_; }
  /// The end of this share. Work may run past it only to finish what would otherwise be lost.
  [[nodiscard]] double until() const { return until_; }
  [[nodiscard]] bool affords(double seconds) const { return now() + seconds <= until_; }

  /// This fraction of what is left of the share.
  [[nodiscard]] Budget share(double fraction) const { return ending_at(now() + (until_ - now()) * fraction); }

  [[nodiscard]] Budget ending_at(double until) const {
    Budget part = *this;
    part.until_ = std::min(until, deadline_);
    return part;
  }

  /// With an earlier deadline.
  [[nodiscard]] Budget less(double seconds) const {
    Budget part = *this;
    part.deadline_ -= seconds;
    return part.ending_at(until_);
  }

 private:
  const Runner* runner_;
  double deadline_;
  double until_;
};

}  // namespace ompitool
