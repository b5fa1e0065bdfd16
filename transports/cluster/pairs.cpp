// Which pairs are measured when, and who is to blame.
#include "transports/cluster/pairs.hpp"

#include <fmt/format.h>

#include <set>

namespace ompitool {
namespace {

constexpr std::size_t witnesses = 3;

HostPair ordered(const std::string& a, const std::string& b) {
  return natural_less(a, b) ? HostPair{a, b} : HostPair{b, a};
}

class PairInvestigation {
 public:
  PairInvestigation(const Strings& hosts, const PairMeter& meter, const Progress& progress)
      : hosts_(hosts), meter_(meter), progress_(progress) {}

  void measure_round(std::vector<HostPair> pairs) {
    // A host that has failed with several partners would cost a deadline in every further round.
    std::erase_if(pairs, [&](const HostPair& pair) { return is_hopeless(pair.first) || is_hopeless(pair.second); });
    measure(pairs);
  }

  void measure(const std::vector<HostPair>& pairs) {
    for (auto& result : meter_(pairs)) {
      for (const auto& [host, partner] : {HostPair{result.a, result.b}, {result.b, result.a}}) {
        partners_[host].push_back(partner);
        if (result.error.empty()) {
          working_.insert(host);
        }
      }

      results_.insert_or_assign(ordered(result.a, result.b), std::move(result));
    }
  }

  /// The upper quartile stays healthy even when one host of four is slow.
  void set_standard() {
    std::vector<double> bandwidths, latencies;
    for (const auto& [pair, result] : results_) {
      if (!result.error.empty()) {
        continue;
      }

      bandwidths.push_back(result.bandwidth());
      latencies.push_back(result.latency_us);
    }

    usual_bandwidth_ = quantile(bandwidths, 0.75);
    usual_latency_ = median(latencies);
  }

  /// Measures a few of each suspect host's pairs again, and every suspect link, until all blame rests on such evidence.
  void confirm() {
    for (bool changed = true; changed;) {
      changed = false;
      const Blame blame = assign_blame(tested(), suspects());
      for (const auto& host : blame.hosts) {
        changed = confirm_host(host, blame) || changed;
      }

      for (const auto& link : blame.links) {
        changed = measure_again(link) || changed;
        for (const auto& host : {link.first, link.second}) {
          changed = (is_bad(results_.at(link)) && add_witness(host, blame)) || changed;
        }
      }

      // A host that has met only faulty ones is not cleared by their blame.
      for (const auto& host : hosts_) {
        if (!has(blame.hosts, host) && !is_sound(host, blame)) {
          changed = add_witness(host, blame) || changed;
        }
      }
    }
  }

  PairSurvey conclude() {
    PairSurvey survey;
    const Blame blame = assign_blame(tested(), suspects());
    for (const Strings& group : healthy_groups(blame.hosts)) {
      const std::vector<HostPair> bad = evidence_against(group[0], blame);
      const PairResult& example = results_.at(bad.front());
      const bool is_slow = example.error.empty();
      if (group.size() == 1) {
        survey.findings.push_back(
            {is_slow ? FindingId("pairs.slow-node") : FindingId("pairs.failed-node"),
             Severity::error,
             fmt::format("this host {} with {} of its partners", is_slow ? "is slow" : "fails", bad.size()),
             evidence_of(example),
             fmt::format("check {0}'s own link, adapter and load: ompitool probe --hosts {0}", group[0]),
             {},
             group});
      } else {
        survey.findings.push_back(
            {is_slow ? FindingId("pairs.slow-group") : FindingId("pairs.failed-group"),
             Severity::error,
             fmt::format("these hosts are sound with each other, and {} with the rest", is_slow ? "slow" : "fail"),
             evidence_of(example),
             "check the uplink of the switch that they share, and the routes to it",
             {},
             group});
      }
    }

    for (const auto& [a, b] : blame.links) {
      const PairResult& result = results_.at({a, b});
      survey.findings.push_back(
          {result.error.empty() ? FindingId("pairs.slow-link") : FindingId("pairs.failed-link"),
           Severity::error,
           fmt::format("the path between {} and {} {}", a, b, result.error.empty() ? "is slow" : "fails"),
           evidence_of(result),
           "check the switches and cables on the route between them",
           {},
           {a, b}});
    }

    for (auto& entry : results_) {
      survey.pairs.push_back(std::move(entry.second));
    }

    return survey;
  }

 private:
  /// Failing with hosts that work with nobody, such as a dead rack, shows nothing, unless nothing works at all.
  bool is_hopeless(const std::string& host) {
    const Strings& partners = partners_[host];
    if (working_.contains(host)) {
      return false;
    }

    return static_cast<std::size_t>(std::count_if(partners.begin(), partners.end(), [&](const std::string& partner) {
             return working_.empty() || working_.contains(partner);
           })) >= witnesses;
  }

  [[nodiscard]] bool is_bad(const PairResult& result) const {
    return !result.error.empty() || result.bandwidth() < 0.6 * usual_bandwidth_ ||
           result.latency_us > 4 * usual_latency_ + 10;
  }

  [[nodiscard]] std::string evidence_of(const PairResult& result) const {
    if (!result.error.empty()) {
      return result.error;
    }

    return fmt::format(
        "{} to {} {:.1f} MB/s, back {:.1f} MB/s, {:.1f} us, at best in repeated trials; usual: {:.1f} MB/s, {:.1f} us",
        result.a, result.b, result.forward_mb_s, result.backward_mb_s, result.latency_us, usual_bandwidth_,
        usual_latency_);
  }

  [[nodiscard]] std::vector<HostPair> tested() const {
    std::vector<HostPair> pairs;
    pairs.reserve(results_.size());
    for (const auto& entry : results_) {
      pairs.push_back(entry.first);
    }

    return pairs;
  }

  [[nodiscard]] std::vector<HostPair> suspects() const {
    std::vector<HostPair> pairs = tested();
    std::erase_if(pairs, [&](const HostPair& pair) { return !is_bad(results_.at(pair)); });
    return pairs;
  }

  /// Alone on the network, and the best figures count: noise only ever makes a link look slower.
  bool measure_again(const HostPair& pair) {
    PairResult& result = results_.at(pair);
    if (result.measured_again) {
      return false;
    }

    progress_.step(fmt::format("measuring {} and {} again", pair.first, pair.second));
    for (int trial = 0; trial < (result.error.empty() ? 3 : 1) && is_bad(result); ++trial) {
      const PairResult again = meter_({{result.a, result.b}}).at(0);
      if (!again.error.empty()) {
        break;
      }

      result.latency_us = result.error.empty() ? std::min(result.latency_us, again.latency_us) : again.latency_us;
      result.forward_mb_s = std::max(result.forward_mb_s, again.forward_mb_s);
      result.backward_mb_s = std::max(result.backward_mb_s, again.backward_mb_s);
      result.path = again.path;
      result.error.clear();
    }

    return result.measured_again = true;
  }

  /// Fit to be a witness: not blamed, and seen in a good pair.
  [[nodiscard]] bool is_sound(const std::string& host, const Blame& blame) const {
    const auto partners = partners_.find(host);
    return partners != partners_.end() && !has(blame.hosts, host) &&
           std::any_of(partners->second.begin(), partners->second.end(),
                       [&](const std::string& partner) { return !is_bad(results_.at(ordered(host, partner))); });
  }

  /// The host's bad pairs, the most telling first. A pair with an unsound partner may be that one's fault.
  [[nodiscard]] std::vector<HostPair> evidence_against(const std::string& host, const Blame& blame) const {
    std::multimap<std::pair<bool, bool>, HostPair> by_doubt;
    for (const auto& partner : partners_.at(host)) {
      if (const PairResult& result = results_.at(ordered(host, partner)); is_bad(result)) {
        by_doubt.emplace(std::pair{!is_sound(partner, blame), !result.measured_again}, ordered(host, partner));
      }
    }

    std::vector<HostPair> pairs;
    pairs.reserve(by_doubt.size());
    for (const auto& entry : by_doubt) {
      pairs.push_back(entry.second);
    }

    return pairs;
  }

  /// True while the blame may still change.
  bool confirm_host(const std::string& host, const Blame& blame) {
    const std::vector<HostPair> pairs = evidence_against(host, blame);

    // Confirming an earlier host may just have cleared them.
    if (pairs.size() < 2) {
      return true;
    }

    const bool lacks_witness = !is_sound(pairs[1].first == host ? pairs[1].second : pairs[1].first, blame);
    return (lacks_witness && meet_sound_host(host, blame)) || measure_again(pairs[0]) || measure_again(pairs[1]);
  }

  bool meet_sound_host(const std::string& host, const Blame& blame) {
    const auto other = std::find_if(hosts_.begin(), hosts_.end(), [&](const std::string& name) {
      return name != host && !results_.contains(ordered(host, name)) && is_sound(name, blame);
    });
    if (other != hosts_.end()) {
      measure({{host, *other}});
    }

    return other != hosts_.end();
  }

  /// Hosts that are sound with each other share one fault, which lies between them and the rest.
  [[nodiscard]] std::vector<Strings> healthy_groups(Strings blamed) const {
    std::vector<Strings> groups;
    while (!blamed.empty()) {
      Strings& group = groups.emplace_back(1, blamed.front());
      blamed.erase(blamed.begin());
      for (std::size_t index = 0; index < group.size(); ++index) {
        std::erase_if(blamed, [&](const std::string& other) {
          const auto found = results_.find(ordered(group[index], other));
          if (found == results_.end() || is_bad(found->second)) {
            return false;
          }

          group.push_back(other);
          return true;
        });
      }

      std::sort(group.begin(), group.end(), natural_less);
    }

    return groups;
  }

  /// With few rounds a host may have met too few others to tell its own fault from a link's.
  bool add_witness(const std::string& host, const Blame& blame) {
    const Strings& partners = partners_[host];
    const auto sound = std::count_if(partners.begin(), partners.end(),
                                     [&](const std::string& partner) { return is_sound(partner, blame); });
    return std::cmp_less(sound, witnesses) && meet_sound_host(host, blame);
  }

  const Strings& hosts_;
  const PairMeter& meter_;
  const Progress& progress_;
  std::map<HostPair, PairResult> results_;
  std::map<std::string, Strings> partners_;
  std::set<std::string> working_;
  double usual_bandwidth_ = 0, usual_latency_ = 0;
};

}  // namespace

std::vector<HostPair> round_of(const Strings& hosts, std::size_t round) {
  // The circle method: one seat stays, and the rest turn. With an odd count that seat is empty.
  const std::size_t turning = hosts.size() - 1 + hosts.size() % 2;
  std::vector<HostPair> pairs;
  if (turning < hosts.size()) {
    pairs.push_back(ordered(hosts[round % turning], hosts[turning]));
  }

  for (std::size_t step = 1; step <= turning / 2; ++step) {
    pairs.push_back(ordered(hosts[(round + step) % turning], hosts[(round + turning - step) % turning]));
  }

  return pairs;
}

PairSurvey survey_pairs(const Strings& hosts, std::size_t most_rounds, const PairMeter& meter,
                        const Progress& progress) {
  if (hosts.size() < 2) {
    return {};
  }

  const std::size_t all = hosts.size() - 1 + hosts.size() % 2,
                    rounds = most_rounds == 0 ? all : std::min(all, most_rounds);
  PairInvestigation investigation(hosts, meter, progress);
  for (std::size_t round = 0; round < rounds; ++round) {
    progress.step(fmt::format("round {} of {}", round + 1, rounds));
    investigation.measure_round(round_of(hosts, round * all / rounds));
  }

  investigation.set_standard();
  investigation.confirm();
  PairSurvey survey = investigation.conclude();
  survey.rounds = rounds;
  return survey;
}

}  // namespace ompitool
