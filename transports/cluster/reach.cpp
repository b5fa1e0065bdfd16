#include "transports/cluster/reach.hpp"

#include <netinet/in.h>

#include <set>

#include "libcore/base/error.hpp"
#include "libcore/base/subnet.hpp"
#include "libcore/host/networks.hpp"
#include "libcore/launch/host_list.hpp"
#include "transports/control/socket.hpp"

namespace ompitool {
namespace {

constexpr double connect_seconds = 3;
constexpr std::size_t most_hosts_for_all_pairs = 16;
constexpr int ip_and_udp_headers = 28, smallest_mtu = 576;

/// Whether a packet of this size gets there unfragmented. The answer is small, so it tests one direction.
bool packet_arrives(const SocketAddress& target, const std::string& token, int size) {
  const Fd socket = open_socket(target, SOCK_DGRAM);
  set_option(socket, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  std::string packet = token;
  packet.resize(static_cast<std::size_t>(size - ip_and_udp_headers));
  for (const double patience : {0.05, 0.1, 0.25}) {
    sendto(socket.get(), packet.data(), packet.size(), 0, target.get(), target.length);
    if (wait_ready(socket.get(), POLLIN, Deadline(patience))) return true;
  }
  return false;
}

/// 0 where UDP does not pass at all.
int path_mtu(const SocketAddress& target, const std::string& token, int wanted) {
  if (packet_arrives(target, token, wanted)) return wanted;
  if (wanted <= smallest_mtu || !packet_arrives(target, token, smallest_mtu)) return 0;
  if (packet_arrives(target, token, wanted)) return wanted;  // the peer was only busy
  int largest = smallest_mtu;
  for (const int size : {1280, 1400, 1450, 1500, 2044, 4092, 8192, 9000}) {
    if (size >= wanted || !packet_arrives(target, token, size)) break;
    largest = size;
  }
  return largest;
}

/// The hosts that one host tries. The relation is mutual, so every pair is tried both ways.
std::set<std::size_t> partners_of(std::size_t index, std::size_t count) {
  std::set<std::size_t> partners;
  std::vector<std::size_t> distances = {1, 2, count / 5, count / 3};
  if (count <= most_hosts_for_all_pairs) distances = {1, 2, 3, 4, 5, 6, 7, 8};
  for (const auto distance : distances)
    partners.insert({(index + distance) % count, (index + count - distance % count) % count});
  partners.erase(index);
  return partners;
}

struct Fault {
  std::vector<HostPair> pairs;
  std::map<std::string, std::string> evidence;

  void add(const std::string& from, const std::string& to, const std::string& text) {
    pairs.emplace_back(from, to);
    for (const auto& key : {from, to, from + " " + to, to + " " + from}) evidence.emplace(key, text);
  }

  void report(const std::vector<HostPair>& tested, Finding pattern, Findings& findings) const {
    const Blame blame = assign_blame(tested, pairs);
    std::set<std::string> involved;
    for (const auto& [from, to] : tested) involved.insert({from, to});
    const auto add_finding = [&](Strings hosts, const std::string& key) {
      pattern.hosts = std::move(hosts);
      pattern.evidence = evidence.at(key);
      findings.push_back(pattern);
    };
    // When most paths fail and no sound remainder shows that some hosts explain it, the network is to blame.
    const bool is_explained =
        blame.links.empty() && std::any_of(tested.begin(), tested.end(), [&](const HostPair& pair) {
          return !has(blame.hosts, pair.first) && !has(blame.hosts, pair.second);
        });
    if (2 * pairs.size() > tested.size() && !is_explained && blame.hosts.size() + blame.links.size() > 1) {
      Strings all(involved.begin(), involved.end());
      std::sort(all.begin(), all.end(), natural_less);
      return add_finding(all, pairs[0].first);
    }
    for (const auto& host : blame.hosts) add_finding({host}, host);
    for (const auto& [a, b] : blame.links) add_finding({a, b}, fmt::format("{} {}", a, b));
  }
};

}  // namespace

void answer_path_probe(const Fd& socket, const std::string& token) {
  std::string start(token.size(), '\0');
  SocketAddress sender;
  if (recvfrom(socket.get(), start.data(), start.size(), 0, sender.get(), &sender.length) > 0 && start == token)
    sendto(socket.get(), "!", 1, 0, sender.get(), sender.length);
}

ReachRequest::Answer try_targets(const ReachRequest& request, const std::string& token) {
  std::vector<ReachTarget> targets = request.targets;
  std::vector<std::pair<Fd, int>> attempts;
  for (const auto& target : targets) {
    const SocketAddress address = SocketAddress::resolve(target.address, target.ports.port).at(0);
    Fd socket = open_socket(address, SOCK_STREAM);
    const int error = connect(socket.get(), address.get(), address.length) == 0 ? 0 : errno;
    attempts.emplace_back(std::move(socket), error);
  }
  const Deadline deadline(connect_seconds), patience_for_mtu(15);
  for (auto& [socket, error] : attempts) {
    if (error == EINPROGRESS)
      error = wait_ready(socket.get(), POLLOUT, deadline) ? connection_error(socket) : ETIMEDOUT;
    socket.reset();
  }
  for (std::size_t index = 0; index < attempts.size(); ++index) {
    ReachTarget& target = targets[index];
    target.error = attempts[index].second;
    if (target.error == 0 && !patience_for_mtu.passed())
      target.path_mtu = path_mtu(SocketAddress::resolve(target.address, target.ports.echo_port).at(0), token,
                                 std::min(target.mtu, 65535));
  }
  return {targets};
}

Findings gather_snapshots(Fleet& fleet, const std::string& mpi, const Strings& programs, double timeout,
                          const std::function<void(const Snapshot&)>& visit) {
  Findings findings;
  fleet.ask_all(SnapshotRequest{mpi, programs, timeout * 0.8}, timeout * 2, [&](const std::string& host, auto reply) {
    if (!reply.failure.empty()) {
      findings.push_back({"host.probe-failed",
                          Severity::error,
                          "probe failed on this host",
                          reply.failure,
                          "run `ompitool probe` there",
                          {},
                          {host}});
      return;
    }
    Snapshot& snapshot = reply.answer.snapshot;
    snapshot.host = host;
    visit(snapshot);
  });
  return findings;
}

void ReachCheck::add(const Snapshot& node) {
  auto& addresses = addresses_[node.host];
  for (const Interface* interface : tcp_interfaces(node)) {
    for (const auto& text : interface->addresses) {
      if (has(text, ':') || interface->carrier == false || is_host_only(node, *interface)) continue;
      addresses.push_back({text, interface->mtu.value_or(1500)});
      ++owners_[text];
    }
  }
}

/// One target on each subnet that the two share; failing that, the first address, which must then be routed.
std::vector<ReachTarget> ReachCheck::targets_on(const std::string& from, const std::string& to,
                                                const ListenRequest::Answer& ports) const {
  std::vector<ReachTarget> targets;
  const auto add_target = [&](const Address& own, const Address& theirs) {
    targets.push_back({to, split(theirs.text, "/")[0], std::min(own.mtu, theirs.mtu), ports});
  };
  const auto &ours = addresses_.at(from), &others = addresses_.at(to);
  for (const auto& own : ours)
    for (const auto& theirs : others)
      if (owners_.at(theirs.text) == 1 && Subnet::parse(own.text).value_or(Subnet()).network() ==
                                              Subnet::parse(theirs.text).value_or(Subnet()).network())
        add_target(own, theirs);
  if (targets.empty() && !ours.empty() && !others.empty() && owners_.at(others[0].text) == 1)
    add_target(ours[0], others[0]);
  return targets;
}

Findings ReachCheck::run(Fleet& fleet, NotChecked& gaps) const {
  std::map<std::string, ListenRequest::Answer> ports;
  fleet.ask_all(ListenRequest{connect_seconds}, 30,
                [&](const std::string& host, const auto& reply) { ports[host] = reply.answer; });
  Strings hosts = fleet.hosts();
  std::erase_if(hosts, [&](const std::string& host) { return !addresses_.contains(host) || ports[host].port == 0; });
  std::map<std::string, ReachRequest> requests;
  for (std::size_t index = 0; index < hosts.size(); ++index)
    for (const auto partner : partners_of(index, hosts.size()))
      append(requests[hosts[index]].targets, targets_on(hosts[index], hosts[partner], ports[hosts[partner]]));
  std::vector<HostPair> tested;
  Fault dropped, refused, unrouted, narrow;
  Strings unchecked;
  Strings without_mtu;
  fleet.ask(requests, 45, [&](const std::string& from, const auto& reply) {
    for (const ReachTarget& result : reply.answer.results) {
      const std::string& to = result.host;
      const std::string route = fmt::format("from {} to {} ({})", from, to, result.address);
      const int error = result.error, wanted = result.mtu, carried = result.path_mtu.value_or(wanted);
      tested.emplace_back(from, to);
      if (error == 0 && result.path_mtu.value_or(0) == 0) add_unique(without_mtu, to);
      if (error != 0)
        (error == ETIMEDOUT      ? dropped
         : error == ECONNREFUSED ? refused
                                 : unrouted)
            .add(from, to, fmt::format("TCP {}, port {}: {}", route, result.ports.port, system_reason(error)));
      else if (carried == 0)
        add_unique(unchecked, to);
      else if (carried < wanted)
        narrow.add(from, to,
                   fmt::format("{}, packets of {} bytes pass and those of {} are lost", route, carried, wanted));
    }
  });
  if (hosts.size() > most_hosts_for_all_pairs)
    gaps.push_back({"reachability and the path MTU of most pairs", "each host tried 8 others"});
  if (tested.empty()) gaps.push_back({"reachability and the path MTU", "no two hosts have IPv4 addresses to try"});
  if (!without_mtu.empty())
    gaps.push_back({"the path MTU to " + compress_hosts(without_mtu), "no UDP packet was answered in time"});

  Findings findings;
  const std::string open_firewall =
      "let the firewall pass all TCP ports between nodes: MPI chooses its ports at run time";
  dropped.report(
      tested, {"cluster.firewall", Severity::error, "connections time out: a firewall drops them", "", open_firewall},
      findings);
  refused.report(tested,
                 {"cluster.firewall", Severity::error,
                  "connections to an open port are refused: a firewall rejects them", "", open_firewall},
                 findings);
  unrouted.report(
      tested,
      {"cluster.no-route", Severity::error, "there is no route: a link is down, or a firewall rejects connections", "",
       "check the cable, the switch port, the routes and the firewall"},
      findings);
  narrow.report(
      tested,
      {"cluster.path-mtu", Severity::error, "the path carries less than the hosts' MTU, so large messages hang", "",
       "raise the MTU of the switch ports, or lower the hosts' to the size that passes"},
      findings);
  if (!unchecked.empty())
    findings.push_back({"cluster.mtu-unchecked",
                        Severity::info,
                        "could not check the path MTU",
                        "no UDP packet was answered",
                        "let UDP pass between nodes and probe again",
                        {},
                        unchecked});
  return findings;
}

}  // namespace ompitool
