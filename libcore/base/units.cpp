#include "libcore/base/units.hpp"

#include <charconv>

#include "libcore/base/error.hpp"
#include "libcore/base/text.hpp"

namespace ompitool {

std::uint64_t parse_size(std::string_view text) {
  static const std::map<std::string, std::uint64_t> units = {{"", 1},      {"b", 1},    {"k", KiB},  {"kb", KiB},
                                                             {"kib", KiB}, {"m", MiB},  {"mb", MiB}, {"mib", MiB},
                                                             {"g", GiB},   {"gb", GiB}, {"gib", GiB}};
  text = trim(text);
  const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = to_integer(text.substr(0, digits));
  const auto unit = units.find(lower(trim(text.substr(digits))));
  if (!number || unit == units.end() || static_cast<std::uint64_t>(*number) > GiB * GiB / unit->second) {
    throw bad_input("'{}' is not a size; write a whole number such as 8, 4k or 1m", printable(text));
  }

  return static_cast<std::uint64_t>(*number) * unit->second;
}

std::vector<std::uint64_t> parse_sizes(std::string_view text) {
  constexpr std::size_t most = 4096;
  std::vector<std::uint64_t> sizes;
  for (const auto& item : split(text)) {
    const Strings parts = split(item, ":");
    if (parts.empty() || parts.size() > 3 || item.front() == ':' || item.back() == ':') {
      throw bad_input("'{}' is not a range; write FROM:TO to double, or FROM:TO:+STEP", printable(item));
    }

    const auto first = parse_size(parts[0]);
    const auto last = parts.size() > 1 ? parse_size(parts[1]) : first;
    const auto step = parts.size() > 2 ? parse_size(without_prefix(parts[2], "+")) : 0;
    if (last < first) {
      throw bad_input("the range '{}' runs backwards; put the smaller end first", item);
    }
    if (parts.size() > 2 && step == 0) {
      throw bad_input("the range '{}' has a step of 0; give a larger one", item);
    }

    for (auto size = first; size <= last; size += step != 0 ? step : std::max<std::uint64_t>(size, 1)) {
      if (sizes.size() == most) {
        throw bad_input("'{}' holds more than {} values; use a larger step", item, most);
      }

      sizes.push_back(size);
    }
  }

  if (sizes.empty()) {
    throw bad_input("the list of sizes is empty; write one such as 8,4k:1m");
  }

  return sizes;
}

double parse_seconds(std::string_view text) {
  static const std::map<std::string, double> units = {{"", 1},   {"ms", 1e-3}, {"s", 1},
                                                      {"m", 60}, {"min", 60},  {"h", 3600}};
  constexpr double longest = 30 * 24 * 3600;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(lower(trim(text.substr(static_cast<std::size_t>(end - text.data())))));
  if (error != std::errc() || unit == units.end() || !(number > 0 && number * unit->second <= longest)) {
    throw bad_input("'{}' is not a duration above 0 and up to 30 days; write one such as 500ms, 60s or 5m",
                    printable(text));
  }

  return number * unit->second;
}

std::string format_size(std::uint64_t bytes) {
  for (const auto& [unit, name] : {std::pair{1024 * GiB, "TiB"}, {GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}}) {
    if (bytes < unit) {
      continue;
    }
    if (bytes % unit == 0) {
      return fmt::format("{} {}", bytes / unit, name);
    }
    if (unit > KiB || bytes % 512 == 0 || bytes > 100 * KiB) {
      return fmt::format("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(unit), name);
    }
  }

  return fmt::format("{} B", bytes);
}

}  // namespace ompitool
