#include "libcore/mpis/intelmpi/intel_mpi.hpp"

#include "libcore/mpis/mpich/hydra.hpp"

namespace ompitool {
namespace {

class IntelMpi final : public HydraMpi {
 public:
  [[nodiscard]] std::string name() const override { return "intelmpi"; }
  [[nodiscard]] std::string title() const override { return "Intel MPI"; }

  [[nodiscard]] std::optional<std::string> recognise(const MpiInstallation& candidate) const override {
    if (candidate.program("impi_info").empty()) {
      return std::nullopt;
    }

    return version_after(candidate.program("mpicc"), "MPICH_VERSION=\"");
  }

  [[nodiscard]] bool reads_variable(const std::string& /*name*/) const override { return true; }
};

}  // namespace

const Mpi& intel_mpi() {
  static const IntelMpi kind;
  return kind;
}

}  // namespace ompitool
