#pragma once

namespace ompitool {

/// Answers a Fleet's requests, one JSON line each on standard input, until input ends.
void run_agent();

}  // namespace ompitool
