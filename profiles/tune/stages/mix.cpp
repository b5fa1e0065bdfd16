#include "profiles/tune/stages/mix.hpp"

#include <fmt/format.h>

#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

constexpr std::size_t most_replayed = 24;
constexpr std::uint64_t largest_replayed = 16 * MiB;
/// Spent on timing the whole mix, and at least on each of its calls.
constexpr double seconds_for_mix = 0.15;
constexpr double least_seconds = 1e-3;

/// What the worker does in place of a function.
std::string pattern_of(const CallClass& calls) {
  static const StringMap stand_ins = {
      {"isend", "isend"},         {"issend", "isend"},      {"start", "isend"},
      {"startall", "isend"},      {"sendrecv", "sendrecv"}, {"sendrecv_replace", "sendrecv"},
      {"scan", "allreduce"},      {"exscan", "allreduce"},  {"reduce_scatter_block", "reduce_scatter"},
      {"alltoallw", "alltoallv"}, {"gatherv", "gather"},    {"scatterv", "scatter"}};
  const std::string function = lower(without_prefix(calls.name, "MPI_"));
  if (stand_ins.contains(function)) {
    return stand_ins.at(function);
  }
  if (function.ends_with("send")) {
    return calls.crosses ? "send" : "in-turn";
  }

  // A collective that does not block moves the same data as the one that does.
  return std::string(without_prefix(function, "i"));
}

/// In no unit, and only to rank calls. The traced time cannot, because a message's time is often spent in a wait.
double rough_cost(const ReplayedCall& call) {
  constexpr double bytes_like_a_latency = 4096;
  const double steps = call.ranks > 2 ? 3 : 1;
  const double distance = call.reach == Reach::network ? 4 : 1;
  return call.count * distance * (steps + static_cast<double>(call.bytes) / bytes_like_a_latency);
}

}  // namespace

std::string collective_of(const std::string& function) {
  static const Strings ruled =
      split("allreduce,bcast,reduce,alltoall,alltoallv,allgather,allgatherv,reduce_scatter,barrier,gather,scatter");
  const std::string name = lower(without_prefix(function, "MPI_"));
  return has(ruled, name) ? name : "";
}

std::vector<ReplayedCall> mix_of(const Trace& trace) {
  std::vector<ReplayedCall> mix;
  double total = 0;
  for (const CallClass& calls : trace.sizes) {
    // A huge message costs as much as its parts.
    const std::uint64_t bytes = std::min(calls.bytes, largest_replayed);
    const double parts = bytes == 0 ? 1 : static_cast<double>(calls.bytes) / static_cast<double>(bytes);
    mix.push_back({pattern_of(calls), calls.leaves_node ? Reach::network : Reach::node, calls.ranks, bytes, 0,
                   calls.count * parts});
    total += rough_cost(mix.back());
  }

  std::stable_sort(mix.begin(), mix.end(),
                   [](const ReplayedCall& a, const ReplayedCall& b) { return rough_cost(a) > rough_cost(b); });
  mix.resize(std::min(mix.size(), most_replayed));
  std::erase_if(mix, [&](const ReplayedCall& call) { return rough_cost(call) < 0.002 * total; });
  for (ReplayedCall& call : mix) {
    call.seconds = std::max(least_seconds, seconds_for_mix * rough_cost(call) / total);
  }

  return mix;
}

Workload mix_workload(const std::string& name, const Placement& placement, const std::vector<ReplayedCall>& mix) {
  return {.name = name,
          .kind = Workload::Kind::mix,
          .placement = placement,
          .metrics = {{"replayed calls"}},
          .method = fmt::format("a replay of {} kinds of call on {} ranks", mix.size(), placement.ranks),
          .notes_conditions = true,
          .calls = mix};
}

}  // namespace ompitool
