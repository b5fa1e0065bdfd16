#pragma once

#include "profiles/tune/stages/stage.hpp"

namespace ompitool {

/// A stage searches with two ranks on an idle node. What it keeps is for the whole site, so it must also hold with
/// fresh data, between the most distant cores and with a rank on every core. For a command's stage, this does nothing.
class FullNode {
 public:
  /// `between_nodes` describes the stage's own path. The context must outlive it.
  FullNode(const StageContext& context, bool between_nodes);

  /// The context for the stage's own search, which ends early enough for us.
  [[nodiscard]] StageContext leaving_time();
  /// For ClimbOptions::last_veto. `own` is the workload on which the config has won.
  std::string objection_to(const Config& config, const Workload& own);
  /// Measures the memory that each step costs, and adds to the result what was measured here and what was not.
  void report_in(StageResult& result, const Climb& kept);

 private:
  /// Why no such job can be timed; empty if one can.
  const std::string& obstacle();
  [[nodiscard]] Workload workload() const;
  Search& search();
  std::optional<std::int64_t> memory_with(const Config& config);
  void report_memory_in(StageResult& result, const Climb& kept);

  const StageContext& context_;
  bool is_for_site_;
  bool between_nodes_;
  Placement placement_;
  std::optional<std::string> obstacle_;
  std::optional<Search> search_;
  std::map<Config, Comparison> comparisons_;
  std::size_t other_launches_ = 0;
  double launch_seconds_ = 0;
  bool ran_out_of_time_ = false;
};

}  // namespace ompitool
