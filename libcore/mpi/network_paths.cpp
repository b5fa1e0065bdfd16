#include "libcore/mpi/network_paths.hpp"

#include "libcore/host/networks.hpp"

namespace ompitool {

std::vector<StringMap> paths_through_ucx(const StringMap& choice, const PathSearch& search) {
  const auto networks = networks_named_alike(search.nodes);
  if (has_active_adapter(search.nodes[0]) || networks.empty()) return {choice};
  std::vector<StringMap> paths;
  paths.reserve(networks.size());
  for (const auto& network : networks) paths.push_back(merged(choice, {{"UCX_NET_DEVICES", network.name}}));
  return paths;
}

std::vector<StringMap> paths_through_libfabric(const StringMap& choice, const std::string& selector,
                                               const PathSearch& search) {
  const auto networks = networks_named_alike(search.nodes);
  Strings names;
  for (const auto& provider : search.nodes[0].libfabric.value_or(FabricLibrary()).for_mpi)
    if (provider.name != "shm" && provider.name != "sm2") add_unique(names, provider.name);
  std::vector<StringMap> paths;
  for (const auto& name : names) {
    StringMap& path = paths.emplace_back(merged(choice, {{selector, name}}));
    if (is_software_provider(name) && !networks.empty())
      path["FI_" + upper(core_provider(name)) + "_IFACE"] = networks[0].name;
  }
  return paths;
}

}  // namespace ompitool
