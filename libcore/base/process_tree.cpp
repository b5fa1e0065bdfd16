#include "libcore/base/process_tree.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>
#include <set>
#include <thread>

#include "libcore/base/deadline.hpp"
#include "libcore/base/files.hpp"

namespace ompitool {
namespace {

/// Launchers give ranks process groups, or sessions, of their own, so follow both parentage and session.
void add_descendants(pid_t leader, std::set<pid_t>& found) {
  std::multimap<pid_t, pid_t> children;
  std::vector<pid_t> pending{leader};
  for (const auto& name : list_folder("/proc")) {
    const auto number = to_integer(name);
    const auto stat = number ? try_read("/proc/" + name + "/stat") : std::nullopt;
    if (!stat) continue;
    const Strings fields = split(stat->substr(stat->rfind(')') + 1), " ");
    if (fields.size() < 4) continue;
    const auto pid = static_cast<pid_t>(*number);
    children.emplace(to_integer(fields[1]).value_or(0), pid);
    if (to_integer(fields[3]) == leader) pending.push_back(pid);
  }
  for (std::set<pid_t> seen; !pending.empty();) {
    const pid_t pid = pending.back();
    pending.pop_back();
    if (!seen.insert(pid).second) continue;
    found.insert(pid);
    const auto [first, last] = children.equal_range(pid);
    for (auto child = first; child != last; ++child) pending.push_back(child->second);
  }
}

Strings mpi_segments(const std::set<pid_t>& processes) {
  Strings segments;
  for (const pid_t pid : processes)
    for (const auto& line : lines_of(try_read(fmt::format("/proc/{}/maps", pid)).value_or("")))
      if (const auto at = line.find("/dev/shm/");
          at != std::string::npos && glob_matches("/dev/shm/*_segment.*", line.substr(at)))
        add_unique(segments, line.substr(at));
  return segments;
}

void wait_for_exit(pid_t child, double seconds) {
  for (const Deadline grace(seconds); !has_exited(child) && !grace.passed();)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

bool has_exited(pid_t child) {
  siginfo_t status{};
  return waitid(P_PID, static_cast<id_t>(child), &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid == child;
}

void end_process_tree(pid_t leader) noexcept {
  std::set<pid_t> processes;
  add_descendants(leader, processes);
  const Strings segments = mpi_segments(processes);
  // The leader alone would be enough for a launcher, but a shell passes no signal on.
  for (const int number : {SIGTERM, SIGCONT})
    if (kill(-leader, number) != 0) kill(leader, number);
  wait_for_exit(leader, 2.5);
  add_descendants(leader, processes);
  for (const pid_t pid : processes) kill(pid, SIGKILL);
  wait_for_exit(leader, 1);
  for (const auto& segment : segments) unlink(segment.c_str());
}

}  // namespace ompitool
