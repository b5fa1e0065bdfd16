#pragma once

#include "profiles/tune/stages/stage.hpp"

namespace ompitool {

/// What --only takes.
Strings stage_names();
/// False if --only leaves it out.
bool is_stage_asked_for(const std::string& stage, const TuneRequest& request);
/// Refuses a choice of stages that cannot work with the rest of the request.
void validate_stages(const TuneRequest& request);

/// What the stages of one run have found.
struct Tuning {
  StageResults stages;
  /// What the user has fixed and the stages have kept.
  Config best;
  /// The stages that did not run, and what no stage measures.
  NotChecked not_checked;
};

/// Runs the stages that were asked for, or else those that apply, each on what the ones before it have kept.
Tuning run_stages(const Site& site, Runner& runner, double seconds, const Progress& progress);

}  // namespace ompitool
