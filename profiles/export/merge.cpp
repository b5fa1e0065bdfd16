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
  if (parsed.settings.size() != 1 || !parsed.exports.empty() || !parsed.error_lines.empty()) return false;
  const std::string name = translate(parsed.settings[0].name, "", "5.0").first;
  return std::any_of(profile.mca.begin(), profile.mca.end(), [&](const Setting& ours) {
    return translate(ours.name, "", "5.0").first == name || (opposite_list(ours.name) == name && !ours.value.empty());
  });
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
