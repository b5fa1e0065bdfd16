// The stages of tune on a simulated runner.
#include "tests/support/simulation.hpp"

namespace ompitool {
namespace {

std::uint64_t number_set(const Config& config, const std::string& variable, std::uint64_t fallback) {
  return config.contains(variable) ? std::stoull(config.at(variable)) : fallback;
}

/// Messages below an eager limit take a third of the time.
double cost_by_eager_limits(const Workload& workload, const Metric& metric, const Config& config) {
  const bool between_nodes = workload.placement.hosts.size() > 1;
  const std::uint64_t limit = between_nodes ? number_set(config, "OMPI_MCA_btl_tcp_eager_limit", 65536)
                                            : number_set(config, "OMPI_MCA_btl_vader_eager_limit",
                                                         number_set(config, "OMPI_MCA_btl_sm_eager_limit", 4096));
  return metric.bytes < limit ? 1 : 3;
}

}  // namespace

TEST_CASE("each stage measures on top of what the stages before it kept") {
  SimulatedSite site({"n1", "n2"});
  site.request.stages = {"shm", "tcp"};
  site.request.fixed = {{"OMPI_MCA_btl_tcp_if_include", "eth0"}};
  site.runner.cost = cost_by_eager_limits;
  const Tuning tuning = site.tune(300);

  REQUIRE(names_of_stages(tuning) == Strings{"shm", "tcp"});
  const Config& kept = tuning.stages[0].report.settings;
  REQUIRE(kept.contains("OMPI_MCA_btl_vader_eager_limit"));
  std::size_t later_launches = 0;
  for (const auto& launch : site.runner.launches) {
    CHECK(launch.config.contains("OMPI_MCA_btl_tcp_if_include"));
    if (launch.workload != "tcp") {
      continue;
    }

    ++later_launches;
    CHECK(difference(kept, launch.config).empty());
  }

  CHECK(later_launches > 0);
  CHECK(tuning.best == merged(merged(site.request.fixed, kept), tuning.stages[1].report.settings));
  CHECK(tuning.best.contains("OMPI_MCA_btl_tcp_eager_limit"));
}

TEST_CASE("the search space takes the installed series' names, and raises what a value needs") {
  SimulatedSite site({}, 1, "5.0.8");
  site.runner.cost = cost_by_eager_limits;
  const StageResult shm = site.tune(120).stages.at(0);
  CHECK(shm.report.settings ==
        Config{{"OMPI_MCA_btl_sm_eager_limit", "65664"}, {"OMPI_MCA_btl_sm_max_send_size", "65664"}});
  CHECK(shm.evidence.at("btl_sm_eager_limit").measured.memory_cost.value().bytes_per_rank == 8 * (65664 - 4096));
}

TEST_CASE("the defaults are called best only of the variables that were searched") {
  SimulatedSite site;
  const Tuning whole = site.tune(300);
  CHECK(whole.stages.at(0).report.outcome == StageOutcome::defaults);
  CHECK(has(whole.stages.at(0).report.variables, "btl_vader_fbox_size"));
  CHECK(mentions(why_not_checked(whole, "tcp stage"), "two hosts"));

  SimulatedSite hurried;
  const Tuning part = hurried.tune(8);
  CHECK(part.stages.at(0).report.outcome == StageOutcome::out_of_time);
  CHECK(!has(part.stages.at(0).report.variables, "btl_vader_fbox_size"));
  CHECK(why_not_checked(part, "btl_vader_fbox_size") == "the budget ran out");
}

TEST_CASE("a stage with no candidate claims nothing") {
  SimulatedSite site({"n1", "n2"});
  site.request.stages = {"transport"};
  const Tuning tuning = site.tune(60);
  CHECK(tuning.stages.at(0).report.outcome == StageOutcome::nothing_to_try);
  CHECK(!why_not_checked(tuning, "transport stage").empty());
}

TEST_CASE("a path that no stage can tune is a warning, not a silent success") {
  SimulatedSite site;
  site.runner.path = [](auto&&...) { return MpiPath{.pml = "cm", .mtl = "psm2"}; };
  const StageResult only = site.tune(60).stages.at(0);
  CHECK(only.report.outcome == StageOutcome::skipped);
  CHECK(mentions(only.findings.at(0).evidence, "mtl psm2"));
}

TEST_CASE("two parameters that help only together are found") {
  SimulatedSite site;
  site.request.parameters = {"btl_vader_fbox_max=64", "btl_vader_fbox_threshold=4"};
  site.runner.cost = [](const Workload&, const Metric&, const Config& config) {
    return config.contains("OMPI_MCA_btl_vader_fbox_max") && config.contains("OMPI_MCA_btl_vader_fbox_threshold") ? 0.5
                                                                                                                  : 1;
  };
  CHECK(site.tune(60).best.size() == 2);
}

TEST_CASE("a collective rule is kept where it wins and fires") {
  for (const bool fires : {true, false}) {
    SimulatedSite site({"n1", "n2", "n3", "n4"});
    site.request.stages = {"coll"};
    site.request.sizes = {262144};
    site.runner.rules_fire = fires;
    site.runner.cost = [](const Workload&, const Metric& metric, const Config& config) {
      return metric.name == "allreduce" && (value_or(config, "algorithm") == "4" || config.contains("rules")) ? 50.0
                                                                                                              : 100.0;
    };
    const StageResult stage = site.tune(300).stages.at(0);
    CHECK(stage.report.outcome == (fires ? StageOutcome::improved : StageOutcome::skipped));
    CHECK(stage.rules.empty() == !fires);
    for (const auto& rule : stage.rules) {
      CHECK(std::tuple(rule.collective, rule.algorithm, rule.min_ranks, rule.max_ranks) ==
            std::tuple("allreduce", 4, 4U, 4U));
    }
  }
}

TEST_CASE("the stages together keep to the budget") {
  for (const double seconds : {5, 20, 60, 200}) {
    SimulatedSite site({"n1", "n2"});
    site.runner.cost = cost_by_eager_limits;
    site.tune(seconds);
    CHECK(site.runner.clock() <= seconds);
  }
}

}  // namespace ompitool
