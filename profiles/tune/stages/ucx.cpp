// The stages that tune UCX, within a node and between nodes.
#include "libcore/base/units.hpp"
#include "libcore/host/networks.hpp"
#include "libcore/ucx/scope.hpp"
#include "libcore/ucx/transports.hpp"
#include "profiles/tune/stages/reporting.hpp"
#include "profiles/tune/stages/threshold.hpp"

namespace ompitool {

namespace {

constexpr const char* threshold_variable = "UCX_RNDV_THRESH";

/// As UCX writes it: "4608K".
std::string as_ucx_size(std::uint64_t bytes) {
  return bytes % KiB == 0 ? std::to_string(bytes / KiB) + "K" : std::to_string(bytes);
}

class UcxStage {
 public:
  UcxStage(const StageContext& context, bool between_nodes, const MpiPath& path)
      : context_(context),
        site_(context.site),
        between_nodes_(between_nodes),
        path_(path),
        space_({"ucx"}, site_.variables),
        other_path_(context, !between_nodes),
        search_(context.search_on(workload())) {}

  StageResult run() {
    const std::vector<Tunable> tunables = tunables_on(path_, between_nodes_);
    const Tunable* threshold = find_by(tunables, &Tunable::variables, Strings{threshold_variable});

    // A command has no sizes of which to draw curves, so it races the threshold's values like any others.
    const bool by_curves =
        threshold != nullptr && site_.request.command.empty() && !site_.request.fixed.contains(threshold_variable);

    ClimbOptions options{
        .complete = [&](const Config& config) { return space_.completed(config); },
        .late_veto = [&](const Config& config) { return other_path_.objection_to(config, search_.deadline()); },
        .demand = {.settles_doubts = true},
        .are_unrelated = true};
    if (by_curves) {
      options.start =
          tune_threshold({search_, other_path_, variants_in(tunables), other_variants(), maker()}, context_.budget);
    }

    // One race for all the rest: few of them ever matter, and this way each gets its launch.
    Dimension others;
    for (const Tunable& tunable : tunables) {
      if (!by_curves || (&tunable != threshold && !tunable.with_threshold)) {
        append(others, choices_of(tunable));
      }
    }

    const Climb reached = climb(search_, context_.base, {others}, context_.budget.until(), options);

    StageResult result = result_of(context_, search_, reached, {others});
    other_path_.report_in(result, reached.best);
    note_limits(result);
    return result;
  }

 private:
  [[nodiscard]] Workload workload() const {
    Placement placement = site_.two_ranks(between_nodes_);
    placement.pinned = site_.mpi.pinned_choice(path_);
    const Span span = between_nodes_ ? Span::network : Span::node;
    if (!site_.request.command.empty()) {
      return context_.workload(placement, span);
    }

    return fine_workload_for(context_, context_.name, placement, span, site_.request.sizes);
  }

  [[nodiscard]] std::size_t rails() const {
    const std::size_t adapters = ucx_adapters(site_.nodes[0]).size();
    const std::size_t named = split(site_.variables.value_in(context_.base, "UCX_NET_DEVICES")).size();
    const bool takes_all = site_.variables.value_in(context_.base, "UCX_NET_DEVICES") == "all";
    if (!takes_all) {
      return named;
    }

    return path_.provider == "verbs" ? adapters : common_networks(site_.nodes).size();
  }

  /// Those that matter for the transports that a real job has used.
  [[nodiscard]] std::vector<Tunable> tunables_on(const MpiPath& path, bool between_nodes) const {
    std::vector<Tunable> tunables = space_.tunables_for(between_nodes ? "ucx-net" : "ucx-shm");
    std::erase_if(tunables, [&](const Tunable& tunable) {
      const bool is_in_use =
          std::any_of(tunable.transports.begin(), tunable.transports.end(),
                      [&](const std::string& transport) { return has(path.ucx_transports, transport); });
      return (!tunable.transports.empty() && !is_in_use) || (tunable.needs_rails && rails() < 2);
    });
    return tunables;
  }

  /// For this stage's path alone, where UCX allows that.
  [[nodiscard]] Config scoped(Config choice) const {
    for (auto& [variable, value] : choice) {
      value = scoped_ucx_value(*site_.variables.parameter_of(variable),
                               site_.variables.value_in(context_.base, variable), value, between_nodes_);
    }

    return choice;
  }

  [[nodiscard]] Dimension choices_of(const Tunable& tunable) const {
    Dimension choices = space_.choices_of(tunable, context_.base, site_.request.fixed);
    for (Config& choice : choices) {
      choice = scoped(choice);
    }

    return choices;
  }

  [[nodiscard]] std::vector<Config> variants_in(const std::vector<Tunable>& tunables) const {
    std::vector<Config> variants = {Config()};
    for (const Tunable& tunable : tunables) {
      if (tunable.with_threshold) {
        append(variants, choices_of(tunable));
      }
    }

    return variants;
  }

  [[nodiscard]] std::function<std::vector<Config>()> other_variants() {
    return [this] { return variants_in(tunables_on(other_path_.job()->path, !between_nodes_)); };
  }

  [[nodiscard]] Curves::Maker maker() const {
    return [this](Config change, Threshold threshold) {
      if (threshold) {
        change = merged(change, scoped({{threshold_variable, as_ucx_size(*threshold)}}));
      }

      return space_.completed(merged(context_.base, change));
    };
  }

  void note_limits(StageResult& result) const {
    std::uint64_t largest = 0;
    for (const Metric& metric : search_.workload().metrics) {
      largest = std::max(largest, metric.bytes);
    }

    if (largest > 0 && largest < 4 * MiB) {
      result.not_checked.push_back(
          {fmt::format("messages above {} in the {} stage", format_size(largest), context_.name),
           "they take too long on this network"});
    }
  }

  const StageContext& context_;
  const Site& site_;
  bool between_nodes_;
  MpiPath path_;
  SearchSpace space_;
  OtherPath other_path_;
  Search search_;
};

StageResult tune_ucx(const StageContext& context, bool between_nodes) {
  const Inspection& job = context.paths.of(context.site.two_ranks(between_nodes));
  if (auto result = skipped_if_crowded(context.name, job)) {
    return *result;
  }

  if (context.site.variables.parameter_of(threshold_variable) == nullptr) {
    return skipped(context.name, "the job runs on UCX, but its library did not list its variables",
                   "see why: ompitool params list --namespace ucx");
  }

  return UcxStage(context, between_nodes, job.path).run();
}

}  // namespace

StageResults tune_ucx_within_node(const StageContext& context) {
  return {tune_ucx(context, false)};
}

StageResults tune_ucx_between_nodes(const StageContext& context) {
  return {tune_ucx(context, true)};
}

}  // namespace ompitool
