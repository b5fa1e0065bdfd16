#include <fmt/format.h>

#include "libcore/checks/checks.hpp"

namespace ompitool {

void check_open_files(const Snapshot& node, Findings& findings) {
  // What Open MPI's launcher holds open. Hydra holds four for each rank, so this is the least for any.
  constexpr std::int64_t for_each_rank = 3;
  constexpr std::int64_t for_itself = 20;

  const std::int64_t limit = node.limits.open_files.value_or(-1);
  if (limit < 0 || !node.processors || !node.mpi) {
    return;
  }

  const std::int64_t needed = for_itself + for_each_rank * node.processors->cores;
  const bool launcher_raises_it = !has(Strings{"", "0"}, node.parameter("opal_set_max_sys_limits"));
  if (limit >= needed || launcher_raises_it) {
    return;
  }

  findings.push_back(
      {"limits.open-files", Severity::warning, "too few files may be open for mpirun to start a rank on every core",
       fmt::format("ulimit -n is {}, and {} cores need {} or more", limit, node.processors->cores, needed),
       "ulimit -Sn hard\n"
       "for all users: echo '* - nofile 65536' >/etc/security/limits.d/nofile.conf\n"
       "for Slurm: LimitNOFILE=65536 in slurmd.service, and NOFILE in PropagateResourceLimitsExcept"});
}

}  // namespace ompitool
