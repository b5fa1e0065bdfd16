// The statistical rule on simulated launches, with the two-mode noise of a shared virtual machine.
#include "profiles/tune/search.hpp"

#include <cmath>

#include "tests/support/testing.hpp"

namespace ompitool {
namespace {

struct Simulation {
  std::function<std::vector<double>(const Config&)> true_costs;
  std::mt19937 random;
  /// Whether a launch can tell which mode it ran in.
  bool sees_mode = true;
  double clock = 0;
  bool slow = false;

  Climb climb(const std::vector<Dimension>& dimensions, double budget = 60) {
    const auto measure = [&](const Config& config) {
      clock += 0.4;
      if (random() % 8 == 0) slow = !slow;
      Trial trial{true_costs(config), sees_mode ? (slow ? 0.27 : 0.07) : 0};
      const double launch = std::lognormal_distribution(0.0, 0.04)(random) * (slow ? 2.2 : 1);
      for (double& cost : trial.costs) cost *= launch * std::lognormal_distribution(0.0, 0.04)(random);
      if (trial.costs.empty()) trial.failure = "crashed";
      return trial;
    };
    return Search({measure, [&] { return clock; }}, budget, random()).climb({}, dimensions, budget);
  }
};

Dimension values(const std::string& name, int count) {
  Dimension dimension;
  for (int value = 1; value <= count; ++value) dimension.push_back({{name, std::to_string(value)}});
  return dimension;
}

}  // namespace

TEST_CASE("summaries use every sample") {
  std::vector<std::uint64_t> samples(1000);
  std::iota(samples.rbegin(), samples.rend(), 1);
  const Summary summary = summarise(samples, 1);
  CHECK(std::vector{summary.min, summary.median, summary.mean, summary.p99, summary.p99_9, summary.max} ==
        std::vector{1.0, 500.0, 500.5, 990.0, 999.0, 1000.0});
}

TEST_CASE("the interval agrees with Wilcoxon's table") {
  // With 10 pairs the two-sided 5% critical sum is 8, so the bounds are the 9th Walsh averages from each end.
  const Interval interval = paired_interval({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 0.025);
  CHECK(std::vector{interval.low, interval.estimate, interval.high} == std::vector{3.0, 5.5, 8.0});
  CHECK(std::isinf(paired_interval({1, 2, 3, 4, 5, 6, 7}, 0.005).low));
}

TEST_CASE("a parameter that cannot matter is recommended in at most 1 run in 20") {
  for (const bool sees_mode : {true, false}) {
    int alone = 0, riding = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
      alone += Simulation{[](const Config&) {
                            return std::vector{1.0, 1.0};
                          },
                          std::mt19937(seed), sees_mode}
                       .climb({values("idle", 4)})
                       .steps.empty()
                   ? 0
                   : 1;
      const auto costs = [](const Config& config) { return std::vector{config.contains("real") ? 0.3 : 1.0, 1.0}; };
      riding += Simulation{costs, std::mt19937(seed), sees_mode}
                        .climb({values("real", 1), values("idle", 4)})
                        .best.contains("idle")
                    ? 1
                    : 0;
    }
    CHECK(alone <= 5);
    CHECK(riding <= 5);
  }
}

TEST_CASE("a real gain is found, a harmful or crashing value is not, and the budget holds") {
  const auto costs = [](const Config& config) {
    const std::map<std::string, std::vector<double>> by_value = {
        {"", {1, 1, 1}}, {"1", {0.8, 1, 1}}, {"2", {0.4, 1, 1}}, {"3", {0.1, 1, 1.5}}, {"4", {}}};
    return by_value.at(value_or(config, "eager"));
  };
  int found = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Simulation simulation{costs, std::mt19937(seed)};
    const std::string chosen = value_or(simulation.climb({values("eager", 4)}).best, "eager");
    found += chosen == "2" ? 1 : 0;
    CHECK(chosen != "3");
    CHECK(simulation.clock <= 60);
  }
  CHECK(found >= 36);
}

TEST_CASE("too small a budget recommends nothing, and says why") {
  const Climb climb =
      Simulation{[](const Config& config) { return std::vector{config.empty() ? 1.0 : 0.1}; }, std::mt19937(1)}.climb(
          {values("real", 1)}, 5);
  CHECK(climb.steps.empty());
  CHECK(climb.out_of_time);
}

}  // namespace ompitool
