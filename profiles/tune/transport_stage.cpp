// Every path that this MPI has between two hosts, on every network.
#include <fmt/format.h>

#include <cmath>

#include "libcore/params/configuration.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

/// The first node's interfaces on subnets that every node has, fastest first.
std::vector<Interface> common_networks(const std::vector<Snapshot>& nodes) {
  std::vector<Interface> networks = nodes[0].interfaces;
  std::erase_if(networks, [&](const Interface& own) {
    return own.up != true || is_host_only(nodes[0], own) || subnet_of(own).empty() ||
           std::any_of(nodes.begin(), nodes.end(), [&](const Snapshot& node) {
             return std::none_of(node.interfaces.begin(), node.interfaces.end(), [&](const Interface& other) {
               return other.up == true && subnet_of(other) == subnet_of(own);
             });
           });
  });
  std::stable_sort(networks.begin(), networks.end(),
                   [](const Interface& a, const Interface& b) { return a.speed_mbit > b.speed_mbit; });
  return networks;
}

bool has_rdma(const Snapshot& node) {
  return std::any_of(node.adapters.begin(), node.adapters.end(), std::mem_fn(&Adapter::active));
}

/// UCX and libfabric take only names, so these serve where every node has the network under one name.
std::vector<Interface> named_alike(std::vector<Interface> networks, const std::vector<Snapshot>& nodes) {
  if (networks.size() < 2) return {};
  std::erase_if(networks, [&](const Interface& own) {
    return std::any_of(nodes.begin(), nodes.end(), [&](const Snapshot& node) {
      const Interface* other = find_by(node.interfaces, &Interface::name, own.name);
      return other == nullptr || subnet_of(*other) != subnet_of(own);
    });
  });
  return networks;
}

void add_ucx(Dimension& paths, const Config& choice, const Snapshot& node, const std::vector<Interface>& networks) {
  if (has_rdma(node) || networks.empty()) return paths.push_back(choice);
  for (const auto& network : networks) paths.push_back(merged(choice, {{"UCX_NET_DEVICES", network.name}}));
}

void add_providers(Dimension& paths, const Config& choice, const std::string& selector, const Snapshot& node,
                   const std::vector<Interface>& networks) {
  Strings names;
  for (const auto& provider : node.libfabric ? node.libfabric->for_mpi : std::vector<Provider>())
    if (provider.name != "shm" && provider.name != "sm2") add_unique(names, provider.name);
  for (const auto& name : names) {
    Config path = merged(choice, {{selector, name}});
    if (is_software_provider(name) && !networks.empty())
      path["FI_" + upper(core_provider(name)) + "_IFACE"] = networks[0].name;
    paths.push_back(path);
  }
}

Dimension open_mpi_paths(const Snapshot& node, const std::vector<Interface>& networks,
                         const std::vector<Interface>& named, const std::optional<Setting>& exclude) {
  const auto verdict = predict(node);
  Config tcp;
  if (!verdict || verdict->between_nodes.btl != "tcp")
    tcp = {{"OMPI_MCA_pml", "ob1"},
           {"OMPI_MCA_btl", node.shm_prefix() == "btl_sm_" ? "self,sm,tcp" : "self,vader,tcp"}};
  // Open MPI refuses an include list beside a site's exclude list, so that one grows instead.
  const auto only = [&](const Strings& subnets) {
    if (!exclude) return merged(tcp, {{"OMPI_MCA_btl_tcp_if_include", join(subnets, ",")}});
    Strings others = split(exclude->value);
    for (const Interface* interface : tcp_interfaces(node))
      if (!has(subnets, subnet_of(*interface)))
        add_unique(others, subnet_of(*interface).empty() ? interface->name : subnet_of(*interface));
    return merged(tcp, {{"OMPI_MCA_btl_tcp_if_exclude", join(others, ",")}});
  };
  Dimension paths;
  Strings fastest;
  for (const auto& network : networks) {
    if (!tcp.empty() || tcp_interfaces(node).size() > 1 || networks.size() > 1)
      paths.push_back(only({subnet_of(network)}));
    if (network.speed_mbit == networks[0].speed_mbit) fastest.push_back(subnet_of(network));
  }
  if (fastest.size() > 1) paths.push_back(only(fastest));
  if (node.built("pml", "ucx"))
    add_ucx(paths, {{"OMPI_MCA_pml", "ucx"}, {"OMPI_MCA_pml_ucx_tls", "any"}, {"OMPI_MCA_pml_ucx_devices", "any"}},
            node, named);
  for (const auto& [mtl, fabric] :
       {std::pair{"psm2", Fabric::omnipath}, {"psm", Fabric::truescale}, {"portals4", Fabric::portals}})
    if (node.built("mtl", mtl) && find_by(node.adapters, &Adapter::fabric, fabric) != nullptr)
      paths.push_back({{"OMPI_MCA_pml", "cm"}, {"OMPI_MCA_mtl", mtl}});
  if (node.built("mtl", "ofi"))
    add_providers(paths, {{"OMPI_MCA_pml", "cm"}, {"OMPI_MCA_mtl", "ofi"}}, "OMPI_MCA_mtl_ofi_provider_include", node,
                  named);
  return paths;
}

Dimension mpich_paths(const Snapshot& node, const MpiPath& usual, const std::vector<Interface>& networks) {
  const std::string device = node.mpi ? node.mpi->device : "ofi";
  const bool has_both = mentions(device, "ucx") && mentions(device, "ofi");
  const auto netmod = [&](const char* name) {
    return has_both && usual.mtl != name ? Config{{"MPIR_CVAR_CH4_NETMOD", name}} : Config();
  };
  Dimension paths;
  if (mentions(device, "ucx")) add_ucx(paths, netmod("ucx"), node, networks);
  if (mentions(device, "ofi") || device.empty()) add_providers(paths, netmod("ofi"), "FI_PROVIDER", node, networks);
  return paths;
}

/// As a job from this shell gets it; the snapshots are from shells of the launcher's.
std::optional<Setting> exclude_list(Tuner& tuner) {
  const Parameter* parameter = tuner.parameter_of("OMPI_MCA_btl_tcp_if_exclude");
  if (parameter == nullptr) return std::nullopt;
  const StringMap environment = merged(merged(current_environment(), tuner.resets), tuner.best);
  return Configuration::live(tuner.registries.get("ompi"), environment).resolve(*parameter).source;
}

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
  const Snapshot& node = tuner.nodes[0];
  const auto networks = common_networks(tuner.nodes);
  const auto named = named_alike(networks, tuner.nodes);
  const auto usual = tuner.inspect("transport", tuner.shape(hosts, 2, tuner.best, 60));
  if (!usual) return;
  const Dimension paths = node.has_open_mpi() ? open_mpi_paths(node, networks, named, exclude_list(tuner))
                                              : mpich_paths(node, *usual, named);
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
