#pragma once

namespace ompitool {

/// How long a line of progress deserves to be seen.
enum class Importance {
  /// A sign of life, not worth a line in a log.
  tick,
  /// Stale when the next one comes.
  step,
  /// What the user must act on, or may want to read afterwards.
  notice,
};

}  // namespace ompitool
