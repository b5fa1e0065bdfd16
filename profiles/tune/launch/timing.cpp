#include "profiles/tune/launch/timing.hpp"

#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

double condition_of(const std::vector<double>& readings) {
  const auto [lowest, highest] = std::minmax_element(readings.begin(), readings.end());
  return *highest > 2.5 * *lowest ? -1 : mean(readings);
}

std::vector<std::uint64_t> sizes_of(const Workload& workload, const std::string& metric_name) {
  std::vector<std::uint64_t> sizes;
  for (const auto& metric : workload.metrics) {
    if (metric.name == metric_name) {
      sizes.push_back(metric.bytes);
    }
  }

  return sizes;
}

/// The worker's word for it.
const char* mode_of(Workload::Stream stream) {
  if (stream == Workload::Stream::fresh_data) {
    return "rally";
  }

  return stream == Workload::Stream::bursts ? "bursts" : "bandwidth";
}

/// One cost for each metric. It adds its readings of the cache line, if the workload wants them.
std::vector<double> time_one_pass(Job& job, const Workload& workload, bool checks_data, std::vector<double>& readings) {
  // Echoing keeps the payload fresh, as an application's is; a reused buffer would flatter single copy.
  const std::vector<MessageTest> tests = {
      {.payload = "echo", .sizes = sizes_of(workload, "latency"), .seconds = workload.seconds, .verify = checks_data},
      {.mode = mode_of(workload.stream), .sizes = sizes_of(workload, "bandwidth"), .seconds = workload.seconds},
      {.mode = "bandwidth", .sizes = sizes_of(workload, one_buffer_bandwidth), .seconds = workload.seconds},
      {.mode = "exchange",
       .payload = "touch",
       .sizes = sizes_of(workload, exchange_bandwidth),
       .seconds = workload.seconds}};

  std::vector<double> costs;
  for (const MessageTest& test : tests) {
    if (test.sizes.empty()) {
      continue;
    }

    for (const auto& size : job.time_messages(test)) {
      if (size.wrong_byte) {
        throw unavailable("a message of {} bytes arrived wrong", size.bytes);
      }

      costs.push_back(std::max(size.microseconds.median, 1e-3));
    }

    if (workload.notes_conditions) {
      readings.push_back(job.time_cache_line());
    }
  }

  return costs;
}

/// The better one, unless the first was several times slower: that is the setting's own cost of cold buffers.
double cost_of_two_passes(double first, double second) {
  return first > 3 * second ? first : std::min(first, second);
}

}  // namespace

Trial time_messages(Job& job, const Workload& workload, bool checks_data) {
  // The first touch of each page is a fault, which a long job pays once and a short measurement would pay throughout.
  // Buffers beyond the usual 8 KiB stay cold, as they are in the benchmark by which a user will check the result.
  if (workload.warms_buffers) {
    job.time_messages({.sizes = {KiB, 4 * KiB, 8 * KiB}, .iterations = 600});
  }

  std::vector<double> readings;
  if (workload.notes_conditions) {
    readings.push_back(job.time_cache_line());
  }

  Trial trial{time_one_pass(job, workload, checks_data, readings)};
  if (workload.is_timed_twice) {
    const std::vector<double> again = time_one_pass(job, workload, false, readings);
    std::transform(trial.costs.begin(), trial.costs.end(), again.begin(), trial.costs.begin(), cost_of_two_passes);
  }

  if (!readings.empty()) {
    trial.condition = condition_of(readings);
  }

  return trial;
}

Trial time_collectives(Job& job, const Workload& workload) {
  Trial trial;
  for (const auto& metric : workload.metrics) {
    const CollectiveTiming timing = job.time_collective({metric.name, metric.bytes, workload.seconds});
    if (timing.result != CallResult::right) {
      throw unavailable("{} of {}: {}", metric.name, format_size(metric.bytes), name_of(timing.result));
    }

    trial.costs.push_back(timing.microseconds);
  }

  return trial;
}

Trial time_calls(Job& job, const Workload& workload) {
  std::vector<double> readings;
  if (workload.notes_conditions) {
    readings.push_back(job.time_cache_line());
  }

  Trial trial;
  double seconds = 0;
  for (const CollectiveTiming& timing : job.replay(workload.calls)) {
    const ReplayedCall& call = workload.calls.at(trial.costs.size());
    if (timing.result != CallResult::right) {
      throw unavailable("{} of {}: {}", call.pattern, format_size(call.bytes), name_of(timing.result));
    }

    trial.costs.push_back(std::max(timing.microseconds, 1e-3));
    seconds += 1e-6 * call.count * trial.costs.back();
  }

  if (workload.kind == Workload::Kind::mix) {
    trial.costs = {seconds};
  }
  if (workload.notes_conditions) {
    readings.push_back(job.time_cache_line());
    trial.condition = condition_of(readings);
  }
  if (workload.notes_memory) {
    trial.memory_bytes = job.memory();
  }

  return trial;
}

Trial time_algorithm(Job& job, const Workload& workload, const Config& choice) {
  const Metric& metric = workload.metrics.at(0);
  const CollectiveTiming timing =
      job.time_collective({metric.name, metric.bytes, workload.seconds, std::stoi(choice.at("algorithm")),
                           std::stoull(choice.at("fanout")), std::stoull(choice.at("segment"))});
  return timing.result == CallResult::right ? Trial{{timing.microseconds}} : Trial{.failure = name_of(timing.result)};
}

}  // namespace ompitool
