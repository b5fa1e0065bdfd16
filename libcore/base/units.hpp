#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ompitool {

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

/// "8", "4k", "4KiB", "1m": powers of 1024.
std::uint64_t parse_size(std::string_view text);
/// "8,4k:1m": a list whose ranges double, or step with "1k:4k:+1k". At most 4096 entries.
std::vector<std::uint64_t> parse_sizes(std::string_view text);
/// "60", "500ms", "60s", "5m", "1h".
double parse_seconds(std::string_view text);
std::string format_size(std::uint64_t bytes);

}  // namespace ompitool
