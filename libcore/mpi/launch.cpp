#include "libcore/mpi/launch.hpp"

#include <fmt/format.h>

#include "libcore/host/hwloc_topology.hpp"
#include "libcore/mpi/mpi.hpp"

namespace ompitool {
namespace {

/// A host that would get no rank is left out.
Strings hosts_in_use(const JobShape& shape) {
  Strings hosts = shape.hosts;
  hosts.resize(std::min(hosts.size(), static_cast<std::size_t>(shape.ranks)));
  return hosts;
}

Strings srun_line(const JobShape& shape) {
  const Strings hosts = hosts_in_use(shape);
  Strings line = {"srun", "--overlap", "--input=0", fmt::format("--ntasks={}", shape.ranks),
                  fmt::format("--nodes={}", std::max<std::size_t>(hosts.size(), 1))};
  if (!hosts.empty()) {
    line.push_back("--nodelist=" + join(hosts, ","));
  }

  return line;
}

}  // namespace

Command launch_command(const MpiInstallation& mpi, const JobShape& shape, const Strings& program) {
  Command command{{mpi.mpirun, "-n", std::to_string(shape.ranks)}, merged(current_environment(), shape.settings)};
  command.environment.insert(
      {{"OMPI_ALLOW_RUN_AS_ROOT", "1"}, {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}, {"IPATH_NO_BACKTRACE", "1"}});
  if (shape.use_srun) {
    command.arguments = srun_line(shape);
  } else {
    mpi.kind->add_launcher_options(mpi, shape, command);
  }

  append(command.arguments, program);
  return command;
}

std::string slots_of(const JobShape& shape) {
  const Strings hosts = hosts_in_use(shape);
  Strings slots;
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    slots.push_back(fmt::format("{}:{}", hosts[index], (shape.ranks + hosts.size() - 1 - index) / hosts.size()));
  }

  return join(slots, ",");
}

bool is_oversubscribed_here(const JobShape& shape) {
  static const auto cores = static_cast<int>(HwlocTopology(false).objects(HWLOC_OBJ_CORE).size());
  return shape.hosts.empty() && shape.ranks > cores;
}

}  // namespace ompitool
