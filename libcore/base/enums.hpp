#pragma once

#include <array>

#include "libcore/base/text.hpp"

namespace ompitool {

/// An enum whose values have names: beside it stands `enum_names(Enum)`, which lists them in the order of the values.
template <typename Enum>
concept NamedEnum = requires(Enum value) {
  enum_names(value);
};

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return enum_names(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
Strings names_of() {
  const auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

/// Nothing if no value has that name.
template <NamedEnum Enum>
std::optional<Enum> enum_named(std::string_view name) {
  const auto names = enum_names(Enum{});
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    return std::nullopt;
  }

  return static_cast<Enum>(found - names.begin());
}

}  // namespace ompitool
