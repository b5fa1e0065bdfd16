#include "libcore/mpis/openmpi/open_mpi.hpp"

namespace ompitool {

const Mpi& open_mpi() {
  static const OpenMpi kind;
  return kind;
}

const Series& series_on(const Snapshot& node) {
  return series_of(node.mpi ? node.mpi->version : "");
}

std::optional<std::string> OpenMpi::recognise(const MpiInstallation& candidate) const {
  if (candidate.program("ompi_info").empty()) {
    return std::nullopt;
  }

  return version_after(candidate.prefix() / "share/openmpi/mpicc-wrapper-data.txt", "\nversion=");
}

bool OpenMpi::owns_wrapper(const fs::path& mpicc) const {
  return resolved(mpicc).filename() == "opal_wrapper";
}

fs::path OpenMpi::user_of_library(const MpiInstallation& mpi, const std::string& library) const {
  // Components are plug-ins in some builds, and part of libmpi in others.
  static const StringMap plugins = {{"libfabric.so", "mca_mtl_ofi.so"}, {"libucp.so", "mca_pml_ucx.so"}};
  for (const char* folder : {"lib/openmpi", "lib64/openmpi", "lib/x86_64-linux-gnu/openmpi/lib/openmpi3",
                             "lib/aarch64-linux-gnu/openmpi/lib/openmpi3"}) {
    if (plugins.contains(library) && path_exists(mpi.prefix() / folder / plugins.at(library))) {
      return mpi.prefix() / folder / plugins.at(library);
    }
  }

  return mpi.program("ompi_info");
}

std::string OpenMpi::match_for(const std::string& version) const {
  return version.empty() ? name() : name() + "-" + version.substr(0, version.rfind('.'));
}

}  // namespace ompitool
