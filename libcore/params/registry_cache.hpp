#pragma once

#include <functional>

#include "libcore/base/files.hpp"
#include "libcore/params/registry.hpp"

// A registry as NUL-terminated fields. Reading thousands of parameters as JSON would be most of a command's time.
namespace ompitool {

/// The registry from the cache, or else from `make`. `sources` are the files whose change makes it stale.
Registry cached_registry(const std::string& space, std::vector<fs::path> sources,
                         const std::function<Registry()>& make);

/// Stands for HOME while a library lists its parameters, so that no file of the user's changes a default.
inline constexpr const char* no_home = "/nonexistent/home";
/// Our environment with that, and without the variables of MPIs and fabrics.
StringMap environment_for_defaults();
/// What a program prints in that environment, with these variables added. Throws Error if it fails.
std::string listing_of(const Strings& arguments, double timeout, const StringMap& variables = {});

std::string pack_registry(const Registry& registry);
/// Nothing if the text is damaged.
std::optional<Registry> unpack_registry(std::string_view text);

}  // namespace ompitool
