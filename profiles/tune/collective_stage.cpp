// The winners of the race become a rules file, which is proved to fire and confirmed on fresh launches.
#include <cmath>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "profiles/tune/collective_race.hpp"

namespace ompitool {
namespace {

constexpr double least_rule_gain = 0.05;

class CollectiveStage {
 public:
  CollectiveStage(Tuner& tuner, int ranks)
      : tuner_(tuner), ranks_(ranks), stage_(fmt::format("coll on {} ranks", ranks)) {}

  void run(double until) {
    if (!tuner_.has_time_for(stage_)) return;
    const auto path = tuner_.inspect(stage_, job());
    if (!path) return;
    pinned_ = tuner_.mpi.kind->pinned_choice(*path);
    // The path is that between two ranks, and such a job has others.
    if (tuner_.hosts().size() > 1 && std::cmp_greater(ranks_, tuner_.hosts().size())) pinned_.erase("OMPI_MCA_btl");
    if (!find_way_to_fire())
      return tuner_.skip(
          stage_,
          "a trial rule did not fire: another component, such as hcoll or ucc, takes the collectives, or "
          "the nodes cannot read " +
              cache_folder().string(),
          "set XDG_CACHE_HOME to a shared folder; to give a component up for every job, add: --mca coll ^hcoll,ucc");
    // Racing is of no use without the time to confirm a few rules afterwards.
    const double start = tuner_.journal->clock(), least = 1.5 * confirmation_launches * launch_seconds_;
    const bool lacks_time = start + 1.25 * least > tuner_.deadline();
    tuner_.is_cut_short = tuner_.is_cut_short || lacks_time;
    if (lacks_time)
      return tuner_.skip(
          stage_, fmt::format("a launch takes {:.1f} s, and confirming a rule takes at least 16", launch_seconds_),
          fmt::format("raise --budget by {:.0f} s or more", std::ceil(start + 3 * least - tuner_.deadline())));
    until = std::max(until, start + 1.25 * least);
    race_ = race_algorithms(tuner_, stage_, job(), until - std::max(least, 0.45 * (until - start)));
    confirm(most_promising(until), until);
  }

 private:
  [[nodiscard]] JobShape job() const { return tuner_.shape(tuner_.hosts(), ranks_, merged(pinned_, tuner_.best), 60); }

  /// Open MPI 5.0's han takes the collectives first when hosts have several ranks each.
  bool find_way_to_fire() {
    const auto ranks = static_cast<std::uint64_t>(ranks_);
    CollectiveRule trial{"bcast", ranks, ranks, 1024, 1024};
    const Firing plain = try_firing(tuner_, job(), {trial});
    launch_seconds_ = plain.seconds;
    if (plain.fired.at(0)) return true;
    trial.bypass_han = bypasses_han_ = tuner_.nodes[0].built("coll", "han");
    return bypasses_han_ && try_firing(tuner_, job(), {trial}).fired.at(0);
  }

  /// For one launch that times them all.
  [[nodiscard]] double seconds_for(const std::vector<Proposal>& proposals) const {
    double seconds = launch_seconds_;
    for (const auto& proposal : proposals) seconds += proposal.seconds;
    return seconds;
  }

  /// As many as the time left can confirm, in their own order.
  std::vector<Proposal> most_promising(double until) {
    std::vector<Proposal> chosen = race_.proposals;
    std::erase_if(chosen, [](const Proposal& proposal) { return proposal.promise < std::log(1 + least_rule_gain); });

    // A rule's cost in time is about the time that it can save, so only the gain ranks them.
    while (chosen.size() > 1 && tuner_.journal->clock() + (confirmation_launches + 2) * seconds_for(chosen) > until) {
      const auto least = std::min_element(chosen.begin(), chosen.end(),
                                          [](const Proposal& a, const Proposal& b) { return a.promise < b.promise; });
      add_unique(race_.unfinished, least->rule.collective);
      chosen.erase(least);
    }
    for (auto& proposal : chosen) proposal.rule.bypass_han = bypasses_han_ && han_takes(proposal.rule.collective);
    return chosen;
  }

  void confirm(const std::vector<Proposal>& proposals, double until) {
    CollectiveRules rules;
    std::vector<Metric> metrics;
    std::vector<std::size_t> groups;
    for (const auto& proposal : proposals) {
      rules.push_back(proposal.rule);
      append(metrics, proposal.metrics);
      groups.push_back(proposal.metrics.size());
    }
    StageReport report{.name = stage_, .launches = race_.launches, .rejected = race_.rejected};
    Strings& unfinished = race_.unfinished;
    if (!rules.empty()) {
      const std::vector<bool> fired = try_firing(tuner_, job(), rules).fired;
      tuner_.progress.step(
          fmt::format("[{:3.0f} s] {}: confirming {} rule(s)", tuner_.journal->clock(), stage_, rules.size()));
      const TrialRules trial(rules);
      const Bench bench = collective_bench(tuner_, ranks_, metrics, pinned_);
      // Past its share only for the fewest pairs that can decide, since other rank counts may follow.
      const double end =
          std::max(until, tuner_.journal->clock() + (confirmation_launches + 2) * seconds_for(proposals));
      Search search(tuner_.hooks_for(bench, tuner_.best), std::min(end, tuner_.deadline()), tuner_.journal->seed());
      const auto verdicts = search.confirm(tuner_.best, merged(tuner_.best, trial.settings()), groups, least_rule_gain);
      for (std::size_t index = 0; index < rules.size(); ++index) {
        if (verdicts[index].outcome == Ruling::undecided) add_unique(unfinished, rules[index].collective);
        if (!fired[index])
          report.rejected.push_back({{"settings", title_of(rules[index])}, {"reason", "the rule does not fire"}});
        if (!fired[index] || verdicts[index].outcome != Ruling::better) continue;
        keep(proposals[index], bench, verdicts[index]);
        for (const auto& row : comparison_rows(proposals[index].metrics, verdicts[index]))
          report.results.push_back(row);
        report.pairs = std::max(report.pairs, verdicts[index].pairs);
      }
      for (const auto& rejection : rejections_of(search, tuner_.best)) report.rejected.push_back(rejection);
      report.launches += search.launches();
    }
    report.outcome = !report.results.empty() ? "improved" : !unfinished.empty() ? "out of time" : "defaults";
    tuner_.stages.push_back(report);
    if (!unfinished.empty())
      tuner_.note_out_of_time("unfinished: " + join(unfinished),
                              2 * confirmation_launches * seconds_for(race_.proposals));
  }

  void keep(const Proposal& proposal, const Bench& bench, const Comparison& verdict) {
    Json evidence = {{"value", rule_to_json(proposal.rule)["algorithm"]},
                     {"default", proposal.rule.bypass_han ? "han" : "built-in choice"}};
    evidence.update(evidence_of(bench, proposal.metrics, verdict));
    evidence["fires"] = true;
    tuner_.profile.evidence[title_of(proposal.rule)] = evidence;
    tuner_.profile.collectives.push_back(proposal.rule);
  }

  Tuner& tuner_;
  int ranks_;
  std::string stage_;
  Config pinned_;
  double launch_seconds_ = 0;
  bool bypasses_han_ = false;
  RaceResult race_;
};

}  // namespace

void tune_collectives(Tuner& tuner, double until) {
  if (!tuner.nodes[0].built("coll", "tuned"))
    return tuner.skip("coll", "this MPI does not have Open MPI's tuned collectives",
                      "search its own variables with --param");
  std::vector<int> counts = tuner.rank_counts();
  std::reverse(counts.begin(), counts.end());  // the most ranks have the most to gain
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const double now = tuner.journal->clock();
    CollectiveStage(tuner, counts[index]).run(now + (until - now) / static_cast<double>(counts.size() - index));
  }
}

}  // namespace ompitool
