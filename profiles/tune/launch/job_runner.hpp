#pragma once

#include <set>

#include "libcore/mpi/job.hpp"
#include "profiles/tune/launch/journal.hpp"
#include "profiles/tune/launch/live_variables.hpp"
#include "profiles/tune/launch/tracer.hpp"

namespace ompitool {

/// The Runner that launches real jobs: the worker, or the user's command. All that it learns goes through the journal.
class JobRunner final : public Runner {
 public:
  /// The references must outlive it. `worker` may be left out where there is a command, and is then built on demand.
  JobRunner(const TuneRequest& request, MpiInstallation mpi, std::optional<Worker> worker, LiveVariables& variables,
            Journal& journal);

  /// The first run of the command. Every later job of the worker gets the settings that the command gives its ranks.
  TracedRun trace_command();
  /// For rules that name their algorithm. It must outlive every trial.
  void use(const AlgorithmLibrary* algorithms) { algorithms_ = algorithms; }

  Trial measure(const Workload& workload, const Config& config, const Config& base) override;
  Inspection inspect(const Placement& placement, const Config& config) override;
  Config put_on_trial(const CollectiveRules& rules) override;
  Firing try_firing(const Placement& placement, const Config& config, const CollectiveRules& rules) override;
  void open_session(const Placement& placement) override;
  [[nodiscard]] double clock() const override { return journal_.clock(); }
  [[nodiscard]] std::uint64_t seed() const override { return journal_.seed(); }

 private:
  struct Endings {
    int clean = 0;
    int hung = 0;
  };

  /// What earlier launches of one workload have shown.
  struct History {
    std::set<Config> launched;
    std::map<Config, Endings> endings;
    /// The base's longest launch, from which a candidate's deadline is derived.
    double slowest = 0;
  };

  /// The time that a launch gets if nothing is known of it.
  [[nodiscard]] double patience() const;
  /// Turns a candidate's Error into a failure, once the base has shown that the hosts are still there.
  Trial attempt(const Workload& workload, const Config& config, const Config& base);
  /// One launch. `is_first` asks for the checks that one launch of a config needs.
  Trial launch(const Workload& workload, const Config& config, const Config& base, bool is_first, double timeout);
  /// A hang at the end counts against a candidate, unless the MPI has that habit, and the candidate ends well at times
  /// or the base often hangs too.
  void end_job(Job& job, History& history, const Config& config, const Config& base) const;
  Trial launch_user_command(const Config& config, const Config& base, bool is_first, double timeout);
  Job& session(const Placement& placement);
  /// Ends the session first: an idle rank keeps a core busy.
  std::unique_ptr<Job> start_job(const Placement& placement, const Config& config, double timeout, bool trace = false);

  const TuneRequest& request_;
  MpiInstallation mpi_;
  std::optional<Worker> worker_;
  LiveVariables& variables_;
  Journal& journal_;
  std::optional<UserCommand> command_;
  std::optional<Tracer> tracer_;
  Config commands_settings_;
  const AlgorithmLibrary* algorithms_ = nullptr;
  std::map<std::string, History> histories_;
  std::vector<Owned<fs::path>> trial_files_;
  std::unique_ptr<Job> session_;
};

}  // namespace ompitool
