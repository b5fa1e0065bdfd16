#pragma once

#include <cmath>

#include "libcore/mpis/openmpi/knowledge.hpp"
#include "libcore/mpis/openmpi/open_mpi.hpp"
#include "profiles/tune/stages/plan.hpp"
#include "tests/support/testing.hpp"

namespace ompitool {

/// Launches nothing. Its costs come from a model, with the two-mode noise of a shared virtual machine.
class SimulatedRunner final : public Runner {
 public:
  struct Launch {
    std::string workload;
    Config config;
  };

  explicit SimulatedRunner(unsigned seed = 1) : random_(seed), seed_(seed) {}

  /// The true cost of one metric; 0 crashes the launch.
  std::function<double(const Workload&, const Metric&, const Config&)> cost = [](auto&&...) { return 1.0; };
  std::function<MpiPath(const Placement&, const Config&)> path = [](const Placement& placement, const Config&) {
    return MpiPath{.pml = "ob1", .btl = placement.hosts.size() > 1 ? "tcp" : "vader"};
  };
  /// Whether a launch can tell which mode it ran in.
  bool sees_mode = true;
  bool has_two_modes = true;
  bool rules_fire = true;
  double launch_seconds = 0.4;
  /// Of a run of the user's command.
  double run_seconds = 1;
  std::function<std::int64_t(const Config&)> memory = [](const Config&) { return 1000; };
  CollectiveRules rules_on_trial;
  std::vector<Launch> launches;

  Trial measure(const Workload& workload, const Config& config, const Config& /*base*/) override {
    using Kind = Workload::Kind;
    clock_ += workload.kind == Kind::algorithm     ? 0.02
              : workload.kind == Kind::application ? run_seconds
                                                   : launch_seconds;
    launches.push_back({workload.name, config});
    if (has_two_modes && random_() % 8 == 0) {
      is_slow_ = !is_slow_;
    }

    Trial trial{.condition = sees_mode ? (is_slow_ ? 0.27 : 0.07) : 0};
    const double launch = noise() * (is_slow_ ? 2.2 : 1);
    for (const Metric& metric : workload.metrics) {
      trial.costs.push_back(cost(workload, metric, as_launched(workload.placement, config)) * launch * noise());
    }

    if (workload.notes_memory) {
      trial.memory_bytes = memory(config);
    }

    return has(trial.costs, 0.0) ? Trial{.failure = "crashed"} : trial;
  }

  Inspection inspect(const Placement& placement, const Config& config) override {
    return {path(placement, as_launched(placement, config))};
  }

  Config put_on_trial(const CollectiveRules& rules) override {
    rules_on_trial = rules;
    Config config;
    for (const CollectiveRule& rule : rules) {
      config["rules"] += fmt::format("{}={};", rule.collective, written_form(rule).algorithm);
    }

    return config;
  }

  Firing try_firing(const Placement& /*placement*/, const Config& /*config*/, const CollectiveRules& rules) override {
    return {std::vector(rules.size(), rules_fire), 0.4};
  }

  void open_session(const Placement& /*placement*/) override {}
  [[nodiscard]] double clock() const override { return clock_; }
  [[nodiscard]] std::uint64_t seed() const override { return seed_; }

 private:
  static Config as_launched(const Placement& placement, const Config& config) {
    return merged(merged(placement.pinned, config), placement.forced);
  }

  double noise() { return std::lognormal_distribution(0.0, 0.04)(random_); }

  std::mt19937 random_;
  unsigned seed_;
  double clock_ = 0;
  bool is_slow_ = false;
};

/// The shipped catalogue of Open MPI, and whatever a test adds. Everything starts at its default.
class SimulatedVariables final : public Variables {
 public:
  explicit SimulatedVariables(const char* version) : catalogue_(catalogue_of(version)) {}

  std::vector<Parameter> others;
  Strings set_in_shell;

  const Parameter* parameter_of(const std::string& variable) override {
    return variable.starts_with("OMPI_MCA_") ? catalogue_.find(variable.substr(9))
                                             : find_by(others, &Parameter::name, variable);
  }

  std::string starting_value(const std::string& variable) override {
    return parameter_of(variable) != nullptr ? parameter_of(variable)->default_value : "";
  }

  bool is_set_in_shell(const std::string& variable) override { return has(set_in_shell, variable); }
  std::optional<Configuration> own_settings(const StringMap& /*changes*/) override { return std::nullopt; }

 private:
  static const Registry& catalogue_of(const std::string& version) {
    static std::map<std::string, Registry> loaded;
    if (!loaded.contains(version)) {
      loaded[version] = catalogued_registry(series_of(version));
    }

    return loaded.at(version);
  }

  const Registry& catalogue_;
};

/// A site with Open MPI, on which the stages run in no time.
struct SimulatedSite {
  explicit SimulatedSite(const Strings& hosts = {}, unsigned seed = 1, const char* version = "4.1.4")
      : runner(seed), variables(version) {
    request.fleet.hosts = hosts;
    node.mpi.emplace();
    node.mpi->kind = "openmpi";
    node.mpi->version = version;
    node.mpi->components = {{"pml", {"ob1"}}, {"coll", {"tuned"}}};
    node.interfaces = {{.name = "eth0", .up = true, .speed_mbit = 10000, .addresses = {"10.0.0.1/24"}}};
  }

  Tuning tune(double seconds) {
    request.budget = seconds;
    const std::vector<Snapshot> nodes(std::max<std::size_t>(1, request.hosts().size()), node);
    return run_stages({request, open_mpi(), nodes, variables, first_run, algorithms.get()}, runner, seconds,
                      Progress());
  }

  TuneRequest request;
  SimulatedRunner runner;
  SimulatedVariables variables;
  Snapshot node;
  std::optional<TracedRun> first_run;
  std::unique_ptr<AlgorithmLibrary> algorithms;
};

inline Strings names_of_stages(const Tuning& tuning) {
  Strings names;
  for (const auto& stage : tuning.stages) {
    names.push_back(stage.report.name);
  }

  return names;
}

/// The reason for which something that holds these words was not examined; empty if there is no such entry.
inline std::string why_not_checked(const Tuning& tuning, const std::string& words) {
  NotChecked all = tuning.not_checked;
  for (const auto& stage : tuning.stages) {
    append(all, stage.not_checked);
  }

  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Unexamined& item) { return mentions(item.what, words); });
  return found == all.end() ? "" : found->why;
}

}  // namespace ompitool
