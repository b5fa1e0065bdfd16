#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/process.hpp"
#include "libcore/checks/verdict.hpp"
#include "libcore/mpi/installation.hpp"

namespace ompitool {

struct JobShape {
  int ranks = 2;
  /// Empty means this node. Ranks fill the hosts evenly, in order.
  Strings hosts{};
  /// By environment name: OMPI_MCA_btl, FI_PROVIDER.
  StringMap settings{};
  bool use_srun = false;
  bool bind = true;
  /// For the launch, and for each command after it.
  double timeout = 30;
};

Command launch_command(const MpiInstallation& mpi, const JobShape& shape, const Strings& program);

/// An MPI together with the worker built for it.
struct Worker {
  MpiInstallation mpi;
  fs::path program;

  /// Compiles with the MPI's own mpicc, once for each installation. `prebuilt` is used instead if given.
  static Worker prepare(const MpiInstallation& mpi, const std::string& prebuilt = "");
};

/// A running worker job. Every failure is an Error that quotes what the job printed.
class Job {
 public:
  /// With `trace`, MPI logs its choices, for finish().
  Job(const Worker& worker, JobShape shape, bool trace = false);

  Json ask(const std::string& command, double extra_seconds = 0);
  /// The values really in effect, by MPI_T; names that do not exist are left out.
  StringMap variables(const Strings& names);
  /// A host that has more ranks than CPUs, if any.
  [[nodiscard]] const std::string& crowded_host() const { return crowded_host_; }
  /// Ends the job, and returns the path that really carried its data.
  /// Some MPIs hang now and then as they end, which a caller that has its answers may forgive.
  MpiPath finish(bool forgives_hang = false);

 private:
  std::string kind_;
  double timeout_;
  /// The scale for how long a hang that is forgiven is waited for.
  double startup_seconds_ = 0;
  Child child_;
  std::string crowded_host_;
};

}  // namespace ompitool
