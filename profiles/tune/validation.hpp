#pragma once

#include "profiles/tune/launch/live_variables.hpp"
#include "profiles/tune/records/request.hpp"

namespace ompitool {

/// Refuses, as bad input and before any launch, a request with a stage, name or value that cannot work.
void validate_request(const TuneRequest& request, const MpiInstallation& mpi, LiveVariables& variables);

}  // namespace ompitool
