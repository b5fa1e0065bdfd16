#pragma once

#include "libcore/host/snapshot.hpp"
#include "libcore/launch/fleet.hpp"

namespace ompitool {

/// Each node's snapshot, under the name by which it was asked for; a finding for each that fails.
Findings gather_snapshots(Fleet& fleet, const std::string& mpi, const Strings& programs, double timeout,
                          const std::function<void(const Snapshot&)>& visit);

}  // namespace ompitool
