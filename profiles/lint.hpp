#pragma once

#include "libcore/params/lint.hpp"
#include "profiles/profile.hpp"

namespace ompitool {

/// Reviews a profile's text as it would be exported for this registry's version.
FileReview review_profile(Linter& linter, const Registry& registry, const std::string& text, const std::string& path);

}  // namespace ompitool
