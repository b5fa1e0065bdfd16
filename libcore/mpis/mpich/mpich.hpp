#pragma once

#include "libcore/mpis/mpich/hydra.hpp"

namespace ompitool {

/// See Mpi for the contracts.
class Mpich : public HydraMpi {
 public:
  [[nodiscard]] std::string name() const override { return "mpich"; }
  [[nodiscard]] std::string title() const override { return "MPICH"; }
  [[nodiscard]] std::optional<std::string> recognise(const MpiInstallation& candidate) const override;
  [[nodiscard]] bool owns_wrapper(const fs::path& mpicc) const override;
  [[nodiscard]] Strings namespaces() const override;
  [[nodiscard]] Registry list_parameters(const std::string& space, const MpiInstallation* mpi,
                                         double timeout) const override;
  [[nodiscard]] bool shows_to_ranks(const Registry& own, const Parameter& parameter,
                                    const std::string& value) const override;
  void describe(const MpiInstallation& mpi, const RegistrySource& own, double timeout, Snapshot& node) const override;
  [[nodiscard]] std::optional<Verdict> predict(const Snapshot& node) const override;
  [[nodiscard]] Finding advise_adapter(const Snapshot& node, const Adapter& adapter, Finding finding) const override;
  [[nodiscard]] Finding advise_shared_memory(const Snapshot& node, const MpiPath& path, Finding finding) const override;
  [[nodiscard]] MpiPath path_in_log(const std::string& log) const override;
  /// 4.0 does so in about one job of five over UCX's TCP.
  [[nodiscard]] bool may_hang_as_it_ends() const override { return true; }
  [[nodiscard]] bool carries_itself(const MpiPath& path, bool between_nodes) const override;
  [[nodiscard]] std::unique_ptr<AlgorithmLibrary> algorithm_library(const MpiInstallation& mpi,
                                                                    const StringMap& settings,
                                                                    Variables& variables) const override;
};

const Mpi& mpich();

/// What `mpivars` prints.
Registry parse_mpivars(std::string_view output);

}  // namespace ompitool
