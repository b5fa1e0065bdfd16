#pragma once

#include "libcore/base/progress.hpp"
#include "profiles/tune/records/request.hpp"
#include "profiles/tune/records/result.hpp"

namespace ompitool {

/// Searches, and writes the profile. Bad input is refused before anything is launched.
TuneResult run_tune(const TuneRequest& request, const Progress& progress);
/// Measures a profile against the defaults again.
TuneResult check_profile(const Profile& profile, TuneRequest request, const Progress& progress);

}  // namespace ompitool
