#include "libcore/base/error.hpp"
#include "libcore/mpis/openmpi/translation.hpp"
#include "profiles/export/export.hpp"

namespace ompitool {
namespace {

constexpr std::string_view block_start = ">>> ompitool: the next export replaces this block",
                           block_end = "<<< ompitool", replaced_mark = "# replaced by ompitool: ";

/// A line that sets one of our parameters under any name, or the list that may not stand beside it.
bool clashes(const std::string& line, const Profile& profile) {
  const McaFile parsed = parse_mca_file(line + "\n", "");
  if (!parsed.exports.empty() && find_by(profile.mca, &Setting::name, "mca_base_env_list") != nullptr) {
    throw bad_input(
        "the file has -x lines, which cannot stand beside the profile's mca_base_env_list; move those variables into "
        "that list");
  }

  for (const auto& theirs : parsed.settings) {
    if (theirs.name == "mca_base_env_list" && !profile.env.empty()) {
      throw bad_input(
          "the file sets mca_base_env_list, which cannot stand beside the profile's env; move those variables into the "
          "profile, or export --as sh");
    }

    const std::string name = newest_name(theirs.name);
    if (std::none_of(profile.mca.begin(), profile.mca.end(), [&](const Setting& ours) {
          return newest_name(ours.name) == name || opposite_list(ours.name) == name;
        })) {
      continue;
    }

    if (parsed.settings.size() + parsed.exports.size() > 1) {
      throw bad_input(
          "the file sets {} on a line with other settings, and so does the profile; give it a line of its own",
          theirs.name);
    }

    return true;
  }

  return false;
}

}  // namespace

std::pair<int, int> exported_block(std::string_view text) {
  int first = 0, number = 0;
  for (const auto& line : lines_of(text)) {
    ++number;
    if (mentions(line, block_start)) {
      first = number;
    }
    if (first > 0 && mentions(line, block_end)) {
      return {first, number};
    }
  }

  return {0, 0};
}

std::string merge_export(const std::string& existing, const Profile& profile, const ExportTarget& target) {
  if (target.form == "args") {
    return format_export(profile, target);
  }

  const std::string comment = target.form == "lmod" ? "-- " : "# ";
  const std::string block =
      fmt::format("{0}{1}\n{2}{0}{3}\n", comment, block_start, format_export(profile, target), block_end);
  const auto [first, last] = exported_block(existing);
  std::string text = existing.empty() && target.form == "modulefile" ? "#%Module\n" : "";
  int number = 0;
  for (const auto& line : lines_of(existing)) {
    if (++number == first) {
      text += block;
    }
    if (number >= first && number <= last) {
      continue;
    }

    // A line that an earlier export put aside comes back once nothing replaces it.
    const std::string own(without_prefix(line, replaced_mark));
    const bool replaced = (target.form == "conf" || target.form == "tune") && clashes(own, profile);
    text += fmt::format("{}{}\n", replaced ? replaced_mark : "", own);
  }

  return first == 0 ? text + block : text;
}

}  // namespace ompitool
