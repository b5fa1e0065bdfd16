#include "libcore/host/hwloc_topology.hpp"

#include "libcore/base/error.hpp"

namespace ompitool {

HwlocTopology::HwlocTopology(bool whole, const std::string& xml) {
  // The plug-ins start GPU runtimes and connect to X servers; sysfs has all that we need.
  const bool hide_plugins = std::getenv("HWLOC_PLUGINS_PATH") == nullptr;
  if (hide_plugins) {
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 1);
  }

  hwloc_topology_t topology = nullptr;
  const int status = hwloc_topology_init(&topology);
  if (hide_plugins) {
    unsetenv("HWLOC_PLUGINS_PATH");
  }
  if (status != 0) {
    throw unavailable("hwloc cannot start: {}", system_reason());
  }

  topology_ = {topology, hwloc_topology_destroy};
  if (whole) {
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  }

  if ((xml.empty() || hwloc_topology_set_xml(topology, xml.c_str()) == 0) && hwloc_topology_load(topology) == 0) {
    return;
  }
  if (xml.empty()) {
    throw unavailable("hwloc cannot read the topology: {}", system_reason());
  }

  throw bad_input("{} is not a whole hwloc XML file; make one with: lstopo --whole-io FILE.xml", xml);
}

std::vector<hwloc_obj_t> HwlocTopology::objects(hwloc_obj_type_t type) const {
  std::vector<hwloc_obj_t> found;
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(get(), type, object)) != nullptr;) {
    found.push_back(object);
  }

  return found;
}

}  // namespace ompitool
