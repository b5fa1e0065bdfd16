#pragma once

#include "profiles/tune/stages/curves.hpp"
#include "profiles/tune/stages/other_path.hpp"

namespace ompitool {

struct ThresholdSearch {
  /// On the stage's own path.
  Search& search;
  OtherPath& other_path;
  /// The segment sizes to try together with the threshold; the first is the empty config.
  std::vector<Config> variants;
  /// The same for the other path, where larger segments can make a threshold harmless. Asked for only if it acts there.
  std::function<std::vector<Config>()> other_variants;
  /// The stage's base with a variant and a threshold.
  Curves::Maker make;
};

/// Finds the best threshold of rendezvous that harms neither path, from their curves, and confirms it.
Climb tune_threshold(const ThresholdSearch& job, const Budget& budget);

}  // namespace ompitool
