#pragma once

#include "libcore/params/registry.hpp"

// What the installed programs do not tell, from the shipped data files.
namespace ompitool {

/// Adds hidden, unbuilt and removed parameters, and the components that the source has.
void add_open_mpi_knowledge(Registry& registry);
void add_mpich_knowledge(Registry& registry);
/// A series of Open MPI that need not be installed: "4.1" or "5.0".
Registry catalogued_registry(const std::string& series);
/// "openmpi-5.0" gives "5.0".
std::string parse_target(const std::string& target);
/// The tunables of ompitool's own transports.
Registry own_registry();

}  // namespace ompitool
