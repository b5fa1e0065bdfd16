#include "profiles/tune/stages/collective_race.hpp"

#include <bit>
#include <cmath>

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

Config variant(int algorithm, std::uint64_t fanout, std::uint64_t segment) {
  return {{"algorithm", std::to_string(algorithm)},
          {"fanout", std::to_string(fanout)},
          {"segment", std::to_string(segment)}};
}

std::uint64_t number_in(const Config& config, const char* key) {
  return std::stoull(config.at(key));
}

bool takes_segments(const std::string& collective, const std::string& algorithm) {
  if (collective == "bcast" || collective == "reduce") {
    return !mentions(algorithm, "linear") && !algorithm.starts_with("scatter") && algorithm != "rabenseifner";
  }

  return algorithm == "segmented_ring" || (collective == "gather" && algorithm == "linear_sync");
}

class AlgorithmRace {
 public:
  AlgorithmRace(const StageContext& context, Placement placement, double end)
      : context_(context), placement_(std::move(placement)), end_(end) {
    placement_.pinned = merged(placement_.pinned, context.base);
  }

  RaceResult run() {
    // Started beforehand, or the first trial would seem to cost a whole launch.
    context_.runner.open_session(placement_);
    result_.launches = 1;
    for (std::size_t index = 0; index < tuned_collectives.size(); ++index) {
      if (!has_time(tuned_collectives[index], end_)) {
        continue;
      }

      const double now = context_.budget.now();
      screen(tuned_collectives[index],
             now + (end_ - now) * std::min(1.0, 2.0 / static_cast<double>(tuned_collectives.size() - index)));
    }

    return result_;
  }

 private:
  struct Winner {
    Config choice;
    /// Microseconds for one call: the base's, and its own.
    double before = 1, after = 1;
  };

  bool has_time(const std::string& collective, double until) {
    if (context_.budget.now() < until) {
      return true;
    }

    add_unique(result_.unfinished, collective);
    return false;
  }

  /// Only this communicator size: no other was measured.
  [[nodiscard]] CollectiveRule rule_for(const std::string& collective, const Config& choice, std::uint64_t low = 0,
                                        std::uint64_t high = unbounded) const {
    const auto ranks = static_cast<std::uint64_t>(placement_.ranks);
    return {collective,
            ranks,
            ranks,
            low,
            high,
            static_cast<int>(number_in(choice, "algorithm")),
            number_in(choice, "fanout"),
            number_in(choice, "segment")};
  }

  [[nodiscard]] Workload workload_for(const std::string& collective, std::uint64_t bytes) const {
    // One call is weak evidence, so a generous budget buys several for each trial.
    const double generosity = std::clamp(context_.site.request.budget / 300, 0.2, 1.0);
    const double seconds = bytes >= MiB ? 0.16 : bytes >= 64 * KiB ? 0.05 : 0.012;
    return {.name = fmt::format("{} of {} on {} ranks", collective, format_size(bytes), placement_.ranks),
            .kind = Workload::Kind::algorithm,
            .placement = placement_,
            .metrics = {{collective, bytes}},
            .seconds = generosity * seconds};
  }

  /// The fastest of the candidates, or the base.
  Winner fastest(const std::string& collective, std::uint64_t bytes, const Config& base,
                 const std::vector<Config>& candidates, double until) {
    if (candidates.empty()) {
      return {base};
    }

    const Workload workload = workload_for(collective, bytes);
    Search search(context_.runner, workload, built_in_, end_, context_.labelled(workload.name));
    const auto ranking = search.race(base, candidates, until, 0);
    if (!search.searched_variables().empty()) {
      add_unique(result_.variables, "coll_tuned_" + collective + "_algorithm");
    }

    for (const auto& [choice, reason] : search.rejected()) {
      result_.rejected.push_back({workload.name + ": " + describe(choice), reason});
    }

    if (ranking.empty()) {
      return {base};
    }

    return {ranking[0], search.typical_costs(base).at(0), search.typical_costs(ranking[0]).at(0)};
  }

  Winner best_at(const std::string& collective, std::uint64_t bytes, double until) {
    const auto& algorithms =
        context_.site.variables.parameter_of("OMPI_MCA_coll_tuned_" + collective + "_algorithm")->enumerators;
    std::vector<Config> candidates;
    for (const auto& [name, id] : algorithms) {
      if (id == 0 || (name == "two_proc" && placement_.ranks != 2)) {
        continue;
      }

      const bool segmented = takes_segments(collective, name) && bytes > 32 * KiB;
      candidates.push_back(variant(static_cast<int>(id), name == "chain" ? 2 : 0, segmented ? 32 * KiB : 0));
    }

    Winner winner = fastest(collective, bytes, built_in_, candidates, until);
    if (winner.choice == built_in_) {
      return winner;
    }

    const std::string& algorithm = find_by(algorithms, &std::pair<std::string, std::int64_t>::second,
                                           static_cast<std::int64_t>(number_in(winner.choice, "algorithm")))
                                       ->first;
    candidates.clear();
    for (const std::uint64_t segment : {0 * KiB, 8 * KiB, 128 * KiB}) {
      if (takes_segments(collective, algorithm) && segment < bytes && segment != number_in(winner.choice, "segment")) {
        candidates.push_back(merged(winner.choice, {{"segment", std::to_string(segment)}}));
      }
    }

    for (const int fanout : {1, 4, 8}) {
      if (algorithm == "chain" && fanout < placement_.ranks) {
        candidates.push_back(merged(winner.choice, {{"fanout", std::to_string(fanout)}}));
      }
    }

    const Winner refined = fastest(collective, bytes, winner.choice, candidates, until);
    return {refined.choice, winner.before, winner.after * refined.after / refined.before};
  }

  /// The first size, by bisection over powers of two, from which `above` beats `below`.
  std::uint64_t crossover(const std::string& collective, std::uint64_t low, std::uint64_t high, const Config& below,
                          const Config& above, double until) {
    while (high > 2 * low) {
      const std::uint64_t middle = std::max(2 * low, low << ((std::bit_width(high) - std::bit_width(low)) / 2));
      if (below == above) {
        return middle;
      }

      // The built-in choice keeps a tie.
      const bool defends = above == built_in_;
      const Winner winner = fastest(collective, middle, defends ? above : below, {defends ? below : above}, until);
      (winner.choice == above ? high : low) = middle;
    }

    return high;
  }

  void screen(const std::string& collective, double until) {
    context_.labelled(context_.name).step("racing the algorithms of " + collective);
    const std::vector<std::uint64_t> anchors = anchors_of(collective, context_.site.request);
    std::vector<Winner> winners(anchors.size(), {built_in_});
    for (std::size_t index = anchors.size();
         index-- > 0 && has_time(collective, until);) {  // large messages have the most to gain
      winners[index] = best_at(collective, anchors[index], until);
    }

    std::uint64_t low = anchors[0] > KiB ? anchors[0] / 2 : 0;
    for (std::size_t index = 0; index < anchors.size(); ++index) {
      const std::uint64_t anchor = anchors[index];
      const std::uint64_t next = index + 1 == anchors.size()
                                     ? 2 * anchor + 1
                                     : crossover(collective, anchor, anchors[index + 1], winners[index].choice,
                                                 winners[index + 1].choice, until);
      const Winner& winner = winners[index];
      if (winner.choice != built_in_ && low < next) {
        append(result_.proposals,
               proposals_for(rule_for(collective, winner.choice, low, next - 1), anchor, winner.before, winner.after));
      }

      low = next;
    }
  }

  const StageContext& context_;
  Placement placement_;
  double end_;
  const Config built_in_ = variant(0, 0, 0);

  RaceResult result_;
};

}  // namespace

std::vector<std::uint64_t> anchors_of(const std::string& collective, const TuneRequest& request) {
  if (collective == "barrier") {
    return {0};
  }

  return request.sizes.empty() ? parse_sizes("128,8k,256k,2m") : request.sizes;
}

std::vector<Proposal> proposals_for(const CollectiveRule& rule, std::uint64_t anchor, double before, double after) {
  std::vector<Proposal> proposals;
  const auto propose = [&](std::uint64_t low, std::uint64_t end, const std::vector<std::uint64_t>& sizes) {
    if (low >= end) {
      return;
    }

    Proposal& proposal = proposals.emplace_back(Proposal{rule, {}, std::log(before / after), 0});
    proposal.rule.min_bytes = low;
    proposal.rule.max_bytes = end - 1;
    for (const auto bytes : sizes) {
      if (proposal.metrics.empty() || bytes > proposal.metrics.back().bytes) {
        proposal.metrics.push_back({rule.collective, bytes});
        const double scale = anchor < 8 * KiB ? 1 : static_cast<double>(bytes) / static_cast<double>(anchor);
        proposal.seconds += seconds_to_time_collective(scale * (before + after) / 2);
      }
    }
  };

  // The sizes below an anchor are a rule of their own, so that a misplaced crossover does not cost the rest.
  const std::uint64_t start = anchor > KiB ? anchor : rule.min_bytes;
  const std::uint64_t end = rule.max_bytes + 1;
  propose(rule.min_bytes, start, {rule.min_bytes, start / 2});
  propose(start, end, {std::max(start, std::min<std::uint64_t>(8, anchor)), anchor, end / 2});
  return proposals;
}

RaceResult race_algorithms(const StageContext& context, const Placement& placement, double until) {
  return AlgorithmRace(context, placement, until).run();
}

}  // namespace ompitool
