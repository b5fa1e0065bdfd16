#pragma once

#include "libcore/findings/not_checked.hpp"
#include "libcore/host/snapshot.hpp"

namespace ompitool {

/// What the checks cannot say about a node: because its snapshot lacks the facts, or because no check looks there.
NotChecked gaps_in(const Snapshot& node);

}  // namespace ompitool
