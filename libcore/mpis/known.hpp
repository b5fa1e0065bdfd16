#pragma once

#include "libcore/mpi/mpi.hpp"

namespace ompitool {

/// Every kind, in the order in which they get to recognise a launcher.
const std::vector<const Mpi*>& known_mpis();
Strings names_of_known_mpis();
/// For a name that is not known, a kind that claims nothing.
const Mpi& mpi_named(const std::string& name);
/// The kind of a snapshot's MPI.
const Mpi& mpi_on(const Snapshot& node);
/// The paths that a snapshot's MPI will take; nothing if it has none, or we cannot tell.
std::optional<Verdict> predict(const Snapshot& node);

/// `choice` is a prefix or a launcher; empty means the one on the PATH, if any.
std::optional<MpiInstallation> find_mpi(const std::string& choice);
/// The same, but none is an Error.
MpiInstallation require_mpi(const std::string& choice);

}  // namespace ompitool
