#include "profiles/tune/launch/user_command.hpp"

#include <cmath>

#include "libcore/base/process.hpp"

namespace ompitool {
namespace {

double figure_in(const std::string& output, const regex_t& pattern) {
  std::optional<double> figure;
  for (const auto& line : lines_of(output)) {
    std::array<regmatch_t, 2> groups{};
    if (regexec(&pattern, line.c_str(), groups.size(), groups.data(), 0) != 0) continue;
    const regmatch_t& group = groups[groups[1].rm_so >= 0 ? 1 : 0];
    const auto start = static_cast<std::size_t>(group.rm_so), end = static_cast<std::size_t>(group.rm_eo);
    // "[0-9.]+" stops before the exponent of 9.0e-01.
    const bool has_exponent = glob_matches("[eE][-+0-9]*", line.substr(end));
    figure = std::strtod(line.substr(start, has_exponent ? std::string::npos : end - start).c_str(), nullptr);
  }
  if (!figure || !(*figure > 0) || !std::isfinite(*figure))
    throw unavailable("--metric matches no number above 0 in the command's output: {}", excerpt(output));
  return *figure;
}

}  // namespace

UserCommand::UserCommand(const TuneRequest& request) : higher_is_better_(request.higher_is_better) {
  if (!request.metric.empty()) {
    auto compiled = std::make_unique<regex_t>();
    if (regcomp(compiled.get(), request.metric.c_str(), REG_EXTENDED) != 0)
      throw bad_input("--metric '{}' is not an extended regular expression; write one such as 'time: ([0-9.]+)'",
                      request.metric);
    pattern_ = {compiled.release(), [](regex_t* expression) { regfree(std::unique_ptr<regex_t>(expression).get()); }};
  }
  if (!find_program(request.command[0]))
    throw bad_input("cannot run {}: it is not a program, or not on the PATH", request.command[0]);
}

double UserCommand::cost_of(const Command& command, double timeout) const {
  constexpr std::size_t shown = 2000;
  const double start = now_seconds();
  const Outcome outcome = run(command, timeout);
  const double seconds = now_seconds() - start;
  const std::string printed = outcome.output + outcome.errors;
  if (!outcome.ok()) {
    const Outcome ending{outcome.exit_code, outcome.signal, outcome.timed_out, "", ""};
    throw unavailable("{} {}\n{}", command.arguments[0], ending.describe(),
                      trim(printed.substr(printed.size() - std::min(printed.size(), shown))));
  }
  const double cost = pattern_ ? figure_in(printed, *pattern_) : seconds;
  return higher_is_better_ ? 1 / cost : cost;
}

}  // namespace ompitool
