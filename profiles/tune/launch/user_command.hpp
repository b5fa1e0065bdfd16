#pragma once

#include <regex.h>

#include "libcore/base/handle.hpp"
#include "libcore/base/spawn.hpp"
#include "libcore/mpi/installation.hpp"
#include "profiles/tune/records/request.hpp"
#include "profiles/tune/search/workload.hpp"

namespace ompitool {

/// The user's own job as a benchmark.
class UserCommand {
 public:
  /// Refuses a program that does not exist, and a --metric that is no regular expression.
  explicit UserCommand(const TuneRequest& request);

  /// Refuses a variable to which the command's own options give a value: every trial of it would be the same.
  void require_left_alone(const std::string& variable) const;
  /// The command with these settings on every rank. Unless it names a launcher, it is taken to start `mpi`'s.
  [[nodiscard]] Command with(const Config& settings, const MpiInstallation& mpi) const;
  /// Runs it once. Lower is better: its wall time, its figure, or the inverse of a figure that is a rate.
  [[nodiscard]] double cost_of(const Command& command, double timeout) const;

 private:
  Strings arguments_;
  std::optional<MpiInstallation> launcher_;
  Owned<regex_t> pattern_;
  bool higher_is_better_;
};

}  // namespace ompitool
