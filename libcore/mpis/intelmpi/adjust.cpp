#include "libcore/mpis/intelmpi/adjust.hpp"

#include <fmt/format.h>

namespace ompitool {

Strings IntelAlgorithms::algorithms_of(const std::string& collective, std::uint64_t /*ranks*/) const {
  // Those that its manual describes. The higher numbers are variants for Intel's own processors.
  static const std::map<std::string, int> counts = {
      {"allreduce", 9},  {"bcast", 8},   {"reduce", 7}, {"alltoall", 4}, {"alltoallv", 2},     {"allgather", 5},
      {"allgatherv", 4}, {"barrier", 6}, {"gather", 3}, {"scatter", 3},  {"reduce_scatter", 5}};
  Strings numbers;
  const bool is_open = counts.contains(collective) && !own_settings_.contains(variable_for(collective));
  for (int number = 1; is_open && number <= counts.at(collective); ++number) {
    numbers.push_back(std::to_string(number));
  }

  return numbers;
}

std::string IntelAlgorithms::variable_for(const std::string& collective) const {
  return "I_MPI_ADJUST_" + upper(collective);
}

std::string IntelAlgorithms::chain(const CollectiveRules& rules) const {
  std::string text;
  std::uint64_t low = 0;
  for (std::size_t index = 0; index + 1 < rules.size(); ++index) {
    const CollectiveRule& rule = rules[index];
    if (rule.algorithm_name == rules[index + 1].algorithm_name) {
      continue;
    }

    // For these it counts the block of one rank.
    const bool has_blocks = has(Strings{"allgather", "alltoall", "gather", "scatter"}, rule.collective);
    const std::uint64_t high = std::max(low, rule.max_bytes / (has_blocks ? rule.min_ranks : 1));
    text += fmt::format("{}:{}-{};", rule.algorithm_name, low, high);
    low = high + 1;
  }

  return text + rules.back().algorithm_name;
}

AlgorithmSettings IntelAlgorithms::settings_for(const CollectiveRules& rules, const fs::path& /*file*/) const {
  AlgorithmSettings settings;
  for (const CollectiveRule& rule : rules) {
    settings.variables[variable_for(rule.collective)] = rule.algorithm_name;
  }

  return settings;
}

}  // namespace ompitool
