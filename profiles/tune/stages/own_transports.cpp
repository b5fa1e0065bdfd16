// The stages that tune an MPI's own shared memory and TCP.
#include "profiles/tune/stages/choices.hpp"
#include "profiles/tune/stages/full_node.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {
namespace {

StageResult tune_own_transport(const StageContext& context, bool between_nodes) {
  const Site& site = context.site;
  Placement placement = site.two_ranks(between_nodes);
  const Inspection& job = context.paths.of(placement);
  if (auto result = skipped_if_crowded(context.name, job)) {
    return *result;
  }

  placement.pinned = site.mpi.pinned_choice(job.path);

  const SearchSpace space({site.mpi.name()}, site.variables);
  const std::vector<Dimension> dimensions = own_transport_choices(context, space, between_nodes);

  const auto complete = [&](Config config) {
    config = space.completed(std::move(config));
    return between_nodes ? config : site.mpi.with_room_for(std::move(config), site.variables);
  };
  FullNode full_node(context, between_nodes);
  const StageContext own = full_node.leaving_time();
  Search search = own.search_on(context.workload(placement, between_nodes ? Span::network : Span::node));
  const ClimbOptions options{
      .complete = complete,
      .last_veto = [&](const Config& config) { return full_node.objection_to(config, search.workload()); },
      .thorough = true};
  const Climb reached = climb(search, context.base, dimensions, own.budget.until(), options);

  StageResult result = result_of(context, search, reached, dimensions);
  full_node.report_in(result, reached);
  return result;
}

}  // namespace

StageResults tune_shared_memory(const StageContext& context) {
  return {tune_own_transport(context, false)};
}

StageResults tune_tcp(const StageContext& context) {
  return {tune_own_transport(context, true)};
}

}  // namespace ompitool
