// What one launch measures.
#include <fmt/ranges.h>
#include <regex.h>

#include <cmath>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

double condition_of(const std::vector<double>& readings) {
  const auto [lowest, highest] = std::minmax_element(readings.begin(), readings.end());
  return *highest > 2.5 * *lowest ? -1 : mean(readings);
}

double figure_in(const std::string& output, const regex_t& pattern) {
  std::optional<double> figure;
  for (const auto& line : lines_of(output)) {
    std::array<regmatch_t, 2> groups{};
    if (regexec(&pattern, line.c_str(), groups.size(), groups.data(), 0) != 0) continue;
    const regmatch_t& group = groups[groups[1].rm_so >= 0 ? 1 : 0];
    const auto start = static_cast<std::size_t>(group.rm_so), end = static_cast<std::size_t>(group.rm_eo);
    // "[0-9.]+" stops before the exponent of 9.0e-01.
    const bool has_exponent = glob_matches("[eE][-+0-9]*", line.substr(end));
    figure = std::strtod(line.substr(start, has_exponent ? std::string::npos : end - start).c_str(), nullptr);
  }
  if (!figure || !(*figure > 0) || !std::isfinite(*figure))
    throw unavailable("--metric matches no number above 0 in the command's output: {}", excerpt(output));
  return *figure;
}

}  // namespace

Bench point_to_point_bench(Tuner& tuner, const std::string& name, const Strings& hosts, Span span,
                           const Config& pinned) {
  const bool across_network = span != Span::node;
  const char* streaming = span == Span::unknown_network ? "bursts" : "bandwidth";
  std::vector<std::uint64_t> sizes = parse_sizes(across_network ? "8,2k,32k,128k,1m" : "8,128,1k:64k,256k,1m,4m");
  if (!tuner.request.sizes.empty()) sizes = tuner.request.sizes;
  Bench bench{name,
              fmt::format("2 ranks {}: latency and streaming bandwidth from {} to {}",
                          across_network ? "on two hosts" : "on one node", format_size(sizes.front()),
                          format_size(sizes.back())),
              {},
              {}};
  for (const char* metric : {"latency", "bandwidth"})
    for (const auto bytes : sizes)
      if (!across_network || metric[0] == 'l' || bytes < MiB || sizes.size() == 1)
        bench.metrics.push_back({metric, bytes});
  const auto streamed = static_cast<long>(bench.metrics.size() - sizes.size());
  bench.run = [&tuner, hosts, sizes, streamed, across_network, streaming, pinned](const Config& config, bool first,
                                                                                  double timeout) {
    Job job(tuner.worker(), tuner.shape(hosts, 2, merged(pinned, config), timeout));
    Trial trial;
    std::vector<double> readings;
    const auto read_condition = [&] {
      if (!across_network) readings.push_back(job.time_cache_line());
    };
    read_condition();
    for (const bool streams : {false, true}) {
      // Echoing keeps the payload fresh, as an application's is; a reused buffer would flatter single copy.
      for (const auto& size : job.time_messages({.mode = streams ? streaming : "latency",
                              .payload = streams ? "reuse" : "echo",
                              .sizes = {sizes.begin(), streams ? sizes.begin() + streamed : sizes.end()},
                              .seconds = across_network ? 8e-3 : 2.5e-3,
                              .verify = first && !streams})) {
        if (size.wrong_byte) throw unavailable("a message of {} bytes arrived wrong", size.bytes);
        trial.costs.push_back(std::max(size.microseconds.median, 1e-3));
      }
      read_condition();
    }
    if (!readings.empty()) trial.condition = condition_of(readings);
    if (first) tuner.require_in_effect(job, config);
    job.finish(config == tuner.best);
    return trial;
  };
  return bench;
}

Bench command_bench(Tuner& tuner, const std::string& name) {
  const TuneRequest& request = tuner.request;
  std::shared_ptr<regex_t> pattern;
  if (!request.metric.empty()) {
    auto compiled = std::make_unique<regex_t>();
    if (regcomp(compiled.get(), request.metric.c_str(), REG_EXTENDED) != 0)
      throw bad_input("--metric '{}' is not an extended regular expression; write one such as 'time: ([0-9.]+)'",
                      request.metric);
    pattern = {compiled.release(), [](regex_t* expression) { regfree(std::unique_ptr<regex_t>(expression).get()); }};
  }
  if (!find_program(request.command[0]))
    throw bad_input("cannot run {}: it is not a program, or not on the PATH", request.command[0]);
  const std::string figure = pattern ? "figure" : "wall time";
  return {name,
          fmt::format("{} of `{}`", figure, join(request.command, " ")),
          {{figure}},
          [&tuner, &request, pattern](const Config& config, bool first, double timeout) {
            // The user's job cannot tell us what is in effect, so the worker does.
            if (first && config != tuner.best && (series_of(tuner.mpi) != nullptr) &&
                !(request.worker.empty() && tuner.mpi.program("mpicc").empty())) {
              Job job(tuner.worker(), tuner.shape({}, 2, config, 60));
              tuner.require_in_effect(job, config, true);
              job.finish();
            }
            const Command command{request.command, merged(merged(current_environment(), tuner.resets), config)};
            const double start = now_seconds();
            const Outcome outcome = run(command, timeout);
            const double seconds = now_seconds() - start;
            if (!outcome.ok()) {
              const std::string printed = outcome.output + outcome.errors;
              throw unavailable("{} {}\n{}", request.command[0],
                                Outcome{outcome.exit_code, outcome.signal, outcome.timed_out, "", ""}.describe(),
                                trim(printed.substr(printed.size() - std::min<std::size_t>(printed.size(), 2000))));
            }
            const double cost = pattern ? figure_in(outcome.output + outcome.errors, *pattern) : seconds;
            return Trial{{request.higher_is_better ? 1 / cost : cost}};
          }};
}

}  // namespace ompitool
