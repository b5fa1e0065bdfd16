#include "profiles/tune/trial_rules.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

constexpr int no_such_algorithm = 99;
constexpr double timing_microseconds = 8000;

Json time_as_configured(Job& job, const std::string& collective, std::uint64_t bytes, double microseconds) {
  return time_collective(job, {.collective = collective, .algorithm = -1}, bytes, microseconds);
}

}  // namespace

Json time_collective(Job& job, const CollectiveRule& choice, std::uint64_t bytes, double microseconds) {
  const CollectiveTiming timing = job.time_collective(
      {choice.collective, bytes, microseconds / 1e6, choice.algorithm, choice.fanout, choice.segment});
  return timing.result == CallResult::right ? Json(timing.microseconds) : Json(timing.result);
}

TrialRules::TrialRules(const CollectiveRules& rules) {
  if (rules.empty()) return;
  const fs::path path = cached_rules_path("trial-", rules);
  for (const auto& [file, text] : rules_files(path, rules)) {
    files_.emplace_back(new fs::path(file), [](fs::path* own) { unlink(std::unique_ptr<fs::path>(own)->c_str()); });
    write_atomically(file, text);
  }
  settings_ = rules_settings(path, rules);
}

Firing try_firing(Tuner& tuner, JobShape job_shape, CollectiveRules rules) {
  for (auto& rule : rules) rule.algorithm = no_such_algorithm;
  const std::string key = fmt::format("fire {} on {}", cached_rules_path("", rules).stem().string(), job_shape.ranks);
  const Json seen = tuner.journal->remember(key, [&] {
    const double start = now_seconds();
    const TrialRules trial(rules);
    job_shape.settings = merged(job_shape.settings, trial.settings());
    Job job(tuner.worker(), job_shape);
    Json fired = Json::array();
    for (const auto& rule : rules) {
      // The worker rounds a size up to whole elements on every rank.
      const std::uint64_t inside = std::min(rule.max_bytes, std::max<std::uint64_t>(rule.min_bytes, 4));
      fired.push_back(time_as_configured(job, rule.collective, inside, 0) == "refused");
    }
    job.finish(true);
    return Json{{"fired", fired}, {"seconds", now_seconds() - start}};
  });
  return {seen.at("fired"), seen.at("seconds")};
}

Bench collective_bench(Tuner& tuner, int ranks, const std::vector<Metric>& metrics, const Config& pinned) {
  return {
      fmt::format("coll on {} ranks", ranks),
      fmt::format("{} ranks, the slowest rank's time for one call, results checked, with the rules file itself", ranks),
      metrics, [&tuner, ranks, metrics, pinned](const Config& config, bool, double timeout) {
        Job job(tuner.worker(), tuner.shape(tuner.hosts(), ranks, merged(pinned, config), timeout));
        Trial trial;
        for (const auto& metric : metrics) {
          const Json time = time_as_configured(job, metric.name, metric.bytes, timing_microseconds);
          if (!time.is_number())
            throw unavailable("{} of {}: {}", metric.name, format_size(metric.bytes), scalar_text(time));
          trial.costs.push_back(time);
        }
        job.finish(config == tuner.best);
        return trial;
      }};
}

double seconds_to_time_collective(double microseconds) {
  // The worker makes one call to check the result, two to size the loop if they fit, and then the loop.
  return 1e-6 * (microseconds < timing_microseconds ? 4 * microseconds + 2 * timing_microseconds : 2.5 * microseconds);
}

}  // namespace ompitool
