#pragma once

#include <random>

#include "libcore/base/deadline.hpp"
#include "libcore/base/progress.hpp"
#include "libcore/base/text.hpp"
#include "libcore/measure/statistics.hpp"

// The one search and the one statistical rule behind every stage of tune.
namespace ompitool {

/// Settings by environment name.
using Config = StringMap;

inline constexpr std::size_t fewest_pairs = 8, most_pairs = 16;
/// Launches that a confirmation usually takes, unmatched ones included.
inline constexpr double confirmation_launches = 2 * fewest_pairs + 2;

/// One launch.
struct Trial {
  /// One for each metric; lower is better.
  std::vector<double> costs{};
  /// A figure that no setting can change. Trials compare only where it agrees; 0 is unknown, -1 that it changed midway.
  double condition = 0;
  std::string failure{};

  OMPITOOL_FIELDS(costs, condition, failure)
};

struct Change {
  double before, after;
  /// The logarithm of before / after.
  Interval gain;
};

enum class Ruling { undecided, better, no_gain, harmful, failed };

struct Comparison {
  Ruling outcome = Ruling::undecided;
  std::size_t pairs = 0;
  Interval gain{0, 0, 0};
  std::vector<Change> metrics{};
};

/// The rule: better when the mean gain is real (99% interval) and worth having, and no metric is harmed.
/// `last_look` says that no more pairs will come.
Comparison judge(const std::vector<std::pair<Trial, Trial>>& pairs, std::size_t first_metric, std::size_t metrics,
                 double least_gain, bool last_look);

/// Alternative values of one parameter, or of a few that go together; cheapest first.
using Dimension = std::vector<Config>;

struct Step {
  Config change;
  Comparison comparison;
};

struct Climb {
  Config best;
  std::vector<Step> steps{};
  /// The start against the best.
  Comparison overall{};
  bool out_of_time = false;
  /// Whether any candidate ran to its end.
  bool measured_any = false;
};

class Search {
 public:
  struct Hooks {
    /// Throws only if the run cannot go on.
    std::function<Trial(const Config&)> measure;
    /// Seconds spent so far.
    std::function<double()> clock;
    Progress progress{};
    /// Adds what a config needs to be valid.
    std::function<Config(Config)> complete = [](Config config) { return config; };
    /// A reason against a winner that the metrics cannot show.
    std::function<std::string(const Config&)> veto = [](const Config&) { return std::string(); };
    /// Spend what is left of the stage's time on a closer look at the result.
    bool thorough = false;
  };

  /// `to_the_end` takes all the pairs that it may, to give a small harm every chance to show.
  enum class Patience { until_decided, to_the_end };

  /// What a race must leave time for.
  enum class Sequel { confirmation, none };

  /// Nothing is started that would end after `deadline` on the clock.
  Search(Hooks hooks, double deadline, std::uint64_t seed)
      : hooks_(std::move(hooks)), deadline_(deadline), random_(seed) {}

  /// Measures all in random order, round after round, dropping the worse half each time.
  /// Returns those that look better than the base, best first.
  std::vector<Config> race(const Config& base, const std::vector<Config>& candidates, double until,
                           Sequel sequel = Sequel::confirmation);
  /// Fresh, interleaved pairs, until each group of metrics (given by its size) is decided.
  std::vector<Comparison> confirm(const Config& base, const Config& candidate,
                                  const std::vector<std::size_t>& groups = {}, double least_gain = 0.02,
                                  Patience patience = Patience::until_decided);
  /// Improves one dimension at a time. Each change is confirmed on its own, so none rides on another's gain.
  Climb climb(const Config& base, const std::vector<Dimension>& dimensions, double until);

  /// The seconds of its latest launch, or of any if it has had none.
  [[nodiscard]] double cost_of(const Config& config) const;
  /// The median of each metric in the races so far.
  std::vector<double> typical_costs(const Config& config);
  [[nodiscard]] std::size_t launches() const { return launches_; }
  /// Candidates that failed, did harm or were vetoed, with the reason.
  [[nodiscard]] const std::map<Config, std::string>& rejected() const { return rejected_; }

 private:
  Trial measure(const Config& config);

  [[nodiscard]] bool affords(double seconds, double until) const {
    return hooks_.clock() + seconds <= std::min(until, deadline_);
  }
  /// The typical gain of each metric; nothing without comparable trials.
  std::vector<double> gains(const Config& base, const Config& candidate);
  /// How far two like launches of a config typically differ, as a logarithm; 0 if it has had no two.
  double scatter_of(const Config& config);
  /// Those of `alive` that look better than the base, best first.
  std::vector<Config> standings(const Config& base, std::vector<Config> alive, const std::vector<Config>& candidates);
  bool improve(Climb& climb, const Dimension& dimension, double until);
  void confirm_whole(Climb& climb, const Config& base, double until);

  Hooks hooks_;
  double deadline_;
  std::mt19937_64 random_;
  std::map<Config, std::vector<Trial>> trials_;
  std::map<Config, double> seconds_;
  std::map<Config, std::string> rejected_;
  double latest_seconds_ = 0;
  std::size_t launches_ = 0;
};

/// "btl_vader_eager_limit=32768 FI_PROVIDER=tcp"
std::string describe(const Config& config);

/// The settings of `config` that `base` does not have.
Config difference(Config config, const Config& base);

}  // namespace ompitool
