#include <random>
#include <set>

#include "libcore/base/host_list.hpp"
#include "tests/support/testing.hpp"
#include "transports/cluster/pairs.hpp"

namespace ompitool {
namespace {

/// "id:hosts" for each finding, on a simulated network.
Strings blamed(const char* hosts, std::size_t rounds, const std::function<double(const HostPair&)>& bandwidth) {
  const PairMeter meter = [&](const std::vector<HostPair>& pairs) {
    std::vector<PairResult> results;
    results.reserve(pairs.size());
    for (const auto& pair : pairs) {
      const double speed = bandwidth(pair);
      results.push_back({pair.first, pair.second, 1, speed, speed, speed > 0 ? "" : "no answer"});
    }

    return results;
  };
  Strings found;
  for (const auto& finding : survey_pairs(expand_hosts(hosts), rounds, meter, Progress()).findings) {
    found.push_back(finding.id.text() + ":" + join(finding.hosts, ","));
  }

  return found;
}

bool touches(const HostPair& pair, const char* host) {
  return pair.first == host || pair.second == host;
}

}  // namespace

TEST_CASE("every pair meets once, in rounds of disjoint pairs") {
  for (std::size_t count = 2; count < 14; ++count) {
    const Strings hosts = expand_hosts(fmt::format("n[1-{}]", count));
    std::set<HostPair> met;
    for (std::size_t round = 0; round < count - 1 + count % 2; ++round) {
      std::set<std::string> busy;
      for (const auto& pair : round_of(hosts, round)) {
        CHECK((busy.insert(pair.first).second && busy.insert(pair.second).second && met.insert(pair).second));
      }
    }

    CHECK(met.size() == count * (count - 1) / 2);
  }
}

TEST_CASE("a slow node, a slow link and a failing node are told apart") {
  const auto network = [](const HostPair& pair) {
    return touches(pair, "n9") ? 0.0 : touches(pair, "n3") || pair == HostPair{"n5", "n7"} ? 20.0 : 100.0;
  };
  CHECK(blamed("n[1-12]", 0, network) ==
        Strings{"pairs.slow-node:n3", "pairs.failed-node:n9", "pairs.slow-link:n5,n7"});
  const auto one_slow = [](const HostPair& pair) { return touches(pair, "n3") ? 20.0 : 100.0; };
  CHECK(blamed("n[1-3]", 0, one_slow) == Strings{"pairs.slow-node:n3"});
  CHECK(blamed("n[1-200]", 1, one_slow) == Strings{"pairs.slow-node:n3"});
}

TEST_CASE("exactly the dead hosts are blamed, however many and whichever they are") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Strings dead = expand_hosts("n[1-14]");
    std::shuffle(dead.begin(), dead.end(), std::mt19937(seed));
    dead.resize(1 + seed % 6);
    Strings found = blamed("n[1-14]", seed % 2 == 0 ? 0 : 3, [&](const HostPair& pair) {
      return has(dead, pair.first) || has(dead, pair.second) ? 0.0 : 100.0;
    });
    for (auto& host : dead) {
      host.insert(0, "pairs.failed-node:");
    }

    std::sort(dead.begin(), dead.end());
    std::sort(found.begin(), found.end());
    CAPTURE(seed);
    REQUIRE(found == dead);
  }
}

TEST_CASE("a slow uplink is not blamed on the hosts behind it") {
  const Strings rack = expand_hosts("n[5-7]");
  CHECK(blamed("n[1-7]", 0, [&](const HostPair& pair) {
          return has(rack, pair.first) != has(rack, pair.second) ? 20.0 : 100.0;
        }) == Strings{"pairs.slow-group:n5,n6,n7"});
}

TEST_CASE("a pair that is slow only once is not blamed") {
  std::set<HostPair> seen;
  CHECK(blamed("n[1-8]", 0, [&](const HostPair& pair) {
          return seen.insert(pair).second && touches(pair, "n2") ? 5.0 : 100.0;
        }).empty());
}

TEST_CASE("a host's pairs with faulty hosts are no evidence against it") {
  // n1 is the first witness against both n2 and n3, and noise makes all its other pairs slow once.
  std::set<HostPair> seen;
  CHECK(blamed("n[1-8]", 0, [&](const HostPair& pair) {
          if (touches(pair, "n2") || touches(pair, "n3")) {
            return 20.0;
          }

          return seen.insert(pair).second && touches(pair, "n1") ? 5.0 : 100.0;
        }) == Strings{"pairs.slow-node:n2", "pairs.slow-node:n3"});
}

TEST_CASE("passing noise never changes who is blamed") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::set<HostPair> seen;
    const auto network = [&](const HostPair& pair) {
      if (touches(pair, "n6")) {
        return 0.0;
      }
      if (touches(pair, "n2")) {
        return 10.0;
      }

      return seen.insert(pair).second && random() % 3 == 0 ? 30.0 : 100.0;
    };
    Strings found = blamed("n[1-8]", 0, network);
    std::sort(found.begin(), found.end());
    CAPTURE(seed);
    REQUIRE(found == Strings{"pairs.failed-node:n6", "pairs.slow-node:n2"});
  }
}

}  // namespace ompitool
