#include "profiles/tune/stages/full_node.hpp"

#include <fmt/format.h>

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {

FullNode::FullNode(const StageContext& context, bool between_nodes)
    : context_(context),
      is_for_site_(context.site.request.command.empty()),
      between_nodes_(between_nodes),
      placement_(context.site.two_ranks(between_nodes)) {
  placement_.ranks = std::max(2, context.site.cores() * (between_nodes ? 2 : 1));
  placement_.fills_cores = true;
}

const std::string& FullNode::obstacle() {
  if (obstacle_) {
    return *obstacle_;
  }
  if (between_nodes_ && context_.paths.of(context_.site.two_ranks(true)).is_one_machine) {
    return obstacle_.emplace("these hosts share one machine's cores");
  }

  try {
    const double start = context_.budget.now();
    const Inspection& job = context_.paths.of(placement_);
    launch_seconds_ = context_.budget.now() - start;
    return obstacle_.emplace(job.crowded_host.empty() ? ""
                                                      : "this job does not have every core of " + job.crowded_host);
  } catch (const Error& error) {
    // A launcher refuses to bind to cores that the scheduler has given to others.
    if (error.status() != Status::unavailable) {
      throw;
    }

    return obstacle_.emplace("no job runs with a rank on every core: " + excerpt(error.what(), 160));
  }
}

StageContext FullNode::leaving_time() {
  StageContext own = context_;

  // With two cores the search itself fills the node, and what is left over will do.
  if (is_for_site_ && placement_.ranks > 2 && obstacle().empty()) {
    constexpr double timing_seconds = 0.2;
    const double needed = (the_rule.confirmation_launches() + 4) * (launch_seconds_ + timing_seconds);
    own.budget = context_.budget.less(std::min(needed, 0.45 * (context_.budget.deadline() - context_.budget.now())));
  }

  return own;
}

Workload FullNode::workload() const {
  Workload workload{.name = context_.name + ", on a full node",
                    .kind = Workload::Kind::calls,
                    .placement = placement_,
                    .notes_conditions = !between_nodes_};
  const auto add = [&](const char* name, const ReplayedCall& call) {
    workload.metrics.push_back({name, call.bytes});
    workload.calls.push_back(call);
  };
  const Reach reach = between_nodes_ ? Reach::network : Reach::node;
  const double seconds = between_nodes_ ? 6e-3 : 3e-3;
  for (const auto bytes : parse_sizes("64,1k,4k:64k,256k,1m")) {
    add("every core exchanging", {"isend", reach, 2, bytes, seconds});
  }

  for (const auto bytes : parse_sizes("64,4k,16k,64k,1m")) {
    add("round trip between distant cores", {"in-turn", Reach::ends, 2, bytes, seconds});
  }

  // Buffers for each peer run short only when every rank talks to every other.
  for (const auto bytes : placement_.ranks > 2 ? parse_sizes("1k,16k") : std::vector<std::uint64_t>()) {
    add("alltoall", {"alltoall", reach, placement_.ranks, bytes * placement_.ranks, seconds});
  }

  return workload;
}

Search& FullNode::search() {
  if (!search_) {
    const MpiPath& path = context_.paths.of(placement_).path;
    Workload work = workload();
    if (!between_nodes_ && context_.site.request.parameters.empty()) {
      work.placement.pinned = context_.site.mpi.pinned_choice(path);
    }

    search_.emplace(context_.search_on(work));
  }

  return *search_;
}

std::string FullNode::objection_to(const Config& config, const Workload& own) {
  const bool is_known = placement_.ranks == 2 && own.stream == Workload::Stream::fresh_data;
  if (!is_for_site_ || is_known || !obstacle().empty()) {
    return "";
  }

  if (!comparisons_.contains(config)) {
    search().progress().step("making sure that it does no harm");
    const Confirmation how{.demand = {std::nullopt, true}, .seconds_afterwards = 3 * launch_seconds_};
    comparisons_[config] = search().confirm(context_.base, config, how)[0];
  }

  const Comparison& comparison = comparisons_.at(config);
  if (comparison.outcome == Ruling::harmful) {
    return "on a full node, " + worst_harm(search().workload().metrics, comparison);
  }
  if (comparison.outcome == Ruling::failed) {
    return "it fails on a full node: " + search().rejection_of(config);
  }

  // With two cores, only fresh data would be new.
  ran_out_of_time_ = comparison.outcome != Ruling::harmless;
  return ran_out_of_time_ && placement_.ranks > 2 ? "there was no time left to try it on a full node" : "";
}

std::optional<std::int64_t> FullNode::memory_with(const Config& config) {
  if (context_.budget.now() + launch_seconds_ > context_.budget.deadline()) {
    return std::nullopt;
  }

  ++other_launches_;
  const Workload work{
      .name = context_.name + ", memory", .kind = Workload::Kind::calls, .placement = placement_, .notes_memory = true};
  return context_.runner.measure(work, config, context_.base).memory_bytes;
}

void FullNode::report_memory_in(StageResult& result, const Climb& kept) {
  Config config = context_.base;
  std::optional<std::int64_t> before = memory_with(config);
  for (const Step& step : kept.steps) {
    config = merged(config, step.change);
    const std::optional<std::int64_t> after = before ? memory_with(config) : std::nullopt;
    if (!before || !after) {
      return result.not_checked.push_back({"the memory that " + describe(step.change) + " really takes",
                                           "there was no time, or the kernel does not say; the figure is computed"});
    }

    const std::int64_t bytes = std::max<std::int64_t>(0, *after - *before) / (between_nodes_ ? 2 : 1);
    for (const auto& variable : keys_of(step.change)) {
      if (auto& cost = result.evidence[std::string(without_prefix(variable, "OMPI_MCA_"))].measured.memory_cost) {
        cost->measured_bytes_per_node = cost->measured_bytes_per_node.value_or(0) + bytes;
      }
    }

    before = after;
  }
}

void FullNode::report_in(StageResult& result, const Climb& kept) {
  StageReport& report = result.report;
  if (ran_out_of_time_) {
    result.not_checked.push_back(
        {"the best settings of the " + report.name + " stage on a full node", "the budget ran out"});
  }

  if (ran_out_of_time_ && kept.steps.empty()) {
    report.outcome = StageOutcome::out_of_time;
    note_out_of_time(result, "a winner must also be tried with a rank on every core",
                     2 * the_rule.confirmation_launches() * launch_seconds_);
  }

  if (is_for_site_ && !kept.steps.empty()) {
    if (const std::string& why = obstacle(); why.empty()) {
      report_memory_in(result, kept);
    } else {
      result.not_checked.push_back({"the settings of the " + report.name + " stage on a full node", why});
    }
  }

  if (comparisons_.contains(kept.best) && comparisons_.at(kept.best).outcome == Ruling::harmless) {
    const Comparison& comparison = comparisons_.at(kept.best);
    report.full_node = {fmt::format("with {} ranks, one on each core", placement_.ranks), comparison.pairs,
                        rows_of(search().workload().metrics, comparison)};
  }

  report.launches += other_launches_ + (search_ ? search_->launches() : 0);
}

}  // namespace ompitool
