#pragma once

#include "libcore/params/registry.hpp"

// A registry as NUL-terminated fields. Reading thousands of parameters as JSON would be most of a command's time.
namespace ompitool {

std::string pack_registry(const Registry& registry);
/// Nothing if the text is damaged.
std::optional<Registry> unpack_registry(std::string_view text);

}  // namespace ompitool
