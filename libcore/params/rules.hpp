#pragma once

#include <limits>

#include "libcore/base/files.hpp"
#include "libcore/base/finding.hpp"

// Rules that choose the algorithms of Open MPI's tuned collectives.
namespace ompitool {

inline constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();

struct Collective {
  int id;
  std::string name;
  /// From algorithm 1, as in Open MPI 5.0.
  Strings algorithms;
};
const std::vector<Collective>& collectives();

/// Both ranges include their ends. Bytes are counted as Open MPI's rules count them.
struct CollectiveRule {
  std::string collective;
  std::uint64_t min_ranks = 1, max_ranks = unbounded;
  std::uint64_t min_bytes = 0, max_bytes = unbounded;
  int algorithm = 0;
  std::uint64_t fanout = 0, segment = 0;
  int line = 0;
};
using CollectiveRules = std::vector<CollectiveRule>;

/// The classic file. Whatever no rule covers keeps the built-in choice; of two rules, the later wins.
std::string format_rules_file(const CollectiveRules& rules);
/// A file there that is not one of ours is kept as a backup, whose name is returned.
std::string write_rules_file(const fs::path& path, const CollectiveRules& rules);
/// Reads a classic file as Open MPI does, and reports what would be ignored or would abort a job.
Findings lint_rules_file(std::string_view text, const std::string& path, const std::string& version);
Findings lint_rule(const CollectiveRule& rule, const std::string& path, const std::string& version);
bool looks_like_rules_file(std::string_view text);

}  // namespace ompitool
