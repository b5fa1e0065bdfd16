#pragma once

#include "libcore/lint/lint.hpp"
#include "profiles/profile.hpp"

namespace ompitool {

/// Reviews a profile as it would be exported for the registries' version, and corrects its text.
FileReview review_profile(Linter& linter, Registries& registries, const Profile& profile, const std::string& text);

}  // namespace ompitool
