#pragma once

#include <sys/types.h>

namespace ompitool {

/// True once our child has exited; it is left to be reaped.
bool has_exited(pid_t child);
/// SIGTERM, a short grace, then SIGKILL for a session leader and all below it.
/// Removes the shared-memory segments that killed MPI ranks would leave behind.
void end_process_tree(pid_t leader) noexcept;

}  // namespace ompitool
