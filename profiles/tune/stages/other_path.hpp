#pragma once

#include "profiles/tune/stages/stage.hpp"

namespace ompitool {

/// Fine steps from 8 B up to the largest size that this placement carries quickly, which one launch finds out.
Workload fine_workload_for(const StageContext& context, const std::string& name, const Placement& placement, Span span,
                           const std::vector<std::uint64_t>& sizes);

/// The path that a stage does not tune: between nodes for a stage within one, and the reverse.
/// A setting that acts there too is kept only if it does no harm there. Nothing is launched until that is in question.
class OtherPath {
 public:
  /// `between_nodes` describes this path, not the stage's own. The context must outlive it.
  OtherPath(const StageContext& context, bool between_nodes);

  /// Whether the config differs from the stage's base in anything that acts on this path.
  bool is_touched_by(const Config& config);
  /// Why the config may not be kept; empty if it may. See Demand for the bystanders.
  std::string objection_to(const Config& config, double until, const std::vector<bool>& is_bystander = {});
  /// The comparison behind the latest objection or its absence.
  [[nodiscard]] const Comparison& latest() const { return latest_; }
  /// Adds to a stage's result what was measured here of the config that it keeps, and what was not.
  void report_in(StageResult& result, const Config& kept);

  /// Null if no job runs here.
  const Inspection* job();
  /// For a look at this path before anything is confirmed. It needs a job().
  Search& search();
  /// A config as search() must be given it.
  [[nodiscard]] Config as_seen_here(Config config) const;

 private:
  [[nodiscard]] std::string where() const;
  bool acts_here(const std::string& variable);

  const StageContext& context_;
  bool between_nodes_;
  /// With one host, two ranks on it that are kept off shared memory stand in for two hosts.
  bool stands_in_;
  Placement placement_;
  bool has_looked_ = false;
  std::optional<Inspection> job_;
  std::string why_no_job_;
  std::optional<Search> search_;
  std::map<Config, Comparison> comparisons_;
  Comparison latest_;
  bool ran_out_of_time_ = false;
};

}  // namespace ompitool
