#pragma once

#include "libcore/base/files.hpp"
#include "libcore/findings/finding.hpp"
#include "libcore/mpi/algorithms.hpp"

// Rules that choose the algorithms of Open MPI's tuned collectives.
namespace ompitool {

struct Collective {
  int id;
  std::string name;
  /// From algorithm 1, as in Open MPI 5.0.
  Strings algorithms;
};
/// Those for which rules can be written, with the numbers that Open MPI's files use.
const std::vector<Collective>& collectives();
/// Whether han, where it is in use, takes the call before the rules are read.
bool han_takes(const std::string& collective);
/// True where han's file counts one rank's bytes, and the classic file those of all ranks.
bool han_counts_one_rank(const std::string& collective);

/// The classic file. Whatever no rule covers keeps the built-in choice; of two rules, the later wins.
std::string format_rules_file(const CollectiveRules& rules);
/// The texts by path: the classic file, and han's beside it if a rule bypasses han.
std::map<fs::path, std::string> rules_files(const fs::path& path, CollectiveRules rules);
/// The settings, by environment name, that turn those files on.
StringMap rules_settings(const fs::path& path, const CollectiveRules& rules);
/// The texts of those files, one after the other.
std::string rules_fingerprint(const CollectiveRules& rules);
/// A path in the cache that other rules never share.
fs::path cached_rules_path(const std::string& prefix, const CollectiveRules& rules);
/// A file there that is not one of ours is kept as a backup; the backups' names are returned.
std::string write_rules_files(const fs::path& path, const CollectiveRules& rules);
/// Reads a classic file as Open MPI does, and reports what would be ignored or would abort a job.
Findings lint_rules_file(std::string_view text, const std::string& path, const std::string& version);
/// The same for han's file, which chooses a component for each call. The function above also recognises one.
Findings lint_han_file(std::string_view text, const std::string& path, const std::string& version);
/// Those that han's file can name.
const Strings& han_components();
/// The same for one rule of a profile.
Findings lint_rule(const CollectiveRule& rule, const std::string& path, const std::string& version);
bool looks_like_rules_file(std::string_view text);

}  // namespace ompitool
