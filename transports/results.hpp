#pragma once

#include "libcore/measure/statistics.hpp"
#include "transports/control/protocol.hpp"

// What the transports measure.
namespace ompitool {

/// One transport at one size.
struct SizeResult {
  std::string transport{};
  std::uint64_t bytes = 0, iterations = 0;
  Summary latency_us{};
  /// The time for each message of a stream, in the bandwidth modes.
  std::optional<Summary> streaming_us{};
  /// From the mean time of a message in the mode that was asked for.
  double bandwidth_mb_s = 0, messages_per_s = 0;
  /// The offset of the first byte that a check found wrong.
  std::optional<std::uint64_t> wrong_byte{};

  /// Call when the times are in.
  void derive_rates() {
    const double microseconds = streaming_us.value_or(latency_us).mean;
    bandwidth_mb_s = static_cast<double>(bytes) / microseconds;
    messages_per_s = 1e6 / microseconds;
  }

  void visit_fields(auto& visit) {
    visit("transport", transport);
    visit("bytes", bytes);
    visit("iterations", iterations);
    visit("latency_us", latency_us);
    visit("bandwidth_mb_s", bandwidth_mb_s);
    visit("messages_per_s", messages_per_s);
    visit("streaming_us", streaming_us, IfEmpty::omit);
    visit("wrong_byte", wrong_byte, IfEmpty::omit);
  }
};

/// The components that an MPI job's own log names.
struct MpiComponents {
  std::string pml, btl, mtl, provider;

  OMPITOOL_FIELDS(pml, btl, mtl, provider)
};

/// What carried one transport's data, and under what conditions.
struct LinkConditions {
  std::string transport{}, path{}, peer{};
  /// Of the two ends, if they were bound.
  std::vector<int> cpus{};
  /// On one node, the nearest thing that those CPUs share: "CPU", "core", "L3"...
  std::string shared{};
  std::optional<MpiComponents> mpi{};
  /// By a CPU quota or by temperature.
  bool throttled = false;

  [[nodiscard]] bool on_one_cpu() const { return !shared.empty() && cpus.size() == 2 && cpus[0] == cpus[1]; }

  void visit_fields(auto& visit) {
    visit("transport", transport);
    visit("path", path);
    visit("peer", peer);
    visit("cpus", cpus, IfEmpty::omit);
    visit("shared", shared, IfEmpty::omit);
    visit("mpi", mpi, IfEmpty::omit);
    visit("throttled", throttled);
  }
};

/// One transport at every size.
struct Measurement {
  LinkConditions conditions;
  std::vector<SizeResult> results;
};

struct SweepConditions {
  Operation op = Operation::send;
  Mode mode = Mode::latency;
  Payload payload = Payload::reuse;
  bool verified = false;

  OMPITOOL_FIELDS(op, mode, payload, verified)
};

/// What `pingpong` measured between two ends. Its report holds these keys; see read_result().
struct SweepResult {
  static constexpr const char* command = "pingpong";

  SweepConditions conditions;
  std::vector<LinkConditions> transports{};
  std::vector<SizeResult> results{};

  OMPITOOL_FIELDS(conditions, transports, results)
};

/// Both directions between two hosts.
struct PairResult {
  std::string a, b;
  double latency_us = 0;
  /// From a to b, and from b to a.
  double forward_mb_s = 0, backward_mb_s = 0;
  std::string error{};
  /// Alone or nearly so, after it looked slow.
  bool measured_again = false;
  /// What carried the data, as a sees it.
  std::string path{};

  [[nodiscard]] double bandwidth() const { return std::min(forward_mb_s, backward_mb_s); }

  void visit_fields(auto& visit) {
    // The figures of a pair that failed are null.
    const auto visit_figure = [&](const char* key, double& figure) {
      std::optional<double> known = error.empty() ? std::optional(figure) : std::nullopt;
      visit(key, known);
      if (known && *known != figure) {
        figure = *known;
      }
    };
    double slower_way = bandwidth();
    visit("a", a);
    visit("b", b);
    visit_figure("latency_us", latency_us);
    visit_figure("bandwidth_mb_s", slower_way);
    visit_figure("forward_mb_s", forward_mb_s);
    visit_figure("backward_mb_s", backward_mb_s);
    visit("measured_again", measured_again);
    visit("path", path);
    visit("error", error);
  }
};

struct PairConditions {
  std::string transport, path, launcher;
  std::size_t rounds = 0;
  std::uint64_t latency_bytes = 0, bandwidth_bytes = 0;

  OMPITOOL_FIELDS(transport, path, launcher, rounds, latency_bytes, bandwidth_bytes)
};

/// What `pingpong --hosts` measured.
struct AllPairsResult {
  static constexpr const char* command = "pingpong";

  PairConditions conditions;
  Strings hosts;
  std::vector<PairResult> pairs;

  OMPITOOL_FIELDS(conditions, hosts, pairs)
};

}  // namespace ompitool
