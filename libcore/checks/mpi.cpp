#include <fmt/format.h>

#include "libcore/checks/checks.hpp"
#include "libcore/mpi/installation.hpp"
#include "libcore/params/registry.hpp"

namespace ompitool {
namespace {

struct Route {
  StringMap settings;
  std::string configure_option;
};

/// The settings that put Open MPI on an adapter; none where the build lacks the means.
Route route_to(const Snapshot& node, const Adapter& adapter) {
  const auto matching = [&](const char* mtl, const char* option) {
    return Route{node.built("mtl", mtl) ? StringMap{{"OMPI_MCA_pml", "cm"}, {"OMPI_MCA_mtl", mtl}} : StringMap(),
                 option};
  };
  const auto bytes = [&](const std::string& btl, const char* option) {
    return Route{node.built("btl", btl) ? StringMap{{"OMPI_MCA_pml", "ob1"}, {"OMPI_MCA_btl", "self,vader," + btl}}
                                        : StringMap(),
                 option};
  };
  if (adapter.fabric == Fabric::omnipath && node.built("mtl", "psm2")) return matching("psm2", "--with-psm2");
  if (adapter.fabric == Fabric::truescale && node.built("mtl", "psm")) return matching("psm", "--with-psm");
  if (adapter.fabric == Fabric::portals) return matching("portals4", "--with-portals4");
  if (adapter.fabric == Fabric::ugni) return bytes("ugni", "--with-ugni");
  if (adapter.fabric == Fabric::usnic) return bytes("usnic", "--with-usnic");
  const bool suits_ucx =
      (adapter.fabric == Fabric::infiniband || adapter.fabric == Fabric::roce) && !adapter.is_software();
  if (suits_ucx && node.built("pml", "ucx")) {
    StringMap settings = {{"OMPI_MCA_pml", "ucx"}};
    if (ucx_support(node) < 2)
      settings.insert({{"OMPI_MCA_opal_common_ucx_tls", "any"}, {"OMPI_MCA_opal_common_ucx_devices", "any"}});
    return {settings, ""};
  }
  Route route = matching("ofi", suits_ucx ? "--with-ucx" : "--with-ofi");
  if (route.settings.empty()) return route;
  static const std::map<Fabric, std::string> providers = {
      {Fabric::efa, "efa"}, {Fabric::slingshot, "cxi"}, {Fabric::omnipath, "opx,psm2"}};
  route.settings["OMPI_MCA_mtl_ofi_provider_include"] =
      providers.contains(adapter.fabric) ? providers.at(adapter.fabric) : "verbs;ofi_rxm";
  if (adapter.is_software() && !adapter.interfaces.empty()) route.settings["FI_VERBS_IFACE"] = adapter.interfaces[0];
  if (adapter.driver == "rxe")
    route.settings["FI_UNIVERSE_SIZE"] = "16";  // rxe's completion queues are too short for the default
  return route;
}

/// The least change that admits shared memory, and leaves the path between nodes alone where it can.
StringMap with_shared_memory(const Snapshot& node, const MpiPath& path) {
  const auto admitting = [](const std::string& list, const std::string& name, const Strings& aliases,
                            const std::string& everything) {
    Selection selection(list);
    if (!selection.excludes) return list + "," + name;
    std::erase_if(selection.names, [&](const std::string& entry) { return has(aliases, entry); });
    return selection.names.empty() ? everything : "^" + join(selection.names, ",");
  };
  if (!node.has_open_mpi()) return {};
  if (path.pml == "ucx")
    return {{"UCX_TLS",
             admitting(value_or(node.environment, "UCX_TLS"), "sm", {"sm", "shm", "mm", "posix", "sysv"}, "all")}};
  if (path.pml == "ob1") return {{"OMPI_MCA_btl", admitting(node.parameter("btl"), "vader", {"vader", "sm"}, "")}};
  return {{"OMPI_MCA_pml", "ob1"}, {"OMPI_MCA_btl", "self,vader,tcp"}};
}

void check_unused_fabric(const Snapshot& node, const MpiPath& path, Findings& findings) {
  const Adapter* best = nullptr;
  for (const auto& adapter : node.adapters)
    if (adapter.active() && adapter.fabric != Fabric::unknown && adapter.seen_by_verbs.value_or(true) &&
        (best == nullptr || (best->is_software() && !adapter.is_software())))
      best = &adapter;
  if (best == nullptr || !path.uses_kernel_tcp()) return;
  // Software RDMA is no faster than TCP, so leaving it unused is no fault.
  Finding finding{"mpi.fabric-unused", best->is_software() ? Severity::info : Severity::warning,
                  fmt::format("{} ({}{}) is up, and MPI will use TCP instead", best->name,
                              best->is_software() ? "software " : "", name_of(best->fabric)),
                  path.summary() + ": " + path.reason,
                  "unset FI_PROVIDER, UCX_TLS and UCX_NET_DEVICES, or rebuild MPICH with a netmod for this fabric"};
  if (node.has_open_mpi()) {
    const Route route = route_to(node, *best);
    finding.fix = route.settings.empty() ? "rebuild Open MPI with " + route.configure_option : "";
    for (const char* framework : {"pml", "mtl", "btl"}) {
      const Setting* setting = node.setting(framework);
      const Strings wanted = split(value_or(route.settings, std::string("OMPI_MCA_") + framework));
      if (setting == nullptr || setting->file.empty() || wanted.empty() ||
          Selection(setting->value).allows(wanted.back()))
        continue;
      finding.fix = fmt::format("to make it last, change {}:{} ({} = {})", setting->file, setting->line, framework,
                                setting->value);
      finding.file = setting->file;
      finding.line = setting->line;
    }
    finding = fixed_by(std::move(finding), route.settings);
  }
  findings.push_back(std::move(finding));
}

}  // namespace

void check_mpi_installation(const Snapshot& node, Findings& findings) {
  if (!node.mpi) {
    if (node.source == Source::live)
      findings.push_back({"mpi.missing", Severity::info, "no MPI was found, so its settings could not be checked",
                          "there is no mpirun on the PATH", "load its module, or pass --mpi PATH"});
    return;
  }
  const MpiFacts& mpi = *node.mpi;
  for (const auto& [program, owner] : mpi.foreign_programs)
    findings.push_back({"mpi.launcher-mismatch", Severity::error,
                        program + " belongs to another MPI than the launcher, so N ranks run as N jobs of one rank",
                        fmt::format("it uses {}, and {} is {}", owner, mpi.mpirun, mpi_title(mpi.kind, mpi.version)),
                        mpi.mpicc.empty()
                            ? "start it with the launcher of its own MPI"
                            : fmt::format("build with {}, or start it with the launcher of its own MPI", mpi.mpicc)});
  if (!mpi.libfabric.empty() && !mpi.own_libfabric.empty() && mpi.libfabric != mpi.own_libfabric)
    findings.push_back({"mpi.foreign-libfabric", Severity::warning,
                        "LD_LIBRARY_PATH makes MPI load another libfabric than its own",
                        fmt::format("it loads {} instead of {}", mpi.libfabric, mpi.own_libfabric),
                        fmt::format("take {} out of LD_LIBRARY_PATH, or: unset LD_LIBRARY_PATH",
                                    fs::path(mpi.libfabric).parent_path().string())});
  const fs::path library_folder = fs::path(mpi.libfabric).parent_path();
  for (const auto& folder : split(value_or(node.environment, "FI_PROVIDER_PATH"), ":@+"))
    if (!mpi.libfabric.empty() && !has(node.missing_paths, folder) && !folder.starts_with(library_folder.string()) &&
        !("/usr" + folder).starts_with(library_folder.string()))
      findings.push_back(
          {"mpi.foreign-libfabric", Severity::warning, "FI_PROVIDER_PATH loads providers from outside MPI's libfabric",
           fmt::format("it names {}, and MPI loads {}", folder, mpi.libfabric), "unset FI_PROVIDER_PATH"});
}

void check_mpi_path(const Snapshot& node, Findings& findings) {
  const auto verdict = predict(node);
  if (!verdict) return;
  const MpiPath& local = verdict->within_node;
  if (!local.works && Selection(node.parameter("pml")).demands("ucx") && node.built("pml", "ucx") &&
      ucx_support(node) == 0)
    findings.push_back(
        fixed_by({"mpi.ucx-no-match", Severity::error,
                  "pml = ucx is forced, and its filters match nothing here, so MPI_Init fails",
                  fmt::format("pml_ucx_tls = {}, pml_ucx_devices = {}", node.parameter("opal_common_ucx_tls"),
                              node.parameter("opal_common_ucx_devices")),
                  "or keep UCX: export OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any"},
                 {{"OMPI_MCA_pml", "ob1"}}));
  else if (!local.works)
    findings.push_back({"mpi.cannot-start", Severity::error, "a job cannot run on this node with these settings",
                        local.reason, "correct the setting named above; see: ompitool params lint"});
  else if (!verdict->between_nodes.works)
    findings.push_back({"mpi.single-node-only", Severity::info, "jobs can run on this node only",
                        verdict->between_nodes.reason, "nothing, if that is intended"});
  else if (local.uses_kernel_tcp() && local.provider != "shm")
    findings.push_back(
        fixed_by({"mpi.no-shared-memory", Severity::warning, "ranks on one node will talk over TCP, not shared memory",
                  local.summary() + ": " + local.reason, node.has_open_mpi() ? "" : "unset MPIR_CVAR_NOLOCAL"},
                 with_shared_memory(node, local)));
  check_unused_fabric(node, verdict->between_nodes, findings);
}

}  // namespace ompitool
