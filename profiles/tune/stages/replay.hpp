#pragma once

#include "profiles/tune/stages/stage.hpp"

namespace ompitool {

/// Settings that the replay has found faster, and that are worth runs of the application.
struct Finalist {
  /// The base with its changes, but without those that turn the rules on.
  Config settings;
  CollectiveRules rules{};
  /// On the replay, as a factor.
  double gain = 1;
};

struct ReplayResult {
  /// The best comes first.
  std::vector<Finalist> finalists{};
  Strings variables{};
  std::vector<Rejection> rejected{};
  std::size_t launches = 0;
  bool has_measured = false;
  bool out_of_time = false;
  NotChecked not_checked{};
};

/// Searches the paths that the traced application uses, with the worker in its place, within the context's share.
ReplayResult search_on_replay(const StageContext& context, const Placement& placement,
                              const std::vector<ReplayedCall>& mix);

}  // namespace ompitool
