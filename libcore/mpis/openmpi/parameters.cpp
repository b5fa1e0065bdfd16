// Lists Open MPI's parameters, and puts those that matter into a snapshot.
#include "libcore/base/error.hpp"
#include "libcore/mpis/openmpi/files.hpp"
#include "libcore/mpis/openmpi/knowledge.hpp"
#include "libcore/mpis/openmpi/listings.hpp"
#include "libcore/mpis/openmpi/open_mpi.hpp"
#include "libcore/params/registry_cache.hpp"

namespace ompitool {
namespace {

/// Stands for the real folder in a listing, so that no file of the site's changes a default.
constexpr const char* no_sysconfdir = "/nonexistent/etc";

Registry open_mpi_registry(const MpiInstallation& mpi, double timeout) {
  const fs::path info = mpi.program("ompi_info");
  std::vector<fs::path> sources = {info, mpi.prefix() / "lib/openmpi", mpi.prefix() / "lib64/openmpi",
                                   "/etc/ld.so.cache"};
  Registry registry = cached_registry("ompi", sources, [&] {
    Registry made = parse_ompi_info(
        listing_of({info, "--all", "--internal", "--parsable"}, timeout, {{"OPAL_SYSCONFDIR", no_sysconfdir}}));
    if (made.parameters.empty()) {
      return made;
    }

    made.sysconfdir =
        without_prefix(trim(listing_of({info, "--path", "sysconfdir", "--parsable"}, timeout)), "path:sysconfdir:");
    add_open_mpi_knowledge(made);
    return made;
  });
  for (auto& parameter : registry.parameters) {
    if (mentions(parameter.default_value, "/nonexistent/")) {
      parameter.default_value =
          replace_all(replace_all(std::move(parameter.default_value), no_home, home_folder().string()), no_sysconfdir,
                      registry.sysconfdir);
    }
  }

  registry.add_files = add_open_mpi_files;
  return registry;
}

Registry launcher_registry(const MpiInstallation& mpi, const std::string& space, double timeout) {
  // prte_info also lists PMIx's core parameters, which helps where pmix_info is not installed.
  const bool has_pmix_info = space == "pmix" && !mpi.program("pmix_info").empty();
  const fs::path info = mpi.program(has_pmix_info ? "pmix_info" : "prte_info");
  if (info.empty()) {
    throw unavailable(
        "prte_info is not installed with this MPI, so its parameters cannot be listed; choose another with --mpi");
  }

  Registry registry = cached_registry(space, {info}, [&] {
    Registry made = parse_wrapped_info(listing_of({info, "--all"}, timeout, {{"OPAL_SYSCONFDIR", no_sysconfdir}}));
    if (!has_pmix_info) {
      std::erase_if(made.parameters,
                    [&](const Parameter& item) { return item.name.starts_with("pmix_") != (space == "pmix"); });
    }

    made.sysconfdir = mpi.prefix() / "etc";
    return made;
  });
  registry.add_files = add_launcher_files;
  return registry;
}

bool decides_transport(const std::string& name) {
  static const Strings patterns = {"pml",
                                   "btl",
                                   "mtl",
                                   "smsc",
                                   "coll",
                                   "btl_tcp_if_??clude",
                                   "opal_common_ofi_provider_*",
                                   "opal_common_ucx_tls",
                                   "opal_common_ucx_devices",
                                   "btl_*_segment_size",
                                   "btl_*_backing_directory",
                                   "btl_vader_single_copy_mechanism",
                                   "pml_*_priority",
                                   "mtl_*_priority",
                                   "btl_openib_allow_ib"};
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return glob_matches(pattern, name); });
}

}  // namespace

Strings OpenMpi::namespaces() const {
  return {"ompi", "prte", "pmix"};
}

Registry OpenMpi::list_parameters(const std::string& space, const MpiInstallation* mpi, double timeout) const {
  if (mpi == nullptr) {
    throw unavailable(
        "no Open MPI found; load its module, pass --mpi PATH, or name a version with --target openmpi-5.0");
  }

  return space == "ompi" ? open_mpi_registry(*mpi, timeout) : launcher_registry(*mpi, space, timeout);
}

bool OpenMpi::reads_variable(const std::string& name) const {
  return Mpi::reads_variable(name) && !name.starts_with("MPIR_CVAR_");
}

bool OpenMpi::shows_to_ranks(const Registry& own, const Parameter& parameter, const std::string& /*value*/) const {
  return value_or(own.projects, parameter.framework) != "orte";  // those are the launcher's
}

void OpenMpi::describe(const MpiInstallation& /*mpi*/, const RegistrySource& own, double /*timeout*/,
                       Snapshot& node) const {
  const Registry& registry = own();
  MpiFacts& facts = node.mpi.value();
  facts.version = registry.version;
  for (const char* framework : {"pml", "btl", "mtl", "osc", "coll", "smsc", "fbtl", "fs"}) {
    if (!registry.built.contains(framework)) {
      continue;
    }

    Strings& names = facts.components[framework] = registry.built.at(framework);
    std::sort(names.begin(), names.end());
  }

  const Configuration configuration = Configuration::live(registry, node.environment);
  for (const auto& parameter : registry.parameters) {
    const Resolution resolution = configuration.resolve(parameter);
    if (!resolution.source && (parameter.presence == Presence::unbuilt || !decides_transport(parameter.name))) {
      continue;
    }

    Setting setting = resolution.source.value_or(Setting{"", "", Origin::default_value});
    setting.name = parameter.name;
    setting.value = resolution.value;
    const bool names_path = glob_matches("*_tmpdir_base", setting.name) ||
                            glob_matches("*_backing_directory", setting.name) || setting.name.ends_with("_hostfile");
    if (resolution.source && names_path && setting.value.starts_with('/') && !path_exists(setting.value)) {
      add_unique(node.missing_paths, setting.value);
    }

    facts.parameters.push_back(std::move(setting));
  }
}

}  // namespace ompitool
