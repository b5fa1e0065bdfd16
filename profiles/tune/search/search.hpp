#pragma once

#include <random>
#include <set>

#include "libcore/base/progress.hpp"
#include "profiles/tune/search/rule.hpp"

namespace ompitool {

/// Alternative values of one variable, or of a few that go together; cheapest first.
using Dimension = std::vector<Config>;

/// How a confirmation is made.
struct Confirmation {
  /// The sizes of the groups of metrics that get a verdict each; empty means one for all.
  std::vector<std::size_t> groups{};
  Demand demand{};
  /// Up to this time it takes all the pairs that it may, to give a small harm every chance to show.
  double thorough_until = 0;
  /// Left over before the deadline for what must follow, once there are enough pairs for a verdict.
  double seconds_afterwards = 0;
  /// Asked after each pair while there is no verdict; true ends the confirmation without one.
  std::function<bool(const Comparison&)> gives_up{};
};

/// Which trials count. Only those under the usual conditions can rank candidates, but more trials show harm better.
enum class Conditions { usual, any };

/// Launches configs on one workload, and compares them. It keeps every trial of its races.
class Search {
 public:
  /// `origin` is the config that is known to run. Nothing is started that would end after the deadline.
  Search(Runner& runner, Workload workload, Config origin, double deadline, Progress progress = {})
      : runner_(runner),
        workload_(std::move(workload)),
        origin_(std::move(origin)),
        deadline_(deadline),
        progress_(std::move(progress)),
        random_(runner.seed()) {}

  /// Measures all in random order, round after round, dropping the worse half each time. It leaves time for
  /// `launches_afterwards`. Returns those that look better than the base, best first.
  std::vector<Config> race(const Config& base, const std::vector<Config>& candidates, double until,
                           double launches_afterwards);
  /// Those of the candidates that look better than the base by the races so far, best first.
  std::vector<Config> standings(const Config& base, const std::vector<Config>& candidates);

  /// Launches each config up to `rounds` times, interleaved with the base and dropping none, for gains() to tell of.
  /// It tries for one comparable trial of each even after `until`, but never after `at_latest`.
  void sample(const Config& base, const std::vector<Config>& configs, int rounds, double until, double at_latest);

  /// Fresh, interleaved pairs, until each group of metrics is decided.
  std::vector<Comparison> confirm(const Config& base, const Config& candidate, const Confirmation& how = {});

  /// By the races so far, the logarithm of each metric's typical gain; nothing without comparable trials.
  std::vector<double> gains(const Config& base, const Config& candidate, Conditions conditions = Conditions::usual);
  /// Whether a race has compared it with this base.
  [[nodiscard]] bool was_judged(const Config& base, const Config& candidate) const {
    return judged_.contains({base, candidate});
  }

  /// Whether its lead over the base is more than the best of several gets through luck alone.
  bool leads_clearly(const Config& base, const Config& candidate);
  /// The median of each metric in the races so far.
  std::vector<double> typical_costs(const Config& config);
  /// The seconds of its latest launch, or of any if it has had none.
  [[nodiscard]] double seconds_for(const Config& config) const;
  [[nodiscard]] bool affords(double seconds, double until) const {
    return runner_.clock() + seconds <= std::min(until, deadline_);
  }

  /// Rules a candidate out.
  void reject(const Config& config, const std::string& reason) { rejected_[config] = reason; }
  [[nodiscard]] const std::map<Config, std::string>& rejected() const { return rejected_; }
  /// Empty for one that is not ruled out.
  [[nodiscard]] std::string rejection_of(const Config& config) const {
    return rejected_.contains(config) ? rejected_.at(config) : "";
  }

  /// The variables in which a config that was launched differs from the origin.
  [[nodiscard]] Strings searched_variables() const;
  /// Whether any candidate ran to its end.
  [[nodiscard]] bool has_measured_a_candidate() const { return seconds_.size() > seconds_.count(origin_); }
  [[nodiscard]] std::size_t launches() const { return launches_; }

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] double deadline() const { return deadline_; }
  void set_deadline(double deadline) { deadline_ = deadline; }

 private:
  Trial measure(const Config& config);
  /// Launches it for a race, unless it is ruled out or would end after `until`.
  void enter(const Config& config, double until);
  /// Its trials under the most common conditions. A gain's size depends on them, so only those rank candidates.
  std::vector<Trial> usual_trials(const Config& config);
  double score_of(const Config& base, const Config& candidate);
  /// How far two like launches of a config typically differ, as a logarithm; 0 if it has had no two.
  double scatter_of(const Config& config);
  std::vector<Config> rank(const Config& base, std::vector<Config> alive, const std::vector<Config>& candidates);

  Runner& runner_;
  Workload workload_;
  Config origin_;
  double deadline_;
  Progress progress_;
  std::mt19937_64 random_;
  std::map<Config, std::vector<Trial>> trials_;
  std::map<Config, double> seconds_;
  std::map<Config, std::string> rejected_;
  std::set<std::pair<Config, Config>> judged_;
  Strings searched_;
  double latest_seconds_ = 0;
  std::size_t launches_ = 0;
};

}  // namespace ompitool
