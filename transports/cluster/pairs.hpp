#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/progress.hpp"
#include "libcore/checks/cluster.hpp"
#include "libcore/launch/fleet.hpp"
#include "transports/pingpong.hpp"

namespace ompitool {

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
};
void to_json(Json& json, const PairResult& item);

/// Measures disjoint pairs at the same time.
using PairMeter = std::function<std::vector<PairResult>(const std::vector<HostPair>&)>;

struct PairSurvey {
  std::vector<PairResult> pairs;
  Findings findings;
  std::size_t rounds = 0;
};

/// One of the N-1 rounds (N if that is odd) in which every pair meets once.
std::vector<HostPair> round_of(const Strings& hosts, std::size_t round);
/// `most_rounds` of 0 means all pairs. Suspects are measured again before anything is blamed.
PairSurvey survey_pairs(const Strings& hosts, std::size_t most_rounds, const PairMeter& meter,
                        const Progress& progress);

PairMeter agent_meter(Fleet& fleet, const LinkRequest& link, const Sweep& sweep);
PairMeter mpi_meter(const Worker& worker, const JobShape& shape, const Sweep& sweep);
/// On a node: one direction of one pair.
Json measure_pair_here(const Json& request, const std::string& token);

}  // namespace ompitool
