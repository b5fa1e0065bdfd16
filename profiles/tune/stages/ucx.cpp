// The stages that tune UCX, within a node and between nodes.
#include "libcore/base/units.hpp"
#include "profiles/tune/stages/choices.hpp"
#include "profiles/tune/stages/full_node.hpp"
#include "profiles/tune/stages/reporting.hpp"
#include "profiles/tune/stages/threshold.hpp"

namespace ompitool {

namespace {

/// As UCX writes it: "4608K".
std::string as_ucx_size(std::uint64_t bytes) {
  return bytes % KiB == 0 ? std::to_string(bytes / KiB) + "K" : std::to_string(bytes);
}

class UcxStage {
 public:
  UcxStage(const StageContext& context, bool between_nodes, const MpiPath& path)
      : full_node_(context, between_nodes),
        context_(full_node_.leaving_time()),
        site_(context.site),
        between_nodes_(between_nodes),
        path_(path),
        choices_(context_, between_nodes, path),
        other_path_(context_, !between_nodes),
        search_(context_.search_on(workload())) {}

  StageResult run() {
    const std::vector<Tunable> tunables = choices_.tunables();
    const Tunable* threshold = find_by(tunables, &Tunable::variables, Strings{ucx_threshold});

    // A command has no sizes of which to draw curves, so it races the threshold's values like any others.
    const bool by_curves =
        threshold != nullptr && site_.request.command.empty() && !site_.request.fixed.contains(ucx_threshold);

    ClimbOptions options{
        .complete = [&](const Config& config) { return choices_.space().completed(config); },
        .late_veto = [&](const Config& config) { return other_path_.objection_to(config, search_.deadline()); },
        .last_veto = [&](const Config& config) { return full_node_.objection_to(config, search_.workload()); },
        .demand = {.settles_doubts = true},
        .are_unrelated = true};
    if (by_curves) {
      options.start = tune_threshold({search_, other_path_, choices_.variants_in(tunables), other_variants(), maker()},
                                     context_.budget);
    }

    // One race for all the rest: few of them ever matter, and this way each gets its launch.
    Dimension others;
    for (const Tunable& tunable : tunables) {
      if (!by_curves || (&tunable != threshold && !tunable.with_threshold)) {
        append(others, choices_.choices_of(tunable));
      }
    }

    const Climb reached = climb(search_, context_.base, {others}, context_.budget.until(), options);

    StageResult result = result_of(context_, search_, reached, {others});
    other_path_.report_in(result, reached.best);
    full_node_.report_in(result, reached);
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

  [[nodiscard]] std::function<std::vector<Config>()> other_variants() {
    return [this] { return choices_.variants_in(choices_.tunables_on(other_path_.job()->path, !between_nodes_)); };
  }

  [[nodiscard]] Curves::Maker maker() const {
    return [this](Config change, Threshold threshold) {
      if (threshold) {
        change = merged(change, choices_.scoped({{ucx_threshold, as_ucx_size(*threshold)}}));
      }

      return choices_.space().completed(merged(context_.base, change));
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

  FullNode full_node_;
  const StageContext context_;
  const Site& site_;
  bool between_nodes_;
  MpiPath path_;
  UcxChoices choices_;
  OtherPath other_path_;
  Search search_;
};

StageResult tune_ucx(const StageContext& context, bool between_nodes) {
  const Inspection& job = context.paths.of(context.site.two_ranks(between_nodes));
  if (auto result = skipped_if_crowded(context.name, job)) {
    return *result;
  }

  if (context.site.variables.parameter_of(ucx_threshold) == nullptr) {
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
