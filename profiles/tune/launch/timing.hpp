#pragma once

#include "libcore/mpi/job.hpp"
#include "profiles/tune/search/runner.hpp"

// Times each kind of workload in a running job. These throw Error if the job fails or damages data.
namespace ompitool {

/// `checks_data` adds a pass that compares every byte.
Trial time_messages(Job& job, const Workload& workload, bool checks_data);
Trial time_collectives(Job& job, const Workload& workload);
/// For the kinds `calls` and `mix`.
Trial time_calls(Job& job, const Workload& workload);
/// A wrong or refused call is a failure of the trial, and the job goes on.
Trial time_algorithm(Job& job, const Workload& workload, const Config& choice);

}  // namespace ompitool
