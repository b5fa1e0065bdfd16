#pragma once

#include <regex.h>

#include "libcore/base/handle.hpp"
#include "libcore/base/process.hpp"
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
  /// Refuses an MPI that is not the one whose launcher the command starts with.
  void require_launcher_of(const MpiInstallation& mpi) const;
  /// The command with these settings on every rank. Unless it names a launcher, it is taken to start `mpi`'s.
  [[nodiscard]] Command with(const Config& settings, const MpiInstallation& mpi) const;
  /// Throws Error, with the end of what it printed, unless it has ended well.
  void require_success(const Outcome& outcome) const;
  /// Of a run that took this long. Lower is better: that time, its figure, or the inverse of a figure that is a rate.
  [[nodiscard]] double cost_in(const Outcome& outcome, double seconds) const;
  /// What its own srun is told of the MPI, as variables for another srun.
  [[nodiscard]] Config srun_settings() const;
  [[nodiscard]] const Strings& arguments() const { return arguments_; }

 private:
  Strings arguments_;
  std::optional<MpiInstallation> launcher_;
  Owned<regex_t> pattern_;
  bool higher_is_better_;
};

/// The command's words, and then those of the scripts that they name or that follow `sh -c`.
Strings words_within(const Strings& command);
/// The first launcher among those words says which MPI it uses, or that srun starts it. Options beat that.
TuneRequest with_the_commands_launcher(TuneRequest request);
/// Those that its launcher's options name.
Strings hosts_in_command(const Strings& command);

}  // namespace ompitool
