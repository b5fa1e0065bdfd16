#include "profiles/tune/search/search.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ompitool {
namespace {

/// The median of one metric.
double typical_cost(const std::vector<Trial>& trials, std::size_t metric) {
  std::vector<double> costs(trials.size());
  std::transform(trials.begin(), trials.end(), costs.begin(), [&](const Trial& trial) { return trial.costs[metric]; });
  return median(costs);
}

}  // namespace

Trial Search::measure(const Config& config) {
  const double start = runner_.clock();
  Trial trial = runner_.measure(workload_, config, origin_);
  ++launches_;
  if (!trial.failure.empty()) {
    rejected_[config] = trial.failure;
    progress_.step(fmt::format("skipped {}: {}", describe(config), trial.failure.substr(0, 160)));
    return trial;
  }

  latest_seconds_ = seconds_[config] = runner_.clock() - start;
  for (const auto& variable : keys_of(difference(config, origin_))) {
    add_unique(searched_, variable);
  }

  return trial;
}

void Search::enter(const Config& config, double until) {
  if (rejected_.contains(config) || !affords(seconds_for(config), until)) {
    return;
  }
  if (Trial trial = measure(config); trial.failure.empty()) {
    trials_[config].push_back(std::move(trial));
  }
}

double Search::seconds_for(const Config& config) const {
  return seconds_.contains(config) ? seconds_.at(config) : latest_seconds_;
}

Strings Search::searched_variables() const {
  Strings names;
  for (const auto& variable : searched_) {
    names.emplace_back(without_prefix(variable, "OMPI_MCA_"));
  }

  return names;
}

std::vector<Trial> Search::usual_trials(const Config& config) {
  std::vector<double> conditions;
  for (const auto& entry : trials_) {
    for (const auto& trial : entry.second) {
      if (trial.condition > 0) {
        conditions.push_back(trial.condition);
      }
    }
  }

  const double usual = quantile(conditions, 0.5);

  std::vector<Trial> trials = trials_[config];
  std::erase_if(trials, [&](const Trial& trial) { return trial.condition > 2 * usual || 2 * trial.condition < usual; });
  return trials;
}

std::vector<double> Search::gains(const Config& base, const Config& candidate, Conditions conditions) {
  std::vector<std::vector<double>> by_metric;
  for (const auto& trial : conditions == Conditions::usual ? usual_trials(candidate) : trials_[candidate]) {
    std::vector<Trial> peers = trials_[base];
    std::erase_if(peers, [&](const Trial& peer) { return !are_comparable(trial, peer); });
    if (peers.empty()) {
      continue;
    }

    by_metric.resize(trial.costs.size());
    for (std::size_t metric = 0; metric < trial.costs.size(); ++metric) {
      by_metric[metric].push_back(std::log(typical_cost(peers, metric) / trial.costs[metric]));
    }
  }

  std::vector<double> typical(by_metric.size());
  std::transform(by_metric.begin(), by_metric.end(), typical.begin(), median);
  return typical;
}

/// Harm counts double, so that a candidate which the rule would refuse does not win the race.
double Search::score_of(const Config& base, const Config& candidate) {
  std::vector<double> figures = gains(base, candidate);
  for (double& gain : figures) {
    gain += std::min(0.0, gain + std::log(the_rule.harm));
  }

  return workload_.mean_of(figures);
}

double Search::scatter_of(const Config& config) {
  const std::vector<Trial>& trials = trials_[config];
  std::vector<double> differences;
  for (std::size_t first = 0; first < trials.size(); ++first) {
    for (std::size_t second = first + 1; second < trials.size(); ++second) {
      if (!are_comparable(trials[first], trials[second])) {
        continue;
      }

      std::vector<double> ratios(trials[first].costs.size());
      std::transform(trials[first].costs.begin(), trials[first].costs.end(), trials[second].costs.begin(),
                     ratios.begin(), [](double a, double b) { return std::log(a / b); });
      differences.push_back(std::abs(workload_.mean_of(ratios)));
    }
  }

  return median(differences);
}

bool Search::leads_clearly(const Config& base, const Config& candidate) {
  return workload_.mean_of(gains(base, candidate)) >= std::min(std::log(the_rule.clear_lead), 2 * scatter_of(base));
}

std::vector<double> Search::typical_costs(const Config& config) {
  const std::vector<Trial>& trials = trials_[config];
  std::vector<double> typical;
  for (std::size_t metric = 0; !trials.empty() && metric < trials[0].costs.size(); ++metric) {
    typical.push_back(typical_cost(trials, metric));
  }

  return typical;
}

std::vector<Config> Search::race(const Config& base, const std::vector<Config>& candidates, double until,
                                 double launches_afterwards) {
  // Three rounds decide. More are for candidates that have not yet run under the same conditions as the base.
  constexpr int deciding_rounds = 3;
  constexpr int most_rounds = 8;
  std::vector<Config> alive = candidates;
  std::map<Config, double> scores;
  const auto is_unjudged = [&](const Config& config) { return !scores.contains(config); };
  const auto standing = [&](const Config& config) { return is_unjudged(config) ? HUGE_VAL : scores[config]; };

  for (int round = 0; round < most_rounds && !alive.empty(); ++round) {
    std::vector<Config> order = alive;
    if (round >= deciding_rounds) {
      std::erase_if(order, std::not_fn(is_unjudged));
    }

    // The likeliest candidates come first, in case time runs out within the first round.
    if (round > 0) {
      std::shuffle(order.begin(), order.end(), random_);
    }

    order.insert(order.begin() + static_cast<long>(trials_[base].empty() ? 0 : random_() % order.size()), base);
    for (const auto& config : order) {
      // The first round may run over its share: a candidate never tried is a worse loss than a later stage's time.
      const double afterwards = launches_afterwards * seconds_for(base);
      enter(config, round == 0 ? deadline_ - afterwards / 2 : std::min(until, deadline_ - afterwards));
    }

    for (const auto& config : alive) {
      if (gains(base, config).empty()) {
        continue;
      }

      scores[config] = score_of(base, config);
      judged_.emplace(base, config);
    }

    const double least = round == 0 ? -std::log(the_rule.clear_loss) : 0;
    std::erase_if(alive, [&](const Config& config) { return rejected_.contains(config) || standing(config) < least; });
    std::stable_sort(alive.begin(), alive.end(),
                     [&](const Config& a, const Config& b) { return standing(a) > standing(b); });

    const auto unjudged = static_cast<std::size_t>(std::count_if(alive.begin(), alive.end(), is_unjudged));
    const std::size_t better_half = std::max<std::size_t>(2, (alive.size() - unjudged + 1) / 2);
    alive.resize(std::min(alive.size(), unjudged + better_half));
    if (round > 0 && unjudged == 0 && (alive.size() == 1 || round + 1 >= deciding_rounds)) {
      break;
    }
  }

  return rank(base, alive, candidates);
}

void Search::sample(const Config& base, const std::vector<Config>& configs, int rounds, double until,
                    double at_latest) {
  constexpr int spare_rounds = 3;
  for (int round = 0; round < rounds + spare_rounds; ++round) {
    std::vector<Config> order = configs;
    std::erase_if(order, [&](const Config& config) { return rejected_.contains(config); });

    // Half a round would favour some, so a round that does not fit is only for those of which nothing is known.
    const bool is_whole = round < rounds && affords(seconds_for(base) * static_cast<double>(order.size() + 1), until);
    if (!is_whole) {
      std::erase_if(order, [&](const Config& config) { return !gains(base, config, Conditions::any).empty(); });
    }
    if (order.empty()) {
      break;
    }

    if (round > 0) {
      std::shuffle(order.begin(), order.end(), random_);
    }

    order.insert(order.begin() + static_cast<long>(trials_[base].empty() ? 0 : order.size() / 2), base);

    // Every gain is over the base, so its noise would be in all of them.
    if (order.size() > 4) {
      order.push_back(base);
    }

    for (const auto& config : order) {
      enter(config, at_latest);
    }
  }
}

std::vector<Config> Search::standings(const Config& base, const std::vector<Config>& candidates) {
  return rank(base, candidates, candidates);
}

std::vector<Config> Search::rank(const Config& base, std::vector<Config> alive, const std::vector<Config>& candidates) {
  std::erase_if(alive, [&](const Config& config) {
    return rejected_.contains(config) || workload_.mean_of(gains(base, config)) < std::log(the_rule.least_gain);
  });
  std::map<Config, double> scores;
  for (const auto& config : alive) {
    scores[config] = score_of(base, config);
  }

  std::stable_sort(alive.begin(), alive.end(), [&](const Config& a, const Config& b) { return scores[a] > scores[b]; });

  const auto position = [&](const Config& config) { return std::find(candidates.begin(), candidates.end(), config); };
  if (alive.size() > 1 && scores[alive[0]] - scores[alive[1]] < std::log(the_rule.tie) &&
      position(alive[1]) < position(alive[0])) {
    std::swap(alive[0], alive[1]);
  }

  return alive;
}

}  // namespace ompitool
