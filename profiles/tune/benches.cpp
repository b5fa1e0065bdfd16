// What one launch measures.
#include <fmt/ranges.h>
#include <regex.h>

#include <cmath>

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

constexpr const char* pairing = "interleaved launches, confirmed on fresh pairs";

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
    figure = std::strtod(
        line.substr(static_cast<std::size_t>(group.rm_so), static_cast<std::size_t>(group.rm_eo - group.rm_so)).c_str(),
        nullptr);
  }
  if (!figure || !(*figure > 0) || !std::isfinite(*figure))
    throw unavailable("--metric matches no number above 0 in the command's output: {}", excerpt(output));
  return *figure;
}

}  // namespace

Bench point_to_point_bench(Tuner& tuner, const std::string& name, const Strings& hosts, bool across_network) {
  std::vector<std::uint64_t> sizes = parse_sizes(across_network ? "8,2k,32k,128k,1m" : "8,128,1k:64k,256k,1m,4m");
  if (!tuner.request.sizes.empty()) sizes = tuner.request.sizes;
  Bench bench{name,
              fmt::format("2 ranks {}: latency and streaming bandwidth from {} to {}; {}",
                          across_network ? "on two hosts" : "on one node", format_size(sizes.front()),
                          format_size(sizes.back()), pairing),
              {},
              {}};
  for (const char* metric : {"latency", "bandwidth"})
    for (const auto bytes : sizes)
      if (!across_network || metric[0] == 'l' || bytes < MiB || sizes.size() == 1)
        bench.metrics.push_back({metric, bytes});
  const auto streamed = static_cast<long>(bench.metrics.size() - sizes.size());
  bench.run = [&tuner, hosts, sizes, streamed, across_network](const Config& config, bool first, double timeout) {
    Job job(tuner.worker(), tuner.shape(hosts, 2, config, timeout));
    Trial trial;
    std::vector<double> readings;
    const auto read_condition = [&] {
      if (!across_network) readings.push_back(job.ask("cacheline").value("microseconds", 0.0));
    };
    read_condition();
    for (const bool streams : {false, true}) {
      // Echoing keeps the payload fresh, as an application's is; a reused buffer would flatter single copy.
      const Json reply =
          job.ask(fmt::format("p2p send {} {} {} 0 {}", streams ? "bandwidth reuse" : "latency echo",
                              first && !streams ? 1 : 0, across_network ? 8000 : 2500,
                              fmt::join(sizes.begin(), streams ? sizes.begin() + streamed : sizes.end(), " ")));
      for (const auto& size : reply.at("sizes")) {
        if (size.at("wrong_byte") >= 0)
          throw unavailable("a message of {} bytes arrived wrong", to_text(size.at("bytes")));
        trial.costs.push_back(std::max(size.at("median").get<double>(), 1e-3));
      }
      read_condition();
    }
    if (!readings.empty()) trial.condition = condition_of(readings);
    if (first) tuner.require_in_effect(job, config);
    job.finish();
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
          fmt::format("{} of `{}`; {}", figure, join(request.command, " "), pairing),
          {{figure}},
          [&tuner, &request, pattern](const Config& config, bool first, double timeout) {
            // The user's job cannot tell us what is in effect, so the worker does.
            if (first && !config.empty() && tuner.mpi.is_open_mpi() &&
                !(request.worker.empty() && tuner.mpi.program("mpicc").empty())) {
              Job job(tuner.worker(), tuner.shape({}, 1, config, 60));
              tuner.require_in_effect(job, config);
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

Bench collective_bench(Tuner& tuner, int ranks, const std::vector<Metric>& metrics) {
  return {
      fmt::format("coll on {} ranks", ranks),
      fmt::format("{} ranks, the slowest rank's time for one call, results checked, with the rules file itself; {}",
                  ranks, pairing),
      metrics, [&tuner, ranks, metrics](const Config& config, bool, double timeout) {
        Job job(tuner.worker(), tuner.shape(tuner.hosts(), ranks, config, timeout));
        Trial trial;
        for (const auto& metric : metrics) {
          const Json time =
              job.ask(fmt::format("collective {} -1 0 0 8000 {}", metric.name, metric.bytes)).at("microseconds").at(0);
          if (!time.is_number())
            throw unavailable("{} of {}: {}", metric.name, format_size(metric.bytes), scalar_text(time));
          trial.costs.push_back(time);
        }
        job.finish();
        return trial;
      }};
}

std::pair<Config, Owned<fs::path>> with_rules(const Config& base, const CollectiveRules& rules) {
  const std::string text = format_rules_file(rules);
  // Beside the worker, where every node sees it.
  Owned<fs::path> file(new fs::path(cache_folder() / ("trial-" + cache_key({}, text) + ".rules")),
                       [](fs::path* path) { unlink(std::unique_ptr<fs::path>(path)->c_str()); });
  write_atomically(*file, text);
  Config config = merged(
      base, {{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"}, {"OMPI_MCA_coll_tuned_dynamic_rules_filename", *file}});
  return {std::move(config), std::move(file)};
}

}  // namespace ompitool
