#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <net/if_arp.h>

#include "libcore/base/handle.hpp"
#include "libcore/base/subnet.hpp"
#include "libcore/host/collectors.hpp"

namespace ompitool {
namespace {

std::optional<PcieLink> read_link(const Root& root, const std::string& prefix) {
  const double speed = std::strtod(root.read_optional(prefix + "_link_speed").c_str(), nullptr);
  const int width = root.number(prefix + "_link_width").value_or(0);
  return speed > 0 && width > 0 && width <= 32 ? std::optional(PcieLink{speed, width}) : std::nullopt;
}

std::string kind_of(const Root& root, const std::string& folder) {
  const auto type = root.number(folder + "/type");
  if (type == ARPHRD_LOOPBACK || folder.ends_with("/lo")) {
    return "loopback";
  }
  if (type == ARPHRD_INFINIBAND) {
    return "ipoib";
  }
  if (root.exists(folder + "/bridge")) {
    return "bridge";
  }
  if (root.exists(folder + "/tun_flags")) {
    return "tap";
  }
  if (root.exists(folder + "/device")) {
    return "physical";
  }

  for (const auto& line : lines_of(root.read_optional(folder + "/uevent"))) {
    if (line.starts_with("DEVTYPE=")) {
      return line.substr(8);
    }
  }

  if (root.number(folder + "/iflink") != root.number(folder + "/ifindex")) {
    return "veth";
  }

  return type == ARPHRD_ETHER && (root.number(folder + "/flags", 16).value_or(0) & IFF_NOARP) != 0 ? "dummy"
                                                                                                   : "virtual";
}

void add_addresses(std::vector<Interface>& interfaces) {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) {
    return;
  }

  const Owned<ifaddrs> owner(list, freeifaddrs);
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const auto subnet = Subnet::of(entry->ifa_addr, entry->ifa_netmask);
    Interface* interface = find_by(interfaces, &Interface::name, split(entry->ifa_name, ":").at(0));
    if (subnet && interface != nullptr && !subnet->address().starts_with("fe80:")) {
      interface->addresses.push_back(fmt::format("{}/{}", subnet->address(), subnet->prefix));
    }
  }
}

}  // namespace

std::optional<PciDevice> collect_pci(Root& root, const std::string& device_link) {
  const std::string address = root.link_name(device_link);
  if (!glob_matches("*:??:??.?", address)) {
    return std::nullopt;
  }

  return PciDevice{.address = address,
                   .driver = root.link_name(device_link + "/driver"),
                   .virtual_function = !root.link_name(device_link + "/physfn").empty(),
                   .numa = root.number(device_link + "/numa_node"),
                   .cpus = root.read_optional(device_link + "/local_cpulist"),
                   .link = read_link(root, device_link + "/current"),
                   .device_limit = read_link(root, device_link + "/max"),
                   .slot_limit = read_link(root, device_link + "/../max")};
}

std::vector<Interface> collect_interfaces(Root& root) {
  std::vector<Interface> interfaces;
  const std::string routes = root.read_optional("/proc/net/route");
  const auto limits = root.is_live() ? shaped_rates() : std::map<std::string, int>();
  for (const auto& name : root.list("/sys/class/net")) {
    if (name == "bonding_masters") {
      continue;
    }

    const std::string folder = "/sys/class/net/" + name;
    Interface interface {
      .name = name, .kind = kind_of(root, folder), .speed_mbit = root.number(folder + "/speed"),
      .members = root.list(folder + "/brif"), .default_route = mentions(routes, "\n" + name + "\t00000000\t"),
      .pci = collect_pci(root, folder + "/device")
    };
    if (const auto mtu = to_integer(root.read(folder + "/mtu"))) {
      interface.mtu = static_cast<int>(*mtu);
    }
    if (const auto flags = to_integer(root.read(folder + "/flags"), 16)) {
      interface.up = (*flags & IFF_UP) != 0;
    }
    if (const auto carrier = root.number(folder + "/carrier")) {
      interface.carrier = *carrier != 0;
    }
    if (interface.speed_mbit == 0) {
      interface.speed_mbit.reset();
    }
    if (const auto limit = limits.find(name); limit != limits.end()) {
      interface.speed_mbit = std::min(limit->second, interface.speed_mbit.value_or(limit->second));
    }

    interfaces.push_back(std::move(interface));
  }

  if (root.is_live()) {
    add_addresses(interfaces);
  }

  return interfaces;
}

}  // namespace ompitool
