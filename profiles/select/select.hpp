#pragma once

#include "profiles/export/export.hpp"
#include "profiles/select/node.hpp"

namespace ompitool {

struct SelectPolicy {
  /// Strongest first. Empty means the user's, the site's and the shipped folder.
  std::vector<fs::path> folders{};
  /// Providers or fabrics, best first.
  Strings prefer{};
  /// "rdma", or providers or fabrics of which the profile must be one.
  Strings require{};
  /// Judge every profile, not just as many as the choice needs.
  bool thorough = false;
};

enum class Standing { won, lost, damaged };
constexpr auto enum_names(Standing /*any*/) {
  return std::array{"won", "lost", "damaged"};
}

/// How one profile fared.
struct Candidate {
  std::string path;
  Standing outcome = Standing::lost;
  std::string reason;

  OMPITOOL_FIELDS(path, outcome, reason)
};

struct Choice {
  std::optional<Profile> profile;
  std::vector<Candidate> candidates;
  Findings findings;
};

/// The best profile that fits, in the order of docs/prologs.md. A damaged one is a finding, never an Error.
Choice choose_profile(LiveNode& node, const SelectPolicy& policy);
/// A file that holds the profile's rules, written if need be.
fs::path ensure_rules_file(const Profile& profile);

}  // namespace ompitool
