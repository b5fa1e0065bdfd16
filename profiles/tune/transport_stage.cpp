// Every path that this MPI has between two hosts, on every network.
#include <fmt/format.h>

#include <cmath>

#include "libcore/params/configuration.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

void record_reliance(Tuner& tuner, const MpiPath& path) {
  Profile& profile = tuner.profile;
  if (const std::string subnets = value_or(tuner.best, "OMPI_MCA_btl_tcp_if_include"); !subnets.empty())
    profile.match["subnet"] = split(subnets);
  profile.provider = path.provider.empty() ? path.btl + path.mtl : core_provider(path.provider);
  if (!is_word(profile.provider)) profile.provider.clear();
  for (const auto& adapter : tuner.nodes[0].adapters)
    if (!path.uses_kernel_tcp() && adapter.active()) add_unique(profile.match["fabric"], name_of(adapter.fabric));
}

}  // namespace

void tune_transport(Tuner& tuner, double until) {
  const Strings hosts = {tuner.hosts()[0], tuner.hosts()[1]};
  const auto usual = tuner.inspect("transport", tuner.shape(hosts, 2, tuner.best, 60));
  if (!usual) return;
  const Configuration settings =
      Configuration::live(tuner.registries.own()(), merged(merged(current_environment(), tuner.resets), tuner.best));
  const Dimension paths = tuner.mpi.kind->network_paths({tuner.nodes, *usual, &settings});
  const Bench bench = tuner.request.command.empty()
                          ? point_to_point_bench(tuner, "transport", hosts, Span::unknown_network)
                          : command_bench(tuner, "transport");
  const Config base = tuner.best;
  // Another PML also carries the traffic inside a node, which this bench does not see.
  const auto within_node =
      tuner.hooks_for(point_to_point_bench(tuner, "transport, one node", {hosts[0]}, Span::unknown_network), base)
          .measure;
  const auto veto = [&](const Config& config) -> std::string {
    if (!config.contains("OMPI_MCA_pml") || !tuner.request.command.empty()) return "";
    if (is_software_provider(value_or(config, "OMPI_MCA_mtl_ofi_provider_include")))
      return "it has no shared memory within a node";
    const Trial before = within_node(base), after = within_node(config);
    if (!after.failure.empty()) return "it fails within a node: " + after.failure;
    double loss = 0;
    for (std::size_t metric = 0; metric < before.costs.size(); ++metric)
      loss += std::log(after.costs[metric] / before.costs[metric]) / static_cast<double>(before.costs.size());
    return loss > std::log(2.5) ? fmt::format("it is {:.1f}x slower within a node", std::exp(loss)) : "";
  };
  tuner.run_stage("transport", bench, {paths}, until, [&](Search::Hooks& hooks) { hooks.veto = veto; });
  if (tuner.best == base) return;
  if (const auto path = tuner.inspect("transport", tuner.shape(hosts, 2, tuner.best, 60)))
    record_reliance(tuner, *path);
}

}  // namespace ompitool
