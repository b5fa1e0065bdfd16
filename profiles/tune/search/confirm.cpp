// Search::confirm(): a winner is believed only on launches that did not choose it.
#include "profiles/tune/search/search.hpp"

namespace ompitool {
namespace {

/// Pairs each new trial with the latest unused one of the other side that ran under like conditions.
class PairMaker {
 public:
  void add(Trial trial, bool is_base) {
    auto& others = waiting_[is_base ? 1 : 0];

    // Where conditions never settle, pairing by time alone is still sound, only noisier.
    const bool give_up = others.size() > 4 + pairs.size();
    const auto partner = std::find_if(others.rbegin(), others.rend(),
                                      [&](const Trial& other) { return give_up || are_comparable(trial, other); });
    if (partner == others.rend()) {
      return waiting_[is_base ? 0 : 1].push_back(std::move(trial));
    }

    pairs.push_back(is_base ? std::pair{trial, *partner} : std::pair{*partner, trial});
    others.erase(std::next(partner).base());
  }

  std::vector<TrialPair> pairs;

 private:
  std::array<std::vector<Trial>, 2> waiting_;
};

}  // namespace

std::vector<Comparison> Search::confirm(const Config& base, const Config& candidate, const Confirmation& how) {
  const std::vector<std::size_t> sizes = how.groups.empty() ? std::vector{workload_.metrics.size()} : how.groups;
  std::vector<Comparison> verdicts(sizes.size());
  const auto affords_pair = [&](double until) { return affords(seconds_for(base) + seconds_for(candidate), until); };
  const auto is_open = [&](const Comparison& verdict) {
    if (verdict.outcome == Ruling::undecided) {
      return !how.gives_up || !how.gives_up(verdict);
    }

    return verdict.outcome != Ruling::harmful && affords_pair(how.thorough_until);
  };

  PairMaker maker;
  std::vector<TrialPair> pairs;
  for (bool last_look = false; !last_look && affords_pair(deadline_);) {
    std::vector<bool> open(verdicts.size());
    std::transform(verdicts.begin(), verdicts.end(), open.begin(), is_open);
    if (!has(open, true)) {
      break;
    }

    const bool base_first = random_() % 2 == 0;
    for (const bool is_base : {base_first, !base_first}) {
      Trial trial = measure(is_base ? base : candidate);
      if (!trial.failure.empty()) {
        return std::vector(verdicts.size(), Comparison{Ruling::failed});
      }

      maker.add(std::move(trial), is_base);
    }

    const Looks& looks = how.demand.looks;
    const std::size_t earlier = pairs.size();
    pairs = maker.pairs;

    // Two pairs can form at once, which must not step over a look.
    if (pairs.size() > earlier + 1 && looks.risk_at(earlier + 1, false) > 0) {
      pairs.resize(earlier + 1);
    }

    const bool can_rule = pairs.size() >= looks.fewest_pairs;
    last_look = pairs.size() >= looks.most_pairs || !affords_pair(deadline_ - (can_rule ? how.seconds_afterwards : 0));
    MetricGroup group;
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
      group = {group.first + group.count, sizes[index]};
      if (open[index]) {
        verdicts[index] = judge(pairs, workload_, group, how.demand, last_look);
      }
    }
  }

  return verdicts;
}

}  // namespace ompitool
