#pragma once

#include "libcore/base/fields.hpp"
#include "libcore/base/spawn.hpp"
#include "libcore/mpi/installation.hpp"

namespace ompitool {

/// Where and how a job runs.
struct JobShape {
  int ranks = 2;
  /// Empty means this node. Ranks fill the hosts evenly, in order.
  Strings hosts{};
  /// By environment name: OMPI_MCA_btl, FI_PROVIDER.
  StringMap settings{};
  bool use_srun = false;
  bool bind = true;
  /// For the launch, and for each command after it.
  double timeout = 30;

  OMPITOOL_FIELDS(ranks, hosts, settings, use_srun, bind, timeout)
};

/// The command that starts a program as such a job, with the settings on every rank.
Command launch_command(const MpiInstallation& mpi, const JobShape& shape, const Strings& program);
/// "n1:2,n2:1"; empty for a job on this node.
std::string slots_of(const JobShape& shape);
/// Whether a job on this node has more ranks than the node has cores for us.
bool is_oversubscribed_here(const JobShape& shape);

}  // namespace ompitool
