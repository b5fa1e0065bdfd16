#include <sys/utsname.h>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/process.hpp"
#include "libcore/host/collectors.hpp"

namespace ompitool {
namespace {

/// A hang or a crash in one collector is a fact about the node, and the others go on.
void attempt(Snapshot& snapshot, const char* what, const std::function<void()>& collect) {
  try {
    collect();
  } catch (const Error& error) {
    if (error.status() != Status::unavailable) throw;
    snapshot.failures.push_back({what, error.what()});
  }
}

void add_locality(std::optional<PciDevice>& device, const std::vector<PciDevice>& places) {
  const PciDevice* place = device ? find_by(places, &PciDevice::address, device->address) : nullptr;
  if (place == nullptr) return;
  if (place->numa) device->numa = place->numa;
  device->cpus = place->cpus;
  device->gpus = place->gpus;
}

void add_topology(const CaptureOptions& options, Snapshot& snapshot) {
  const Json topology = run_isolated("hwloc", options.timeout, [&] { return collect_topology(options); });
  decode_value(reader_of(member(topology, "processors")), snapshot.processors);
  if (snapshot.source == "topology") {
    decode_value(reader_of(member(topology, "host")), snapshot.host);
    decode_value(reader_of(member(topology, "interfaces")), snapshot.interfaces);
    decode_value(reader_of(member(topology, "adapters")), snapshot.adapters);
    return;
  }
  const auto places = topology.at("pci").get<std::vector<PciDevice>>();
  for (auto& interface : snapshot.interfaces) add_locality(interface.pci, places);
  for (auto& adapter : snapshot.adapters) add_locality(adapter.pci, places);
}

void add_files(Root& root, Snapshot& snapshot) {
  snapshot.interfaces = collect_interfaces(root);
  snapshot.adapters = collect_adapters(root);
  collect_limits(root, snapshot);
}

void add_verbs(const CaptureOptions& options, Snapshot& snapshot) {
  if (std::none_of(snapshot.adapters.begin(), snapshot.adapters.end(), std::mem_fn(&Adapter::uses_verbs))) return;
  const Json result = run_isolated("libibverbs", options.timeout, [] {
    try {
      return Json(try_verbs_devices());
    } catch (const Error& error) {
      return Json(error.what());
    }
  });
  if (result.is_string()) snapshot.verbs_problem = result;
  for (auto& adapter : snapshot.adapters) {
    if (!adapter.uses_verbs()) continue;
    adapter.seen_by_verbs = result.contains(adapter.name);
    adapter.registration_error = text_of(result, adapter.name.c_str());
  }
}

Snapshot replay(const CaptureOptions& options) {
  Snapshot snapshot;
  snapshot.source = options.sysroot.empty() ? "topology" : "sysroot";
  snapshot.host = resolved(options.sysroot.empty() ? options.topology : options.sysroot).stem();
  if (!options.topology.empty()) read_input(options.topology, std::uint64_t{256} << 20U);
  Root root(options.sysroot);
  if (!options.sysroot.empty()) {
    if (!root.exists("/sys"))
      throw bad_input("{} has no sys folder; give --sysroot the folder that holds a copy of /sys", options.sysroot);
    if (const auto name = root.read_optional("/proc/sys/kernel/hostname"); !name.empty()) snapshot.host = name;
    snapshot.kernel = root.read_optional("/proc/sys/kernel/osrelease");
    add_files(root, snapshot);
  }
  if (!options.topology.empty() || root.exists("/sys/devices/system/cpu"))
    attempt(snapshot, "topology", [&] { add_topology(options, snapshot); });
  snapshot.unreadable = root.unreadable;
  return snapshot;
}

}  // namespace

Snapshot capture(const CaptureOptions& options) {
  if (!options.sysroot.empty() || !options.topology.empty()) return replay(options);
  Snapshot snapshot;
  utsname system{};
  uname(&system);
  snapshot.host = host_name();
  snapshot.kernel = system.release;
  snapshot.taken = utc_now();
  snapshot.environment = current_environment();
  std::erase_if(snapshot.environment, [](const auto& variable) { return !is_fabric_variable(variable.first); });

  // libfabric spends most of its start asleep, so everything else happens meanwhile.
  const auto mpi = find_mpi(options.mpi);
  const Deadline deadline(options.timeout);
  Child fabric([&] {
    const std::string path = mpi ? libfabric_of(*mpi, true, options.timeout) : "";
    emit_message({{"path", path}});
    const std::string hints = !mpi ? "" : mpi->is_open_mpi() ? series_of(mpi->version) : "mpich";
    emit_message({{"value", collect_libfabric(path, hints)}});
  });
  Root root;
  add_files(root, snapshot);
  attempt(snapshot, "topology", [&] { add_topology(options, snapshot); });
  attempt(snapshot, "verbs", [&] { add_verbs(options, snapshot); });
  attempt(snapshot, "cma", [&] { snapshot.single_copy.cma = try_cma(options.timeout); });
  if (mpi) attempt(snapshot, "mpi", [&] { collect_mpi(*mpi, options, snapshot); });
  attempt(snapshot, "libfabric", [&] {
    const std::string path = fabric.expect_message(deadline, "libfabric").at("path");
    if (snapshot.mpi) snapshot.mpi->libfabric = path;
    snapshot.libfabric = fabric.expect_message(deadline, "libfabric").at("value").get<FabricLibrary>();
  });
  note_rising_counters(root, snapshot.adapters);
  snapshot.unreadable = root.unreadable;
  return snapshot;
}

}  // namespace ompitool
