// Real jobs on five hosts. tests/lab/test_other_mpis.py runs these, with the MPI in LAB_MPI.
#include "libcore/base/units.hpp"
#include "libcore/mpis/known.hpp"
#include "profiles/tune/launch/firing.hpp"
#include "profiles/tune/launch/live_variables.hpp"
#include "tests/support/testing.hpp"

namespace ompitool {
namespace {

struct LabMpi {
  MpiInstallation mpi = require_mpi(environment_value("LAB_MPI"));
  Worker worker = Worker::prepare(mpi);
  LiveVariables variables{mpi};
  std::unique_ptr<AlgorithmLibrary> library = mpi.kind->algorithm_library(mpi, {}, variables);

  [[nodiscard]] std::unique_ptr<Job> start(const CollectiveRules& rules, const Strings& hosts, int ranks = 4) const {
    JobShape shape{.ranks = ranks, .hosts = hosts, .timeout = 120};
    if (!rules.empty()) {
      const AlgorithmSettings settings = library->settings_for(rules, fs::absolute("selection.json"));
      write_atomically("selection.json", settings.file_text);
      shape.settings = settings.variables;
    }

    return std::make_unique<Job>(worker, shape);
  }
};

const Strings four_hosts = {"n1", "n2", "n3", "n4"};

CollectiveRule rule_on_four(const char* collective, const std::string& algorithm, std::uint64_t low,
                            std::uint64_t high) {
  return {.collective = collective,
          .min_ranks = 4,
          .max_ranks = 4,
          .min_bytes = low,
          .max_bytes = high,
          .algorithm_name = algorithm,
          .ranks_per_node = 1};
}

/// Over the size of one call: 2 for recursive doubling on four ranks, and 1.5 for the algorithms that split the data.
double volume_of_allreduce(Job& job, std::uint64_t bytes) {
  const std::uint64_t calls = 2 * MiB / (bytes + 1) + 2;
  return job.traffic_of("allreduce", bytes).at(1) / static_cast<double>(calls * bytes);
}

}  // namespace

TEST_CASE("the hosts' bytes show that a chosen algorithm runs, at its sizes alone", "[.lab]") {
  const LabMpi lab;
  REQUIRE(lab.library != nullptr);
  const Strings names = split(environment_value("LAB_DOUBLING_AND_SPLITTING"));
  CollectiveRules rules = {rule_on_four("allreduce", names.at(1), 0, 512 * KiB - 1),
                           rule_on_four("allreduce", names.at(0), 512 * KiB, MiB)};
  if (!lab.library->has_ranges()) {
    rules.push_back(rule_on_four("allreduce", names.at(1), MiB + 1, unbounded));
    rules = {rule_on_four("allreduce", lab.library->chain(rules), 0, unbounded)};
  }

  auto job = lab.start(rules, four_hosts);
  CHECK(volume_of_allreduce(*job, 512 * KiB - 4) < 1.75);
  CHECK(volume_of_allreduce(*job, 512 * KiB) > 1.9);
  CHECK(volume_of_allreduce(*job, MiB) > 1.9);
  CHECK(volume_of_allreduce(*job, MiB + 4) < 1.75);
  CHECK(job->time_collective({"allreduce", MiB}).result == CallResult::right);
  job->finish(true);
  job.reset();

  const JobWithRules start = [&](const CollectiveRules& some) { return lab.start(some, four_hosts); };
  CHECK(prove_firing(start, {rules.back()}, lab.library.get()).fired == std::vector{true});

  // A library that has no ranges must not be said to have them, nor the reverse.
  CollectiveRule for_other_jobs = rules.back();
  for_other_jobs.min_ranks = for_other_jobs.max_ranks = 5;
  CHECK(prove_firing(start, {for_other_jobs}, lab.library.get()).fired == std::vector{!lab.library->has_ranges()});
}

TEST_CASE("a selection file counts bytes as a rule does, and keeps to its ranks per node", "[.lab-selection]") {
  const LabMpi lab;
  CollectiveRules impossible;
  for (const char* collective : {"allreduce", "bcast", "reduce", "alltoall", "allgather", "reduce_scatter"}) {
    impossible.push_back(rule_on_four(collective, lab.library->impossible_algorithm(), 4 * KiB, 4 * KiB));
  }

  const auto survives = [&](const Strings& hosts, const std::vector<std::uint64_t>& sizes) {
    const auto job = lab.start(impossible, hosts);
    for (const CollectiveRule& rule : impossible) {
      for (const auto bytes : sizes) {
        CHECK(job->time_collective({rule.collective, bytes}).result == CallResult::right);
      }
    }
  };
  survives(four_hosts, {4 * KiB - 16, 4 * KiB + 16});
  survives({"n1", "n2"}, {4 * KiB});
  survives({"n1"}, {4 * KiB});

  // MPICH's own communicator for each node has four ranks here.
  CHECK(lab.start({impossible[1]}, {"n1", "n2", "n3", "n4", "n5"}, 20)->time_collective({"bcast", 4 * KiB}).result ==
        CallResult::right);

  const JobWithRules start = [&](const CollectiveRules& some) { return lab.start(some, four_hosts); };
  CHECK(prove_firing(start, impossible, lab.library.get()).fired == std::vector(impossible.size(), true));
}

TEST_CASE("every algorithm on offer gives the right result", "[.lab]") {
  const LabMpi lab;
  for (std::size_t index = 0;; ++index) {
    CollectiveRules rules;
    for (const char* collective :
         {"allreduce", "bcast", "reduce", "alltoall", "allgather", "reduce_scatter", "barrier", "gather", "scatter"}) {
      if (const Strings names = lab.library->algorithms_of(collective, 4); index < names.size()) {
        rules.push_back(rule_on_four(collective, names[index], 0, unbounded));
      }
    }

    if (rules.empty()) {
      CHECK(index > 2);
      break;
    }

    const auto job = lab.start(rules, four_hosts);
    for (const CollectiveRule& rule : rules) {
      INFO(rule.collective << " by " << rule.algorithm_name);
      CHECK(job->time_collective({rule.collective, 4}).result == CallResult::right);
      CHECK(job->time_collective({rule.collective, 64 * KiB}).result == CallResult::right);
    }
  }
}

}  // namespace ompitool
