#pragma once

#include "libcore/mpi/installation.hpp"

namespace ompitool {

/// Builds one of the shipped folders of C, "worker" or "tracer", for an MPI. The result is kept in the cache, where
/// every node finds it. `way_out` ends the message of the Error if that fails.
fs::path compile_for(const MpiInstallation& mpi, const std::string& name, const Strings& flags,
                     const std::string& way_out);

}  // namespace ompitool
