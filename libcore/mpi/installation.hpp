#pragma once

#include "libcore/base/files.hpp"

namespace ompitool {

/// An MPI as its files describe it. Finding one starts no process.
struct MpiInstallation {
  /// openmpi, mpich, intelmpi or unknown.
  std::string kind;
  std::string version;
  fs::path mpirun;

  [[nodiscard]] bool is_open_mpi() const { return kind == "openmpi"; }
  /// One of its programs, such as mpicc or ompi_info; empty if it has none.
  [[nodiscard]] fs::path program(const std::string& name) const;
  [[nodiscard]] fs::path prefix() const;
};

/// `choice` is a prefix or a launcher; empty means the one on the PATH, if any.
std::optional<MpiInstallation> find_mpi(const std::string& choice);
MpiInstallation require_mpi(const std::string& choice);
/// The naming rules that an Open MPI version follows: "4.1" up to 4.x, "5.0" from then on.
std::string series_of(std::string_view version);
/// "Open MPI 4.1.4"
std::string mpi_title(const std::string& kind, const std::string& version);

}  // namespace ompitool
