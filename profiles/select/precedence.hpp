#pragma once

#include "libcore/mpi/installation.hpp"
#include "profiles/profile.hpp"

// How a selected profile gets along with the settings that are there already.
namespace ompitool {

/// Drops what the user has set, in the environment or in their own MCA file, under any of its names. Returns the
/// dropped names.
Strings yield_to_user(Profile& profile);
/// Variables beat files, with two exceptions: another name for the parameter wins wherever it stands, so it is set too,
/// and an exclude list anywhere makes an include list fatal, so that one is dropped with a warning.
Findings fit_beside_present_settings(Profile& profile, const MpiInstallation& mpi);

}  // namespace ompitool
