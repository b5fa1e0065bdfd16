#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/progress.hpp"
#include "transports/pingpong.hpp"

// Proof by real, checked transfers on this node.
namespace ompitool {

/// Gives each provider entry the key "verified" ("ok", "failed" or "skipped"), and reports those that failed.
Findings verify_providers(Json& providers, double timeout, const Progress& progress, const std::string& library);
/// Runs a two-rank job and compares its path with the prediction. `observed` gets what it found.
Findings verify_mpi(const Worker& worker, const Snapshot& node, double timeout, Json& observed);

}  // namespace ompitool
