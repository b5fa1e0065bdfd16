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

  /// UCX's own transports, such as "posix" or "rc_mlx5". Only a real job's log tells them.
  Strings ucx_transports{};
  /// The ranks of one node go through the MPI's own shared memory instead of the netmod. Also only from a log.
  bool has_own_shared_memory = false;

  /// "pml ob1, btl tcp"
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] bool uses_kernel_tcp() const;
  [[nodiscard]] bool uses_ucx() const { return pml == "ucx" || mtl == "ucx"; }

  void visit_fields(auto& visit) {
    visit_in_order(visit, split("pml,btl,mtl,provider,devices,reason,works"), pml, btl, mtl, provider, devices, reason,
                   works);
    visit("ucx_transports", ucx_transports, IfEmpty::omit);
    visit("has_own_shared_memory", has_own_shared_memory, IfEmpty::omit);
  }
};

struct Verdict {
  MpiPath within_node, between_nodes;

  OMPITOOL_FIELDS(within_node, between_nodes)
};

/// The paths of a job that hands its messages to UCX. `path` says what the MPI calls that.
Verdict through_ucx(const Snapshot& node, const MpiPath& path);

}  // namespace ompitool
