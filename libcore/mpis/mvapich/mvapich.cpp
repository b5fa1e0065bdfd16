// MVAPICH is made from MPICH, whose launcher, wrappers and control variables it keeps.
#include "libcore/mpis/mvapich/mvapich.hpp"

#include "libcore/base/process.hpp"
#include "libcore/mpis/mpich/mpich.hpp"

namespace ompitool {
namespace {

class Mvapich final : public Mpich {
 public:
  [[nodiscard]] std::string name() const override { return "mvapich"; }
  [[nodiscard]] std::string title() const override { return "MVAPICH"; }

  [[nodiscard]] std::optional<std::string> recognise(const MpiInstallation& candidate) const override {
    // Its programs and its header all call themselves MPICH's.
    for (const char* folder : {"lib/pkgconfig", "lib64/pkgconfig"}) {
      for (const char* file : {"mvapich.pc", "mvapich2.pc"}) {
        if (path_exists(candidate.prefix() / folder / file)) {
          return Mpich::recognise(candidate);
        }
      }
    }

    return std::nullopt;
  }

  /// Its wrappers cannot be told from MPICH's.
  [[nodiscard]] bool owns_wrapper(const fs::path& /*mpicc*/) const override { return false; }

  [[nodiscard]] Strings answers_to(const std::string& version) const override {
    return {"mvapich-" + version, "mpich-" + version};
  }

  void describe(const MpiInstallation& mpi, const RegistrySource& /*own*/, double timeout,
                Snapshot& node) const override {
    const fs::path program = mpi.program("mpichversion");
    if (program.empty()) {
      return;
    }

    const Outcome outcome = run({{program}}, timeout);
    if (!outcome.ok()) {
      throw unavailable("{} {}", program.string(), outcome.describe());
    }

    // The labels start with "MVAPICH" or "MVAPICH2".
    MpiFacts& facts = node.mpi.value();
    facts.version = trim(between(outcome.output, " Version:", "\n"));
    facts.device = trim(between(outcome.output, " Device:", "\n"));
  }

  /// It always has shared memory of its own, and logs nothing of it.
  [[nodiscard]] MpiPath path_in_log(const std::string& log) const override {
    MpiPath path = Mpich::path_in_log(log);
    path.has_own_shared_memory = true;
    return path;
  }

  /// Its ch3 devices have InfiniBand code of their own, which we do not know.
  [[nodiscard]] std::optional<Verdict> predict(const Snapshot& node) const override {
    if (!node.mpi || !node.mpi->device.starts_with("ch4:")) {
      return std::nullopt;
    }

    return Mpich::predict(node);
  }
};

}  // namespace

const Mpi& mvapich() {
  static const Mvapich kind;
  return kind;
}

}  // namespace ompitool
