#pragma once

#include "libcore/mpis/known.hpp"
#include "libcore/mpis/openmpi/series.hpp"
#include "libcore/params/registry.hpp"

namespace ompitool {

/// Hands out the registry of each namespace, asking the installed programs once and caching by installation.
class Registries {
 public:
  /// With a target series, Open MPI's registry comes from the catalogue instead.
  Registries(std::optional<MpiInstallation> mpi, double timeout, const Series* target = nullptr)
      : mpi_(std::move(mpi)), timeout_(timeout), target_(target) {}

  /// Throws Error where nothing here can list that namespace.
  const Registry& get(const std::string& space);
  /// Null instead of throwing.
  const Registry* try_get(const std::string& space);
  /// The catalogue of the series that Open MPI's registry is not.
  const Registry& other_series();
  /// Reads Open MPI's parameters under another prefix and command-line id.
  void rename(const std::string& env_prefix, const std::string& cmdline_id);
  /// False with a target.
  [[nodiscard]] bool is_installed() const { return target_ == nullptr; }
  /// The namespace of the MPI's own parameters; Open MPI's if there is no MPI, or it has none.
  [[nodiscard]] std::string own_namespace() const;
  /// Gives that one's registry. It refers to this object.
  RegistrySource own() {
    return [this]() -> const Registry& { return get(own_namespace()); };
  }

  /// The target, or else the installed Open MPI's; null if there is neither.
  const Series* series();

 private:
  [[nodiscard]] Registry load(const std::string& space) const;

  std::optional<MpiInstallation> mpi_;
  double timeout_;
  const Series* target_;
  std::map<std::string, Registry> loaded_;
  Strings missing_;
};

}  // namespace ompitool
