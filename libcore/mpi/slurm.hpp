#pragma once

#include "libcore/mpi/launch.hpp"

// Launching inside a Slurm job, whose own count of tasks says nothing of the ranks that a measurement needs.
namespace ompitool {

/// The nodes of the Slurm job that we are in, if this node is not among them, as under salloc on a login node.
Strings allocation_elsewhere();
/// srun, with each rank on its host.
void start_by_srun(const JobShape& shape, Command& command);
/// Changes what mpirun learns of the Slurm job, so that it finds the slots for this shape.
void fit_allocation_to(const JobShape& shape, StringMap& environment);

}  // namespace ompitool
