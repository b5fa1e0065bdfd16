#include "libcore/launch/fleet.hpp"

#include <sys/resource.h>

#include "libcore/base/error.hpp"
#include "libcore/mpis/known.hpp"

namespace ompitool {
namespace {

/// More at once would only slow each of them past its deadline.
constexpr std::size_t most_starting = 128;

std::string choose_launcher(const FleetOptions& options) {
  if (!options.launcher.empty()) {
    return options.launcher;
  }
  if (!environment_value("SLURM_JOB_ID").empty() && find_program("srun")) {
    return "srun";
  }

  return environment_value("PBS_NODEFILE").empty() && find_program("ssh") ? "ssh" : "mpirun";
}

Command agent_command(const FleetOptions& options, const std::string& launcher, const std::string& host) {
  const std::string program = options.remote_path.empty() ? resolved("/proc/self/exe").string() : options.remote_path;
  if (launcher == "ssh") {
    return {{"ssh", "-T", "-o", "BatchMode=yes", "--", host, "exec " + shell_quote(program) + " agent"}};
  }

  if (launcher == "srun") {
    return {{"srun", "--nodes=1", "--ntasks=1", "--overlap", "--mpi=none", "--cpu-bind=none", "--quiet",
             "--nodelist=" + host, program, "agent"}};
  }

  const MpiInstallation mpi = require_mpi(options.mpi);
  return launch_command(mpi, {.ranks = 1, .hosts = {host}, .bind = false}, {program, "agent"});
}

void raise_descriptor_limit(std::size_t hosts) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t needed = 3 * hosts + 64;
  if (limit.rlim_max < needed) {
    throw unavailable("{} hosts need {} open files, and the hard limit is {}; raise `ulimit -Hn` or split the list",
                      hosts, needed, limit.rlim_max);
  }

  limit.rlim_cur = std::max(limit.rlim_cur, needed);
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Fleet::Fleet(const FleetOptions& options) : order_(options.hosts), launcher_(choose_launcher(options)) {
  raise_descriptor_limit(order_.size());

  // The token goes over standard input: a command line is there for every user to read.
  AgentRequest<Hello> hello{.request = {.token = random_token()}};

  // mpirun adds MCA variables of its own, which the agent must not take for the user's.
  if (launcher_ == "mpirun") {
    hello.request.own_variables = keys_of(current_environment());
  }

  const LineReceiver check = [&](const std::string& host, const std::string& reply) {
    const std::string failure = deserialise<AgentReply<Nothing>>(reply).failure;
    if (failure.empty()) {
      return;
    }

    lost_[host] = failure;
    agents_.erase(host);
  };
  std::map<std::string, Deadline> waiting;
  for (const auto& host : order_) {
    collect(waiting, most_starting - 1, check);
    (agents_[host] = std::make_unique<Child>(agent_command(options, launcher_, host)))->send_line(serialise(hello));
    waiting.emplace(host, options.timeout);
  }

  collect(waiting, 0, check);
}

Fleet::~Fleet() {
  // An agent ends, with all that it started, when its input does.
  for (const auto& agent : agents_) {
    agent.second->close_input();
  }

  const Deadline grace(3);
  for (const auto& agent : agents_) {
    while (!agent.second->ended() && !grace.passed()) {
      poll(nullptr, 0, 2);
    }
  }
}

void Fleet::collect(std::map<std::string, Deadline>& waiting, std::size_t until, const LineReceiver& receive) {
  while (waiting.size() > until) {
    std::vector<Child*> silent;
    for (auto entry = waiting.begin(); entry != waiting.end();) {
      const std::string host = entry->first;
      Child& agent = *agents_.at(host);
      auto reply = agent.poll_message();
      const bool late = entry->second.passed();
      if (!reply && !agent.ended() && !late) {
        silent.push_back(&agent);
        ++entry;
        continue;
      }

      if (!reply) {
        lost_[host] = agent.ended()
                          ? launcher_ + " " + agent.finish(Deadline(0)).describe()
                          : fmt::format("no answer through {} within {:.3g} s", launcher_, entry->second.allowed());
        agents_.erase(host);
      }

      entry = waiting.erase(entry);
      if (reply) {
        receive(host, *reply);
      }
    }

    if (waiting.size() > until) {
      Child::wait_for_any(silent, Deadline(0.25));
    }
  }
}

void Fleet::exchange(const StringMap& lines, double timeout, const LineReceiver& receive) {
  std::map<std::string, Deadline> waiting;
  for (const auto& [host, line] : lines) {
    if (!agents_.contains(host)) {
      continue;
    }

    agents_[host]->send_line(line);
    waiting.emplace(host, timeout);
  }

  collect(waiting, 0, receive);
}

Strings Fleet::hosts() const {
  Strings alive = order_;
  std::erase_if(alive, [&](const std::string& host) { return !agents_.contains(host); });
  return alive;
}

Findings Fleet::lost_hosts() const {
  std::map<std::string, Strings> hosts_by_reason;
  for (const auto& host : order_) {
    if (lost_.contains(host)) {
      hosts_by_reason[replace_all(lost_.at(host), " " + host, " HOST")].push_back(host);
    }
  }

  Findings findings;
  for (const auto& [reason, hosts] : hosts_by_reason) {
    findings.push_back({"host.unreachable",
                        Severity::error,
                        "ompitool could not be run on these hosts, or stopped answering",
                        replace_all(reason, " HOST", " " + hosts[0]),
                        fmt::format("check that {} is up, that {} reaches it without a password, and that ompitool is "
                                    "at the same path there (or pass --remote-path)",
                                    hosts[0], launcher_),
                        {},
                        hosts});
  }

  return findings;
}

}  // namespace ompitool
