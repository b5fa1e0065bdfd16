#include "libcore/base/error.hpp"
#include "libcore/params/translation.hpp"
#include "profiles/export/export.hpp"

namespace ompitool {
namespace {

constexpr std::string_view block_start = ">>> ompitool: the next export replaces this block",
                           block_end = "<<< ompitool";

/// A line that sets one of our parameters under any name, or the list that may not stand beside it.
bool clashes(const std::string& line, const Profile& profile) {
  const McaFile parsed = parse_mca_file(line + "\n", "");
  for (const auto& theirs : parsed.settings) {
    if (theirs.name == "mca_base_env_list" && !profile.env.empty())
      throw bad_input(
          "the file sets mca_base_env_list, which cannot stand beside the profile's env; move those variables into the "
          "profile, or export --as sh");
    const std::string name = translate(theirs.name, "", "5.0").first;
    if (std::none_of(profile.mca.begin(), profile.mca.end(), [&](const Setting& ours) {
          return translate(ours.name, "", "5.0").first == name ||
                 (opposite_list(ours.name) == name && !ours.value.empty());
        }))
      continue;
    if (parsed.settings.size() + parsed.exports.size() > 1)
      throw bad_input(
          "the file sets {} on a line with other settings, and so does the profile; give it a line of its own",
          theirs.name);
    return true;
  }
  return false;
}

}  // namespace

std::pair<int, int> exported_block(std::string_view text) {
  int first = 0, number = 0;
  for (const auto& line : lines_of(text)) {
    ++number;
    if (mentions(line, block_start)) first = number;
    if (first > 0 && mentions(line, block_end)) return {first, number};
  }
  return {0, 0};
}

std::string merge_export(const std::string& existing, const Profile& profile, const ExportTarget& target) {
  if (target.form == "args") return format_export(profile, target);
  const std::string comment = target.form == "lmod" ? "-- " : "# ";
  const std::string block =
      fmt::format("{0}{1}\n{2}{0}{3}\n", comment, block_start, format_export(profile, target), block_end);
  const auto [first, last] = exported_block(existing);
  std::string text = existing.empty() && target.form == "modulefile" ? "#%Module\n" : "";
  int number = 0;
  for (const auto& line : lines_of(existing)) {
    if (++number == first) text += block;
    if (number >= first && number <= last) continue;
    const bool replaced = (target.form == "conf" || target.form == "tune") && clashes(line, profile);
    text += (replaced ? "# replaced by ompitool: " : "") + line + "\n";
  }
  return first == 0 ? text + block : text;
}

}  // namespace ompitool
