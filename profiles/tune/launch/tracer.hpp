#pragma once

#include "profiles/tune/launch/rank_reports.hpp"
#include "profiles/tune/launch/user_command.hpp"

namespace ompitool {

/// Runs the user's command with the library of libcore/mpi/tracer in every rank. The references must outlive it.
class Tracer {
 public:
  Tracer(const UserCommand& command, const MpiInstallation& mpi) : command_(command), mpi_(mpi) {}

  /// Counts the calls of one run, or says why that cannot be done. Throws Error if the command fails without us too.
  TracedRun trace(const Config& settings, double timeout);
  /// One run in which nothing is counted. Lower is better: its figure, or its time from MPI_Init to MPI_Finalize.
  /// Throws Error if it fails, or if a rank lacks one of the settings `on_trial`.
  double cost_with(const Config& settings, const Config& on_trial, double timeout);

 private:
  struct Run {
    Outcome outcome;
    RankReports reports{};
    /// The endings of all the files that the ranks have left.
    Strings notes{};
  };

  /// Builds it when it is first needed.
  const fs::path& library();
  Run run_with(Config settings, double timeout);
  [[nodiscard]] std::string why_no_reports(const Run& run) const;

  const UserCommand& command_;
  const MpiInstallation& mpi_;
  fs::path library_;
};

}  // namespace ompitool
