#include "profiles/tune/stages/other_path.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "libcore/ucx/scope.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {

Workload fine_workload_for(const StageContext& context, const std::string& name, const Placement& placement, Span span,
                           const std::vector<std::uint64_t>& sizes) {
  constexpr std::uint64_t sounding_bytes = 128 * KiB;
  constexpr double longest_microseconds = 10'000;
  std::uint64_t largest = 4 * MiB;
  if (placement.hosts.size() > 1) {
    Workload sounding = message_workload(name + ", first look", placement, span, {sounding_bytes});
    sounding.metrics.resize(1);
    const double microseconds = context.runner.measure(sounding, context.base, context.base).costs.at(0);
    while (largest > sounding_bytes &&
           microseconds * static_cast<double>(largest) / sounding_bytes > longest_microseconds) {
      largest /= 2;
    }
  }

  return fine_message_workload(name, placement, span, largest, sizes);
}

OtherPath::OtherPath(const StageContext& context, bool between_nodes)
    : context_(context),
      between_nodes_(between_nodes),
      stands_in_(between_nodes && !context.site.has_network()),
      placement_(context.site.two_ranks(between_nodes)) {}

std::string OtherPath::where() const {
  if (!stands_in_) {
    return between_nodes_ ? "between two hosts" : "within a node";
  }

  const std::string family = job_ ? job_->path.provider : "";
  return fmt::format("over {} on this node", family == "verbs" ? "the adapter" : "TCP");
}

const Inspection* OtherPath::job() {
  const Site& site = context_.site;
  if (std::exchange(has_looked_, true)) {
    return job_ ? &*job_ : nullptr;
  }

  if (stands_in_) {
    const MpiPath& within_node = context_.paths.of(placement_).path;
    placement_.pinned = site.mpi.pinned_choice(within_node);
    placement_.forced = site.mpi.without_shared_memory(site.nodes[0], within_node);
    placement_.forced["UCX_TLS"] =
        ucx_transports_without_shared_memory(site.variables.value_in(context_.base, "UCX_TLS"));
  }

  try {
    job_ = context_.paths.of(placement_);
    placement_.pinned = site.mpi.pinned_choice(job_->path);
  } catch (const Error& error) {
    // Real hosts that fail end the run, but a node need not have a network of its own.
    if (!stands_in_ || error.status() != Status::unavailable) {
      throw;
    }

    why_no_job_ = error.what();
  }

  return job_ ? &*job_ : nullptr;
}

Search& OtherPath::search() {
  if (!search_) {
    const Workload workload = fine_workload_for(context_, context_.name + ", " + where(), placement_,
                                                between_nodes_ ? Span::network : Span::node, {});
    search_.emplace(context_.runner, workload, as_seen_here(context_.base), context_.budget.deadline(),
                    context_.labelled(workload.name));
  }

  return *search_;
}

Config OtherPath::as_seen_here(Config config) const {
  // UCX knows that the ranks of a stand-in share a node, so it would give them the wrong one of two scoped values.
  Variables& variables = context_.site.variables;
  for (auto& [variable, value] : config) {
    if (const Parameter* parameter = variable.starts_with("UCX_") ? variables.parameter_of(variable) : nullptr) {
      value = ucx_value_on_path(*parameter, value, between_nodes_);
    }
  }

  return config;
}

bool OtherPath::acts_here(const std::string& variable) {
  if (variable == "OMPI_MCA_pml" || variable == "MPIR_CVAR_CH4_NETMOD") {
    return true;
  }
  if (!variable.starts_with("UCX_")) {
    return false;
  }
  if (between_nodes_ && !ucx_variable_reaches(variable, true, false)) {
    return false;
  }
  if (job() == nullptr) {
    return true;
  }

  const MpiPath& path = job_->path;
  return context_.site.runs_on_ucx(path, between_nodes_) &&
         ucx_variable_reaches(variable, between_nodes_, path.provider == "shm");
}

bool OtherPath::is_touched_by(const Config& config) {
  Config before;
  for (const auto& variable : keys_of(config)) {
    before[variable] = context_.site.variables.value_in(context_.base, variable);
  }

  const Strings changed = keys_of(difference(as_seen_here(config), as_seen_here(before)));
  return std::any_of(changed.begin(), changed.end(), [&](const std::string& variable) { return acts_here(variable); });
}

std::string OtherPath::objection_to(const Config& config, double until, const std::vector<bool>& is_bystander) {
  latest_ = {};
  if (!is_touched_by(config)) {
    return "";
  }
  if (job() == nullptr) {
    return "it could not be tried " + where();
  }

  // What differs only on the stage's own path needs no second comparison here.
  Config acting = as_seen_here(config);
  std::erase_if(acting, [&](const auto& setting) { return !is_touched_by({setting}); });
  if (!comparisons_.contains(acting)) {
    search().set_deadline(until);
    search().progress().step("making sure that it does no harm");
    comparisons_[acting] = search().confirm(as_seen_here(context_.base), as_seen_here(config),
                                            {.demand = {std::nullopt, true, is_bystander}})[0];
  }

  latest_ = comparisons_.at(acting);

  if (latest_.outcome == Ruling::harmless) {
    return "";
  }
  if (latest_.outcome == Ruling::harmful) {
    return where() + ", " + worst_harm(search().workload().metrics, latest_);
  }
  if (latest_.outcome == Ruling::failed) {
    return fmt::format("it fails {}: {}", where(), search().rejection_of(as_seen_here(config)));
  }

  ran_out_of_time_ = true;
  return "there was no time left to try it " + where();
}

void OtherPath::report_in(StageResult& result, const Config& kept) {
  StageReport& report = result.report;
  if (search_) {
    report.launches += search_->launches();
  }

  if (!why_no_job_.empty()) {
    result.not_checked.push_back(
        {"settings that also act between nodes", "no job runs " + where() + ": " + why_no_job_});
  }

  if (ran_out_of_time_ && report.outcome == StageOutcome::defaults) {
    report.outcome = StageOutcome::out_of_time;
    result.not_checked.push_back({"the best candidate of the " + report.name + " stage", "the budget ran out"});
    note_out_of_time(result, "it must also be tried " + where(),
                     2 * the_rule.confirmation_launches() * search().seconds_for(context_.base));
  }

  if (!is_touched_by(kept) || !objection_to(kept, 0).empty()) {
    return;
  }

  report.other_path = {where(), latest_.pairs, rows_of(search().workload().metrics, latest_)};
  if (stands_in_) {
    result.not_checked.push_back({"the settings between real hosts", "they were tried " + where() + "; pass --hosts"});
  }
}

}  // namespace ompitool
