#pragma once

#include "libcore/base/files.hpp"

namespace ompitool {

class Mpi;

/// An MPI as its files describe it. Finding one starts no process; see libcore/mpis/known.hpp.
struct MpiInstallation {
  const Mpi* kind = nullptr;
  /// Empty if its files do not say.
  std::string version;
  fs::path mpirun;

  /// One of its programs, such as mpicc or ompi_info; empty if it has none.
  [[nodiscard]] fs::path program(const std::string& name) const;
  [[nodiscard]] fs::path prefix() const;
  /// "Open MPI 4.1.4"
  [[nodiscard]] std::string title() const;
  /// The file that it would load for a library such as "libfabric.so"; empty if it uses none. This runs ldd.
  [[nodiscard]] std::string library(const std::string& name, double timeout, bool with_library_path = true) const;
};

/// The file behind the first of these library names that the dynamic loader would load for a program or a plug-in.
std::string linked_library(const fs::path& object, const Strings& names, double timeout, bool with_library_path = true);
/// The rest of the line or of the quoted text after a marker in a file, which is where wrappers keep their version.
std::string version_after(const fs::path& file, const std::string& marker);

}  // namespace ompitool
