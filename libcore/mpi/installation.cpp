#include "libcore/mpi/installation.hpp"

#include "libcore/base/environment.hpp"
#include "libcore/base/error.hpp"

namespace ompitool {
namespace {

std::string version_after(const fs::path& file, const std::string& marker) {
  const std::string text = try_read(file, 1U << 20U).value_or("");
  const auto at = text.find(marker);
  if (at == std::string::npos) return "";
  const auto start = at + marker.size();
  return text.substr(start, text.find_first_of("\"\n", start) - start);
}

MpiInstallation identify(const fs::path& mpirun) {
  MpiInstallation mpi{"unknown", "", mpirun};
  if (mentions(resolved(mpirun).filename().string(), "hydra") || !mpi.program("impi_info").empty()) {
    mpi.kind = mpi.program("impi_info").empty() ? "mpich" : "intelmpi";
    mpi.version = version_after(mpi.program("mpicc"), "MPICH_VERSION=\"");
  } else if (!mpi.program("ompi_info").empty()) {
    mpi.kind = "openmpi";
    mpi.version = version_after(mpi.prefix() / "share/openmpi/mpicc-wrapper-data.txt", "\nversion=");
  }
  return mpi;
}

}  // namespace

fs::path MpiInstallation::program(const std::string& name) const {
  // Debian keeps several MPIs in one folder and tells them apart by a suffix.
  for (const auto& folder : {mpirun.parent_path(), resolved(mpirun).parent_path()})
    for (const auto& file : {name + "." + kind, name})
      if (const auto found = find_program(folder / file)) return *found;
  return {};
}

fs::path MpiInstallation::prefix() const { return resolved(mpirun).parent_path().parent_path(); }

std::optional<MpiInstallation> find_mpi(const std::string& choice) {
  Strings candidates = {"mpirun", "mpiexec"};
  if (!choice.empty()) candidates = {choice, choice + "/bin/mpirun", choice + "/bin/mpiexec", choice + "/mpirun"};
  for (const auto& candidate : candidates)
    if (const auto found = find_program(candidate)) return identify(*found);
  if (!choice.empty()) throw unavailable("no MPI at {}; give --mpi an installation prefix or its mpirun", choice);
  return std::nullopt;
}

MpiInstallation require_mpi(const std::string& choice) {
  if (auto mpi = find_mpi(choice)) return *mpi;
  throw unavailable(
      "no MPI found: there is no mpirun on the PATH; load its module, pass --mpi PATH, or install openmpi-bin");
}

std::string series_of(std::string_view version) {
  return to_integer(version.substr(0, version.find('.'))).value_or(4) >= 5 ? "5.0" : "4.1";
}

std::string mpi_title(const std::string& kind, const std::string& version) {
  static const StringMap titles = {{"openmpi", "Open MPI"}, {"mpich", "MPICH"}, {"intelmpi", "Intel MPI"}};
  return value_or(titles, kind, "an unknown MPI") + (version.empty() ? "" : " " + version);
}

}  // namespace ompitool
