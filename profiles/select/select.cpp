#include "profiles/select/select.hpp"

#include "libcore/base/environment.hpp"
#include "libcore/base/error.hpp"
#include "libcore/fabric/providers.hpp"
#include "profiles/select/heading_reader.hpp"

namespace ompitool {
namespace {

/// A profile that fits the node, as far as its heading tells.
struct Contender {
  fs::path path;
  /// Its place in the list of folders.
  std::size_t folder;
  Profile heading{};
};

std::vector<fs::path> default_folders() {
  const fs::path config = environment_value("XDG_CONFIG_HOME");
  return {(config.is_absolute() ? config : home_folder() / ".config") / "ompitool/profiles", "/etc/ompitool/profiles",
          data_folder() / "profiles"};
}

/// The words by which --prefer and --require can name a profile.
Strings labels_of(const Profile& profile) {
  Strings labels = profile.match.contains("fabric") ? profile.match.at("fabric") : Strings();
  if (!labels.empty() || profile.match.contains("driver") || profile.match.contains("device") ||
      (!profile.provider.empty() && !is_software_provider(profile.provider))) {
    labels.emplace_back("rdma");
  }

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
  if (policy.prefer.empty() && policy.require.empty()) {
    return {};
  }

  Strings known = upstream_providers, words = policy.prefer;
  append(known, fabrics_by_speed());
  append(known, {"rdma", "portals4"});
  for (const auto& contender : contenders) {
    append(known, labels_of(contender.heading));
  }

  append(words, policy.require);
  Findings findings;
  for (const auto& word : words) {
    if (!has(known, core_provider(word))) {
      findings.push_back({"select.unknown-word", Severity::warning,
                          fmt::format("'{}' is no provider and no fabric{}", printable(word), suggestion(word, known)),
                          "", "correct --prefer or --require"});
    }
  }

  return findings;
}

/// Open MPI's own way to set any variable must not get round the rule for `env`.
void require_harmless(const Profile& profile) {
  for (const Settings* list : {&profile.mca, &profile.env}) {
    for (const auto& setting : *list) {
      for (const auto& entry : mentions(setting.name, "mca_base_env_list") ? split(setting.value, ";") : Strings()) {
        if (!is_fabric_variable(entry) || mentions(entry, "mca_base_env_list")) {
          throw bad_input("{}:{}: a selected profile may set only MPI and fabric variables, and {} has '{}'",
                          setting.file, setting.line, setting.name, printable(entry));
        }
      }
    }
  }
}

class Chooser {
 public:
  Chooser(LiveNode& node, const SelectPolicy& policy) : node_(node), policy_(policy), reader_(node) {}

  Choice choose() {
    const auto folders = policy_.folders.empty() ? default_folders() : policy_.folders;
    for (std::size_t index = 0; index < folders.size(); ++index) {
      read_folder(folders[index], index);
    }

    append(choice_.findings, unknown_words(policy_, contenders_));

    std::stable_sort(contenders_.begin(), contenders_.end(),
                     [&](const Contender& a, const Contender& b) { return rank_of(a, policy_) < rank_of(b, policy_); });
    const Contender* winner = nullptr;
    for (const auto& contender : contenders_) {
      if (winner != nullptr) {
        note(contender.path, Standing::lost, why_beaten(contender, *winner, policy_));
      } else if (take(contender)) {
        winner = &contender;
      }
    }

    return std::move(choice_);
  }

 private:
  void read_folder(const fs::path& folder, std::size_t index) {
    if (std::error_code error; !policy_.folders.empty() && !fs::is_directory(folder, error)) {
      choice_.findings.push_back(
          {"select.no-folder", Severity::warning, "a folder of profiles is missing", folder, "check --profiles"});
    }

    for (const auto& name : list_folder(folder)) {
      const fs::path path = folder / name;
      if (name.starts_with('.') || !looks_like_profile(path, "")) {
        continue;
      }

      try {
        Profile heading = reader_.read(path, policy_.thorough);
        if (const auto reason = why_unfit(heading)) {
          note(path, Standing::lost, *reason);
        } else {
          contenders_.push_back({path, index, std::move(heading)});
        }
      } catch (const Error& error) {
        note_damage(path, error);
      }
    }
  }

  std::optional<std::string> why_unfit(const Profile& heading) {
    if (auto reason = node_.mismatch(heading.match)) {
      return reason;
    }
    if (policy_.require.empty()) {
      return std::nullopt;
    }

    const Strings labels = labels_of(heading);
    if (position_in(policy_.require, labels) == policy_.require.size()) {
      return "--require asks for " + join(policy_.require, " or ");
    }
    if (has(labels, "rdma") && !node_.has_active_adapter()) {
      return fmt::format("the provider {} needs an adapter with an active port", heading.provider);
    }

    return std::nullopt;
  }

  /// Reads the whole profile, and makes it the choice unless that shows a reason against it.
  bool take(const Contender& contender) {
    try {
      Profile profile = load_profile(contender.path);
      require_harmless(profile);
      profile.require_its_files();
      format_export(profile, {"sh"});  // throws at a value that cannot be printed
      if (profile.application && profile.application->ranks > 0) {
        note(contender.path, Standing::lost,
             fmt::format("it is for {} alone; export it in that job", printable(profile.application->program)));
        return false;
      }

      if (const auto reason = node_.unusable_link(profile)) {
        note(contender.path, Standing::lost, *reason);
        return false;
      }

      note(contender.path, Standing::won,
           profile.match.empty() ? "it fits every node" : "it fits by " + join(keys_of(profile.match)));
      choice_.profile = std::move(profile);
      return true;
    } catch (const Error& error) {
      note_damage(contender.path, error);
      return false;
    }
  }

  void note(const fs::path& path, Standing outcome, const std::string& reason) {
    choice_.candidates.push_back({path, outcome, reason});
  }

  void note_damage(const fs::path& path, const Error& error) {
    note(path, Standing::damaged, error.what());
    choice_.findings.push_back(
        {.id = "select.damaged-profile",
         .severity = Severity::warning,
         .message = "a damaged profile was passed over",
         .evidence = error.what(),
         .fix = "correct that, then check the rest: ompitool params lint " + shell_quote(path.string()),
         .file = path});
  }

  LiveNode& node_;
  const SelectPolicy& policy_;
  HeadingReader reader_;
  std::vector<Contender> contenders_;
  Choice choice_;
};

}  // namespace

Choice choose_profile(LiveNode& node, const SelectPolicy& policy) {
  return Chooser(node, policy).choose();
}

fs::path ensure_rules_file(const Profile& profile) {
  fs::path beside = resolved(profile.path).replace_extension(".rules");
  const auto files = rules_files(beside, profile.collectives);
  if (std::all_of(files.begin(), files.end(), [](const auto& file) { return try_read(file.first) == file.second; })) {
    return beside;
  }

  fs::path cached = cached_rules_path("", profile.collectives);
  write_rules_files(cached, profile.collectives);
  return cached;
}

}  // namespace ompitool
