#include "profiles/tune/stages/stage.hpp"

#include <fmt/format.h>

namespace ompitool {

Placement Site::two_ranks(bool between_nodes) const {
  Strings hosts = request.hosts();
  hosts.resize(std::min<std::size_t>(hosts.size(), between_nodes ? 2 : 1));
  return {hosts};
}

std::uint64_t Site::ranks_per_node(int ranks) const {
  const std::uint64_t hosts = std::max<std::size_t>(1, request.hosts().size());
  return (ranks + hosts - 1) / hosts;
}

std::vector<int> Site::rank_counts() const {
  if (!request.ranks.empty()) {
    return {request.ranks.begin(), request.ranks.end()};
  }
  if (has_network()) {
    return {static_cast<int>(request.hosts().size())};
  }

  return {std::max(2, cores())};
}

const Inspection& KnownPaths::of(const Placement& placement) {
  if (!known_.contains(placement)) {
    known_.emplace(placement, runner_->inspect(placement, config_));
  }

  return known_.at(placement);
}

Progress StageContext::labelled(const std::string& label) const {
  return Progress([outer = progress, &clock = runner, label](Importance importance, std::string_view text) {
    outer.say(importance, fmt::format("[{:3.0f} s] {}: {}", clock.clock(), label, text));
  });
}

Search StageContext::search_on(const Workload& work) const {
  return {runner, work, base, budget.deadline(), labelled(work.name)};
}

Workload StageContext::workload(const Placement& placement, Span span) const {
  const TuneRequest& request = site.request;
  if (!request.command.empty()) {
    return command_workload(name, request.command, !request.metric.empty());
  }

  return message_workload(name, placement, span, request.sizes);
}

}  // namespace ompitool
