// What tune needs to know of Open MPI.
#include "libcore/host/networks.hpp"
#include "libcore/mpi/network_paths.hpp"
#include "libcore/mpis/openmpi/open_mpi.hpp"

namespace ompitool {
namespace {

/// The setting that keeps the TCP BTL to these subnets.
StringMap only_subnets(const Strings& subnets, const PathSearch& search) {
  const Parameter* list = search.settings != nullptr ? search.settings->registry().find("btl_tcp_if_exclude") : nullptr;
  const auto exclude = list != nullptr ? search.settings->resolve(*list).source : std::nullopt;
  if (!exclude) return {{"OMPI_MCA_btl_tcp_if_include", join(subnets, ",")}};

  // Open MPI refuses an include list beside a site's exclude list, so that one grows instead.
  Strings others = split(exclude->value);
  for (const Interface* interface : tcp_interfaces(search.nodes[0]))
    if (!has(subnets, subnet_of(*interface)))
      add_unique(others, subnet_of(*interface).empty() ? interface->name : subnet_of(*interface));
  return {{"OMPI_MCA_btl_tcp_if_exclude", join(others, ",")}};
}

/// The TCP BTL on each network alone, and on the fastest ones together.
std::vector<StringMap> tcp_paths(const PathSearch& search) {
  const Snapshot& node = search.nodes[0];
  const auto networks = common_networks(search.nodes);
  StringMap choice;
  if (search.usual.btl != "tcp")
    choice = {{"OMPI_MCA_pml", "ob1"}, {"OMPI_MCA_btl", "self," + series_on(node).shm_btl + ",tcp"}};
  const bool is_the_usual_path = choice.empty() && tcp_interfaces(node).size() <= 1 && networks.size() <= 1;

  std::vector<StringMap> paths;
  Strings fastest;
  for (const auto& network : networks) {
    if (!is_the_usual_path) paths.push_back(merged(choice, only_subnets({subnet_of(network)}, search)));
    if (network.speed_mbit == networks[0].speed_mbit) fastest.push_back(subnet_of(network));
  }
  if (fastest.size() > 1) paths.push_back(merged(choice, only_subnets(fastest, search)));
  return paths;
}

}  // namespace

std::vector<StringMap> OpenMpi::network_paths(const PathSearch& search) const {
  const Snapshot& node = search.nodes[0];
  std::vector<StringMap> paths = tcp_paths(search);
  if (search.usual.uses_ucx())
    append(paths, paths_through_ucx({}, search));
  else if (node.built("pml", "ucx"))
    append(paths, paths_through_ucx(
                      {{"OMPI_MCA_pml", "ucx"}, {"OMPI_MCA_pml_ucx_tls", "any"}, {"OMPI_MCA_pml_ucx_devices", "any"}},
                      search));
  for (const auto& [mtl, fabric] :
       {std::pair{"psm2", Fabric::omnipath}, {"psm", Fabric::truescale}, {"portals4", Fabric::portals}})
    if (node.built("mtl", mtl) && find_by(node.adapters, &Adapter::fabric, fabric) != nullptr)
      paths.push_back({{"OMPI_MCA_pml", "cm"}, {"OMPI_MCA_mtl", mtl}});
  if (node.built("mtl", "ofi"))
    append(paths, paths_through_libfabric({{"OMPI_MCA_pml", "cm"}, {"OMPI_MCA_mtl", "ofi"}},
                                          "OMPI_MCA_mtl_ofi_provider_include", search));
  return paths;
}

StringMap OpenMpi::pinned_choice(const MpiPath& path) const {
  if (path.pml != "ob1") return {};
  StringMap pinned = {{"OMPI_MCA_pml", "ob1"}};
  // With a fabric, other BTLs may help with large messages although the log names only one.
  if (has(Strings{"tcp", "vader", "sm"}, path.btl)) pinned["OMPI_MCA_btl"] = "self," + path.btl;
  return pinned;
}

}  // namespace ompitool
