#include "transports/placement.hpp"

#include <sched.h>

#include "libcore/base/error.hpp"
#include "libcore/fabric/providers.hpp"
#include "libcore/host/collectors.hpp"
#include "libcore/host/hwloc_topology.hpp"

namespace ompitool {
namespace {

hwloc_obj_t unit_of(const HwlocTopology& topology, int cpu) {
  if (hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology.get(), static_cast<unsigned>(cpu))) {
    return unit;
  }

  throw bad_input("there is no CPU {} to use; give --cpus two that `lstopo -p` shows", cpu);
}

std::string cpus_near(const LinkRequest& request) {
  Root root;
  const bool uses_adapter =
      request.transport == "verbs" || (request.transport == "ofi" && !is_software_provider(request.provider));
  auto adapters = uses_adapter ? collect_adapters(root) : std::vector<Adapter>();
  std::stable_partition(adapters.begin(), adapters.end(),
                        [](const Adapter& adapter) { return !adapter.is_ethernet(); });
  for (const auto& adapter : adapters) {  // libfabric adds a suffix, as in mlx5_0-dgram
    if (adapter.pci && adapter.active() &&
        (request.device.empty() || (request.device + "-").starts_with(adapter.name + "-"))) {
      return adapter.pci->cpus;
    }
  }

  return is_word(request.device, "_-.")
             ? root.read_optional("/sys/class/net/" + request.device + "/device/local_cpulist")
             : "";
}

}  // namespace

std::pair<int, int> default_cpus(const LinkRequest& request) {
  const HwlocTopology topology(false);
  const Owned<hwloc_bitmap_s> allowed(hwloc_bitmap_alloc(), hwloc_bitmap_free),
      near(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  hwloc_get_cpubind(topology.get(), allowed.get(), HWLOC_CPUBIND_THREAD);
  hwloc_bitmap_list_sscanf(near.get(), cpus_near(request).c_str());
  if (hwloc_bitmap_intersects(near.get(), allowed.get()) != 0) {
    hwloc_bitmap_and(allowed.get(), allowed.get(), near.get());
  }

  std::vector<int> cpus;
  for (hwloc_obj_t core : topology.objects(HWLOC_OBJ_CORE)) {
    hwloc_bitmap_and(near.get(), core->cpuset, allowed.get());
    if (hwloc_bitmap_iszero(near.get()) == 0) {
      cpus.push_back(hwloc_bitmap_first(near.get()));
    }
  }

  if (cpus.size() > 2) {
    cpus.erase(cpus.begin());  // the first core takes most interrupts
  }
  if (cpus.size() < 2) {
    return {hwloc_bitmap_first(allowed.get()), hwloc_bitmap_last(allowed.get())};
  }

  return {cpus[0], cpus[1]};
}

void require_cpu(int cpu) {
  unit_of(HwlocTopology(false), cpu);
}

void bind_to_cpu(int cpu) {
  const HwlocTopology topology(false);
  if (hwloc_set_cpubind(topology.get(), unit_of(topology, cpu)->cpuset, HWLOC_CPUBIND_THREAD) != 0) {
    throw unavailable("cannot bind to CPU {}: {}", cpu, system_reason());
  }
}

std::string shared_between(int first, int second) {
  if (first == second) {
    return "CPU";
  }

  const HwlocTopology topology(false);
  hwloc_obj_t a = hwloc_get_pu_obj_by_os_index(topology.get(), static_cast<unsigned>(first));
  hwloc_obj_t b = hwloc_get_pu_obj_by_os_index(topology.get(), static_cast<unsigned>(second));
  if (a == nullptr || b == nullptr) {
    return "unknown";
  }

  for (hwloc_obj_t common = hwloc_get_common_ancestor_obj(topology.get(), a, b); common != nullptr;
       common = common->parent) {
    if (hwloc_obj_type_is_cache(common->type) != 0) {
      return fmt::format("L{}", common->attr->cache.depth);
    }
    if (common->type == HWLOC_OBJ_CORE || common->type == HWLOC_OBJ_PACKAGE) {
      return lower(hwloc_obj_type_string(common->type));
    }
  }

  return "nothing";
}

std::int64_t throttle_count() {
  const Root root;
  std::int64_t count =
      root.number(fmt::format("/sys/devices/system/cpu/cpu{}/thermal_throttle/core_throttle_count", sched_getcpu()))
          .value_or(0);
  for (const auto& group : lines_of(root.read_optional("/proc/self/cgroup"))) {
    const std::string hierarchy = group.starts_with("0::")                               ? ""
                                  : mentions(group, ":cpu,") || mentions(group, ":cpu:") ? "/cpu"
                                                                                         : "/none";
    for (const auto& line : lines_of(
             root.read_optional("/sys/fs/cgroup" + hierarchy + group.substr(group.rfind(':') + 1) + "/cpu.stat"))) {
      if (line.starts_with("nr_throttled ")) {
        count += to_integer(line.substr(13)).value_or(0);
      }
    }
  }

  return count;
}

}  // namespace ompitool
