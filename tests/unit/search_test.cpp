// The statistical rule on simulated launches, with the two-mode noise of a shared virtual machine.
#include "tests/support/simulation.hpp"

namespace ompitool {
namespace {

using TrueCosts = std::function<std::vector<double>(const Config&)>;

/// No costs mean a crash.
Climb simulated_climb(SimulatedRunner& runner, const TrueCosts& true_costs, const std::vector<Dimension>& dimensions,
                      double budget = 60, const ClimbOptions& options = {}) {
  runner.cost = [&](const Workload&, const Metric& metric, const Config& config) {
    const std::vector<double> costs = true_costs(config);
    return costs.empty() ? 0 : costs.at(metric.bytes);
  };
  Workload workload{"simulation"};
  for (std::size_t index = 0; index < true_costs({}).size(); ++index) {
    workload.metrics.push_back({"metric", index});
  }

  Search search(runner, workload, {}, budget);
  return climb(search, {}, dimensions, budget, options);
}

Dimension values(const std::string& name, int count) {
  Dimension dimension;
  for (int value = 1; value <= count; ++value) {
    dimension.push_back({{name, std::to_string(value)}});
  }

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

TEST_CASE("the interval holds over all looks together, on noise with two modes") {
  const Workload workload{.name = "w", .metrics = {{"a"}}};
  for (const auto& [looks, runs] : {std::pair{worker_looks, 6000}, {application_looks, 2000}}) {
    SimulatedRunner runner(7);
    runner.sees_mode = false;
    int false_gains = 0;
    int without_paying = 0;
    for (int run = 0; run < runs; ++run) {
      std::vector<double> gains;
      bool is_false = false;
      bool would_be_false = false;
      while (gains.size() < looks.most_pairs) {
        const double first = runner.measure(workload, {}, {}).costs[0];
        const double second = runner.measure(workload, {}, {}).costs[0];
        gains.push_back(std::log(first / second));

        // A bound above 0 needs most pairs to have gained; this spares the test most of its time.
        const auto losses = std::count_if(gains.begin(), gains.end(), [](double gain) { return gain < 0; });
        if (gains.size() >= looks.fewest_pairs && 5 * static_cast<std::size_t>(losses) <= 2 * gains.size()) {
          const double risk = looks.risk_at(gains.size(), gains.size() == looks.most_pairs);
          is_false = is_false || (risk > 0 && paired_interval(gains, risk).low > 0);
          would_be_false = would_be_false || paired_interval(gains, looks.risk).low > 0;
        }
      }

      false_gains += is_false ? 1 : 0;
      without_paying += would_be_false ? 1 : 0;
      runner.launches.clear();
    }

    CHECK(false_gains <= looks.risk * runs);
    CHECK(without_paying > 1.5 * looks.risk * runs);
  }
}

TEST_CASE("a gain is claimed only at a look, and the last look gets the risk that is left") {
  const Workload workload{.name = "w", .metrics = {{"a"}}};
  const auto ruling = [&](std::size_t pairs, bool last_look) {
    return judge(std::vector<TrialPair>(pairs, {{{1}}, {{0.5}}}), workload, {0, 1}, {}, last_look).outcome;
  };
  CHECK(ruling(8, false) == Ruling::undecided);
  CHECK(ruling(8, true) == Ruling::better);
  CHECK(ruling(9, false) == Ruling::better);
  CHECK(ruling(10, false) == Ruling::undecided);
  for (const Looks& looks : {worker_looks, application_looks}) {
    double spent = 0;
    for (std::size_t pairs = 1; pairs <= looks.most_pairs; ++pairs) {
      CHECK(spent + looks.risk_at(pairs, true) <= looks.risk + 1e-12);
      spent += looks.risk_at(pairs, false);
    }
  }
}

TEST_CASE("a parameter that cannot matter is recommended in at most 1 run in 20") {
  for (const bool sees_mode : {true, false}) {
    int alone = 0, riding = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
      SimulatedRunner runner(seed);
      runner.sees_mode = sees_mode;
      const auto costs = [](const Config& config) { return std::vector{config.contains("real") ? 0.3 : 1.0, 1.0}; };
      alone += simulated_climb(runner, costs, {values("idle", 4)}).steps.empty() ? 0 : 1;
      const Climb both = simulated_climb(runner, costs, {values("real", 1), values("idle", 4)}, runner.clock() + 60);
      riding += both.best.contains("idle") ? 1 : 0;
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
    SimulatedRunner runner(seed);
    const std::string chosen = value_or(simulated_climb(runner, costs, {values("eager", 4)}).best, "eager");
    found += chosen == "2" ? 1 : 0;
    CHECK(chosen != "3");
    CHECK(runner.clock() <= 60);
  }

  CHECK(found >= 36);
}

TEST_CASE("a value whose harm shows only at the last look gives way to the next best") {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    SimulatedRunner runner(seed);
    const auto costs = [&](const Config& config) {
      const std::string value = value_or(config, "eager");
      const auto launches = std::count_if(runner.launches.begin(), runner.launches.end(),
                                          [&](const auto& launch) { return launch.config == config; });
      return value == "2" ? std::vector{0.2, launches > 14 ? 1.5 : 1.0} : std::vector{value == "1" ? 0.5 : 1.0, 1.0};
    };
    CHECK(simulated_climb(runner, costs, {values("eager", 2)}, 90, {.thorough = true}).best == Config{{"eager", "1"}});
  }
}

TEST_CASE("too small a budget recommends nothing, and says why") {
  SimulatedRunner runner;
  const Climb reached = simulated_climb(
      runner, [](const Config& config) { return std::vector{config.empty() ? 1.0 : 0.1}; }, {values("real", 1)}, 5);
  CHECK(reached.steps.empty());
  CHECK(reached.out_of_time);
}

TEST_CASE("the mean gain goes by the metrics' weights") {
  const std::vector<TrialPair> pairs(8, {{{1, 1}}, {{0.25, 1}}});
  const Workload workload{.name = "w", .metrics = {{"a", 0, 1}, {"b", 0, 3}}};
  CHECK(std::abs(std::exp(judge(pairs, workload, {0, 2}, {}, true).gain.estimate) - std::sqrt(2.0)) < 1e-9);
}

TEST_CASE("a size that a change cannot touch neither drowns its gain nor hides a loss") {
  const Workload workload{.name = "w", .metrics = {{"moved"}, {"untouched"}, {"untouched too"}}};
  const auto judged = [&](const std::vector<double>& untouched_costs) {
    std::vector<TrialPair> pairs;
    for (std::size_t index = 0; index < 8; ++index) {
      const double cost = untouched_costs[index % untouched_costs.size()];
      pairs.push_back({{{1, 1, 1}}, {{0.9, cost, cost}}});
    }

    return judge(pairs, workload, {0, 3}, {.is_bystander = {false, true, true}}, true);
  };

  const Comparison noisy = judged({0.8, 1.25});
  CHECK(noisy.outcome == Ruling::better);
  CHECK(std::abs(std::exp(-3 * noisy.gain.estimate) - 0.9) < 1e-9);
  CHECK(judged({1.08}).outcome == Ruling::no_gain);
}

}  // namespace ompitool
