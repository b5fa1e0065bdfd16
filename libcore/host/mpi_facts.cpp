#include "libcore/base/error.hpp"
#include "libcore/base/process.hpp"
#include "libcore/host/collectors.hpp"
#include "libcore/params/lint.hpp"

namespace ompitool {
namespace {

/// The file behind a library name, as the dynamic loader would resolve it for these objects.
std::string linked_library(const Strings& objects, const Strings& libraries, bool with_library_path, double timeout) {
  if (objects.empty() || !find_program("ldd")) return "";
  Command command{{"ldd"}};
  append(command.arguments, objects);
  if (!with_library_path) command.environment.erase("LD_LIBRARY_PATH");
  for (const auto& line : lines_of(run(command, timeout).output)) {
    const Strings words = split(line, " \t");
    for (const auto& library : libraries)
      if (words.size() > 2 && words[0].starts_with(library) && words[2].starts_with('/')) return resolved(words[2]);
  }
  return "";
}

std::string library_of(const fs::path& program, double timeout) {
  return linked_library({program}, {"libmpi.so", "libmpich.so"}, true, timeout);
}

/// "Open MPI in /opt/ompi", from a compiler wrapper.
std::string owner_of(const fs::path& mpicc) {
  const bool open_mpi = resolved(mpicc).filename() == "opal_wrapper";
  if (!open_mpi && !mentions(try_read(mpicc, 1U << 20U).value_or(""), "MPICH_VERSION")) return "";
  return fmt::format("{} in {}", mpi_title(open_mpi ? "openmpi" : "mpich", ""),
                     resolved(mpicc).parent_path().parent_path().string());
}

void add_foreign_programs(const MpiInstallation& mpi, const CaptureOptions& options, MpiFacts& facts) {
  const std::string own = owner_of(mpi.program("mpicc"));
  const auto on_path = options.mpi.empty() ? find_program("mpicc") : std::nullopt;
  if (const std::string owner = on_path ? owner_of(*on_path) : "";
      !owner.empty() && mpi.kind != "unknown" &&
      (own.empty() ? !owner.starts_with(mpi_title(mpi.kind, "")) : owner != own))
    facts.foreign_programs[*on_path] = owner;
  for (const auto& name : options.programs) {
    const auto program = find_program(name);
    if (!program) throw bad_input("--program {} is not a program; check the path", name);
    const std::string library = library_of(*program, options.timeout);
    const std::string expected = library_of(mpi.program(mpi.is_open_mpi() ? "ompi_info" : "mpivars"), options.timeout);
    if (!library.empty() && !expected.empty() && library != expected) facts.foreign_programs[*program] = library;
  }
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

void add_open_mpi(const Registry& registry, Snapshot& snapshot, MpiFacts& facts) {
  facts.version = registry.version;
  for (const char* framework : {"pml", "btl", "mtl", "osc", "coll", "smsc", "fbtl", "fs"}) {
    if (!registry.built.contains(framework)) continue;
    Strings& names = facts.components[framework] = registry.built.at(framework);
    std::sort(names.begin(), names.end());
  }
  const Configuration configuration = Configuration::live(registry, snapshot.environment);
  for (const auto& parameter : registry.parameters) {
    const Resolution resolution = configuration.resolve(parameter);
    if (!resolution.source && (parameter.presence == Presence::unbuilt || !decides_transport(parameter.name))) continue;
    Setting setting = resolution.source.value_or(Setting{"", "", Origin::default_value});
    setting.name = parameter.name;
    setting.value = resolution.value;
    const bool names_path = glob_matches("*_tmpdir_base", setting.name) ||
                            glob_matches("*_backing_directory", setting.name) || setting.name.ends_with("_hostfile");
    if (resolution.source && names_path && setting.value.starts_with('/') && !path_exists(setting.value))
      add_unique(snapshot.missing_paths, setting.value);
    facts.parameters.push_back(std::move(setting));
  }
}

void add_mpich(const MpiInstallation& mpi, double timeout, MpiFacts& facts) {
  const fs::path program = mpi.program("mpichversion");
  if (program.empty()) return;
  const Outcome outcome = run({{program}}, timeout);
  if (!outcome.ok()) throw unavailable("{} {}", program.string(), outcome.describe());
  for (const auto& line : lines_of(outcome.output)) {
    if (line.starts_with("MPICH Version:")) facts.version = trim(line.substr(14));
    if (line.starts_with("MPICH Device:")) facts.device = trim(line.substr(13));
  }
}

}  // namespace

std::string libfabric_of(const MpiInstallation& mpi, bool with_library_path, double timeout) {
  Strings objects;
  if (const auto program = mpi.program(mpi.is_open_mpi() ? "ompi_info" : "mpivars"); !program.empty())
    objects.push_back(program);
  for (const char* folder : {"lib/openmpi", "lib64/openmpi", "lib/x86_64-linux-gnu/openmpi/lib/openmpi3",
                             "lib/aarch64-linux-gnu/openmpi/lib/openmpi3"})
    if (const auto plugin = mpi.prefix() / folder / "mca_mtl_ofi.so"; mpi.is_open_mpi() && path_exists(plugin))
      objects = {plugin};
  return linked_library(objects, {"libfabric.so"}, with_library_path, timeout);
}

void collect_mpi(const MpiInstallation& mpi, const CaptureOptions& options, Snapshot& snapshot) {
  MpiFacts& facts = snapshot.mpi.emplace();
  facts.kind = mpi.kind;
  facts.version = mpi.version;
  facts.mpirun = mpi.mpirun;
  facts.mpicc = mpi.program("mpicc");
  add_foreign_programs(mpi, options, facts);
  if (!environment_value("LD_LIBRARY_PATH").empty()) facts.own_libfabric = libfabric_of(mpi, false, options.timeout);
  for (const auto& path : split(value_or(snapshot.environment, "FI_PROVIDER_PATH"), ":@+"))
    if (!path_exists(path)) snapshot.missing_paths.push_back(path);
  Registries registries(mpi, options.timeout);
  if (mpi.is_open_mpi()) add_open_mpi(registries.get("ompi"), snapshot, facts);
  if (mpi.kind == "mpich") add_mpich(mpi, options.timeout, facts);
  snapshot.lint = Linter(registries, true).review_live(snapshot.environment);
}

}  // namespace ompitool
