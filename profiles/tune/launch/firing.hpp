#pragma once

#include "libcore/mpi/job.hpp"
#include "profiles/tune/search/runner.hpp"

namespace ompitool {

using JobWithRules = std::function<std::unique_ptr<Job>(const CollectiveRules& rules)>;

/// Finds out by real jobs which rules decide their calls. `library` is null for Open MPI's tuned component.
Firing prove_firing(const JobWithRules& start_job, const CollectiveRules& rules, const AlgorithmLibrary* library);

}  // namespace ompitool
