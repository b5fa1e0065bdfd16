#pragma once

#include "libcore/mpi/job.hpp"
#include "profiles/tune/launch/live_variables.hpp"

// A setting that the job ignored must never be credited with a gain.
namespace ompitool {

/// Whether a running job can show any of these settings that a plain look at its environment would not.
bool needs_a_job_to_show(const Config& settings, const Mpi& mpi, LiveVariables& variables);

/// Throws Error unless each of the settings is in effect on every rank.
/// A job that only stands in for the user's may lack a component.
void require_in_effect(Job& job, const Config& settings, const Mpi& mpi, LiveVariables& variables,
                       bool stands_in = false);

}  // namespace ompitool
