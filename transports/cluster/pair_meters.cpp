// How one pair is measured: by the agents' own links, or by an MPI job.
#include <list>
#include <set>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "transports/cluster/pairs.hpp"

namespace ompitool {
namespace {

/// Medians, because one stall while other pairs run says nothing about this link.
Json figures_of(const Measurement& measurement) {
  for (const auto& result : measurement.results)
    if (result.wrong_byte) throw unavailable("byte {} of a message arrived wrong", *result.wrong_byte);
  const SizeResult& large = measurement.results.back();
  return {{"path", text_of(measurement.conditions, "path")},
          {"latency_us", measurement.results.front().latency_us.median},
          {"mb_s", static_cast<double>(large.bytes) / large.streaming_us.value_or(Summary()).median}};
}

void record(PairResult& pair, bool forward, const Json& reply) {
  if (reply.contains("failure")) {
    if (pair.error.empty())
      pair.error = fmt::format("from {} to {}: {}", forward ? pair.a : pair.b, forward ? pair.b : pair.a,
                               text_of(reply, "failure"));
    return;
  }
  if (forward) pair.path = text_of(reply, "path");
  const double latency = reply.at("latency_us");
  pair.latency_us = forward ? latency : std::min(latency, pair.latency_us);
  (forward ? pair.forward_mb_s : pair.backward_mb_s) = reply.at("mb_s");
}

/// `direction` measures from each first host to its partner, and answers by the first host's name.
PairMeter both_ways(std::function<std::map<std::string, Json>(const std::vector<HostPair>&)> direction) {
  return [direction = std::move(direction)](const std::vector<HostPair>& pairs) {
    std::vector<PairResult> results;
    results.reserve(pairs.size());
    for (const auto& [a, b] : pairs) results.push_back({a, b});
    for (const bool forward : {true, false}) {
      std::vector<HostPair> due;
      for (const auto& pair : results)
        if (pair.error.empty()) due.push_back(forward ? HostPair{pair.a, pair.b} : HostPair{pair.b, pair.a});
      const auto replies = direction(due);
      for (auto& pair : results) {
        const auto reply = replies.find(forward ? pair.a : pair.b);
        record(pair, forward, reply != replies.end() ? reply->second : Json{{"failure", "the host stopped answering"}});
      }
    }
    return results;
  };
}

}  // namespace

Json measure_pair_here(const Json& request, const std::string& token) {
  const Sweep sweep{.run = {.operation = request.at("operation"), .mode = Mode::bandwidth},
                    .sizes = request.at("sizes"),
                    .seconds = request.at("seconds"),
                    .verify = request.at("verify"),
                    .timeout = request.at("timeout")};
  const LinkRequest link{.transport = request.at("transport"),
                         .provider = request.at("provider"),
                         .device = request.at("device"),
                         .endpoint = request.at("endpoint"),
                         .polite = true,
                         .tunables = request.at("tunables")};
  Json figures;
  measure_links({link}, sweep, {request.at("peer"), request.at("port"), token}, Progress(),
                [&](const Measurement& measurement) { figures = figures_of(measurement); });
  return figures;
}

PairMeter agent_meter(Fleet& fleet, const LinkRequest& link, const Sweep& sweep) {
  std::map<std::string, int> ports;
  fleet.ask_all({{"do", "listen"}, {"timeout", sweep.timeout}}, 30,
                [&](const std::string& host, Json& reply) { ports[host] = reply.value("port", 0); });
  const Json common = {{"do", "pair"},
                       {"transport", link.transport},
                       {"provider", link.provider},
                       {"device", link.device},
                       {"endpoint", link.endpoint},
                       {"tunables", link.tunables},
                       {"operation", sweep.run.operation},
                       {"sizes", sweep.sizes},
                       {"seconds", sweep.seconds},
                       {"verify", sweep.verify},
                       {"timeout", sweep.timeout}};
  return both_ways([&fleet, ports, common, patience = 30 + 3 * sweep.timeout](const std::vector<HostPair>& pairs) {
    const Strings living = fleet.hosts();
    const std::set<std::string> alive(living.begin(), living.end());
    Fleet::Requests requests;
    for (const auto& [from, to] : pairs)
      if (alive.contains(to)) (requests[from] = common).update({{"peer", to}, {"port", ports.at(to)}});
    std::map<std::string, Json> replies;
    fleet.ask(requests, patience, [&](const std::string& host, Json& reply) { replies[host] = reply; });
    return replies;
  });
}

PairMeter mpi_meter(const Worker& worker, const JobShape& shape, const Sweep& sweep) {
  return both_ways([=](const std::vector<HostPair>& pairs) {
    std::list<Child> jobs;
    for (const auto& pair : pairs) {
      JobShape between = shape;
      between.hosts = {pair.first, pair.second};
      jobs.emplace_back([&] { emit_message(figures_of(measure_mpi(worker, between, sweep, Progress()))); });
    }
    const Deadline deadline(4 * shape.timeout);
    std::map<std::string, Json> replies;
    auto job = jobs.begin();
    for (const auto& pair : pairs) {
      try {
        replies[pair.first] = (job++)->expect_message(deadline, "the MPI job");
      } catch (const Error& error) {
        rethrow_if_interrupted(error);
        replies[pair.first] = {{"failure", error.what()}};
      }
    }
    return replies;
  });
}

}  // namespace ompitool
