// What a site's profile must survive beyond the two ranks that found it, and the algorithms of other MPIs.
#include "libcore/base/units.hpp"
#include "libcore/findings/finding.hpp"
#include "libcore/mpi/launch.hpp"
#include "libcore/mpis/intelmpi/adjust.hpp"
#include "tests/support/simulation.hpp"

namespace ompitool {
namespace {

constexpr const char* shm_eager_limit = "OMPI_MCA_btl_vader_eager_limit";

/// Every collective has the algorithms "fast" and "slow".
class TwoAlgorithms final : public AlgorithmLibrary {
 public:
  [[nodiscard]] Strings algorithms_of(const std::string& /*collective*/, std::uint64_t /*ranks*/) const override {
    return {"fast", "slow"};
  }
  [[nodiscard]] std::string variable_for(const std::string& collective) const override { return collective; }
  [[nodiscard]] AlgorithmSettings settings_for(const CollectiveRules& /*rules*/,
                                               const fs::path& /*file*/) const override {
    return {};
  }
  [[nodiscard]] bool knows_ranks_per_node() const override { return true; }
};

void give_cores(SimulatedSite& site, int cores) {
  site.node.processors.emplace().cores = cores;
}

bool has_finding(const StageResult& stage, FindingId id) {
  return find_by(stage.findings, &Finding::id, id) != nullptr;
}

}  // namespace

TEST_CASE("a value that harms a full node gives way to one that does not, whose memory is measured") {
  SimulatedSite site;
  give_cores(site, 16);
  const auto limit_in = [](const Config& config) { return std::stoull(value_or(config, shm_eager_limit, "4096")); };
  site.runner.memory = [&](const Config& config) { return static_cast<std::int64_t>(100 * limit_in(config)); };
  site.runner.cost = [&](const Workload& workload, const Metric& metric, const Config& config) {
    if (workload.placement.ranks == 16 && limit_in(config) > 40'000) {
      return 5.0;
    }

    return metric.bytes < limit_in(config) ? 1.0 : 3.0;
  };
  const StageResult stage = site.tune(300).stages.at(0);
  const std::uint64_t kept = limit_in(stage.report.settings);
  CHECK((kept > 4096 && kept < 40'000));
  CHECK(mentions(stage.report.rejected.at(0).reason, "on a full node"));
  CHECK(stage.report.full_node.value().where == "with 16 ranks, one on each core");
  CHECK(stage.evidence.at("btl_vader_eager_limit").measured.memory_cost.value().measured_bytes_per_node ==
        100 * (kept - 4096));
}

TEST_CASE("no setting is kept for a site without its trial on a full node") {
  int kept = 0;
  for (int seconds = 10; seconds <= 60; seconds += 5) {
    SimulatedSite site;
    give_cores(site, 16);
    site.runner.cost = [](const Workload&, const Metric&, const Config& config) {
      return config.contains(shm_eager_limit) ? 1 : 3;
    };
    const StageReport report = site.tune(seconds).stages.at(0).report;
    CHECK(report.settings.empty() == !report.full_node);
    CHECK(site.runner.clock() <= seconds);
    kept += report.settings.empty() ? 0 : 1;
  }

  CHECK((kept > 0 && kept < 11));
}

TEST_CASE("a rule that would harm a larger job's communicator within a node is dropped, or the result says it may") {
  for (const int cores : {2, 16}) {
    SimulatedSite site({"n1", "n2", "n3", "n4"});
    give_cores(site, cores);
    site.request.stages = {"coll"};
    site.request.sizes = {256 * KiB};
    site.runner.cost = [](const Workload& workload, const Metric& metric, const Config& config) {
      const bool is_ring =
          value_or(config, "algorithm") == "4" || mentions(value_or(config, "rules"), "allreduce=ring");
      return metric.name != "allreduce" || !is_ring ? 100.0 : workload.placement.hosts.size() > 1 ? 50.0 : 200.0;
    };
    const StageResult stage = site.tune(300).stages.at(0);
    CHECK(stage.rules.empty() == (cores == 16));
    CHECK(has_finding(stage, "tune.rule-scope") == (cores == 2));
  }
}

TEST_CASE("rules whose confirmation fails say nothing for the defaults") {
  SimulatedSite site({"n1", "n2", "n3", "n4"});
  site.request.stages = {"coll"};
  site.runner.cost = [](const Workload&, const Metric&, const Config& config) {
    return config.contains("rules") ? 0.0 : value_or(config, "algorithm") == "2" ? 50.0 : 100.0;
  };
  CHECK(site.tune(300).stages.at(0).report.outcome == StageOutcome::no_candidate_ran);
}

TEST_CASE("a library that reads its choice at the start gets a rule for the sizes where an algorithm wins") {
  SimulatedSite site({"n1", "n2", "n3", "n4"});
  site.algorithms = std::make_unique<TwoAlgorithms>();
  site.request.stages = {"coll"};
  site.request.ranks = {8};
  site.runner.sees_mode = site.runner.has_two_modes = false;
  site.runner.cost = [](const Workload&, const Metric& metric, const Config& config) {
    const bool is_fast = mentions(value_or(config, "rules"), metric.name + "=fast");
    return !is_fast || metric.name != "bcast" ? 100.0 : metric.bytes >= 64 * KiB ? 50.0 : 150.0;
  };
  const StageResult stage = site.tune(600).stages.at(0);
  REQUIRE(!stage.rules.empty());
  for (const CollectiveRule& rule : stage.rules) {
    CHECK(std::tuple(rule.collective, rule.algorithm_name, rule.min_ranks, rule.ranks_per_node) ==
          std::tuple("bcast", "fast", 8U, 2U));
    CHECK(rule.min_bytes >= 64 * KiB);
  }

  CHECK(!has_finding(stage, "tune.rule-scope"));
}

TEST_CASE("Intel MPI gets one chain of algorithms for all sizes") {
  SimulatedSite site({"n1", "n2", "n3", "n4"});
  site.algorithms = std::make_unique<IntelAlgorithms>(StringMap{{"I_MPI_ADJUST_BCAST", "1"}});
  site.request.stages = {"coll"};
  site.request.sizes = {2 * MiB};
  site.runner.sees_mode = site.runner.has_two_modes = false;
  site.runner.cost = [](const Workload&, const Metric& metric, const Config& config) {
    const std::string choice = between(";" + value_or(config, "rules"), ";" + metric.name + "=", "\n");
    const bool is_long = metric.bytes >= MiB;
    if (choice.empty()) {
      return 100.0;
    }

    const bool is_right = choice.starts_with("1:0-1048575;8;") || choice == (is_long ? "8;" : "1;");
    return metric.name != "allreduce" || !is_right ? 200.0 : is_long ? 50.0 : 100.0;
  };
  const StageResult stage = site.tune(900).stages.at(0);
  REQUIRE(stage.rules.size() == 1);
  CHECK(site.algorithms->settings_for(stage.rules, "").variables ==
        StringMap{{"I_MPI_ADJUST_ALLREDUCE", "1:0-1048575;8"}});
  CHECK(!has(stage.report.variables, "I_MPI_ADJUST_BCAST"));
  CHECK(has_finding(stage, "tune.rule-scope"));
}

TEST_CASE("ranks must be on the hosts asked for, under whatever names") {
  const JobShape shape{.ranks = 3, .hosts = {"n2", "n1"}};
  CHECK(misplacement(shape, {"n2.cluster", "n2.cluster", "N1"}).empty());
  CHECK(misplacement({.hosts = {"n1-ib", "10.0.0.2"}}, {"n1", "n2"}).empty());
  CHECK(misplacement(shape, {"n1", "n1", "n2"}) == "rank 0 ran on n1, not on n2");
  CHECK(misplacement(shape, {"n2", "n1", "n1"}) == "rank 1 ran on n1, not on n2");
  CHECK(mentions(misplacement({}, {host_name(), "elsewhere"}), "rank 1 ran on elsewhere"));
}

TEST_CASE("han's rules file is read as han reads it") {
  const auto ids = [](const std::string& text, const char* version = "5.0.8") {
    Strings found;
    for (const Finding& finding : lint_rules_file(text, "f.han", version)) {
      found.push_back(finding.id.text());
    }

    return join(found);
  };
  CHECK(ids("1\r\nbcast 1 global_communicator 1\r\n1 2 0 han [ 1024 2048 ] 4096 tuned # end\r\n").empty());
  CHECK(ids("1 bcast 1 global_communicator 1 1 1 0 tuned", "4.1.4") == "rules.malformed");
  CHECK(ids("1 bcast 1 2 1 4 1 0 tuned") == "rules.malformed");
  CHECK(ids("1 bcast 1 2 1 1 1 0 tunde") == "rules.malformed");
  CHECK(ids("1 bcast 1 2 1 1 3 0 han 8 tuned 4 han") == "rules.unsorted");
  CHECK(ids("1 bcast 1 0 1 1 1 0 han") == "rules.unread");
  CHECK(ids("1 bcast 1 2 1 1 1 0 han 8 tuned") == "rules.unread");

  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    const std::uint64_t ranks = 2 + random() % 9;
    const std::uint64_t low = random() % 5000;
    const CollectiveRule rule{
        round % 2 == 0 ? "bcast" : "gather", ranks, ranks, low, low + random() % 5000, 1, 0, 0, 0, true};
    const std::string file = rules_files("r", {rule}).at("r.han");
    CHECK(lint_rules_file(file, "any name", "5.0.8").empty());
    CHECK(ids(file.substr(0, file.find("rules:"))) == "rules.malformed");
    CHECK(ids(jumble(random, {"1 ", "2 ", "0 ", "han ", "[ ", "@x ", "bcast ", "99999999999 ", "\n", "#"})).size() <
          200);
  }
}

}  // namespace ompitool
