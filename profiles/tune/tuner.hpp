#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/progress.hpp"
#include "libcore/launch/fleet.hpp"
#include "libcore/mpi/job.hpp"
#include "libcore/mpis/openmpi/open_mpi.hpp"
#include "libcore/mpis/registries.hpp"
#include "profiles/profile.hpp"
#include "profiles/tune/journal.hpp"
#include "profiles/tune/search.hpp"

namespace ompitool {

inline constexpr std::uint64_t most_ranks = 1'000'000;

struct TuneRequest {
  fs::path output{};
  double budget = 60;
  /// For one launch; 0 derives it from what the defaults take.
  double timeout = 0;
  /// Its hosts are empty for this node alone.
  FleetOptions fleet{};
  std::string worker{};
  Strings stages{};
  /// The communicator sizes for collectives, and the message sizes to start from.
  std::vector<std::uint64_t> ranks{}, sizes{};
  /// Settings for every launch, which the profile then holds too.
  Config fixed{};
  /// "NAME=V1,V2"
  Strings parameters{};
  Strings command{};
  /// A regular expression whose first group is the command's figure; empty means wall time.
  std::string metric{};
  bool higher_is_better = false;
  bool resume = false;
};

/// Writes the profile, and returns the report's keys.
Json run_tune(const TuneRequest& request, const Progress& progress);
/// Measures a profile against the defaults again.
Json check_profile(const Profile& profile, TuneRequest request, const Progress& progress);

struct Metric {
  /// latency, bandwidth, a collective, "wall time" or "figure".
  std::string name;
  std::uint64_t bytes = 0;
};

struct Bench {
  /// Unique in a run: measurements are saved under it.
  std::string name;
  std::string method;
  std::vector<Metric> metrics;
  /// Throws Error when the launch fails or passes the timeout. `first` asks for the checks that one launch of a config
  /// needs.
  std::function<Trial(const Config& config, bool first, double timeout)> run;
};

struct StageReport {
  std::string name;
  /// improved, defaults, out of time, no candidate ran or skipped; for a check also no gain, harmful or failed.
  std::string outcome{};
  /// Why it was skipped.
  std::string reason{};
  Config settings{};
  std::size_t launches = 0, pairs = 0;
  Json results = Json::array(), rejected = Json::array();
};

void to_json(Json& json, const StageReport& item);

/// What the stages of one run share.
class Tuner {
 public:
  Tuner(TuneRequest request, Progress progress);
  /// Looks at the nodes. Nothing is launched before this, so bad input is refused first.
  void start();

  /// Adds the journal, deadlines and the handling of failures to a bench.
  Search::Hooks hooks_for(const Bench& bench, const Config& base);
  /// Searches, then records what it kept in the profile and in the report.
  void run_stage(const std::string& stage, const Bench& bench, const std::vector<Dimension>& dimensions, double until,
                 const std::function<void(Search::Hooks&)>& adjust = {});
  /// Notes a stage that cannot run, and why.
  void skip(const std::string& stage, const std::string& reason, const std::string& fix);
  /// Of the latest stage.
  void note_out_of_time(const std::string& evidence, double seconds_needed);
  /// False, after skipping the stage, if those before it have spent the budget.
  bool has_time_for(const std::string& stage);
  /// Nothing, after skipping the stage, if a host has more ranks than cores. Otherwise gives the path that the job
  /// takes.
  std::optional<MpiPath> inspect(const std::string& stage, const JobShape& job);

  [[nodiscard]] JobShape shape(const Strings& hosts, int ranks, const Config& config, double timeout) const;
  const Worker& worker();
  /// Throws unless MPI_T shows each setting on trial in effect. A job that stands in for the user's may lack a
  /// component.
  void require_in_effect(Job& job, const Config& config, bool stands_in = false);
  /// The parameter behind an environment name, if known.
  const Parameter* parameter_of(const std::string& variable);
  /// The value that applies when the config does not set it.
  std::string starting_value(const std::string& variable);
  /// Whether that is this value, in any spelling: "1" is "true", and "4k" is "4096".
  bool starts_at(const std::string& variable, const std::string& value);
  [[nodiscard]] const Strings& hosts() const { return request.fleet.hosts; }
  [[nodiscard]] double deadline() const { return request.budget * 0.98; }
  /// The communicator sizes for collectives: --np, or one rank for each host, or for each core of a lone node.
  [[nodiscard]] std::vector<int> rank_counts() const;
  [[nodiscard]] Json report() const;

  TuneRequest request;
  Progress progress;
  MpiInstallation mpi;
  Registries registries;
  std::optional<Journal> journal;
  /// The first host's, and one of each other host that the network stages use.
  std::vector<Snapshot> nodes;
  /// Undoes an earlier export, so that "the defaults" are not our own last profile.
  Config resets;
  Config best;
  Profile profile;
  std::vector<StageReport> stages;
  Findings findings;
  /// A stage has no result for want of time.
  bool is_cut_short = false;

 private:
  std::optional<Worker> worker_;
};

/// An unknown network may be a thousand times slower than the right one, so it gets less to carry.
enum class Span { node, network, unknown_network };
/// `pinned` goes into every launch that does not set it otherwise, and never into the profile.
Bench point_to_point_bench(Tuner& tuner, const std::string& name, const Strings& hosts, Span span,
                           const Config& pinned = {});
Bench command_bench(Tuner& tuner, const std::string& name);

void tune_transport(Tuner& tuner, double until);
void tune_shared_memory(Tuner& tuner, double until);
void tune_tcp(Tuner& tuner, double until);
void tune_collectives(Tuner& tuner, double until);
/// Refuses an unknown parameter or an invalid value.
std::vector<Dimension> user_dimensions(Tuner& tuner);
void tune_user_parameters(Tuner& tuner, double until);

/// Rows of metric, bytes, unit, before, after, gain and its interval.
Json comparison_rows(const std::vector<Metric>& metrics, const Comparison& comparison, bool higher_is_better = false);
/// The keys gain, confidence_interval, pairs, sizes and method.
Json evidence_of(const Bench& bench, const std::vector<Metric>& metrics, const Comparison& comparison);
Json memory_cost(Tuner& tuner, const std::string& variable, const std::string& value);
Json rejections_of(const Search& search, const Config& base);

}  // namespace ompitool
