#pragma once

#include "libcore/base/text.hpp"
#include "libcore/mpi/replayed_call.hpp"

namespace ompitool {

/// Settings by environment name.
using Config = StringMap;

/// "btl_vader_eager_limit=32768 FI_PROVIDER=tcp"
std::string describe(const Config& config);
/// The settings of `config` that `base` does not have.
Config difference(Config config, const Config& base);

/// Where a job runs.
struct Placement {
  /// Empty means this node.
  Strings hosts{};
  int ranks = 2;
  /// Goes into every launch that does not set it otherwise, and never into the profile.
  Config pinned{};
  /// The same, but whatever else is set.
  Config forced{};
  /// Each rank is bound to a core of its own, in the cores' order.
  bool fills_cores = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of a defaulted comparison for a pointer
  auto operator<=>(const Placement&) const = default;
};

/// A stream that sends one buffer over and over, beside a "bandwidth" that does not.
inline constexpr const char* one_buffer_bandwidth = "bandwidth from one buffer";
/// Both ranks write a message, swap them and read them, as in a halo exchange.
inline constexpr const char* exchange_bandwidth = "exchange";

/// One figure that a launch yields.
struct Metric {
  /// latency, bandwidth, a collective, "wall time", "run time" or "figure".
  std::string name;
  std::uint64_t bytes = 0;
  /// Its part in the mean gain. No metric may be harmed, whatever its weight.
  double weight = 1;
  /// It decides nothing, but the user is told if it gets worse.
  bool is_advisory = false;
};

/// An unknown network may be a thousand times slower than the right one, so it gets less to carry.
enum class Span { node, network, unknown_network };

/// What one launch measures. It is only data: a Runner does the work.
struct Workload {
  enum class Kind {
    /// Latency and bandwidth between two ranks.
    messages,
    /// Collectives as the job is configured.
    collectives,
    /// One collective in a job that stays up. The config is no setting: it has an algorithm, a fanout and a segment.
    algorithm,
    /// Each of `calls`, as a metric of its own.
    calls,
    /// The time that all of `calls` would take together, as one metric.
    mix,
    /// The user's own, timed from outside.
    command,
    /// The user's own, with the tracer in it.
    application,
  };

  /// How bandwidth is measured.
  enum class Stream {
    one_buffer,
    /// The same but short, for a network that may be very slow.
    bursts,
    /// Each message has fresh data in a buffer of its own.
    fresh_data,
  };

  /// Unique in a run: measurements are saved under it.
  std::string name;
  Kind kind = Kind::messages;
  Placement placement{};
  Span span = Span::node;
  std::vector<Metric> metrics{};
  /// For the evidence.
  std::string method{};
  /// Spent on each metric.
  double seconds = 0;
  /// The metrics are timed in two passes, so that a passing disturbance spoils none of them.
  bool is_timed_twice = false;
  Stream stream = Stream::one_buffer;
  /// Each launch also times a bare cache line, so that only launches under like conditions are compared.
  bool notes_conditions = false;
  /// Untimed messages go first, to touch every page of the ring that short messages use.
  bool warms_buffers = false;
  std::vector<ReplayedCall> calls{};
  /// Each launch also measures the memory that its ranks hold.
  bool notes_memory = false;

  /// The mean of one figure for each metric, by their weights.
  [[nodiscard]] double mean_of(const std::vector<double>& figures) const;
};

/// `sizes` replaces the usual ones, unless it is empty.
Workload message_workload(const std::string& name, const Placement& placement, Span span,
                          const std::vector<std::uint64_t>& sizes);
/// Messages in small steps up to `largest`, for settings that move the size at which a protocol changes.
/// If there are `sizes`, the gain is judged by those alone, and the others are only kept from harm.
Workload fine_message_workload(const std::string& name, const Placement& placement, Span span, std::uint64_t largest,
                               const std::vector<std::uint64_t>& sizes);
Workload collective_workload(const std::string& name, const Placement& placement, const std::vector<Metric>& metrics);
/// What that spends on a metric whose one call takes this long.
double seconds_to_time_collective(double microseconds);
Workload command_workload(const std::string& name, const Strings& command, bool has_figure);
/// The same for one that can be traced, whose time leaves out the launcher's start-up.
Workload application_workload(const std::string& name, const Strings& command, bool has_figure);

}  // namespace ompitool
