// How one pair is measured: by the agents' own links, or by an MPI job.
#include <set>

#include "libcore/base/helper.hpp"
#include "libcore/mpis/known.hpp"
#include "transports/cluster/pairs.hpp"
#include "transports/cluster/requests.hpp"

namespace ompitool {
namespace {

/// By the name of the host that sent.
using PairReplies = std::map<std::string, AgentReply<PairFigures>>;

PairFigures figures_of(const Measurement& measurement) {
  for (const auto& result : measurement.results) {
    if (result.wrong_byte) {
      throw unavailable("byte {} of a message arrived wrong", *result.wrong_byte);
    }
  }

  const SizeResult& large = measurement.results.back();
  return {measurement.conditions.path, measurement.results.front().latency_us.median,
          static_cast<double>(large.bytes) / large.streaming_us.value_or(Summary()).median};
}

void record(PairResult& pair, bool forward, const PairReplies& replies) {
  if (!pair.error.empty()) {
    return;
  }

  const std::string& sender = forward ? pair.a : pair.b;
  const auto reply = replies.find(sender);
  const std::string failure = reply == replies.end() ? "the host stopped answering" : reply->second.failure;
  if (!failure.empty()) {
    pair.error = fmt::format("from {} to {}: {}", sender, forward ? pair.b : pair.a, failure);
    return;
  }

  const PairFigures& figures = reply->second.answer;
  if (forward) {
    pair.path = figures.path;
  }

  pair.latency_us = forward ? figures.latency_us : std::min(figures.latency_us, pair.latency_us);
  (forward ? pair.forward_mb_s : pair.backward_mb_s) = figures.mb_s;
}

/// `one_way` measures from each first host to its partner.
PairMeter both_ways(std::function<PairReplies(const std::vector<HostPair>&)> one_way) {
  return [one_way = std::move(one_way)](const std::vector<HostPair>& pairs) {
    std::vector<PairResult> results;
    results.reserve(pairs.size());
    for (const auto& [a, b] : pairs) {
      results.push_back({a, b});
    }

    for (const bool forward : {true, false}) {
      std::vector<HostPair> due;
      for (const auto& pair : results) {
        if (pair.error.empty()) {
          due.push_back(forward ? HostPair{pair.a, pair.b} : HostPair{pair.b, pair.a});
        }
      }

      const PairReplies replies = one_way(due);
      for (auto& pair : results) {
        record(pair, forward, replies);
      }
    }

    return results;
  };
}

struct MpiPairJob {
  std::string mpirun, worker;
  JobShape shape;
  Sweep sweep;

  OMPITOOL_FIELDS(mpirun, worker, shape, sweep)
};

PairFigures measure_mpi_pair(const MpiPairJob& job) {
  return figures_of(measure_mpi({require_mpi(job.mpirun), job.worker}, job.shape, job.sweep, Progress()));
}

const HelperTask mpi_pair_task("mpi-pair", measure_mpi_pair);

}  // namespace

PairFigures measure_pair_here(PairRequest request, const std::string& token) {
  request.sweep.run.mode = Mode::bandwidth;
  request.link.shares_cpus = true;
  PairFigures figures;
  measure_links({request.link}, request.sweep, {request.peer, request.port, token}, Progress(),
                [&](const Measurement& measurement) { figures = figures_of(measurement); });
  return figures;
}

PairMeter agent_meter(Fleet& fleet, const LinkRequest& link, const Sweep& sweep) {
  std::map<std::string, int> ports;
  fleet.ask_all(ListenRequest{sweep.timeout}, 30,
                [&](const std::string& host, const auto& reply) { ports[host] = reply.answer.port; });
  return both_ways([&fleet, ports, link, sweep](const std::vector<HostPair>& pairs) {
    const Strings living = fleet.hosts();
    const std::set<std::string> alive(living.begin(), living.end());
    std::map<std::string, PairRequest> requests;
    for (const auto& [from, to] : pairs) {
      if (alive.contains(to)) {
        requests[from] = {link, sweep, to, ports.at(to)};
      }
    }

    PairReplies replies;
    fleet.ask(requests, 30 + 3 * sweep.timeout,
              [&](const std::string& host, const auto& reply) { replies[host] = reply; });
    return replies;
  });
}

PairMeter mpi_meter(const Worker& worker, const JobShape& shape, const Sweep& sweep) {
  return both_ways([=](const std::vector<HostPair>& pairs) {
    std::map<std::string, std::unique_ptr<Child>> jobs;
    for (const auto& [from, to] : pairs) {
      JobShape between = shape;
      between.hosts = {from, to};
      jobs[from] = mpi_pair_task.start({worker.mpi.mpirun, worker.program, between, sweep});
    }

    const Deadline deadline(4 * shape.timeout);
    PairReplies replies;
    for (const auto& [sender, job] : jobs) {
      try {
        replies[sender].answer = job->expect<PairFigures>(deadline, "the MPI job");
      } catch (const Error& error) {
        rethrow_if_interrupted(error);
        replies[sender].failure = error.what();
      }
    }

    return replies;
  });
}

}  // namespace ompitool
