#include "profiles/tune/stages/threshold.hpp"

#include <fmt/format.h>

#include <cmath>

#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {

namespace {

constexpr double confirmation_launches = the_rule.confirmation_launches();

struct Candidate {
  Threshold threshold;
  /// Places in the lists of variants.
  std::size_t variant = 0;
  std::size_t other_variant = 0;
  /// As logarithms: the mean gain on the stage's own path, and the same less what speaks against it.
  double gain = 0;
  double score = 0;
};

/// What a predicted harm takes off a score. It may be noise, but a confirmation that fails costs much of the budget.
double penalty_for(double harm) { return 2 * std::max(0.0, harm - std::log(the_rule.harm)); }

bool is_hopeless(double harm) { return harm > std::log(the_rule.gross_harm); }

/// Of equals, the one with fewer and smaller buffers wins.
double cost_of_variant(std::size_t variant) { return static_cast<double>(variant) * std::log(the_rule.tie); }

class ThresholdTuner {
 public:
  ThresholdTuner(const ThresholdSearch& job, const Budget& budget)
      : job_(job),
        budget_(budget),
        base_(job.make({}, std::nullopt)),
        own_(job.search, job.variants, job.make),
        climb_{base_} {}

  Climb run() {
    job_.search.progress().step("timing every size eagerly, and by rendezvous");
    const bool is_shared = job_.other_path.is_touched_by(job_.make({}, own_.workload().metrics.back().bytes));
    own_.measure(is_shared, most_rounds, budget_.share(is_shared ? 0.25 : 0.4).until(), budget_.deadline());
    climb_.out_of_time = !own_.is_complete();
    list_candidates();
    if (is_shared && !candidates_.empty()) weigh_other_path();

    while (!candidates_.empty() && climb_.steps.empty() && !climb_.out_of_time) try_best();
    return climb_;
  }

 private:
  static constexpr int most_rounds = 5;

  void list_candidates() {
    std::vector<Threshold> thresholds = {std::nullopt};
    for (const std::uint64_t bytes : own_.thresholds()) thresholds.emplace_back(bytes);
    for (std::size_t variant = 0; variant < job_.variants.size(); ++variant) {
      for (const Threshold threshold : thresholds) {
        const std::vector<double> gains = own_.predict(variant, threshold);
        const double harm = own_.worst_harm_in(gains);
        if (gains.empty() || is_hopeless(harm)) continue;
        const double gain = own_.workload().mean_of(gains);
        candidates_.push_back({threshold, variant, 0, gain, gain - penalty_for(harm) - cost_of_variant(variant)});
      }
    }
    keep_promising();
  }

  void keep_promising() {
    std::erase_if(candidates_,
                  [](const Candidate& candidate) { return candidate.gain < std::log(the_rule.least_gain); });
    std::stable_sort(candidates_.begin(), candidates_.end(),
                     [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
  }

  /// Each candidate that moves the threshold becomes one for each variant of the other path.
  void weigh_other_path() {
    OtherPath& path = job_.other_path;
    std::vector<Candidate> unweighed = std::exchange(candidates_, {});
    if (path.job() != nullptr) {
      path.search().progress().step("timing every size eagerly, and by rendezvous");
      other_.emplace(path.search(), job_.other_variants(), [&](const Config& variant, Threshold threshold) {
        return path.as_seen_here(job_.make(variant, threshold));
      });
      other_->measure(false, most_rounds, budget_.share(0.35).until(), budget_.deadline() - seconds_to_confirm());
      climb_.out_of_time = climb_.out_of_time || !other_->is_complete();
    }

    for (const Candidate& candidate : unweighed) {
      if (!candidate.threshold) candidates_.push_back(candidate);
      for (std::size_t variant = 0; candidate.threshold && other_ && variant < other_->variants().size(); ++variant) {
        const std::vector<double> gains = other_->predict(variant, candidate.threshold);
        const double harm = other_->worst_harm_in(gains);
        if (gains.empty() || is_hopeless(harm)) continue;
        Candidate& weighed = candidates_.emplace_back(candidate);
        weighed.other_variant = variant;
        weighed.score -= penalty_for(harm) + cost_of_variant(variant);
      }
    }
    keep_promising();
  }

  [[nodiscard]] double seconds_to_confirm() const { return confirmation_launches * job_.search.seconds_for(base_); }

  void try_best() {
    const Candidate best = candidates_.front();
    candidates_.erase(candidates_.begin());
    const Config segments =
        merged(job_.variants[best.variant], other_ ? other_->variants()[best.other_variant] : Config());
    const Config config = job_.make(segments, best.threshold);
    const Config change = difference(config, base_);
    Search& search = job_.search;

    search.progress().step("confirming " + describe(change));
    const auto bystanders_there = other_ ? other_->bystanders(best.other_variant, best.threshold) : std::vector<bool>();
    if (const std::string objection =
            job_.other_path.objection_to(config, budget_.deadline() - seconds_to_confirm(), bystanders_there);
        !objection.empty()) {
      search.reject(config, objection);
      const Comparison& there = job_.other_path.latest();
      climb_.out_of_time = there.outcome == Ruling::undecided;
      if (other_) drop_like(best, *other_, &Candidate::other_variant, there);
      return;
    }

    const Demand demand{.settles_doubts = true, .is_bystander = own_.bystanders(best.variant, best.threshold)};
    const Comparison comparison = search.confirm(base_, config, {.demand = demand})[0];
    climb_.out_of_time = comparison.outcome == Ruling::undecided;
    if (comparison.outcome == Ruling::no_gain) candidates_.clear();
    if (comparison.outcome == Ruling::harmful) search.reject(config, worst_harm(own_.workload().metrics, comparison));
    if (comparison.outcome != Ruling::better) return drop_like(best, own_, &Candidate::variant, comparison);

    search.progress().notice(fmt::format("kept {}: {:.2f}x over {} pairs", describe(change),
                                         std::exp(comparison.gain.estimate), comparison.pairs));
    climb_ = {config, {{change, comparison}}, comparison};
  }

  /// Drops the candidates that would fail for the same reason: with these segments, they send a harmed size alike.
  void drop_like(const Candidate& failed, const Curves& curves, std::size_t Candidate::*variant,
                 const Comparison& comparison) {
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      if (candidate.*variant != failed.*variant) return false;
      for (std::size_t index = 0; index < comparison.metrics.size(); ++index) {
        const Change& change = comparison.metrics[index];
        const Metric& metric = curves.workload().metrics[index];
        const bool is_alike =
            curves.uses_rendezvous(metric, candidate.threshold) == curves.uses_rendezvous(metric, failed.threshold);
        if (change.is_harmed && is_alike) return true;
      }
      return comparison.outcome == Ruling::failed;
    });
  }

  const ThresholdSearch& job_;
  Budget budget_;
  Config base_;
  Curves own_;
  std::optional<Curves> other_;
  /// The best comes first.
  std::vector<Candidate> candidates_;
  Climb climb_;
};

}  // namespace

Climb tune_threshold(const ThresholdSearch& job, const Budget& budget) { return ThresholdTuner(job, budget).run(); }

}  // namespace ompitool
