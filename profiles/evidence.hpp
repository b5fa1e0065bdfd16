#pragma once

#include "libcore/base/fields.hpp"
#include "libcore/base/text.hpp"

namespace ompitool {

/// What a setting adds to the memory in use, at one rank for each core: computed from its buffers, and measured.
struct MemoryCost {
  std::int64_t bytes_per_rank = 0, ranks_per_node = 0, bytes_per_node = 0;
  /// Which buffers were counted.
  std::string basis;
  /// What a real job of that size held more, with the settings that were measured together with this one.
  std::optional<std::int64_t> measured_bytes_per_node{};

  void visit_fields(auto& visit) {
    visit_in_order(visit, split("bytes_per_rank,ranks_per_node,bytes_per_node,basis"), bytes_per_rank, ranks_per_node,
                   bytes_per_node, basis);
    visit("measured_bytes_per_node", measured_bytes_per_node, IfEmpty::omit);
  }
};

/// The calls of a rule that the profile holds only as a variable or a file, so that a later check can time them.
struct RuleRange {
  std::string collective;
  std::uint64_t ranks = 0, min_bytes = 0;
  /// Missing if there is no end.
  std::optional<std::uint64_t> max_bytes{};

  OMPITOOL_FIELDS(collective, ranks, min_bytes, max_bytes)
};

/// One confirmed change of a setting or a rule.
struct MeasuredGain {
  std::string value{}, default_value{};
  /// As a factor, with its interval. A bound is missing if there were too few pairs for it.
  std::optional<double> gain{};
  std::vector<std::optional<double>> confidence_interval{};
  double confidence = 0.99;
  std::size_t pairs = 0;
  /// The gain of each size that changed beyond doubt.
  Named<double> sizes{};
  std::string method{};
  /// How a command was judged, so that a later check does the same.
  std::string metric{};
  bool higher_is_better = false;
  /// All the settings that the gain is of, if there are several.
  std::string measured_together{};
  std::optional<MemoryCost> memory_cost{};
  /// A rule was proved to fire.
  bool fires = false;
  std::optional<RuleRange> rule{};

  void visit_fields(auto& visit) {
    visit("value", value);
    visit("default", default_value);
    visit("gain", gain);
    visit("confidence_interval", confidence_interval);
    visit("confidence", confidence);
    visit("pairs", pairs);
    visit("sizes", sizes);
    visit("method", method);
    visit("metric", metric, IfEmpty::omit);
    visit("higher_is_better", higher_is_better, metric.empty() ? IfEmpty::omit : IfEmpty::write);
    visit("measured_together", measured_together, IfEmpty::omit);
    visit("memory_cost", memory_cost, IfEmpty::omit);
    visit("fires", fires, IfEmpty::omit);
    visit("rule", rule, IfEmpty::omit);
  }
};

/// Why a profile has a setting: a measurement, or else a finding that the setting fixes.
struct Evidence {
  MeasuredGain measured{};
  /// The change before, against which this one was measured.
  std::optional<MeasuredGain> earlier_step{};
  std::string finding{}, seen{};

  void visit_fields(auto& visit) {
    visit("finding", finding, IfEmpty::omit);
    visit("evidence", seen, IfEmpty::omit);
    if (!finding.empty()) {
      return;
    }

    measured.visit_fields(visit);
    visit("earlier_step", earlier_step, IfEmpty::omit);
  }
};

/// The job that a profile was tuned for.
struct TunedApplication {
  std::string program, command;
  /// These are known only of one that was traced.
  int ranks = 0;
  std::string hosts{};
  std::size_t runs = 0;
  double gain = 1, mpi_share = 0;
  /// Those that took the most time.
  Strings main_calls{};

  void visit_fields(auto& visit) {
    visit("program", program, IfEmpty::omit);
    visit("command", command);
    visit("ranks", ranks, IfEmpty::omit);
    visit("hosts", hosts, IfEmpty::omit);
    visit("runs", runs);
    visit("gain", gain);
    visit("mpi_share", mpi_share, IfEmpty::omit);
    visit("main_calls", main_calls, IfEmpty::omit);
  }
};

/// By a setting's name in the profile, or a rule's title.
using EvidenceList = std::map<std::string, Evidence>;

}  // namespace ompitool
