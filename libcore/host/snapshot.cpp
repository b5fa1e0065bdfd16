#include "libcore/host/snapshot.hpp"

#include "libcore/mpi/installation.hpp"
#include "libcore/params/registry.hpp"

namespace ompitool {

OMPITOOL_DEFINE_JSON(NumaNode, index, bytes, cpus);
OMPITOOL_DEFINE_JSON(Cache, name, bytes, count);
OMPITOOL_DEFINE_JSON(Processors, model, packages, cores, threads, numa, caches);
OMPITOOL_DEFINE_JSON(PcieLink, gigatransfers, width);
OMPITOOL_DEFINE_JSON(PciDevice, address, driver, virtual_function, numa, cpus, gpus, link, device_limit, slot_limit);
OMPITOOL_DEFINE_JSON(Interface, name, kind, up, carrier, mtu, speed_mbit, addresses, members, default_route, pci);
OMPITOOL_DEFINE_JSON(Gid, index, value, type, interface);
OMPITOOL_DEFINE_JSON(Port, number, state, physical_state, link_layer, rate, lid, sm_lid, gids, pkeys, errors, rising);
OMPITOOL_DEFINE_JSON(Adapter, name, driver, fabric, firmware, board, interfaces, ports, pci, device_node, seen_by_verbs,
                     registration_error);
OMPITOOL_DEFINE_JSON(FabricLibrary, path, version, problem, providers, for_mpi, domain_errors);
OMPITOOL_DEFINE_JSON(SingleCopy, cma, ptrace_scope, seccomp, knem, xpmem);
OMPITOOL_DEFINE_JSON(Limits, memlock, slurmd_memlock, open_files, may_lock_anything, shm_bytes, shm_free, shm_writable);
OMPITOOL_DEFINE_JSON(MpiFacts, kind, version, mpirun, mpicc, device, components, parameters, foreign_programs,
                     libfabric, own_libfabric);
OMPITOOL_DEFINE_JSON(Unreadable, what, reason);
OMPITOOL_DEFINE_JSON(Snapshot, host, kernel, taken, source, processors, interfaces, adapters, verbs_problem, libfabric,
                     single_copy, ime, limits, mpi, environment, missing_paths, lint, unreadable, failures);

bool Adapter::active() const {
  return ports.empty() ? !uses_verbs()
                       : std::any_of(ports.begin(), ports.end(), [](const Port& port) { return port.active(); });
}

bool Adapter::uses_verbs() const { return fabric != "slingshot" && fabric != "ugni" && fabric != "portals"; }

bool Snapshot::built(const std::string& framework, const std::string& component) const {
  return mpi && lists_component(mpi->components, framework, component);
}

const Setting* Snapshot::setting(const std::string& name) const {
  return mpi ? find_by(mpi->parameters, &Setting::name, name) : nullptr;
}

std::string Snapshot::parameter(const std::string& name) const {
  const Setting* found = setting(name);
  return found != nullptr ? found->value : "";
}

std::string Snapshot::shm_prefix() const { return mpi && series_of(mpi->version) == "5.0" ? "btl_sm_" : "btl_vader_"; }

}  // namespace ompitool
