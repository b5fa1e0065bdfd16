#include <fmt/format.h>

#include "libcore/base/units.hpp"
#include "libcore/checks/checks.hpp"

namespace ompitool {

void check_memlock(const Snapshot& node, Findings& findings) {
  const auto pins_memory = [](const Adapter& adapter) { return adapter.active(); };
  if (std::none_of(node.adapters.begin(), node.adapters.end(), pins_memory)) {
    return;
  }

  // Debian and others allow an eighth of the memory, which serves.
  const auto too_low = [](const std::optional<std::int64_t>& limit) {
    return limit && *limit >= 0 && static_cast<std::uint64_t>(*limit) < 128 * MiB;
  };
  const auto amount = [](std::int64_t limit) { return format_size(static_cast<std::uint64_t>(limit)); };
  const Limits& limits = node.limits;
  const std::string fix =
      "echo '* - memlock unlimited' >/etc/security/limits.d/rdma.conf\n"
      "for Slurm: LimitMEMLOCK=infinity in slurmd.service, PropagateResourceLimitsExcept=MEMLOCK in slurm.conf\n"
      "for a container: --ulimit memlock=-1";
  if (too_low(limits.memlock)) {
    std::string evidence = "ulimit -l is " + amount(*limits.memlock);
    for (const auto& adapter : node.adapters) {
      if (!adapter.registration_error.empty() && !has(evidence, ';')) {
        evidence += fmt::format("; on {}, {}", adapter.name, adapter.registration_error);
      }
    }

    findings.push_back({"limits.memlock", limits.may_lock_anything ? Severity::warning : Severity::error,
                        limits.may_lock_anything
                            ? "the memlock limit is too low for RDMA; root is exempt, which hides it, but users are not"
                            : "the memlock limit is too low for RDMA",
                        evidence, fix});
  }

  if (too_low(limits.slurmd_memlock)) {
    findings.push_back({"limits.slurmd-memlock", Severity::error,
                        "slurmd's memlock limit is too low for RDMA, and jobs inherit it",
                        "slurmd runs with " + amount(*limits.slurmd_memlock), fix});
  }
}

void check_shared_memory(const Snapshot& node, Findings& findings) {
  const SharedMemoryUse use = mpi_on(node).shared_memory_use(node);
  if (!use.is_in_dev_shm) {
    return;
  }

  if (node.limits.shm_writable == false) {
    findings.push_back({"shm.unwritable", Severity::error,
                        "/dev/shm is not writable, so shared memory fails or falls back to a slow folder",
                        "access(\"/dev/shm\", W_OK) fails", "mount -o remount,rw /dev/shm && chmod 1777 /dev/shm"});
    return;
  }

  if (!node.limits.shm_free || !node.processors) {
    return;
  }

  const std::uint64_t segment = use.segment_bytes;
  const std::uint64_t needed = segment * static_cast<std::uint64_t>(node.processors->cores);
  if (*node.limits.shm_free < needed) {
    findings.push_back(
        {"shm.too-small", Severity::error,
         "/dev/shm is too small for a rank on every core; ranks die of SIGBUS or lose shared memory",
         fmt::format("{} free, and {} cores x {} need {}", format_size(*node.limits.shm_free), node.processors->cores,
                     format_size(segment), format_size(needed)),
         fmt::format("mount -o remount,size={0}m /dev/shm\nfor a container: --shm-size={0}m",
                     (2 * needed + node.limits.shm_bytes.value_or(0) - *node.limits.shm_free) / MiB + 1)});
  }
}

void check_single_copy(const Snapshot& node, Findings& findings) {
  const SingleCopy& facts = node.single_copy;
  const auto verdict = predict(node);
  const std::string choice = mpi_on(node).shared_memory_use(node).single_copy;
  const bool through_ucx = verdict && (verdict->within_node.pml == "ucx" || verdict->between_nodes.mtl == "ucx");
  const std::string ucx_transports = value_or(node.environment, "UCX_TLS");
  if (!facts.cma.empty() && facts.cma != "works") {
    std::string cause = facts.seccomp ? "a seccomp filter is active (for a container: --cap-add=SYS_PTRACE)"
                                      : "the kernel or a security module forbids it";
    if (facts.ptrace_scope > 1) {
      cause = fmt::format("Yama's ptrace_scope is {} (sysctl kernel.yama.ptrace_scope=1)", *facts.ptrace_scope);
    }

    StringMap fix;
    if (through_ucx && ucx_transports.empty()) {
      fix = {{"UCX_TLS", "^cma"}};
    }
    if (!through_ucx && choice == "cma") {
      fix = mpi_on(node).single_copy_settings(node, "none", "cma");
    }

    findings.push_back(fixed_by({"cma.denied",
                                 fix.empty()   ? Severity::info
                                 : through_ucx ? Severity::error
                                               : Severity::warning,
                                 fix.empty() ? "single copy by CMA is denied; MPI is not set to use it"
                                             : "single copy by CMA is denied, so each large message tries it in vain",
                                 fmt::format("process_vm_readv between siblings: {}; {}", facts.cma, cause),
                                 fix.empty() ? "nothing, or lift the restriction" : ""},
                                fix));
  }

  const std::string& state = choice == "knem" ? facts.knem : facts.xpmem;
  if ((choice == "knem" || choice == "xpmem") && (state == "missing" || state == "denied")) {
    findings.push_back(fixed_by(
        {"single-copy.no-device", Severity::warning,
         fmt::format("MPI is set to use {}, which is not usable here", choice),
         fmt::format("/dev/{} is {}", choice, state == "missing" ? "missing" : "not open to this user"),
         state == "missing"
             ? "or load it: modprobe " + choice
             : fmt::format("or: echo 'KERNEL==\"{0}\", MODE=\"0666\"' >/etc/udev/rules.d/90-{0}.rules", choice)},
        mpi_on(node).single_copy_settings(node, facts.cma == "works" ? "cma" : "none", choice)));
  }
}

}  // namespace ompitool
