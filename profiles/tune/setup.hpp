#pragma once

#include "profiles/tune/launch/job_runner.hpp"
#include "profiles/tune/stages/plan.hpp"

namespace ompitool {

/// The real things behind a run or a check: the journal, the runner and the nodes.
class Setup {
 public:
  /// Builds the worker and looks at the nodes. The references must outlive it.
  /// With `traces`, it first runs the request's command, whose hosts then replace the request's.
  Setup(TuneRequest& request, const MpiInstallation& mpi, LiveVariables& variables, const Progress& progress,
        bool traces = false);

  [[nodiscard]] const Site& site() const { return site_; }
  Runner& runner() { return runner_; }
  Journal& journal() { return journal_; }
  /// The budget on the runner's clock, which starts after the worker is built.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// The MPI, the hosts and the date.
  [[nodiscard]] std::string tested_on() const;
  [[nodiscard]] TuneResult result_for(const Tuning& tuning, const Profile& profile, const CollectiveRules& rules) const;

 private:
  void trace_command(TuneRequest& request, const Progress& progress);
  [[nodiscard]] ApplicationReport application_in(const Tuning& tuning) const;

  double started_ = now_seconds();
  std::optional<Worker> worker_;
  double seconds_;
  Journal journal_;
  JobRunner runner_;
  Site site_;
  std::unique_ptr<AlgorithmLibrary> algorithms_;
};

}  // namespace ompitool
