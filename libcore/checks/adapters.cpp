#include <fmt/format.h>

#include "libcore/checks/checks.hpp"

namespace ompitool {
namespace {

/// An address on the port's interface shows that somebody means to use it.
bool is_configured(const Snapshot& node, const Adapter& adapter) {
  return !adapter.active() &&
         std::any_of(node.interfaces.begin(), node.interfaces.end(), [&](const Interface& interface) {
           return has(adapter.interfaces, interface.name) && !interface.addresses.empty();
         });
}

bool is_one_card(const Adapter& a, const Adapter& b) {
  const auto slot = [](const Adapter& adapter) {
    return adapter.pci->address.substr(0, adapter.pci->address.rfind('.'));
  };
  return &a == &b || (a.pci && b.pci && slot(a) == slot(b));
}

/// An Ethernet management port that can do RDMA neither needs a cable nor stands in for a dead InfiniBand port.
bool is_spare(const Snapshot& node, const Adapter& adapter) {
  if (is_configured(node, adapter)) {
    return false;
  }

  const bool knows_addresses = std::any_of(node.interfaces.begin(), node.interfaces.end(),
                                           [](const Interface& interface) { return !interface.addresses.empty(); });
  return (adapter.is_ethernet() && knows_addresses) ||
         std::any_of(node.adapters.begin(), node.adapters.end(), [&](const Adapter& other) {
           return other.active() && (adapter.is_ethernet() || !other.is_ethernet() || is_one_card(adapter, other));
         });
}

void check_inactive(const Snapshot& node, const Adapter& adapter, const Port& port, Findings& findings) {
  const std::string name = fmt::format("{} port {}", adapter.name, port.number);
  const std::string evidence = fmt::format("state {}{}{}", port.state,
                                           port.physical_state.empty() ? "" : ", physical state " + port.physical_state,
                                           port.sm_lid.empty() ? "" : ", sm_lid " + port.sm_lid);
  if (port.state == "INIT" || port.state == "ARMED") {
    findings.push_back({"port.no-subnet-manager", Severity::error,
                        name + " has a link, but no subnet manager has configured it", evidence,
                        adapter.fabric == Fabric::omnipath ? "on one node: systemctl enable --now opafm"
                                                           : "on one node: systemctl enable --now opensm"});
    return;
  }

  const bool spare = is_spare(node, adapter);
  const Severity severity = spare ? Severity::info : Severity::warning;
  const bool ethernet = port.link_layer == "Ethernet" && !adapter.interfaces.empty();
  const Interface* interface = ethernet ? find_by(node.interfaces, &Interface::name, adapter.interfaces[0]) : nullptr;

  // Some Ethernet drivers say Disabled whenever there is no carrier.
  if (port.physical_state == "Disabled" && (interface == nullptr || interface->up != true)) {
    findings.push_back(
        {"port.disabled", severity, name + " is switched off by configuration", evidence,
         ethernet ? fmt::format("ip link set {} up", adapter.interfaces[0])
                  : fmt::format("ibportstate -C {} -P {} -D 0 {} enable", adapter.name, port.number, port.number)});
  } else {
    findings.push_back({"port.no-link", severity, name + " has no link" + (spare ? ", and seems to be spare" : ""),
                        evidence,
                        spare ? "nothing if it is uncabled by design; else check the cable and the switch port"
                              : "check the cable and the switch port"});
  }
}

void check_active(const Adapter& adapter, const Port& port, Findings& findings) {
  const std::string name = fmt::format("{} port {}", adapter.name, port.number);
  const bool has_lanes =
      adapter.fabric == Fabric::infiniband || adapter.fabric == Fabric::truescale || adapter.fabric == Fabric::omnipath;
  // Two lanes are a normal configuration from HDR on.
  const bool narrow = mentions(port.rate, "(1X") || (mentions(port.rate, "(2X") && !mentions(port.rate, "HDR") &&
                                                     !mentions(port.rate, "NDR") && !mentions(port.rate, "XDR"));
  const bool slowest = adapter.driver != "mthca" && (mentions(port.rate, "SDR") || port.rate.ends_with("X)"));
  if (has_lanes && port.link_layer != "Ethernet" && (narrow || slowest)) {
    findings.push_back({"port.degraded", Severity::warning,
                        name + (narrow ? " runs on fewer than the usual four lanes" : " runs at SDR, the slowest rate"),
                        "rate " + port.rate,
                        "unless that is by design, reseat or replace the cable; compare both ends with: iblinkinfo"});
  }

  Strings counts;
  for (const auto& [counter, count] : port.errors) {
    if (count > 0 && (port.rising.empty() ? counter != "link_downed" || count > 3 : has(port.rising, counter))) {
      counts.push_back(fmt::format("{} {}", counter, count));
    }
  }

  if (!port.rising.empty()) {
    findings.push_back({"port.errors-rising", Severity::warning, name + " is counting errors right now", join(counts),
                        "reseat or replace the cable"});
  } else if (!counts.empty()) {
    findings.push_back(
        {"port.errors", Severity::info, name + " has counted errors since its last reset", join(counts),
         fmt::format("reset them (perfquery -R -C {} -P {}), run a job and probe again", adapter.name, port.number)});
  }
}

void check_device_file(const Snapshot& node, const Adapter& adapter, Findings& findings) {
  const std::string seen = "the kernel has " + adapter.name;
  if (adapter.device_node == "missing" || adapter.device_node == "denied") {
    findings.push_back(
        {"rdma.no-device-node", Severity::error,
         fmt::format("{}, but its device file is {}", seen,
                     adapter.device_node == "missing" ? "missing" : "not open to this user"),
         adapter.uses_verbs() ? "/sys/class/infiniband lists it; /dev/infiniband/uverbs* is " + adapter.device_node
                              : "/dev/" + adapter.name + " is " + adapter.device_node,
         adapter.uses_verbs()
             ? "modprobe -a ib_uverbs rdma_ucm && chmod a+rw /dev/infiniband/uverbs* /dev/infiniband/rdma_cm\nfor a "
               "container: --device=/dev/infiniband"
             : "load its user driver, and make the file mode 0666"});
  } else if (adapter.seen_by_verbs == false && !node.verbs_problem.empty()) {
    findings.push_back({"rdma.no-library", Severity::error, seen + ", but libibverbs cannot be loaded",
                        node.verbs_problem, "apt-get install libibverbs1 ibverbs-providers"});
  } else if (adapter.seen_by_verbs == false && adapter.fabric != Fabric::usnic) {
    findings.push_back({"rdma.no-driver", Severity::error,
                        fmt::format("{}, but libibverbs has no plug-in for the driver {}", seen, adapter.driver),
                        "its device file is there, and ibv_get_device_list leaves it out",
                        "apt-get install ibverbs-providers"});
  }
}

void check_each_port(const Snapshot& node, const Adapter& adapter, Findings& findings) {
  for (const auto& port : adapter.ports) {
    if (port.active()) {
      check_active(adapter, port, findings);
    }
    if (!port.active() && !port.state.empty()) {
      check_inactive(node, adapter, port, findings);
    }
  }
}

void check_pcie_link(const Snapshot& /*node*/, const Adapter& adapter, Findings& findings) {
  const auto text = [](const PcieLink& link) { return fmt::format("{} GT/s x{}", link.gigatransfers, link.width); };
  if (!adapter.pci || adapter.pci->virtual_function || !adapter.pci->link || !adapter.pci->device_limit) {
    return;
  }

  const PciDevice& pci = *adapter.pci;
  const auto below = [&](const PcieLink& limit) {
    return pci.link->width < std::min(limit.width, pci.device_limit->width) ||
           pci.link->gigatransfers < std::min(limit.gigatransfers, pci.device_limit->gigatransfers);
  };
  if (!below(*pci.device_limit)) {
    return;
  }

  const std::string evidence =
      fmt::format("{} runs at {}; the card can do {}, the slot {}", pci.address, text(*pci.link),
                  text(*pci.device_limit), pci.slot_limit ? text(*pci.slot_limit) : "is unknown");
  if (pci.slot_limit && below(*pci.slot_limit)) {
    findings.push_back({"pcie.degraded", Severity::warning,
                        adapter.name + "'s PCIe link trained below what card and slot support", evidence,
                        fmt::format("reseat the card at {}, and check the slot's speed in the firmware", pci.address)});
  } else {
    findings.push_back({"pcie.slow-slot", Severity::info, adapter.name + " could go faster in another slot", evidence,
                        "nothing, if that is by design"});
  }
}

/// Runs a check of one adapter on each, and names that adapter in what it finds.
void check_each_adapter(void (*check)(const Snapshot&, const Adapter&, Findings&), const Snapshot& node,
                        Findings& findings) {
  for (const auto& adapter : node.adapters) {
    Findings own;
    check(node, adapter, own);
    for (auto& finding : own) {
      finding.device = adapter.name;
    }

    append(findings, own);
  }
}

}  // namespace

void check_user_space_access(const Snapshot& node, Findings& findings) {
  check_each_adapter(check_device_file, node, findings);
}

void check_ports(const Snapshot& node, Findings& findings) {
  check_each_adapter(check_each_port, node, findings);
}

void check_pcie(const Snapshot& node, Findings& findings) {
  check_each_adapter(check_pcie_link, node, findings);
}

void check_special_fabrics(const Snapshot& node, Findings& findings) {
  for (const auto& adapter : node.adapters) {
    if (adapter.driver == "hfi1" && !adapter.name.starts_with("hfi1_")) {
      findings.push_back({"rdma.renamed", Severity::warning,
                          fmt::format("udev renamed an Omni-Path adapter to {}, so PSM2 cannot find it", adapter.name),
                          "its driver is hfi1, and PSM2 looks for hfi1_*",
                          "echo 'ACTION==\"add\", SUBSYSTEM==\"infiniband\", PROGRAM=\"rdma_rename %k NAME_KERNEL\"' "
                          ">/etc/udev/rules.d/60-rdma-persistent-naming.rules"});
    }
  }

  if (!node.libfabric) {
    return;
  }

  for (const auto& [provider, reason] : node.libfabric->domain_errors) {
    if (provider == "cxi" && !node.environment.contains("SLINGSHOT_VNIS")) {
      findings.push_back({"fabric.no-vni", Severity::error, "Slingshot cannot be opened, and this job has no VNI",
                          reason + "; SLINGSHOT_VNIS is not set", "srun --network=single_node_vni ..."});
    } else {
      findings.push_back(
          {"fabric.cannot-open", Severity::error, fmt::format("libfabric lists {}, but cannot open it", provider),
           reason,
           provider == "efa"
               ? "give the instances a security group that allows all traffic to and from itself; check memlock"
               : "see why with: FI_LOG_LEVEL=warn fi_info -p " + provider});
    }
  }
}

}  // namespace ompitool
