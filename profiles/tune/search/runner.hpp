#pragma once

#include "libcore/mpi/path.hpp"
#include "libcore/mpis/openmpi/rules.hpp"
#include "profiles/tune/search/workload.hpp"

namespace ompitool {

/// One launch.
struct Trial {
  /// One for each metric; lower is better.
  std::vector<double> costs{};
  /// A figure that no setting can change. Trials compare only where it agrees; 0 is unknown, -1 that it changed midway.
  double condition = 0;
  /// Why there are no costs.
  std::string failure{};
  /// Held by all ranks together, if the workload asks for that.
  std::optional<std::int64_t> memory_bytes{};

  OMPITOOL_FIELDS(costs, condition, failure, memory_bytes)
};

/// What a job does, before anything is timed.
struct Inspection {
  MpiPath path{};
  /// A host that has more ranks than cores, if any.
  std::string crowded_host{};
  /// Its hosts are containers that share their cores.
  bool is_one_machine = false;

  OMPITOOL_FIELDS(path, crowded_host, is_one_machine)
};

struct Firing {
  /// One for each rule.
  std::vector<bool> fired{};
  /// What the launch took.
  double seconds = 0;
  /// Otherwise a rule that was not seen to fire may fire all the same.
  bool is_conclusive = true;

  OMPITOOL_FIELDS(fired, seconds, is_conclusive)
};

/// All that tune does to the world. The stages see nothing else, so a test can put a simulation in its place.
/// A function that throws Error means that the run cannot go on.
class Runner {
 public:
  virtual ~Runner() = default;

  /// A candidate that crashes, hangs, damages data or does not reach every rank gives a failure.
  /// If `base`, the config that it competes with, does so, that is an Error.
  virtual Trial measure(const Workload& workload, const Config& config, const Config& base) = 0;
  virtual Inspection inspect(const Placement& placement, const Config& config) = 0;

  /// The settings that turn these rules on, which hold for as long as this object lives.
  virtual Config put_on_trial(const CollectiveRules& rules) = 0;
  /// Proof that rules fire: with an impossible algorithm in their place their calls fail, or the hosts send other
  /// bytes.
  virtual Firing try_firing(const Placement& placement, const Config& config, const CollectiveRules& rules) = 0;
  /// Starts the job that workloads of the kind `algorithm` use. It ends when any other job is launched.
  virtual void open_session(const Placement& placement) = 0;

  /// The seconds spent so far.
  [[nodiscard]] virtual double clock() const = 0;
  /// For the order of launches.
  [[nodiscard]] virtual std::uint64_t seed() const = 0;
};

}  // namespace ompitool
