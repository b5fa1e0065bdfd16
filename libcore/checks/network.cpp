#include <fmt/format.h>

#include "libcore/checks/checks.hpp"

namespace ompitool {

void check_carrier(const Snapshot& node, Findings& findings) {
  for (const Interface* interface : tcp_interfaces(node)) {
    // An RDMA port's own check tells more.
    const bool has_port = std::any_of(node.adapters.begin(), node.adapters.end(), [&](const Adapter& adapter) {
      return !adapter.active() && has(adapter.interfaces, interface->name);
    });
    if (interface->carrier == false && !is_host_only(node, *interface) && !has_port) {
      findings.push_back(
          {"net.no-carrier", Severity::error, interface->name + " has an address that MPI may use, and no link",
           "it is up, and its carrier is 0",
           fmt::format("check the cable and the switch port, or: ip link set {} down", interface->name)});
    }
  }
}

}  // namespace ompitool
