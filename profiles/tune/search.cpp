#include "profiles/tune/search.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ompitool {
namespace {

bool comparable(const Trial& a, const Trial& b) {
  return a.condition >= 0 && b.condition >= 0 &&
         std::max(a.condition, b.condition) <= 1.35 * std::min(a.condition, b.condition);
}

/// Harm counts double, so that a candidate which the rule would refuse does not win the race.
double score_of(std::vector<double> gains) {
  for (double& gain : gains) gain += std::min(0.0, gain + std::log(1.08));
  return mean(gains);
}

/// Pairs each new trial with the latest unused one of the other side that ran under like conditions.
class PairMaker {
 public:
  void add(Trial trial, bool is_base) {
    auto& others = waiting_[is_base ? 1 : 0];
    // Where conditions never settle, pairing by time alone is still sound, only noisier.
    const bool give_up = others.size() > 4 + pairs.size();
    const auto partner = std::find_if(others.rbegin(), others.rend(),
                                      [&](const Trial& other) { return give_up || comparable(trial, other); });
    if (partner == others.rend()) return waiting_[is_base ? 0 : 1].push_back(std::move(trial));
    pairs.push_back(is_base ? std::pair{trial, *partner} : std::pair{*partner, trial});
    others.erase(std::next(partner).base());
  }

  std::vector<std::pair<Trial, Trial>> pairs;

 private:
  std::array<std::vector<Trial>, 2> waiting_;
};

}  // namespace

std::string describe(const Config& config) {
  Strings words;
  for (const auto& [name, value] : config)
    words.push_back(fmt::format("{}={}", without_prefix(name, "OMPI_MCA_"), value));
  return words.empty() ? "the defaults" : join(words, " ");
}

Config difference(Config config, const Config& base) {
  std::erase_if(config, [&](const auto& setting) { return has(base, setting); });
  return config;
}

Trial Search::measure(const Config& config) {
  const double start = hooks_.clock();
  Trial trial = hooks_.measure(config);
  ++launches_;
  if (!trial.failure.empty()) {
    rejected_[config] = trial.failure;
    hooks_.progress.step(fmt::format("skipped {}: {}", describe(config), trial.failure.substr(0, 160)));
  } else {
    latest_seconds_ = seconds_[config] = hooks_.clock() - start;
  }
  return trial;
}

double Search::cost_of(const Config& config) const {
  return seconds_.contains(config) ? seconds_.at(config) : latest_seconds_;
}

std::vector<double> Search::gains(const Config& base, const Config& candidate) {
  // A gain's size depends on the conditions, so candidates are ranked under the most common ones only.
  std::vector<double> conditions;
  for (const auto& entry : trials_)
    for (const auto& trial : entry.second)
      if (trial.condition > 0) conditions.push_back(trial.condition);
  const double usual = quantile(conditions, 0.5);
  std::vector<std::vector<double>> by_metric;
  for (const auto& trial : trials_[candidate]) {
    if (trial.condition > 2 * usual || 2 * trial.condition < usual) continue;
    std::vector<Trial> peers = trials_[base];
    std::erase_if(peers, [&](const Trial& peer) { return !comparable(trial, peer); });
    if (!peers.empty()) by_metric.resize(trial.costs.size());
    for (std::size_t metric = 0; !peers.empty() && metric < trial.costs.size(); ++metric) {
      std::vector<double> costs(peers.size());
      std::transform(peers.begin(), peers.end(), costs.begin(), [&](const Trial& peer) { return peer.costs[metric]; });
      by_metric[metric].push_back(std::log(median(costs) / trial.costs[metric]));
    }
  }
  std::vector<double> typical(by_metric.size());
  std::transform(by_metric.begin(), by_metric.end(), typical.begin(), median);
  return typical;
}

double Search::scatter_of(const Config& config) {
  const std::vector<Trial>& trials = trials_[config];
  std::vector<double> differences;
  for (std::size_t first = 0; first < trials.size(); ++first)
    for (std::size_t second = first + 1; second < trials.size(); ++second) {
      if (!comparable(trials[first], trials[second])) continue;
      std::vector<double> ratios(trials[first].costs.size());
      std::transform(trials[first].costs.begin(), trials[first].costs.end(), trials[second].costs.begin(),
                     ratios.begin(), [](double a, double b) { return std::log(a / b); });
      differences.push_back(std::abs(mean(ratios)));
    }
  return differences.empty() ? 0 : median(differences);
}

std::vector<double> Search::typical_costs(const Config& config) {
  const std::vector<Trial>& trials = trials_[config];
  std::vector<double> typical;
  for (std::size_t metric = 0; !trials.empty() && metric < trials[0].costs.size(); ++metric) {
    std::vector<double> costs(trials.size());
    std::transform(trials.begin(), trials.end(), costs.begin(),
                   [&](const Trial& trial) { return trial.costs[metric]; });
    typical.push_back(median(costs));
  }
  return typical;
}

std::vector<Config> Search::race(const Config& base, const std::vector<Config>& candidates, double until,
                                 Sequel sequel) {
  std::vector<Config> alive = candidates;
  std::map<Config, double> scores;
  const auto by_score = [&](const Config& a, const Config& b) {
    return (scores.contains(a) ? scores[a] : HUGE_VAL) > (scores.contains(b) ? scores[b] : HUGE_VAL);
  };
  for (int round = 0; round < 4 && !alive.empty(); ++round) {
    std::vector<Config> order = alive;
    // The likeliest candidates come first, in case time runs out within the first round.
    if (round > 0) std::shuffle(order.begin(), order.end(), random_);
    order.insert(order.begin() + static_cast<long>(trials_[base].empty() ? 0 : random_() % order.size()), base);
    for (const auto& config : order) {
      // The first round may run over its share: a candidate never tried is a worse loss than a later stage's time.
      const double confirmation = sequel == Sequel::confirmation ? confirmation_launches * cost_of(base) : 0;
      const double limit = round == 0 ? deadline_ - confirmation / 2 : std::min(until, deadline_ - confirmation);
      if (rejected_.contains(config) || !affords(cost_of(config), limit)) continue;
      if (Trial trial = measure(config); trial.failure.empty()) trials_[config].push_back(std::move(trial));
    }
    for (const auto& config : alive)
      if (const auto typical = gains(base, config); !typical.empty()) scores[config] = score_of(typical);
    // One launch is weak evidence, so the first round drops only clear losers.
    std::erase_if(alive, [&](const Config& config) {
      return rejected_.contains(config) || (scores.contains(config) && scores[config] < (round == 0 ? -0.1 : 0));
    });
    std::stable_sort(alive.begin(), alive.end(), by_score);
    const auto unjudged = static_cast<std::size_t>(
        std::count_if(alive.begin(), alive.end(), [&](const Config& config) { return !scores.contains(config); }));
    alive.resize(std::min(alive.size(), unjudged + std::max<std::size_t>(2, (alive.size() - unjudged + 1) / 2)));
    if (round > 0 && unjudged == 0 && (alive.size() == 1 || round > 1)) break;
  }
  return standings(base, alive, candidates);
}

std::vector<Config> Search::standings(const Config& base, std::vector<Config> alive,
                                      const std::vector<Config>& candidates) {
  std::erase_if(alive, [&](const Config& config) {
    return rejected_.contains(config) || mean(gains(base, config)) < std::log(1.02);
  });
  std::map<Config, double> scores;
  for (const auto& config : alive) scores[config] = score_of(gains(base, config));
  std::stable_sort(alive.begin(), alive.end(), [&](const Config& a, const Config& b) { return scores[a] > scores[b]; });
  // Between near equals the earlier, cheaper candidate wins.
  const auto position = [&](const Config& config) { return std::find(candidates.begin(), candidates.end(), config); };
  if (alive.size() > 1 && scores[alive[0]] - scores[alive[1]] < 0.01 && position(alive[1]) < position(alive[0]))
    std::swap(alive[0], alive[1]);
  return alive;
}

std::vector<Comparison> Search::confirm(const Config& base, const Config& candidate,
                                        const std::vector<std::size_t>& groups, double least_gain, Patience patience) {
  std::vector<Comparison> verdicts(std::max<std::size_t>(groups.size(), 1));
  const auto is_open = [&](const Comparison& verdict) {
    return verdict.outcome == Ruling::undecided ||
           (patience == Patience::to_the_end && verdict.outcome != Ruling::harmful);
  };
  PairMaker maker;
  for (bool last_look = false; !last_look && std::any_of(verdicts.begin(), verdicts.end(), is_open);) {
    if (!affords(cost_of(base) + cost_of(candidate), deadline_)) break;
    const bool base_first = random_() % 2 == 0;
    for (const bool is_base : {base_first, !base_first}) {
      Trial trial = measure(is_base ? base : candidate);
      if (!trial.failure.empty()) return std::vector(verdicts.size(), Comparison{Ruling::failed});
      maker.add(std::move(trial), is_base);
    }
    last_look = maker.pairs.size() >= most_pairs || !affords(cost_of(base) + cost_of(candidate), deadline_);
    for (std::size_t group = 0, first = 0; group < verdicts.size() && !maker.pairs.empty(); ++group) {
      const std::size_t metrics = groups.empty() ? maker.pairs[0].first.costs.size() : groups[group];
      if (is_open(verdicts[group])) verdicts[group] = judge(maker.pairs, first, metrics, least_gain, last_look);
      first += metrics;
    }
  }
  return verdicts;
}

bool Search::improve(Climb& climb, const Dimension& dimension, double until) {
  std::vector<Config> candidates;
  for (const auto& choice : dimension)
    if (const Config config = hooks_.complete(merged(climb.best, choice)); config != climb.best)
      add_unique(candidates, config);
  if (candidates.empty()) return false;
  hooks_.progress.step(fmt::format("trying {} candidate(s): {}{}", candidates.size(), describe(dimension[0]),
                                   candidates.size() > 1 ? " ..." : ""));
  // When the winner turns out to be unacceptable, the next in the standings gets its chance.
  for (auto ranking = race(climb.best, candidates, until); !ranking.empty();
       ranking = standings(climb.best, candidates, candidates)) {
    const Config winner = ranking[0], change = difference(winner, climb.best);
    // The best of several leads by about the scatter through luck alone, and confirming costs more than the race did.
    if (mean(gains(climb.best, winner)) < std::min(std::log(1.05), 2 * scatter_of(climb.best))) break;
    if (const std::string reason = hooks_.veto(winner); !reason.empty()) {
      rejected_[winner] = reason;
      continue;
    }
    hooks_.progress.step("confirming " + describe(change));
    const Comparison comparison = confirm(climb.best, winner)[0];
    if (comparison.outcome == Ruling::better) {
      hooks_.progress.notice(fmt::format("kept {}: {:.2f}x over {} pairs", describe(change),
                                         std::exp(comparison.gain.estimate), comparison.pairs));
      climb.steps.push_back({change, comparison});
      climb.best = winner;
      return true;
    }
    if (comparison.outcome == Ruling::harmful) rejected_[winner] = "it makes some sizes slower";
    if (comparison.outcome == Ruling::undecided) climb.out_of_time = true;
    if (comparison.outcome == Ruling::undecided || comparison.outcome == Ruling::no_gain) break;
  }
  const auto is_untried = [&](const Config& config) {
    return gains(climb.best, config).empty() && !rejected_.contains(config);
  };
  climb.out_of_time = climb.out_of_time || std::any_of(candidates.begin(), candidates.end(), is_untried);
  return false;
}

/// Small harms can add up, so several steps are judged together too; the last ones go until the whole holds.
void Search::confirm_whole(Climb& climb, const Config& base, double until) {
  for (; !climb.steps.empty(); climb.steps.pop_back()) {
    const bool has_time =
        hooks_.thorough && affords(confirmation_launches * (cost_of(base) + cost_of(climb.best)), until);
    if (climb.steps.size() == 1 && !has_time) break;
    hooks_.progress.step("measuring the result against the defaults once more");
    climb.overall = confirm(base, climb.best, {}, 0.02, has_time ? Patience::to_the_end : Patience::until_decided)[0];
    if (climb.overall.outcome != Ruling::harmful && climb.overall.outcome != Ruling::failed && climb.overall.pairs > 0)
      return;
    rejected_[climb.best] =
        climb.overall.pairs > 0 ? "it makes some sizes slower" : "it could not be confirmed as a whole";
    climb.overall = {};
    climb.best = base;
    for (std::size_t step = 0; step + 1 < climb.steps.size(); ++step)
      climb.best = merged(climb.best, climb.steps[step].change);
  }
  if (!climb.steps.empty()) climb.overall = climb.steps[0].comparison;
}

Climb Search::climb(const Config& base, const std::vector<Dimension>& dimensions, double until) {
  Climb climb{base};
  const double deadline = deadline_;
  // A dimension is worth another visit only after another one has changed.
  std::size_t due = dimensions.size();
  for (std::size_t turn = 0; due > 0 && turn < 2 * dimensions.size(); ++turn, --due) {
    const double confirmation = confirmation_launches * cost_of(climb.best);
    const double reserve = climb.steps.empty() ? 0 : confirmation_launches * (cost_of(base) + cost_of(climb.best)) / 2;
    deadline_ = deadline - reserve;
    if (turn > 0 && !affords(confirmation + 4 * cost_of(climb.best), until - reserve)) {
      climb.out_of_time = climb.out_of_time || turn < dimensions.size();
      break;
    }
    if (improve(climb, dimensions[turn % dimensions.size()], until - reserve - confirmation)) due = dimensions.size();
  }
  deadline_ = deadline;
  confirm_whole(climb, base, until);
  climb.measured_any = std::any_of(trials_.begin(), trials_.end(),
                                   [&](const auto& entry) { return entry.first != base && !entry.second.empty(); });
  // With nothing to show, the table still gives the defaults' own figures.
  if (climb.steps.empty())
    for (const double cost : typical_costs(base)) climb.overall.metrics.push_back({cost, cost, {0, 0, 0}});
  return climb;
}

}  // namespace ompitool
