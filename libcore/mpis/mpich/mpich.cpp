#include "libcore/mpis/mpich/mpich.hpp"

#include "libcore/base/process.hpp"
#include "libcore/base/units.hpp"
#include "libcore/mpis/mpich/selection.hpp"

namespace ompitool {
namespace {

Verdict predict_for_device(const Snapshot& node, const std::string& device) {
  if (!device.starts_with("ch4:")) {
    const std::string reason = "MPICH was built with the device " + device;
    return {{.pml = "ch3", .btl = "shm", .reason = reason}, {.pml = "ch3", .mtl = "tcp", .reason = reason}};
  }

  const Strings netmods = split(device.substr(4), " ,");
  const std::string chosen = lower(value_or(node.environment, "MPIR_CVAR_CH4_NETMOD"));
  const std::string netmod = chosen.empty() && !netmods.empty() ? netmods[0] : chosen;
  MpiPath network{
      .pml = "ch4",
      .mtl = netmod,
      .reason = chosen.empty() ? "the first netmod of this build (" + device + ")" : "MPIR_CVAR_CH4_NETMOD chooses it"};
  const MpiPath local_ucx = through_ucx(node, network).within_node;
  if (netmod == "ucx") {
    network = through_ucx(node, network).between_nodes;
  }

  if (netmod == "ofi" && node.libfabric && !node.libfabric->for_mpi.empty()) {
    network.provider = node.libfabric->for_mpi[0].name;
    network.devices = {node.libfabric->for_mpi[0].domain};
  }

  if (!has(netmods, netmod) ||
      (netmod == "ofi" && network.provider.empty() && node.libfabric && node.libfabric->problem.empty())) {
    network.works = false;
    network.reason =
        has(netmods, netmod) ? "no libfabric provider meets MPICH's needs" : "this build has no netmod " + netmod;
    return {network, network};
  }

  if (netmod == "ucx" && !local_ucx.works) {
    return {local_ucx, network};
  }

  const bool no_local = has(Strings{"1", "yes", "true", "on"}, lower(value_or(node.environment, "MPIR_CVAR_NOLOCAL")));
  if (no_local) {
    return {netmod == "ucx" ? local_ucx : network, network};
  }

  return {{.pml = "ch4", .btl = "shm", .reason = "ch4 uses shared memory within a node"}, network};
}

}  // namespace

const Mpi& mpich() {
  static const Mpich kind;
  return kind;
}

std::optional<std::string> Mpich::recognise(const MpiInstallation& candidate) const {
  if (!mentions(resolved(candidate.mpirun).filename().string(), "hydra")) {
    return std::nullopt;
  }

  return version_after(candidate.program("mpicc"), "MPICH_VERSION=\"");
}

bool Mpich::owns_wrapper(const fs::path& mpicc) const {
  return mentions(try_read(mpicc, 1U << 20U).value_or(""), "MPICH_VERSION");
}

void Mpich::describe(const MpiInstallation& mpi, const RegistrySource& /*own*/, double timeout, Snapshot& node) const {
  MpiFacts& facts = node.mpi.value();
  const fs::path program = mpi.program("mpichversion");
  if (program.empty()) {
    return;
  }

  const Outcome outcome = run({{program}}, timeout);
  if (!outcome.ok()) {
    throw unavailable("{} {}", program.string(), outcome.describe());
  }

  for (const auto& line : lines_of(outcome.output)) {
    if (line.starts_with("MPICH Version:")) {
      facts.version = trim(line.substr(14));
    }
    if (line.starts_with("MPICH Device:")) {
      facts.device = trim(line.substr(13));
    }
  }
}

std::optional<Verdict> Mpich::predict(const Snapshot& node) const {
  if (!node.mpi || node.mpi->device.empty()) {
    return std::nullopt;
  }

  return predict_for_device(node, node.mpi->device);
}

MpiPath Mpich::path_in_log(const std::string& log) const {
  MpiPath path = HydraMpi::path_in_log(log);

  // Debian's build has none, and leaves the ranks of a node to UCX.
  path.has_own_shared_memory = mentions(log, "MPID/shm");
  return path;
}

bool Mpich::carries_itself(const MpiPath& path, bool between_nodes) const {
  return !between_nodes && path.has_own_shared_memory;
}

std::unique_ptr<AlgorithmLibrary> Mpich::algorithm_library(const MpiInstallation& mpi, const StringMap& settings,
                                                           Variables& variables) const {
  // A site's own tree is what "the defaults" are, so ours grows from that one.
  const std::string own_tree = variables.value_in(settings, "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE");
  const std::string library = linked_library(mpi.program("mpivars"), {"libmpi.so", "libmpich.so"}, 20);
  return selection_file_for(try_read(library, GiB).value_or(""), own_tree.empty() ? "" : read_input(own_tree, 16 * MiB),
                            mpi.version);
}

Finding Mpich::advise_adapter(const Snapshot& /*node*/, const Adapter& /*adapter*/, Finding finding) const {
  finding.fix =
      "unset FI_PROVIDER, UCX_TLS and UCX_NET_DEVICES, or rebuild " + title() + " with a netmod for this fabric";
  return finding;
}

Finding Mpich::advise_shared_memory(const Snapshot& /*node*/, const MpiPath& /*path*/, Finding finding) const {
  finding.fix = "unset MPIR_CVAR_NOLOCAL";
  return finding;
}

}  // namespace ompitool
