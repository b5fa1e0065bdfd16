#pragma once

#include "libcore/base/fields.hpp"

namespace ompitool {

/// Between which ranks a call is made.
enum class Reach {
  /// Within each host, between its most distant ranks.
  node,
  network,
  /// Only the first rank and the last, while the others wait.
  ends,
};
constexpr auto enum_names(Reach /*any*/) {
  return std::array{"node", "network", "ends"};
}

/// One kind of call that the worker makes on every rank at once, with fresh data.
struct ReplayedCall {
  /// A collective, or how a pair swaps two messages: "in-turn", or at once by "send", "isend" or "sendrecv".
  std::string pattern;
  Reach reach = Reach::node;
  /// In each pair or communicator.
  int ranks = 2;
  std::uint64_t bytes = 0;
  /// Spent on timing it.
  double seconds = 0;
  /// How often the application makes it, on each rank.
  double count = 1;
};

}  // namespace ompitool
