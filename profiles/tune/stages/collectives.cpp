// The winners of the race become a rules file, which is proved to fire and confirmed on fresh launches.
#include <fmt/format.h>

#include <cmath>

#include "profiles/tune/stages/collective_race.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {
namespace {

/// With a few to spare, for the proof that the rules fire.
constexpr double launches_to_confirm_rules = the_rule.confirmation_launches() + 2;

/// The stage for one rank count.
class CollectiveStage {
 public:
  CollectiveStage(const StageContext& context, int ranks)
      : context_(context), placement_{context.site.request.hosts(), ranks} {}

  StageResult run() {
    const Inspection& job = context_.paths.of(placement_);
    if (auto result = skipped_if_crowded(context_.name, job)) {
      return *result;
    }

    placement_.pinned = context_.site.mpi.pinned_choice(job.path);

    // The path is that between two ranks, and such a job has others.
    const bool has_both_paths =
        placement_.hosts.size() > 1 && std::cmp_greater(placement_.ranks, placement_.hosts.size());
    if (has_both_paths && !job.path.uses_ucx()) {
      placement_.pinned.erase("OMPI_MCA_btl");
    }

    if (!find_way_to_fire()) {
      return skipped(
          context_.name,
          "a trial rule did not fire: another component, such as hcoll or ucc, takes the collectives, or the nodes "
          "cannot read " +
              cache_folder().string(),
          "set XDG_CACHE_HOME to a shared folder; to give a component up for every job, add: --mca coll ^hcoll,ucc");
    }

    // Racing is of no use without the time to confirm a few rules afterwards.
    const Budget& budget = context_.budget;
    const double start = budget.now();
    const double to_confirm = 1.5 * the_rule.confirmation_launches() * launch_seconds_;
    if (start + 1.25 * to_confirm > budget.deadline()) {
      StageResult result = skipped(
          context_.name,
          fmt::format("a launch takes {:.1f} s, and confirming a rule takes at least {}", launch_seconds_,
                      2 * the_rule.fewest_pairs),
          fmt::format("raise --budget by {:.0f} s or more", std::ceil(start + 3 * to_confirm - budget.deadline())));
      result.is_cut_short = true;
      return result;
    }

    const double until = std::max(budget.until(), start + 1.25 * to_confirm);
    race_ = race_algorithms(context_, placement_, until - std::max(to_confirm, 0.45 * (until - start)));
    return conclude(most_promising(until), until);
  }

 private:
  /// Open MPI 5.0's han takes the collectives first when hosts have several ranks each.
  bool find_way_to_fire() {
    const auto ranks = static_cast<std::uint64_t>(placement_.ranks);
    CollectiveRule trial{"bcast", ranks, ranks, 1024, 1024};
    const Firing plain = context_.runner.try_firing(placement_, context_.base, {trial});
    launch_seconds_ = plain.seconds;
    if (plain.fired.at(0)) {
      return true;
    }

    trial.bypass_han = bypasses_han_ = context_.site.nodes[0].built("coll", "han");
    return bypasses_han_ && context_.runner.try_firing(placement_, context_.base, {trial}).fired.at(0);
  }

  /// For one launch that times them all.
  [[nodiscard]] double seconds_for(const std::vector<Proposal>& proposals) const {
    double seconds = launch_seconds_;
    for (const auto& proposal : proposals) {
      seconds += proposal.seconds;
    }

    return seconds;
  }

  /// As many as the time left can confirm, in their own order.
  std::vector<Proposal> most_promising(double until) {
    std::vector<Proposal> chosen = race_.proposals;
    std::erase_if(chosen,
                  [](const Proposal& proposal) { return proposal.promise < std::log(the_rule.least_rule_gain); });

    // A rule's cost in time is about the time that it can save, so only the gain ranks them.
    while (chosen.size() > 1 && context_.budget.now() + launches_to_confirm_rules * seconds_for(chosen) > until) {
      const auto least = std::min_element(chosen.begin(), chosen.end(),
                                          [](const Proposal& a, const Proposal& b) { return a.promise < b.promise; });
      add_unique(race_.unfinished, least->rule.collective);
      chosen.erase(least);
    }

    for (auto& proposal : chosen) {
      proposal.rule.bypass_han = bypasses_han_ && han_takes(proposal.rule.collective);
    }

    return chosen;
  }

  StageResult conclude(const std::vector<Proposal>& proposals, double until) {
    StageResult result{
        {.name = context_.name, .variables = race_.variables, .launches = race_.launches, .rejected = race_.rejected}};
    if (!proposals.empty()) {
      confirm(proposals, until, result);
    }

    const Strings& unfinished = race_.unfinished;
    result.report.outcome = !result.rules.empty() ? StageOutcome::improved
                            : !unfinished.empty() ? StageOutcome::out_of_time
                                                  : StageOutcome::defaults;
    if (unfinished.empty()) {
      return result;
    }

    note_out_of_time(result, "unfinished: " + join(unfinished),
                     2 * the_rule.confirmation_launches() * seconds_for(race_.proposals));
    result.not_checked.push_back(
        {fmt::format("some algorithms or sizes of {} on {} ranks", join(unfinished), placement_.ranks),
         "the budget ran out"});
    return result;
  }

  void confirm(const std::vector<Proposal>& proposals, double until, StageResult& result) {
    CollectiveRules rules;
    std::vector<Metric> metrics;
    Confirmation how{.demand = {the_rule.least_rule_gain}};
    for (const auto& proposal : proposals) {
      rules.push_back(proposal.rule);
      append(metrics, proposal.metrics);
      how.groups.push_back(proposal.metrics.size());
    }

    const std::vector<bool> fired = context_.runner.try_firing(placement_, context_.base, rules).fired;

    Search search = context_.search_on(collective_workload(context_.name, placement_, metrics));
    search.progress().step(fmt::format("confirming {} rule(s)", rules.size()));

    // Past its share only for the fewest pairs that can decide, since other rank counts may follow.
    search.set_deadline(
        std::min(search.deadline(),
                 std::max(until, context_.budget.now() + launches_to_confirm_rules * seconds_for(proposals))));
    const auto verdicts =
        search.confirm(context_.base, merged(context_.base, context_.runner.put_on_trial(rules)), how);

    for (std::size_t index = 0; index < rules.size(); ++index) {
      if (verdicts[index].outcome == Ruling::undecided) {
        add_unique(race_.unfinished, rules[index].collective);
      }
      if (!fired[index]) {
        result.report.rejected.push_back({title_of(rules[index]), "the rule does not fire"});
      }
      if (fired[index] && verdicts[index].outcome == Ruling::better) {
        keep(proposals[index], search.workload(), verdicts[index], result);
      }
    }

    append(result.report.rejected, rejections_of(search, context_.base));
    result.report.launches += search.launches();
  }

  static void keep(const Proposal& proposal, const Workload& workload, const Comparison& verdict, StageResult& result) {
    MeasuredGain gain = gain_of(workload.method, proposal.metrics, verdict);
    gain.value = written_form(proposal.rule).algorithm;
    gain.default_value = proposal.rule.bypass_han ? "han" : "built-in choice";
    gain.fires = true;
    result.evidence[title_of(proposal.rule)] = {gain};
    result.rules.push_back(proposal.rule);
    append(result.report.results, rows_of(proposal.metrics, verdict));
    result.report.pairs = std::max(result.report.pairs, verdict.pairs);
  }

  const StageContext& context_;
  Placement placement_;
  double launch_seconds_ = 0;
  bool bypasses_han_ = false;
  RaceResult race_;
};

}  // namespace

StageResults tune_collectives(const StageContext& context) {
  std::vector<int> counts = context.site.rank_counts();
  std::reverse(counts.begin(), counts.end());  // the most ranks have the most to gain
  StageResults results;
  for (const int ranks : counts) {
    StageContext own = context;
    own.name = fmt::format("coll on {} ranks", ranks);
    own.budget = context.budget.share(1.0 / static_cast<double>(counts.size() - results.size()));
    const auto too_late = results.empty() ? std::nullopt : skipped_if_too_late(own);
    results.push_back(too_late ? *too_late : CollectiveStage(own, ranks).run());
  }

  return results;
}

}  // namespace ompitool
