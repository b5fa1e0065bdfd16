#pragma once

#include "libcore/base/files.hpp"
#include "libcore/base/json.hpp"

namespace ompitool {

struct YamlDocument {
  /// Every scalar is a string, as typed: MCA gives "010" and "on" meanings of its own.
  Json root;
  /// The line of each key and list item, by path: "/mca/btl".
  std::map<std::string, int> lines;

  [[nodiscard]] int line_of(const std::string& path) const;
};

/// Refuses duplicate keys, nesting deeper than 32 and more than 200,000 values after alias expansion.
YamlDocument parse_yaml(const std::string& text, const std::string& name);

std::string to_yaml(const Json& json);

}  // namespace ompitool
