#pragma once

#include <optional>

#include "transports/control/protocol.hpp"

namespace ompitool {

/// Two CPUs on different cores, near the link's adapter if it has one; one CPU twice if there is no other.
std::pair<int, int> default_cpus(const LinkRequest& request);
/// Throws Error unless this process may run on that CPU.
void require_cpu(int cpu);
/// Binds the calling thread.
void bind_to_cpu(int cpu);
/// What two CPUs of this node share: "CPU", "core", "L2", "L3", "package" or "nothing".
std::string shared_between(int first, int second);
/// How often the CPU quota or the temperature has slowed us down so far.
std::int64_t throttle_count();

}  // namespace ompitool
