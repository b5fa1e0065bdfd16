#pragma once

#include "libcore/mpi/mpi.hpp"

// The parts of Mpi::network_paths() that several MPIs share.
namespace ompitool {

/// `choice` hands an MPI's messages to UCX. Over TCP, it is tried on each network.
std::vector<StringMap> paths_through_ucx(const StringMap& choice, const PathSearch& search);
/// `choice` hands them to libfabric. It is tried with each provider, which the variable `selector` names.
std::vector<StringMap> paths_through_libfabric(const StringMap& choice, const std::string& selector,
                                               const PathSearch& search);

}  // namespace ompitool
