#pragma once

#include "profiles/tune/stages/stage.hpp"

// Turns searches and comparisons into what the report and the profile say.
namespace ompitool {

/// Three digits are all that these measurements hold.
double rounded(double value);

/// A stage that cannot run, with a finding that says why.
StageResult skipped(const std::string& stage, const std::string& reason, const std::string& fix);
/// The same, if a host of this job has more ranks than cores.
std::optional<StageResult> skipped_if_crowded(const std::string& stage, const Inspection& job);
/// The same, if the stages before it have spent the budget.
std::optional<StageResult> skipped_if_too_late(const StageContext& context);
/// Adds the finding that the budget was too small.
void note_out_of_time(StageResult& result, const std::string& evidence, double seconds_needed);

/// What a search of these dimensions has kept, rejected and left out.
StageResult result_of(const StageContext& context, Search& search, const Climb& climb,
                      const std::vector<Dimension>& dimensions);

std::vector<ResultRow> rows_of(const std::vector<Metric>& metrics, const Comparison& comparison,
                               bool higher_is_better = false);
/// The gain, its interval, the pairs, the sizes that changed and the method.
MeasuredGain gain_of(const std::string& method, const std::vector<Metric>& metrics, const Comparison& comparison);
std::vector<Rejection> rejections_of(const Search& search, const Config& base);
/// A finding if an advisory metric has got worse.
Findings trade_offs(const std::vector<Metric>& metrics, const Comparison& comparison);
/// "latency at 4 KiB is 1.20x slower"
std::string worst_harm(const std::vector<Metric>& metrics, const Comparison& comparison);

}  // namespace ompitool
