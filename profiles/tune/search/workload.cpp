#include "profiles/tune/search/workload.hpp"

#include <fmt/format.h>

#include <set>

#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

constexpr double seconds_for_a_collective = 8e-3;

}  // namespace

std::string describe(const Config& config) {
  Strings words;
  for (const auto& [name, value] : config) {
    words.push_back(fmt::format("{}={}", without_prefix(name, "OMPI_MCA_"), value));
  }

  return words.empty() ? "the defaults" : join(words, " ");
}

Config difference(Config config, const Config& base) {
  std::erase_if(config, [&](const auto& setting) { return has(base, setting); });
  return config;
}

double Workload::mean_of(const std::vector<double>& figures) const {
  double sum = 0;
  double weights = 0;
  for (std::size_t index = 0; index < figures.size(); ++index) {
    sum += metrics.at(index).weight * figures[index];
    weights += metrics.at(index).weight;
  }

  return weights > 0 ? sum / weights : 0;
}

Workload message_workload(const std::string& name, const Placement& placement, Span span,
                          const std::vector<std::uint64_t>& sizes) {
  const bool is_on_node = span == Span::node;
  const auto chosen = !sizes.empty() ? sizes : parse_sizes(is_on_node ? "8,128,1k:64k,256k,1m,4m" : "8,2k,32k,128k,1m");
  Workload workload{.name = name,
                    .placement = placement,
                    .span = span,
                    .method = fmt::format("2 ranks {}: latency and streaming bandwidth from {} to {}",
                                          placement.hosts.size() > 1 ? "on two hosts" : "on one node",
                                          format_size(chosen.front()), format_size(chosen.back())),
                    .seconds = is_on_node ? 2.5e-3 : 8e-3,
                    .stream = span == Span::unknown_network ? Workload::Stream::bursts : Workload::Stream::one_buffer,
                    .notes_conditions = is_on_node};
  for (const auto bytes : chosen) {
    workload.metrics.push_back({"latency", bytes});
  }

  // Over a network, a stream of large messages takes long and says no more than one of them does.
  for (const auto bytes : chosen) {
    if (is_on_node || bytes < MiB || chosen.size() == 1) {
      workload.metrics.push_back({"bandwidth", bytes});
    }
  }

  return workload;
}

Workload fine_message_workload(const std::string& name, const Placement& placement, Span span, std::uint64_t largest,
                               const std::vector<std::uint64_t>& sizes) {
  std::set<std::uint64_t> all(sizes.begin(), sizes.end());
  for (const auto bytes : parse_sizes("8,64,512,1k:4m,3k:768k")) {
    if (bytes <= largest) {
      all.insert(bytes);
    }
  }

  const bool is_on_node = span == Span::node;
  Workload workload = message_workload(name, placement, span, {all.begin(), all.end()});
  workload.seconds = is_on_node ? 1.2e-3 : 2e-3;
  workload.is_timed_twice = true;
  workload.stream = Workload::Stream::fresh_data;
  workload.method += ", with fresh data";
  workload.notes_conditions = true;
  workload.warms_buffers = is_on_node;
  const auto streamed = parse_sizes("64,2k,8k,16k,32k,128k,512k");
  std::erase_if(workload.metrics, [&](const Metric& metric) {
    return metric.name == "bandwidth" && !has(streamed, metric.bytes) && !has(sizes, metric.bytes);
  });

  // Each doubling of the size counts alike.
  for (Metric& metric : workload.metrics) {
    const bool is_half_step = metric.bytes >= 2 * KiB && metric.bytes < MiB;
    if (!sizes.empty()) {
      metric.weight = has(sizes, metric.bytes) ? 1 : 0;
    } else if (metric.name == "latency" && !is_half_step) {
      metric.weight = 2;
    }
  }

  // Benchmarks such as osu_bw send like this. It flatters a copy by the kernel, so it must not decide.
  if (is_on_node) {
    for (const auto bytes : {64 * KiB, 256 * KiB, 2 * MiB}) {
      workload.metrics.push_back({one_buffer_bandwidth, bytes, 0, true});
    }
  }

  // An eager message is copied twice. That is free while the receiver's core has nothing else to do, as above, but not
  // when both ranks send at once.
  if (is_on_node) {
    for (const auto bytes : parse_sizes("256k:4m")) {
      workload.metrics.push_back({exchange_bandwidth, bytes, 0});
    }
  }

  return workload;
}

Workload collective_workload(const std::string& name, const Placement& placement, const std::vector<Metric>& metrics) {
  return {.name = name,
          .kind = Workload::Kind::collectives,
          .placement = placement,
          .metrics = metrics,
          .method = fmt::format(
              "{} ranks, the slowest rank's time for one call, results checked, with the rules as they are exported",
              placement.ranks),
          .seconds = seconds_for_a_collective};
}

double seconds_to_time_collective(double microseconds) {
  // The worker makes one call to check the result, two to size the loop if they fit, and then the loop.
  const double call = microseconds * 1e-6;
  return call < seconds_for_a_collective ? 4 * call + 2 * seconds_for_a_collective : 2.5 * call;
}

Workload command_workload(const std::string& name, const Strings& command, bool has_figure) {
  const std::string figure = has_figure ? "figure" : "wall time";
  return {.name = name,
          .kind = Workload::Kind::command,
          .metrics = {{figure}},
          .method = fmt::format("{} of `{}`", figure, join(command, " "))};
}

Workload application_workload(const std::string& name, const Strings& command, bool has_figure) {
  Workload workload = command_workload(name, command, has_figure);
  workload.kind = Workload::Kind::application;
  if (!has_figure) {
    workload.metrics = {{"run time"}};
    workload.method = fmt::format("time from MPI_Init to MPI_Finalize of `{}`", join(command, " "));
  }

  return workload;
}

}  // namespace ompitool
