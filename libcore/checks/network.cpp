#include <fmt/format.h>

#include "libcore/checks/checks.hpp"

namespace ompitool {

void check_carrier(const Snapshot& node, Findings& findings) {
  for (const Interface* interface : tcp_interfaces(node)) {
    // An RDMA port's own check tells more.
    const bool has_port = std::any_of(node.adapters.begin(), node.adapters.end(), [&](const Adapter& adapter) {
      return !adapter.active() && has(adapter.interfaces, interface->name);
    });
    if (interface->carrier == false && !is_host_only(node, *interface) && !has_port)
      findings.push_back(
          {"net.no-carrier", Severity::error, interface->name + " has an address that MPI may use, and no link",
           "it is up, and its carrier is 0",
           fmt::format("check the cable and the switch port, or: ip link set {} down", interface->name)});
  }
}

void check_tcp_interfaces(const Snapshot& node, Findings& findings) {
  const auto verdict = predict(node);
  if (!node.has_open_mpi() || !verdict || verdict->between_nodes.btl != "tcp") return;
  const auto eligible = tcp_interfaces(node);
  // A bridge reports a speed of its own choosing, so only real links set the standard.
  int fastest = 0;
  for (const Interface* interface : eligible)
    if (!is_host_only(node, *interface) && interface->kind != "bridge")
      fastest = std::max(fastest, interface->speed_mbit.value_or(0));
  Strings host_only, slow, good, subnets;
  for (const Interface* interface : eligible) {
    const std::string label = fmt::format("{} ({}{})", interface->name, interface->addresses[0],
                                          interface->speed_mbit && !is_host_only(node, *interface)
                                              ? fmt::format(", {} Mbit/s", *interface->speed_mbit)
                                              : "");
    if (is_host_only(node, *interface)) {
      host_only.push_back(label);
    } else if (interface->speed_mbit && *interface->speed_mbit <= fastest / 4) {
      slow.push_back(label);
    } else {
      good.push_back(label);
      add_unique(subnets, subnet_of(*interface).empty() ? interface->name : subnet_of(*interface));
    }
  }
  if (good.empty()) return;  // a machine on its own, or loopback by choice
  const Setting* exclude = node.setting("btl_tcp_if_exclude");
  const std::string also = exclude != nullptr && exclude->origin != Origin::default_value
                               ? "and remove btl_tcp_if_exclude from " + exclude->source()
                               : "";
  const StringMap fix = {{"OMPI_MCA_btl_tcp_if_include", join(subnets, ",")}};
  if (!host_only.empty())
    findings.push_back(fixed_by({"net.host-only-interface", Severity::warning,
                                 "the TCP BTL may use an interface that leads to no other host, so jobs can hang",
                                 abridged(host_only) + " passes the include and exclude lists", also},
                                fix));
  if (!slow.empty())
    findings.push_back(
        fixed_by({"net.slow-interface", Severity::warning, "the TCP BTL spreads large messages onto a slow network",
                  fmt::format("{} is eligible beside {}", abridged(slow), abridged(good)), also},
                 fix));
}

}  // namespace ompitool
