#pragma once

#include "libcore/host/snapshot.hpp"

namespace ompitool {

/// The way that messages take. For MPICH, pml holds the device and btl or mtl its shared memory or netmod.
struct MpiPath {
  std::string pml{}, btl{}, mtl{}, provider{};
  Strings devices{};
  std::string reason{};
  /// False where a job would fail, and the reason says why.
  bool works = true;

  /// "pml ob1, btl tcp"
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] bool uses_kernel_tcp() const;

  OMPITOOL_FIELDS(pml, btl, mtl, provider, devices, reason, works)
};

struct Verdict {
  MpiPath within_node, between_nodes;

  OMPITOOL_FIELDS(within_node, between_nodes)
};

/// From the hardware, the build and the effective parameters. Nothing for an MPI that we cannot judge.
std::optional<Verdict> predict(const Snapshot& node);
/// True if the interface's name or one of its subnets is in a list such as "eth0,10.0.0.0/8".
bool interface_listed(const Interface& interface, const Strings& entries);
/// The interfaces that Open MPI's TCP BTL would use.
std::vector<const Interface*> tcp_interfaces(const Snapshot& node);
/// A bridge, tap or dummy that leads to no other host.
bool is_host_only(const Snapshot& node, const Interface& interface);
/// The interface's first IPv4 subnet, as "10.0.0.0/24".
std::string subnet_of(const Interface& interface);
/// The shared-memory single-copy mechanism that Open MPI is set to use, or "none".
std::string single_copy_choice(const Snapshot& node);
/// 0 if Open MPI's filters match nothing of UCX's, 1 for a transport only, 2 for a device too.
int ucx_support(const Snapshot& node);

}  // namespace ompitool
