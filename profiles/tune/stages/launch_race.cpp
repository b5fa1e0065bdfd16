// race_by_launches(): a launch for each algorithm of a collective, which times it at every anchor.
#include <bit>
#include <cmath>

#include "libcore/base/units.hpp"
#include "profiles/tune/stages/collective_race.hpp"

namespace ompitool {
namespace {

/// The power of two halfway between two anchors, on a logarithmic scale.
std::uint64_t border_between(std::uint64_t low, std::uint64_t high) {
  return std::clamp(std::bit_ceil(static_cast<std::uint64_t>(std::sqrt(low) * std::sqrt(high))), low + 1, high);
}

class LaunchRace {
 public:
  LaunchRace(const StageContext& context, const Placement& placement, double end)
      : context_(context), library_(*context.site.algorithms), placement_(placement), end_(end) {}

  RaceResult run() {
    Strings collectives = tuned_collectives;
    std::erase_if(collectives,
                  [&](const std::string& name) { return library_.algorithms_of(name, placement_.ranks).empty(); });
    for (std::size_t index = 0; index < collectives.size(); ++index) {
      const double now = context_.budget.now();
      screen(collectives[index], now + (end_ - now) / static_cast<double>(collectives.size() - index));
    }

    return result_;
  }

 private:
  struct Winner {
    CollectiveRule rule;
    std::uint64_t anchor;
    /// Microseconds for one call: the built-in choice's, and its own.
    double before, after;
  };

  /// Without ranges, sizes that the user has not asked for need an algorithm too.
  [[nodiscard]] std::vector<std::uint64_t> anchors_for(const std::string& collective) const {
    std::set<std::uint64_t> anchors;
    for (const TuneRequest& request :
         {context_.site.request, library_.has_ranges() ? context_.site.request : TuneRequest()}) {
      const auto own = anchors_of(collective, request);
      anchors.insert(own.begin(), own.end());
    }

    return {anchors.begin(), anchors.end()};
  }

  /// A rule for all sizes for each algorithm, by the config that turns it on.
  std::map<Config, CollectiveRule> contestants(const std::string& collective) {
    const auto ranks = static_cast<std::uint64_t>(placement_.ranks);
    CollectiveRule rule{.collective = collective,
                        .min_ranks = ranks,
                        .max_ranks = ranks,
                        .ranks_per_node = context_.site.ranks_per_node(placement_.ranks)};
    std::map<Config, CollectiveRule> rules;
    for (const auto& name : library_.algorithms_of(collective, ranks)) {
      rule.algorithm_name = name;
      rules[merged(context_.base, context_.runner.put_on_trial({rule}))] = rule;
    }

    return rules;
  }

  void screen(const std::string& collective, double until) {
    constexpr int most_rounds = 3;
    const std::vector<std::uint64_t> anchors = anchors_for(collective);
    std::vector<Metric> metrics;
    metrics.reserve(anchors.size());
    for (const auto bytes : anchors) {
      metrics.push_back({collective, bytes});
    }

    const std::map<Config, CollectiveRule> rules = contestants(collective);
    std::vector<Config> configs;
    configs.reserve(rules.size());
    for (const auto& entry : rules) {
      configs.push_back(entry.first);
    }

    Search search = context_.search_on(collective_workload(context_.name + ", " + collective, placement_, metrics));
    if (context_.budget.now() < end_) {
      search.progress().step("racing the algorithms");
      search.sample(context_.base, configs, most_rounds, until, end_);
    }

    result_.launches += search.launches();
    if (search.has_measured_a_candidate()) {
      add_unique(result_.variables, library_.variable_for(collective));
    }

    for (const auto& [config, rule] : rules) {
      if (const std::string reason = search.rejection_of(config); !reason.empty()) {
        result_.rejected.push_back({collective + " by " + rule.algorithm_name, reason});
      } else if (search.gains(context_.base, config, Conditions::any).empty()) {
        add_unique(result_.unfinished, collective);
      }
    }

    std::vector<Winner> winners;
    for (std::size_t index = 0; index < anchors.size(); ++index) {
      if (auto winner = winner_at(index, anchors, search, rules)) {
        winners.push_back(std::move(*winner));
      }
    }

    if (!library_.has_ranges() && !winners.empty()) {
      return result_.proposals.push_back(as_one(winners));
    }

    for (const Winner& winner : winners) {
      append(result_.proposals, proposals_for(winner.rule, winner.anchor, winner.before, winner.after));
    }
  }

  /// The best of the algorithms at one anchor, even if the built-in choice is better still.
  std::optional<Winner> winner_at(std::size_t index, const std::vector<std::uint64_t>& anchors, Search& search,
                                  const std::map<Config, CollectiveRule>& rules) {
    const std::uint64_t anchor = anchors[index];
    std::optional<Winner> winner;
    for (const auto& [config, rule] : rules) {
      const std::vector<double> gains = search.gains(context_.base, config, Conditions::any);
      if (gains.empty() || !search.rejection_of(config).empty()) {
        continue;
      }

      const double before = search.typical_costs(context_.base).at(index);
      if (const double after = before / std::exp(gains[index]); !winner || after < winner->after) {
        winner = {rule, anchor, before, after};
      }
    }

    if (winner) {
      const std::uint64_t lowest = anchor > KiB ? anchor / 2 : 0;
      winner->rule.min_bytes = index == 0 ? lowest : border_between(anchors[index - 1], anchor);
      winner->rule.max_bytes =
          index + 1 == anchors.size() ? 2 * anchor : border_between(anchor, anchors[index + 1]) - 1;
    }

    return winner;
  }

  /// One rule for all sizes, which stands or falls as a whole. Only the sizes that promise a gain count towards it.
  [[nodiscard]] Proposal as_one(const std::vector<Winner>& winners) const {
    Proposal whole{winners[0].rule, {}, 0, 0};
    CollectiveRules parts;
    for (const Winner& winner : winners) {
      parts.push_back(winner.rule);
      for (const Proposal& part : proposals_for(winner.rule, winner.anchor, winner.before, winner.after)) {
        for (Metric metric : part.metrics) {
          metric.weight = part.promise >= std::log(the_rule.least_rule_gain) ? 1 : 0;
          whole.metrics.push_back(metric);
        }

        whole.promise = std::max(whole.promise, part.promise);
        whole.seconds += part.seconds;
      }
    }

    whole.rule.algorithm_name = library_.chain(parts);
    whole.rule.min_bytes = 0;
    whole.rule.max_bytes = unbounded;
    return whole;
  }

  const StageContext& context_;
  const AlgorithmLibrary& library_;
  const Placement& placement_;
  double end_;
  RaceResult result_;
};

}  // namespace

RaceResult race_by_launches(const StageContext& context, const Placement& placement, double until) {
  return LaunchRace(context, placement, until).run();
}

}  // namespace ompitool
