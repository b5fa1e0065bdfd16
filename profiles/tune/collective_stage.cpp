// Algorithms are raced inside one running job; the resulting rules file is then confirmed on fresh launches.
#include <bit>

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

/// In the order of their likely worth, which matters when time runs short.
const Strings tuned_collectives = {"allreduce",      "bcast",   "reduce", "alltoall", "allgather",
                                   "reduce_scatter", "barrier", "gather", "scatter"};
constexpr int no_such_algorithm = 99;

Config variant(int algorithm, std::uint64_t fanout, std::uint64_t segment) {
  return {{"algorithm", std::to_string(algorithm)},
          {"fanout", std::to_string(fanout)},
          {"segment", std::to_string(segment)}};
}

std::uint64_t number_in(const Config& config, const char* key) { return std::stoull(config.at(key)); }

bool takes_segments(const std::string& collective, const std::string& algorithm) {
  if (collective == "bcast" || collective == "reduce")
    return !mentions(algorithm, "linear") && !algorithm.starts_with("scatter") && algorithm != "rabenseifner";
  return algorithm == "segmented_ring" || (collective == "gather" && algorithm == "linear_sync");
}

class CollectiveTuner {
 public:
  CollectiveTuner(Tuner& tuner, int ranks)
      : tuner_(tuner), ranks_(ranks), stage_(fmt::format("coll on {} ranks", ranks)) {}

  void run(double until) {
    if (!tuner_.inspect(stage_, tuner_.shape(tuner_.hosts(), ranks_, tuner_.best, 60))) return;
    if (!fire({rule_for("bcast", variant(1, 0, 0), KiB, KiB)}).at(0))
      return tuner_.skip(stage_,
                         "a trial rule did not fire: another component (han, on Open MPI 5.0) takes these collectives, "
                         "or the nodes cannot read " +
                             cache_folder().string(),
                         "to give han up for jobs of every size, tune with: --mca coll ^han");
    const double start = tuner_.journal->clock(), screening_end = start + 0.55 * (until - start);
    for (std::size_t index = 0; index < tuned_collectives.size(); ++index) {
      const double now = tuner_.journal->clock();
      if (now >= screening_end) {
        out_of_time_ = true;
        break;
      }
      screen(tuned_collectives[index],
             now + (screening_end - now) * std::min(1.0, 2.0 / static_cast<double>(tuned_collectives.size() - index)));
    }
    session_.reset();
    confirm();
  }

 private:
  struct Proposal {
    CollectiveRule rule;
    std::vector<Metric> metrics;
  };

  [[nodiscard]] CollectiveRule rule_for(const std::string& collective, const Config& choice, std::uint64_t low,
                                        std::uint64_t high) const {
    // Only this communicator size: no other was measured.
    const auto ranks = static_cast<std::uint64_t>(ranks_);
    return {collective,
            ranks,
            ranks,
            low,
            high,
            static_cast<int>(number_in(choice, "algorithm")),
            number_in(choice, "fanout"),
            number_in(choice, "segment")};
  }

  /// Proof that rules fire: with an algorithm that does not exist in their place, exactly their sizes are refused.
  std::vector<bool> fire(CollectiveRules rules) {
    for (auto& rule : rules) rule.algorithm = no_such_algorithm;
    return tuner_.journal->remember(stage_ + ": fire " + format_rules_file(rules), [&] {
      const auto [config, file] = with_rules(tuner_.best, rules);
      Job job(tuner_.worker(), tuner_.shape(tuner_.hosts(), ranks_, config, 60));
      Json fired = Json::array();
      for (auto& rule : rules) {
        // The worker rounds a size up to whole elements on every rank.
        const std::uint64_t inside =
            rule.min_bytes == rule.max_bytes ? rule.min_bytes : std::max<std::uint64_t>(rule.min_bytes, 4);
        fired.push_back(
            job.ask(fmt::format("collective {} -1 0 0 0 {}", rule.collective, inside)).at("microseconds").at(0) ==
            "refused");
      }
      job.finish();
      return fired;
    });
  }

  /// One call is weak evidence, so a generous budget buys several for each trial.
  [[nodiscard]] double microseconds_for(std::uint64_t bytes) const {
    return std::clamp(tuner_.request.budget / 300, 0.2, 1.0) * (bytes >= MiB ? 160e3 : bytes >= 64 * KiB ? 50e3 : 12e3);
  }

  Bench session_bench(const std::string& collective, std::uint64_t bytes) {
    return {fmt::format("{} of {} on {} ranks", collective, format_size(bytes), ranks_),
            "",
            {},
            [this, collective, bytes](const Config& choice, bool, double) {
              try {
                if (!session_)
                  session_.emplace(
                      tuner_.worker(),
                      tuner_.shape(tuner_.hosts(), ranks_,
                                   merged(tuner_.best, {{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"},
                                                        {"OMPI_MCA_coll_tuned_dynamic_rules_filename", ""}}),
                                   tuner_.request.timeout > 0 ? tuner_.request.timeout : 20));
                const Json time =
                    session_
                        ->ask(fmt::format("collective {} {} {} {} {:.0f} {}", collective, choice.at("algorithm"),
                                          choice.at("fanout"), choice.at("segment"), microseconds_for(bytes), bytes))
                        .at("microseconds")
                        .at(0);
                return time.is_number() ? Trial{{time}} : Trial{.failure = scalar_text(time)};
              } catch (const Error&) {
                session_.reset();
                throw;
              }
            }};
  }

  /// The fastest of the candidates, or the base.
  Config fastest(const std::string& collective, std::uint64_t bytes, const Config& base,
                 const std::vector<Config>& candidates, double until) {
    if (candidates.empty()) return base;
    const Bench bench = session_bench(collective, bytes);
    Search search(tuner_.hooks_for(bench, built_in_), tuner_.deadline(), tuner_.journal->seed());
    const auto ranking = search.race(base, candidates, until);
    for (const auto& [choice, reason] : search.rejected())
      rejected_.push_back({{"settings", bench.name + ": " + describe(choice)}, {"reason", reason}});
    return ranking.empty() ? base : ranking[0];
  }

  Config best_at(const std::string& collective, std::uint64_t bytes, double until) {
    const auto& algorithms = tuner_.parameter_of("OMPI_MCA_coll_tuned_" + collective + "_algorithm")->enumerators;
    std::vector<Config> candidates;
    for (const auto& [name, id] : algorithms) {
      if (id == 0 || (name == "two_proc" && ranks_ != 2)) continue;
      const bool segmented = takes_segments(collective, name) && bytes > 32 * KiB;
      candidates.push_back(variant(static_cast<int>(id), name == "chain" ? 2 : 0, segmented ? 32 * KiB : 0));
    }
    const Config winner = fastest(collective, bytes, built_in_, candidates, until);
    const auto* algorithm = find_by(algorithms, &std::pair<std::string, std::int64_t>::second,
                                    static_cast<std::int64_t>(number_in(winner, "algorithm")));
    candidates.clear();
    for (const std::uint64_t segment : {0 * KiB, 8 * KiB, 128 * KiB})
      if (winner != built_in_ && takes_segments(collective, algorithm->first) && segment < bytes &&
          segment != number_in(winner, "segment"))
        candidates.push_back(merged(winner, {{"segment", std::to_string(segment)}}));
    for (const int fanout : {1, 4, 8})
      if (algorithm->first == "chain" && fanout < ranks_)
        candidates.push_back(merged(winner, {{"fanout", std::to_string(fanout)}}));
    return fastest(collective, bytes, winner, candidates, until);
  }

  /// The first size, by bisection over powers of two, from which `above` beats `below`.
  std::uint64_t crossover(const std::string& collective, std::uint64_t low, std::uint64_t high, const Config& below,
                          const Config& above, double until) {
    while (high > 2 * low) {
      const std::uint64_t middle = std::max(2 * low, low << ((std::bit_width(high) - std::bit_width(low)) / 2));
      if (below == above) return middle;
      // The built-in choice keeps a tie.
      const bool defends = above == built_in_;
      const Config winner = fastest(collective, middle, defends ? above : below, {defends ? below : above}, until);
      (winner == above ? high : low) = middle;
    }
    return high;
  }

  /// A rule from `low` up to but not including `end`, to be confirmed at the given sizes.
  void propose(const std::string& collective, const Config& choice, std::uint64_t low, std::uint64_t end,
               const std::vector<std::uint64_t>& sizes) {
    std::vector<Metric> metrics;
    for (const auto bytes : sizes)
      if (metrics.empty() || bytes > metrics.back().bytes) metrics.push_back({collective, bytes});
    proposals_.push_back({rule_for(collective, choice, low, end - 1), metrics});
  }

  void screen(const std::string& collective, double until) {
    tuner_.progress(
        fmt::format("[{:3.0f} s] {}: racing the algorithms of {}", tuner_.journal->clock(), stage_, collective));
    std::vector<std::uint64_t> anchors =
        tuner_.request.sizes.empty() ? parse_sizes("128,8k,256k,2m") : tuner_.request.sizes;
    if (collective == "barrier") anchors = {0};
    std::vector<Config> winners(anchors.size(), built_in_);
    for (std::size_t index = anchors.size(); index-- > 0;) {  // large messages have the most to gain
      if (tuner_.journal->clock() < until) winners[index] = best_at(collective, anchors[index], until);
    }
    std::uint64_t low = anchors[0] > KiB ? anchors[0] / 2 : 0;
    for (std::size_t index = 0; index < anchors.size(); ++index) {
      const bool is_last = index + 1 == anchors.size();
      const std::uint64_t next = is_last ? 2 * anchors[index] + 1
                                         : crossover(collective, anchors[index], anchors[index + 1], winners[index],
                                                     winners[index + 1], until);
      // The sizes below an anchor are a rule of their own, so that a misplaced crossover does not cost the rest.
      const std::uint64_t start = anchors[index] > KiB ? anchors[index] : low;
      if (winners[index] != built_in_ && low < start) propose(collective, winners[index], low, start, {low, start / 2});
      if (winners[index] != built_in_)
        propose(collective, winners[index], start, next,
                {std::max(start, std::min<std::uint64_t>(8, anchors[index])), anchors[index], next / 2});
      low = next;
    }
  }

  void confirm() {
    CollectiveRules rules;
    std::vector<Metric> metrics;
    std::vector<std::size_t> groups;
    for (const auto& proposal : proposals_) {
      rules.push_back(proposal.rule);
      append(metrics, proposal.metrics);
      groups.push_back(proposal.metrics.size());
    }
    Json results = Json::array();
    std::size_t launches = 0, pairs = 0;
    if (!rules.empty()) {
      const std::vector<bool> fired = fire(rules);
      tuner_.progress(
          fmt::format("[{:3.0f} s] {}: confirming {} rule(s)", tuner_.journal->clock(), stage_, rules.size()));
      const auto [config, file] = with_rules(tuner_.best, rules);
      const Bench bench = collective_bench(tuner_, ranks_, metrics);
      Search search(tuner_.hooks_for(bench, tuner_.best), tuner_.deadline(), tuner_.journal->seed());
      const auto verdicts = search.confirm(tuner_.best, config, groups, 0.05);
      for (std::size_t index = 0; index < rules.size(); ++index) {
        out_of_time_ = out_of_time_ || verdicts[index].outcome == Ruling::undecided;
        if (!fired[index])
          rejected_.push_back(
              {{"settings", to_text(rule_to_json(rules[index]))}, {"reason", "the rule does not fire"}});
        if (!fired[index] || verdicts[index].outcome != Ruling::better) continue;
        keep(proposals_[index], bench, verdicts[index]);
        for (const auto& row : comparison_rows(proposals_[index].metrics, verdicts[index])) results.push_back(row);
        pairs = std::max(pairs, verdicts[index].pairs);
      }
      for (const auto& rejection : rejections_of(search, tuner_.best)) rejected_.push_back(rejection);
      tuner_.launches += launches = search.launches();
    }
    tuner_.stages.push_back({{"name", stage_},
                             {"outcome", !results.empty() ? "improved"
                                         : out_of_time_   ? "out of time"
                                                          : "defaults"},
                             {"settings", Json::object()},
                             {"launches", launches},
                             {"pairs", pairs},
                             {"results", results},
                             {"rejected", rejected_}});
    if (out_of_time_)
      tuner_.findings.push_back({"tune.out-of-time", Severity::info,
                                 "some collectives could not be tried or confirmed within the budget", stage_,
                                 "raise --budget"});
  }

  void keep(const Proposal& proposal, const Bench& bench, const Comparison& verdict) {
    const Json rule = rule_to_json(proposal.rule);
    Json evidence = {{"value", rule["algorithm"]}, {"default", "built-in choice"}};
    evidence.update(evidence_of(bench, proposal.metrics, verdict));
    evidence["fires"] = true;
    tuner_.profile
        .evidence[fmt::format("{} on {} ranks, bytes {}", proposal.rule.collective, ranks_, text_of(rule, "bytes"))] =
        evidence;
    tuner_.profile.collectives.push_back(proposal.rule);
  }

  Tuner& tuner_;
  int ranks_;
  std::string stage_;
  const Config built_in_ = variant(0, 0, 0);
  std::optional<Job> session_;
  std::vector<Proposal> proposals_;
  Json rejected_ = Json::array();
  bool out_of_time_ = false;
};

}  // namespace

void tune_collectives(Tuner& tuner, double until) {
  if (!tuner.nodes[0].built("coll", "tuned"))
    return tuner.skip("coll", "this MPI does not have Open MPI's tuned collectives",
                      "search its own variables with --param");
  std::vector<std::uint64_t> counts = tuner.request.ranks;
  if (counts.empty())
    counts = {tuner.hosts().size() > 1
                  ? tuner.hosts().size()
                  : static_cast<std::uint64_t>(std::max(2, tuner.nodes[0].processors.value_or(Processors()).cores))};
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const double now = tuner.journal->clock();
    CollectiveTuner(tuner, static_cast<int>(counts[index]))
        .run(now + (until - now) / static_cast<double>(counts.size() - index));
  }
}

}  // namespace ompitool
