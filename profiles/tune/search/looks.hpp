#pragma once

#include <array>
#include <cstddef>

namespace ompitool {

/// When a confirmation may look at its interval. Each look spends a part of one risk, so the interval holds wherever
/// the confirmation stops. Nothing is assumed of the noise but that it favours neither launch of a pair.
struct Looks {
  struct Early {
    std::size_t pairs;
    double risk;
  };

  /// The chance, over all looks together, that one given bound of the interval is wrong.
  double risk;
  /// The fewest pairs that can reach that, which is in a single look.
  std::size_t fewest_pairs;
  std::size_t most_pairs;
  std::array<Early, 2> early;

  /// What a look at this many pairs may spend; 0 between looks. The last look gets all that is left.
  /// Which look is the last must depend on time and counts alone, never on the gains so far.
  [[nodiscard]] constexpr double risk_at(std::size_t pairs, bool is_last) const {
    double left = risk;
    for (const Early& look : early) {
      if (look.pairs == pairs && !is_last) {
        return look.risk;
      }
      if (look.pairs < pairs) {
        left -= look.risk;
      }
    }

    return is_last ? left : 0;
  }

  /// 0.99
  [[nodiscard]] constexpr double confidence() const { return 1 - 2 * risk; }
};

/// For launches of the worker. The risks are just above steps of Wilcoxon's distribution, so little is wasted.
inline constexpr Looks worker_looks{0.005, 8, 16, {{{9, 0.00196}, {12, 0.00123}}}};
/// Runs of an application are few and dear, and its gains are small: 12 pairs could seldom show one at 99%.
inline constexpr Looks application_looks{0.025, 6, 12, {{{8, 0.00391}, {10, 0.00293}}}};

}  // namespace ompitool
