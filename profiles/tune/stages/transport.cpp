// The stage that tries every path that the MPI has between two hosts, on every network.

#include "profiles/tune/stages/choices.hpp"
#include "profiles/tune/stages/other_path.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {

StageResults tune_transport(const StageContext& context) {
  const Site& site = context.site;
  Placement placement = site.two_ranks(true);
  const Inspection& usual = context.paths.of(placement);
  if (auto result = skipped_if_crowded(context.name, usual)) {
    return {*result};
  }

  NotChecked left_out;
  const Dimension paths = path_choices(context, usual.path, left_out);
  const bool keeps_pml =
      std::none_of(paths.begin(), paths.end(), [](const Config& path) { return path.contains("OMPI_MCA_pml"); });
  if (keeps_pml && usual.path.uses_ucx()) {
    placement.pinned = site.mpi.pinned_choice(usual.path);
  }

  Search search = context.search_on(context.workload(placement, Span::unknown_network));

  // Another PML also carries the traffic inside a node, which the stage's own workload does not see.
  OtherPath within_node(context, false);
  const bool is_guarded = site.request.command.empty();
  ClimbOptions options;
  if (is_guarded) {
    options.veto = [](const Config& config) -> std::string {
      return is_software_provider(value_or(config, "OMPI_MCA_mtl_ofi_provider_include"))
                 ? "it has no shared memory within a node"
                 : "";
    };
    options.late_veto = [&](const Config& config) { return within_node.objection_to(config, search.deadline()); };
  }

  const Climb reached = climb(search, context.base, {paths}, context.budget.until(), options);

  StageResult result = result_of(context, search, reached, {paths});
  if (is_guarded) {
    within_node.report_in(result, reached.best);
  }

  append(result.not_checked, left_out);

  // A node may well have only one path that works.
  std::erase_if(result.findings, [](const Finding& finding) { return finding.id == "tune.skipped"; });
  if (!reached.steps.empty()) {
    result.new_path = context.runner.inspect(site.two_ranks(true), reached.best).path;
  }

  return {result};
}

}  // namespace ompitool
