#include "libcore/ucx/variables.hpp"

#include <set>

namespace ompitool {

Registry parse_ucx_info(std::string_view output) {
  Registry registry{.exhaustive = false};
  std::set<std::string> seen;
  Strings comment;
  for (const auto& line : lines_of(output)) {
    if (line.empty()) comment.clear();
    if (line.starts_with("# ")) comment.push_back(line.substr(2));
    const auto equals = line.find('=');
    if (!line.starts_with("UCX_") || equals == std::string::npos || !seen.insert(line.substr(0, equals)).second)
      continue;
    registry.parameters.push_back({.name = line.substr(0, equals),
                                   .framework = lower(between(line, "UCX_", "_=")),
                                   .default_value = line.substr(equals + 1),
                                   .help = join(comment, " ")});
  }
  return registry;
}

}  // namespace ompitool
