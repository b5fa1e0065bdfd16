#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/progress.hpp"
#include "libcore/measure/statistics.hpp"
#include "libcore/mpi/job.hpp"
#include "transports/session.hpp"

namespace ompitool {

inline constexpr int default_port = 18620;

struct Sweep {
  /// Its bytes, rounds and window are set for each size.
  Run run{};
  std::vector<std::uint64_t> sizes{};
  /// 0 fills `seconds` at each size.
  std::uint64_t iterations = 0;
  double seconds = 0.08;
  bool verify = false;
  std::vector<int> cpus{};
  double timeout = 10;
};

struct SizeResult {
  std::uint64_t bytes = 0, iterations = 0;
  Summary latency_us{};
  /// The time for each message of a stream, in the bandwidth modes.
  std::optional<Summary> streaming_us{};
  std::optional<std::uint64_t> wrong_byte{};

  OMPITOOL_FIELDS(bytes, iterations, latency_us, streaming_us, wrong_byte)
};

struct Measurement {
  Json conditions;
  std::vector<SizeResult> results;
};

/// An empty host starts a peer on this node, over loopback.
struct Peer {
  std::string host{};
  int port = default_port;
  std::string token{};
};

/// Every OMPITOOL_MCA_ tunable, from its default, the environment and these --mca pairs.
std::map<std::string, std::uint64_t> resolve_tunables(const StringMap& command_line = {});
/// Measures each link in one session. It runs in a child, so a provider that hangs or crashes becomes an Error.
void measure_links(std::vector<LinkRequest> links, const Sweep& sweep, const Peer& peer, const Progress& progress,
                   const std::function<void(Measurement)>& receive);
/// The same through the MPI worker.
Measurement measure_mpi(const Worker& worker, JobShape shape, const Sweep& sweep, const Progress& progress);
/// Serves one session. With a token, callers without it are turned away and the wait goes on.
void serve_pingpong(const std::string& address, int port, const EndOptions& options, double patience, double timeout,
                    const Progress& progress);

}  // namespace ompitool
