#include "profiles/tune/launch/rank_reports.hpp"

#include <cmath>
#include <set>

#include "libcore/base/record.hpp"

namespace ompitool {
namespace {

using HostsByRank = std::map<int, std::string>;

/// A script may start jobs of several sizes.
int ranks_of_main_job(const RankReports& reports) {
  std::map<int, double> time_by_size;
  for (const RankReport& report : reports) {
    time_by_size[report.ranks] += report.nanoseconds;
  }

  return std::max_element(time_by_size.begin(), time_by_size.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

void add_times(const RankReports& reports, Trace& trace) {
  struct Time {
    double all = 0, in_mpi = 0;
  };
  std::map<int, Time> by_rank;
  for (const RankReport& report : reports) {
    by_rank[report.rank].all += 1e-9 * report.nanoseconds;
    // Threads can be in MPI at the same time.
    by_rank[report.rank].in_mpi += 1e-9 * std::min(report.mpi_nanoseconds, report.nanoseconds);
  }

  // The other ranks wait for the one that computes longest, and no setting of MPI shortens that.
  double longest_computing = -1;
  for (const auto& [rank, time] : by_rank) {
    const double share = time.all > 0 ? time.in_mpi / time.all : 0;
    trace.seconds = std::max(trace.seconds, time.all);
    trace.mpi_share += share / static_cast<double>(by_rank.size());
    if (time.all - time.in_mpi > longest_computing) {
      longest_computing = time.all - time.in_mpi;
      trace.least_mpi_share = share;
    }
  }

  constexpr double least_computing = 1e-3;
  trace.most_gain = 1 / std::max(least_computing, 1 - trace.least_mpi_share);
}

bool is_elsewhere(int rank, const std::string& host, const HostsByRank& hosts) {
  return hosts.contains(rank) && hosts.at(rank) != host;
}

void add_peers(const RankReport& report, const HostsByRank& hosts, Trace& trace) {
  std::set<int> near;
  std::set<int> far;
  for (const Tally& tally : report.calls) {
    if (tally.peer >= 0 && tally.far_peer < 0) {
      (is_elsewhere(tally.peer, report.host, hosts) ? far : near).insert(tally.peer);
    }
  }

  trace.peers_on_node = std::max(trace.peers_on_node, near.size());
  trace.peers_off_node = std::max(trace.peers_off_node, far.size());
}

template <typename Row>
void sort_by_time(std::vector<Row>& rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.seconds > b.seconds; });
}

void add_calls(const RankReports& reports, const HostsByRank& hosts, Trace& trace) {
  std::set<int> detailed;
  for (const RankReport& report : reports) {
    if (report.is_detailed) {
      detailed.insert(report.rank);
    }
  }

  using ClassKey = std::tuple<std::string, int, int, bool, bool>;
  std::map<std::string, CallTotal> totals;
  std::map<ClassKey, CallTotal> classes;
  const auto ranks = static_cast<double>(std::max<std::size_t>(1, detailed.size()));
  const auto add = [&](CallTotal& total, const Tally& tally) {
    total.name = tally.name;
    total.count += static_cast<double>(tally.count) / ranks;
    total.bytes += static_cast<double>(tally.bytes) / ranks;
    total.seconds += 1e-9 * tally.nanoseconds / ranks;
  };
  for (const RankReport& report : reports) {
    for (const Tally& tally : report.calls) {
      add(totals[tally.name], tally);
      if (tally.size_class >= 0 && tally.ranks > 1 && tally.count > 0) {
        const bool leaves_node =
            is_elsewhere(tally.peer, report.host, hosts) || is_elsewhere(tally.far_peer, report.host, hosts);
        add(classes[{tally.name, tally.size_class, tally.ranks, leaves_node, tally.crosses}], tally);
      }
    }
  }

  for (const auto& entry : totals) {
    trace.calls.push_back(entry.second);
  }

  for (const auto& [key, total] : classes) {
    const auto bytes = static_cast<std::uint64_t>(std::llround(total.bytes / total.count));
    trace.sizes.push_back(
        {total.name, bytes, std::get<2>(key), std::get<3>(key), std::get<4>(key), total.count, total.seconds});
  }

  sort_by_time(trace.calls);
  sort_by_time(trace.sizes);
}

/// Receiving and waiting are the other half of a send.
Strings heavy_calls_without_sizes(const Trace& trace) {
  constexpr double least_share = 0.05;
  Strings names;
  for (const CallTotal& call : trace.calls) {
    const Strings halves = {"MPI_Recv*", "MPI_Irecv", "MPI_Wait*", "MPI_Test*", "MPI_*robe"};
    const bool is_half =
        std::any_of(halves.begin(), halves.end(), [&](const auto& half) { return glob_matches(half, call.name); });
    if (!is_half && call.seconds > least_share * trace.seconds &&
        find_by(trace.sizes, &CallClass::name, call.name) == nullptr) {
      names.push_back(call.name);
    }
  }

  return names;
}

}  // namespace

RankReport parse_rank_report(std::string_view text) {
  auto report = deserialise<RankReport>(text);
  if (report.schema != 1 || report.rank < 0 || report.rank >= report.ranks || !(report.nanoseconds >= 0)) {
    throw unavailable("a rank's trace is damaged");
  }

  return report;
}

double seconds_of(const RankReports& reports) {
  double seconds = 0;
  for (const RankReport& report : reports) {
    seconds += report.rank == 0 ? 1e-9 * report.nanoseconds : 0;
  }

  return seconds;
}

TracedRun summarise_ranks(RankReports reports) {
  TracedRun run;
  Trace& trace = run.trace;
  trace.ranks = ranks_of_main_job(reports);
  if (std::erase_if(reports, [&](const RankReport& report) { return report.ranks != trace.ranks; }) > 0) {
    run.gaps.emplace_back("the calls of the command's other jobs",
                          fmt::format("only those with {} ranks were replayed", trace.ranks));
  }

  std::stable_sort(reports.begin(), reports.end(), [](const RankReport& a, const RankReport& b) {
    return std::pair(a.rank, -a.nanoseconds) < std::pair(b.rank, -b.nanoseconds);
  });
  HostsByRank hosts;
  for (const RankReport& report : reports) {
    hosts.emplace(report.rank, report.host);
    add_unique(trace.hosts, report.host);
  }

  if (reports[0].rank != 0 || std::cmp_less(hosts.size(), trace.ranks)) {
    return {
        {fmt::format("only {} of its {} ranks left a trace; every node must see the cache folder, and the launcher "
                     "must pass LD_PRELOAD on",
                     hosts.size(), trace.ranks)}};
  }

  trace.program = reports[0].program;
  run.variables = reports[0].variables;
  add_times(reports, trace);
  add_calls(reports, hosts, trace);
  for (const RankReport& report : reports) {
    add_peers(report, hosts, trace);
  }

  if (const Strings names = heavy_calls_without_sizes(trace); !names.empty()) {
    run.gaps.emplace_back("what " + join(names) + " would gain",
                          "such calls, and those between two groups of ranks, are not replayed");
  }

  return run;
}

}  // namespace ompitool
