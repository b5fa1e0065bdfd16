// The stage that tries every path that the MPI has between two hosts, on every network.
#include <fmt/format.h>

#include <cmath>

#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {
namespace {

/// Another PML also carries the traffic inside a node, which the stage's own workload does not see.
std::string harm_within_node(const StageContext& context, const Config& config) {
  if (!config.contains("OMPI_MCA_pml") || !context.site.request.command.empty()) return "";
  if (is_software_provider(value_or(config, "OMPI_MCA_mtl_ofi_provider_include")))
    return "it has no shared memory within a node";
  const Workload workload = message_workload("transport, one node", context.site.two_ranks(false),
                                             Span::unknown_network, context.site.request.sizes);
  const Trial before = context.runner.measure(workload, context.base, context.base);
  const Trial after = context.runner.measure(workload, config, context.base);
  if (!after.failure.empty()) return "it fails within a node: " + after.failure;
  double loss = 0;
  for (std::size_t metric = 0; metric < before.costs.size(); ++metric)
    loss += std::log(after.costs[metric] / before.costs[metric]) / static_cast<double>(before.costs.size());
  return loss > std::log(2.5) ? fmt::format("it is {:.1f}x slower within a node", std::exp(loss)) : "";
}

}  // namespace

StageResults tune_transport(const StageContext& context) {
  const Site& site = context.site;
  Placement placement = site.two_ranks(true);
  const Inspection& usual = context.paths.of(placement);
  if (auto result = skipped_if_crowded(context.name, usual)) return {*result};

  const auto settings = site.variables.own_settings(context.base);
  Dimension paths = site.mpi.network_paths({site.nodes, usual.path, settings ? &*settings : nullptr});
  std::erase(paths, Config());

  Search search = context.search_on(context.workload(placement, Span::unknown_network));
  const auto veto = [&](const Config& config) { return harm_within_node(context, config); };
  const Climb reached = climb(search, context.base, {paths}, context.budget.until(), {.veto = veto});
  StageResult result = result_of(context, search, reached, {paths});
  // A node may well have only one path that works.
  std::erase_if(result.findings, [](const Finding& finding) { return finding.id == "tune.skipped"; });
  if (!reached.steps.empty()) result.new_path = context.runner.inspect(site.two_ranks(true), reached.best).path;
  return {result};
}

}  // namespace ompitool
