#pragma once

#include "profiles/tune/records/request.hpp"
#include "profiles/tune/records/result.hpp"
#include "profiles/tune/search/budget.hpp"
#include "profiles/tune/search/climb.hpp"
#include "profiles/tune/stages/space.hpp"

namespace ompitool {

/// What is being tuned. It does not change during a run.
struct Site {
  const TuneRequest& request;
  const Mpi& mpi;
  /// The first host's, and one of each other host that the network stages use.
  std::vector<Snapshot> nodes;
  Variables& variables;
  /// The first run of the user's command, if one was made.
  std::optional<TracedRun> first_run{};
  /// Null where Open MPI's tuned component, or nothing that we know, chooses the algorithms.
  const AlgorithmLibrary* algorithms = nullptr;

  /// Two ranks: on the first two hosts, or else both on the first.
  [[nodiscard]] Placement two_ranks(bool between_nodes) const;
  [[nodiscard]] bool has_network() const { return request.hosts().size() > 1; }
  [[nodiscard]] bool runs_on_ucx(const MpiPath& path, bool between_nodes) const {
    return path.uses_ucx() && !mpi.carries_itself(path, between_nodes);
  }

  [[nodiscard]] bool has_trace() const { return first_run && first_run->trace.not_traced.empty(); }
  /// The most of these ranks that share a host.
  [[nodiscard]] std::uint64_t ranks_per_node(int ranks) const;

  /// The communicator sizes for collectives: --np, or one rank for each host, or for each core of a lone node.
  [[nodiscard]] std::vector<int> rank_counts() const;
  [[nodiscard]] int cores() const { return nodes[0].processors ? nodes[0].processors->cores : 1; }
};

/// The paths that jobs take, each from one real launch when it is first asked for.
class KnownPaths {
 public:
  KnownPaths(Runner& runner, Config config) : runner_(&runner), config_(std::move(config)) {}

  const Inspection& of(const Placement& placement);

 private:
  Runner* runner_;
  Config config_;
  std::map<Placement, Inspection> known_;
};

/// All that a stage may use.
struct StageContext {
  std::string name;
  const Site& site;
  Runner& runner;
  KnownPaths& paths;
  Budget budget;
  /// What the user has fixed and earlier stages have kept. The stage's gains are over this.
  Config base;
  Progress progress;

  /// Progress with the time and this label before each line.
  [[nodiscard]] Progress labelled(const std::string& label) const;
  [[nodiscard]] Search search_on(const Workload& workload) const;
  /// The user's command if there is one, or else messages.
  [[nodiscard]] Workload workload(const Placement& placement, Span span) const;
};

/// All that a stage has to say. It changes nothing else.
struct StageResult {
  StageReport report;
  EvidenceList evidence{};
  CollectiveRules rules{};
  Findings findings{};
  NotChecked not_checked{};
  /// The path between nodes, if the stage has changed it.
  std::optional<MpiPath> new_path{};
  /// It has no result for want of time, so a resumed run could still get one.
  bool is_cut_short = false;
  /// Those of its launches that were not the user's command, if it has one.
  std::size_t replays = 0;
};
using StageResults = std::vector<StageResult>;

// The stages.
StageResults tune_user_parameters(const StageContext& context);
StageResults tune_application(const StageContext& context);
StageResults tune_transport(const StageContext& context);
/// The MPI's own shared memory, and its own TCP.
StageResults tune_shared_memory(const StageContext& context);
StageResults tune_tcp(const StageContext& context);
StageResults tune_ucx_within_node(const StageContext& context);
StageResults tune_ucx_between_nodes(const StageContext& context);
/// One result for each rank count.
StageResults tune_collectives(const StageContext& context);

/// What --param asks for, by environment name.
Named<Strings> parse_user_parameters(const Strings& parameters);

}  // namespace ompitool
