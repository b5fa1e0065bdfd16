#pragma once

#include <regex.h>

#include "libcore/base/handle.hpp"
#include "libcore/base/spawn.hpp"
#include "profiles/tune/records/request.hpp"

namespace ompitool {

/// The user's own job as a benchmark.
class UserCommand {
 public:
  /// Refuses a program that does not exist, and a --metric that is no regular expression.
  explicit UserCommand(const TuneRequest& request);

  /// Runs it once. Lower is better: its wall time, its figure, or the inverse of a figure that is a rate.
  [[nodiscard]] double cost_of(const Command& command, double timeout) const;

 private:
  Owned<regex_t> pattern_;
  bool higher_is_better_;
};

}  // namespace ompitool
