#include "profiles/tune/launch/firing.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

/// The worker rounds a size up to whole elements on every rank.
std::uint64_t size_within(const CollectiveRule& rule) {
  return std::min(rule.max_bytes, std::max<std::uint64_t>(rule.min_bytes, 4));
}

/// Open MPI returns an error from a call whose algorithm does not exist, and the job goes on.
Firing by_refusal(const JobWithRules& start_job, CollectiveRules rules) {
  constexpr int no_such_algorithm = 99;
  for (auto& rule : rules) {
    rule.algorithm = no_such_algorithm;
  }

  const auto job = start_job(rules);
  Firing firing;
  for (const auto& rule : rules) {
    firing.fired.push_back(job->time_collective({rule.collective, size_within(rule)}).result == CallResult::refused);
  }

  job->finish(true);
  return firing;
}

/// MPICH aborts instead, so each rule takes a job of its own.
Firing by_abort(const JobWithRules& start_job, CollectiveRules rules, const std::string& impossible) {
  Firing firing;
  for (auto& rule : rules) {
    rule.algorithm_name = impossible;

    // Some algorithms need an element for each rank.
    const std::uint64_t bytes = std::max(size_within(rule), std::min(rule.max_bytes, 4 * rule.min_ranks));
    const auto job = start_job({rule});
    try {
      firing.fired.push_back(job->time_collective({rule.collective, bytes}).result != CallResult::right);
    } catch (const Error& error) {
      rethrow_if_interrupted(error);
      firing.fired.push_back(true);
    }
  }

  return firing;
}

/// The bytes that each rank's host has sent.
using Traffic = std::vector<double>;

bool is_other_traffic(const Traffic& before, const Traffic& after) {
  constexpr double least_share = 0.15;
  constexpr double least_bytes = 4096;
  for (std::size_t rank = 0; rank < std::min(before.size(), after.size()); ++rank) {
    const double most = std::max(*std::max_element(before.begin(), before.end()), after[rank]);
    if (std::abs(before[rank] - after[rank]) > least_share * most + least_bytes) {
      return true;
    }
  }

  return false;
}

/// Where a library falls back in silence, the hosts' counters tell. Two algorithms may send the same, though.
Firing by_traffic(const JobWithRules& start_job, const CollectiveRules& rules) {
  const auto traffic_with = [&](const CollectiveRules& turned_on) {
    const auto job = start_job(turned_on);
    std::vector<std::vector<Traffic>> traffic;
    traffic.reserve(rules.size());
    for (const auto& rule : rules) {
      // Of a rule for every size, any may be the one that changes.
      std::vector<std::uint64_t> sizes = {std::max(size_within(rule), std::min<std::uint64_t>(rule.max_bytes, 128))};
      if (rule.max_bytes == unbounded) {
        append(sizes, {rule.min_bytes + 8 * KiB, rule.min_bytes + 256 * KiB, rule.min_bytes + 2 * MiB});
      }

      auto& by_size = traffic.emplace_back();
      for (const auto bytes : sizes) {
        by_size.push_back(job->traffic_of(rule.collective, bytes));
      }
    }

    job->finish(true);
    return traffic;
  };
  const auto before = traffic_with({});
  const auto after = traffic_with(rules);

  Firing firing{.is_conclusive = false};
  for (std::size_t index = 0; index < rules.size(); ++index) {
    firing.fired.push_back(
        !std::equal(before[index].begin(), before[index].end(), after[index].begin(), std::not_fn(is_other_traffic)));
  }

  return firing;
}

}  // namespace

Firing prove_firing(const JobWithRules& start_job, const CollectiveRules& rules, const AlgorithmLibrary* library) {
  if (library == nullptr) {
    return by_refusal(start_job, rules);
  }

  const std::string impossible = library->impossible_algorithm();
  return impossible.empty() ? by_traffic(start_job, rules) : by_abort(start_job, rules, impossible);
}

}  // namespace ompitool
