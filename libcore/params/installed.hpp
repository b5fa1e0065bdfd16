#pragma once

#include "libcore/mpi/installation.hpp"
#include "libcore/params/registry.hpp"

namespace ompitool {

/// Hands out the registry of each namespace, asking the installed programs once and caching by installation.
class Registries {
 public:
  /// With a target series, Open MPI's registry comes from the catalogue instead.
  Registries(std::optional<MpiInstallation> mpi, double timeout, std::string target = "")
      : mpi_(std::move(mpi)), timeout_(timeout), target_(std::move(target)) {}

  /// Throws Error where nothing here can list that namespace.
  const Registry& get(const std::string& space);
  /// Null instead of throwing.
  const Registry* try_get(const std::string& space);
  /// The catalogue of the series that Open MPI's registry is not.
  const Registry& other_series();
  /// Reads Open MPI's parameters under another prefix and command-line id.
  void rename(const std::string& env_prefix, const std::string& cmdline_id);
  [[nodiscard]] bool is_installed() const { return target_.empty(); }

 private:
  Registry load(const std::string& space);

  std::optional<MpiInstallation> mpi_;
  double timeout_;
  std::string target_;
  std::map<std::string, Registry> loaded_;
  Strings missing_;
};

}  // namespace ompitool
