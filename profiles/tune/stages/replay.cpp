#include "profiles/tune/stages/replay.hpp"

#include <cmath>

#include "libcore/base/units.hpp"
#include "profiles/tune/stages/choices.hpp"
#include "profiles/tune/stages/mix.hpp"
#include "profiles/tune/stages/plan.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {
namespace {

/// A rule for each collective that takes a good part of the time, over the sizes at which it is called.
/// Short and long messages want different algorithms, so each get their own where the MPI has ranges.
CollectiveRules heavy_collectives(const Trace& trace, bool has_ranges) {
  const std::uint64_t long_from = has_ranges ? 8 * KiB : 0;
  constexpr double least_share = 0.1;
  std::map<std::tuple<std::string, int, bool>, double> seconds;
  for (const CallClass& calls : trace.sizes) {
    if (const std::string collective = collective_of(calls.name); !collective.empty()) {
      seconds[{collective, has_ranges ? calls.ranks : trace.ranks, calls.bytes >= long_from}] += calls.seconds;
    }
  }

  CollectiveRules rules;
  for (const auto& [key, spent] : seconds) {
    const auto& [collective, members, is_long] = key;
    const auto ranks = static_cast<std::uint64_t>(members);
    if (spent >= least_share * trace.mpi_share * trace.seconds) {
      rules.push_back({collective, ranks, ranks, is_long ? long_from : 0, is_long ? unbounded : long_from - 1});
    }
  }

  return rules;
}

class Replay {
 public:
  Replay(const StageContext& context, Placement placement, std::vector<ReplayedCall> mix)
      : context_(context),
        site_(context.site),
        first_run_(site_.first_run.value()),
        placement_(std::move(placement)),
        mix_(std::move(mix)),
        ucx_space_({"ucx"}, site_.variables),
        own_space_({site_.mpi.name()}, site_.variables),
        best_{context.base} {}

  ReplayResult run() {
    if (uses(Reach::network) && is_asked("transport") && site_.nodes.size() > 1) {
      const MpiPath& usual = context_.paths.of(site_.two_ranks(true)).path;
      climb_on("replay on other paths", {path_choices(context_, usual, result_.not_checked)}, 0.25);
    }

    KnownPaths paths(context_.runner, best_.settings);
    const std::vector<Dimension> dimensions = dimensions_on(best_.settings == context_.base ? context_.paths : paths);
    const CollectiveRules collectives =
        is_asked("coll")
            ? heavy_collectives(first_run_.trace, site_.algorithms == nullptr || site_.algorithms->has_ranges())
            : CollectiveRules();
    climb_on("replay", dimensions, collectives.empty() ? 1 : 0.7);
    for (std::size_t index = 0; index < collectives.size(); ++index) {
      choose_algorithm(collectives[index], 1.0 / static_cast<double>(collectives.size() - index));
    }

    return result_;
  }

 private:
  [[nodiscard]] bool uses(Reach reach) const { return find_by(mix_, &ReplayedCall::reach, reach) != nullptr; }
  [[nodiscard]] bool is_asked(const std::string& stage) const { return is_stage_asked_for(stage, site_.request); }

  /// The network comes first, since it is the slower. This also pins the components that the job takes anyway.
  std::vector<Dimension> dimensions_on(KnownPaths& paths) {
    std::vector<Dimension> dimensions;
    for (const bool between_nodes : {true, false}) {
      if (!uses(between_nodes ? Reach::network : Reach::node)) {
        continue;
      }

      const MpiPath& path = paths.of(site_.two_ranks(between_nodes)).path;
      if (path.uses_ucx() || !uses(between_nodes ? Reach::node : Reach::network)) {
        placement_.pinned = site_.mpi.pinned_choice(path);
      }

      if (site_.runs_on_ucx(path, between_nodes) && is_asked(between_nodes ? "ucx-net" : "ucx-shm")) {
        append(dimensions, ucx_dimensions(UcxChoices(context_, between_nodes, path)));
      } else if (site_.mpi.carries_itself(path, between_nodes) && is_asked(between_nodes ? "tcp" : "shm")) {
        append(dimensions, own_transport_choices(context_, own_space_, between_nodes));
      } else {
        result_.not_checked.push_back({between_nodes ? "the path between nodes" : "the path within a node",
                                       "no stage of this run tunes " + path.summary()});
      }
    }

    return dimensions;
  }

  /// Segments and the threshold of rendezvous gain only together, so each is tried with each. The rest share a race.
  static std::vector<Dimension> ucx_dimensions(const UcxChoices& ucx) {
    const std::vector<Tunable> tunables = ucx.tunables();
    Dimension thresholds;
    Dimension others;
    for (const Tunable& tunable : tunables) {
      if (!tunable.with_threshold) {
        append(tunable.variables == Strings{ucx_threshold} ? thresholds : others, ucx.choices_of(tunable));
      }
    }

    thresholds.emplace_back();
    Dimension together;
    for (const Config& threshold : thresholds) {
      for (const Config& variant : ucx.variants_in(tunables)) {
        together.push_back(merged(variant, threshold));
      }
    }

    std::erase(together, Config());
    return {together, others};
  }

  Search search_for(const std::string& name, double share) const {
    return {context_.runner, mix_workload(name, placement_, mix_), on_trial(best_),
            context_.budget.share(share).until(), context_.labelled(name)};
  }

  [[nodiscard]] Config on_trial(const Finalist& finalist) const {
    return merged(finalist.settings, context_.runner.put_on_trial(finalist.rules));
  }

  /// A profile cannot change what the command sets itself.
  void drop_what_the_command_sets(Dimension& dimension) {
    std::erase_if(dimension, [&](const Config& choice) {
      return std::any_of(choice.begin(), choice.end(), [&](const auto& setting) {
        return std::any_of(first_run_.variables.begin(), first_run_.variables.end(), [&](const auto& own) {
          const bool is_set = site_.variables.main_name(own.first) == site_.variables.main_name(setting.first);
          if (is_set) {
            add_unique(result_.not_checked, {own.first, "the command sets it itself"});
          }

          return is_set;
        });
      });
    });
  }

  void climb_on(const std::string& name, std::vector<Dimension> dimensions, double share) {
    for (Dimension& dimension : dimensions) {
      drop_what_the_command_sets(dimension);
    }

    std::erase(dimensions, Dimension());
    if (dimensions.empty()) {
      return;
    }

    const auto complete = [&](const Config& config) {
      const Config whole = own_space_.completed(ucx_space_.completed(config));
      return whole == context_.base || !uses(Reach::node) ? whole : site_.mpi.with_room_for(whole, site_.variables);
    };
    const Finalist start = best_;
    Search search = search_for(name, share);
    std::vector<Config> raced;
    for (const Dimension& dimension : dimensions) {
      for (const Config& choice : dimension) {
        add_unique(raced, complete(merged(start.settings, choice)));
      }
    }

    // Where time is too short to confirm anything here, all of it goes to one race, and the application judges alone.
    search.sample(start.settings, {raced[0]}, 1, search.deadline(), search.deadline());
    const double launches = 2 * static_cast<double>(dimensions[0].size()) + the_rule.confirmation_launches();
    Climb reached{.best = start.settings, .out_of_time = true};
    if (search.affords(launches * search.seconds_for(start.settings), search.deadline())) {
      reached = climb(search, start.settings, dimensions, search.deadline(), {.complete = complete});
    } else {
      search.progress().step(fmt::format("racing {} candidate(s)", raced.size()));
      search.race(start.settings, raced, search.deadline(), 0);
    }

    // The winner of a race may be no better than the second.
    std::vector<Config> leaders = search.standings(start.settings, raced);
    leaders.resize(reached.steps.empty() && !reached.out_of_time ? 0 : std::min<std::size_t>(leaders.size(), 2));
    for (auto leader = leaders.rbegin(); leader != leaders.rend(); ++leader) {
      propose({*leader, {}, start.gain * std::exp(search.gains(start.settings, *leader).at(0))});
    }

    if (!reached.steps.empty()) {
      best_ = {reached.best, {}, start.gain * std::exp(reached.overall.gain.estimate)};
      propose(best_);
    }

    note(search, reached, search.searched_variables());
  }

  /// Every algorithm that could take the place of the built-in choice in this rule.
  [[nodiscard]] CollectiveRules alternatives_for(CollectiveRule rule) const {
    CollectiveRules rules;
    const auto is_within_node = [&](const CallClass& calls) {
      return collective_of(calls.name) == rule.collective && std::cmp_equal(calls.ranks, rule.min_ranks) &&
             !calls.leaves_node;
    };
    const auto& sizes = first_run_.trace.sizes;
    rule.ranks_per_node = std::any_of(sizes.begin(), sizes.end(), is_within_node)
                              ? rule.min_ranks
                              : site_.ranks_per_node(static_cast<int>(rule.min_ranks));
    if (site_.algorithms != nullptr) {
      for (const auto& name : site_.algorithms->algorithms_of(rule.collective, rule.min_ranks)) {
        rules.emplace_back(rule).algorithm_name = name;
      }

      return rules;
    }

    const Parameter* parameter = site_.variables.parameter_of("OMPI_MCA_coll_tuned_" + rule.collective + "_algorithm");
    rule.bypass_han = uses(Reach::network) && site_.ranks_per_node(placement_.ranks) > 1 &&
                      han_takes(rule.collective) &&
                      site_.variables.number_in(context_.base, "OMPI_MCA_coll_han_priority") > 0;
    for (const auto& [name, id] : parameter != nullptr ? parameter->enumerators : Named<std::int64_t>()) {
      if (id != 0 && (name != "two_proc" || rule.min_ranks == 2)) {
        rules.emplace_back(rule).algorithm = static_cast<int>(id);
      }
    }

    return rules;
  }

  void choose_algorithm(const CollectiveRule& range, double share) {
    std::map<Config, CollectiveRules> candidates;
    Dimension dimension;
    for (const CollectiveRule& rule : alternatives_for(range)) {
      CollectiveRules rules = best_.rules;
      rules.push_back(rule);
      dimension.push_back(context_.runner.put_on_trial(rules));
      candidates[merged(on_trial(best_), dimension.back())] = rules;
    }

    drop_what_the_command_sets(dimension);
    if (dimension.empty()) {
      return;
    }

    Search search = search_for("replay of " + title_of(range), share);
    const Climb reached = climb(search, on_trial(best_), {dimension}, search.deadline());
    if (!reached.steps.empty()) {
      best_ = {best_.settings, candidates.at(reached.best), best_.gain * std::exp(reached.overall.gain.estimate)};
      propose(best_);
    }

    const std::string variable = site_.algorithms != nullptr ? site_.algorithms->variable_for(range.collective)
                                                             : "coll_tuned_" + range.collective + "_algorithm";
    note(search, reached, search.has_measured_a_candidate() ? Strings{variable} : Strings());
  }

  void propose(const Finalist& finalist) {
    std::erase_if(result_.finalists,
                  [&](const Finalist& other) { return other.settings == finalist.settings && finalist.rules.empty(); });
    result_.finalists.insert(result_.finalists.begin(), finalist);
  }

  void note(const Search& search, const Climb& reached, const Strings& variables) {
    for (const auto& variable : variables) {
      add_unique(result_.variables, variable);
    }

    append(result_.rejected, rejections_of(search, context_.base));
    result_.launches += search.launches();
    result_.has_measured = result_.has_measured || search.has_measured_a_candidate();
    result_.out_of_time = result_.out_of_time || reached.out_of_time;
  }

  const StageContext& context_;
  const Site& site_;
  const TracedRun& first_run_;
  Placement placement_;
  std::vector<ReplayedCall> mix_;
  SearchSpace ucx_space_;
  SearchSpace own_space_;
  /// What has been confirmed on the replay so far.
  Finalist best_;
  ReplayResult result_;
};

}  // namespace

ReplayResult search_on_replay(const StageContext& context, const Placement& placement,
                              const std::vector<ReplayedCall>& mix) {
  return Replay(context, placement, mix).run();
}

}  // namespace ompitool
