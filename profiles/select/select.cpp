#include "profiles/select/select.hpp"

#include "libcore/base/environment.hpp"
#include "libcore/base/error.hpp"
#include "libcore/fabric/providers.hpp"

namespace ompitool {
namespace {

struct Contender {
  fs::path path;
  std::size_t folder;
  Profile heading{};
};

std::vector<fs::path> default_folders() {
  const fs::path config = environment_value("XDG_CONFIG_HOME");
  return {(config.is_absolute() ? config : home_folder() / ".config") / "ompitool/profiles", "/etc/ompitool/profiles",
          data_folder() / "profiles"};
}

/// Reads only what ranks a profile, one entry at a time. Parsing a hundred whole files would cost more than a
/// prolog may, and most of their entries are the same text, which is then parsed once.
class HeadingReader {
 public:
  explicit HeadingReader(LiveNode& node) : node_(node) {}

  Profile read(const fs::path& path, bool whole) {
    const std::string text = read_input(path, profile_limit);
    try {
      if (const Strings entries = whole ? Strings() : entries_of(text); !entries.empty()) return combine(entries, path);
    } catch (const Error&) {  // the whole file gives the true line, or is unusual but sound
    }
    return parse_profile(text, path);
  }

 private:
  /// Each as a profile of its own; none if the file is not laid out plainly.
  static Strings entries_of(std::string_view text) {
    static const Strings ranking_keys = {"schema", "match", "provider"},
                         other_keys = {"name", "description", "tested", "mca", "env", "collectives", "evidence"};
    Strings entries;
    std::string key;
    std::size_t entry_indent = std::string::npos;
    bool is_skipped = false;
    for (auto rest = without_prefix(text, byte_order_mark); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      const auto indent = line.find_first_not_of(" \r");
      if (indent == std::string::npos || line[indent] == '#' || line.starts_with("---")) continue;
      if (indent == 0 && line[0] != '-') {
        key = line.substr(0, line.find(':'));
        is_skipped = has(other_keys, key);
      }
      if (is_skipped) continue;
      if (!has(ranking_keys, key)) return {};
      if (key == "match" && indent > 0) entry_indent = std::min(entry_indent, indent);
      if (indent == 0 || (key == "match" && indent == entry_indent && line[indent] != '-'))
        entries.emplace_back(key == "schema" ? "" : indent == 0 ? "schema: 1\n" : "schema: 1\nmatch:\n");
      entries.back().append(line) += '\n';
    }
    return entries;
  }

  Profile combine(Strings entries, const fs::path& path) {
    // Entries seen before cost nothing, so they get the first chance to rule the profile out.
    std::stable_partition(entries.begin(), entries.end(),
                          [&](const std::string& entry) { return parsed_.contains(entry); });
    const bool is_early = parsed_.size() < 8;
    Profile heading{.name = path.stem()};
    for (const auto& entry : entries) {
      const Entry& known = parse_once(entry);
      heading.match.insert(known.profile.match.begin(), known.profile.match.end());
      heading.provider += known.profile.provider;
      // It has lost, whatever the rest says; but the first few are read on, for the sake of those to come.
      if (!known.fits && !is_early) break;
    }
    return heading;
  }

  struct Entry {
    Profile profile;
    bool fits;
  };

  const Entry& parse_once(const std::string& entry) {
    if (const auto known = parsed_.find(entry); known != parsed_.end()) return known->second;
    Profile profile = parse_profile(entry, "");
    const bool fits = !node_.mismatch(profile.match);
    return parsed_.emplace(entry, Entry{std::move(profile), fits}).first->second;
  }

  LiveNode& node_;
  std::map<std::string, Entry> parsed_;
};

Strings labels_of(const Profile& profile) {
  Strings labels = profile.match.contains("fabric") ? profile.match.at("fabric") : Strings();
  if (!labels.empty() || profile.match.contains("driver") || profile.match.contains("device") ||
      (!profile.provider.empty() && !is_software_provider(profile.provider)))
    labels.emplace_back("rdma");
  append(labels, {profile.provider, core_provider(profile.provider)});
  return labels;
}

std::size_t position_in(const Strings& order, const Strings& labels) {
  return static_cast<std::size_t>(std::find_first_of(order.begin(), order.end(), labels.begin(), labels.end()) -
                                  order.begin());
}

/// Smaller is better: the site's preference, the folder, the number of conditions, the faster fabric.
auto rank_of(const Contender& contender, const SelectPolicy& policy) {
  const Strings labels = labels_of(contender.heading);
  return std::tuple(position_in(policy.prefer, labels), contender.folder,
                    -static_cast<int>(contender.heading.match.size()), position_in(fabrics_by_speed(), labels));
}

std::string why_beaten(const Contender& loser, const Contender& winner, const SelectPolicy& policy) {
  const auto ours = rank_of(loser, policy), theirs = rank_of(winner, policy);
  const char* reason = std::get<0>(ours) != std::get<0>(theirs)   ? "is preferred"
                       : std::get<1>(ours) != std::get<1>(theirs) ? "is in an earlier folder"
                       : std::get<2>(ours) != std::get<2>(theirs) ? "is more specific"
                       : ours != theirs                           ? "has a faster fabric"
                                                                  : "comes first by name";
  return fmt::format("it fits, but {} {}", winner.heading.name, reason);
}

/// A misspelt policy would otherwise do nothing, in silence.
Findings unknown_words(const SelectPolicy& policy, const std::vector<Contender>& contenders) {
  if (policy.prefer.empty() && policy.require.empty()) return {};
  Strings known = upstream_providers, words = policy.prefer;
  append(known, fabrics_by_speed());
  append(known, {"rdma", "portals4"});
  for (const auto& contender : contenders) append(known, labels_of(contender.heading));
  append(words, policy.require);
  Findings findings;
  for (const auto& word : words)
    if (!has(known, core_provider(word)))
      findings.push_back({"select.unknown-word", Severity::warning,
                          fmt::format("'{}' is no provider and no fabric{}", printable(word), suggestion(word, known)),
                          "", "correct --prefer or --require"});
  return findings;
}

/// Open MPI's own way to set any variable must not get round the rule for `env`.
void require_harmless(const Profile& profile) {
  for (const Settings* list : {&profile.mca, &profile.env})
    for (const auto& setting : *list)
      for (const auto& entry : mentions(setting.name, "mca_base_env_list") ? split(setting.value, ";") : Strings())
        if (!is_fabric_variable(entry) || mentions(entry, "mca_base_env_list"))
          throw bad_input("{}:{}: a selected profile may set only MPI and fabric variables, and {} has '{}'",
                          setting.file, setting.line, setting.name, printable(entry));
}

}  // namespace

Choice choose_profile(LiveNode& node, const SelectPolicy& policy) {
  Choice choice;
  const auto note = [&](const fs::path& path, Standing outcome, const std::string& reason) {
    choice.candidates.push_back({path, outcome, reason});
  };
  const auto unless_damaged = [&](const fs::path& path, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      note(path, Standing::damaged, error.what());
      choice.findings.push_back(
          {"select.damaged-profile",
           Severity::warning,
           "a damaged profile was passed over",
           error.what(),
           "correct that, then check the rest: ompitool params lint " + shell_quote(path.string()),
           {},
           {},
           path});
    }
  };
  HeadingReader reader(node);
  std::vector<Contender> contenders;
  const auto folders = policy.folders.empty() ? default_folders() : policy.folders;
  for (std::size_t index = 0; index < folders.size(); ++index) {
    if (std::error_code error; !policy.folders.empty() && !fs::is_directory(folders[index], error))
      choice.findings.push_back({"select.no-folder", Severity::warning, "a folder of profiles is missing",
                                 folders[index], "check --profiles"});
    for (const auto& name : list_folder(folders[index])) {
      const fs::path path = folders[index] / name;
      if (name.starts_with('.') || !looks_like_profile(path, "")) continue;
      unless_damaged(path, [&] {
        Profile heading = reader.read(path, policy.thorough);
        auto reason = node.mismatch(heading.match);
        if (!reason && !policy.require.empty() &&
            position_in(policy.require, labels_of(heading)) == policy.require.size())
          reason = "--require asks for " + join(policy.require, " or ");
        if (!reason && !policy.require.empty() && has(labels_of(heading), "rdma") && !node.has_active_adapter())
          reason = fmt::format("the provider {} needs an adapter with an active port", heading.provider);
        if (reason) return note(path, Standing::lost, *reason);
        contenders.push_back({path, index, std::move(heading)});
      });
    }
  }
  append(choice.findings, unknown_words(policy, contenders));
  std::stable_sort(contenders.begin(), contenders.end(),
                   [&](const Contender& a, const Contender& b) { return rank_of(a, policy) < rank_of(b, policy); });
  const Contender* winner = nullptr;
  for (const auto& contender : contenders) {
    if (winner != nullptr) {
      note(contender.path, Standing::lost, why_beaten(contender, *winner, policy));
      continue;
    }
    unless_damaged(contender.path, [&] {
      Profile profile = load_profile(contender.path);
      require_harmless(profile);
      format_export(profile, {"sh"});  // throws at a value that cannot be printed
      if (const auto reason = node.unusable_link(profile)) return note(contender.path, Standing::lost, *reason);
      note(contender.path, Standing::won,
           profile.match.empty() ? "it fits every node" : "it fits by " + join(keys_of(profile.match)));
      choice.profile = std::move(profile);
      winner = &contender;
    });
  }
  return choice;
}

fs::path ensure_rules_file(const Profile& profile) {
  fs::path beside = resolved(profile.path).replace_extension(".rules");
  const auto files = rules_files(beside, profile.collectives);
  if (std::all_of(files.begin(), files.end(), [](const auto& file) { return try_read(file.first) == file.second; }))
    return beside;
  fs::path cached = cached_rules_path("", profile.collectives);
  write_rules_files(cached, profile.collectives);
  return cached;
}

}  // namespace ompitool
