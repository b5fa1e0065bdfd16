#include "profiles/tune/launch/user_command.hpp"

#include <cmath>

#include "libcore/base/process.hpp"
#include "libcore/base/units.hpp"
#include "libcore/mpis/known.hpp"

namespace ompitool {
namespace {

double figure_in(const std::string& output, const regex_t& pattern) {
  std::optional<double> figure;
  for (const auto& line : lines_of(output)) {
    std::array<regmatch_t, 2> groups{};
    if (regexec(&pattern, line.c_str(), groups.size(), groups.data(), 0) != 0) {
      continue;
    }

    const regmatch_t& group = groups[groups[1].rm_so >= 0 ? 1 : 0];
    const auto start = static_cast<std::size_t>(group.rm_so), end = static_cast<std::size_t>(group.rm_eo);

    // "[0-9.]+" stops before the exponent of 9.0e-01.
    const bool has_exponent = glob_matches("[eE][-+0-9]*", line.substr(end));
    figure = std::strtod(line.substr(start, has_exponent ? std::string::npos : end - start).c_str(), nullptr);
  }

  if (!figure || !(*figure > 0) || !std::isfinite(*figure)) {
    throw unavailable("--metric matches no number above 0 in the command's output: {}", excerpt(output));
  }

  return *figure;
}

/// The installation whose launcher a program is, if it is one.
std::optional<MpiInstallation> as_launcher(const std::string& program) {
  const std::string name = fs::path(program).filename();
  const bool is_launcher = name.starts_with("mpirun") || name.starts_with("mpiexec") || name == "orterun";
  return is_launcher ? find_mpi(program) : std::nullopt;
}

}  // namespace

UserCommand::UserCommand(const TuneRequest& request)
    : arguments_(request.command), higher_is_better_(request.higher_is_better) {
  if (!request.metric.empty()) {
    auto compiled = std::make_unique<regex_t>();
    if (regcomp(compiled.get(), request.metric.c_str(), REG_EXTENDED) != 0) {
      throw bad_input("--metric '{}' is not an extended regular expression; write one such as 'time: ([0-9.]+)'",
                      request.metric);
    }

    pattern_ = {compiled.release(), [](regex_t* expression) { regfree(std::unique_ptr<regex_t>(expression).get()); }};
  }

  if (!find_program(request.command[0])) {
    throw bad_input("cannot run {}: it is not a program, or not on the PATH", request.command[0]);
  }

  launcher_ = as_launcher(request.command[0]);
}

void UserCommand::require_left_alone(const std::string& variable) const {
  const std::string name(without_prefix(variable, "OMPI_MCA_"));
  for (std::size_t index = 1; launcher_ && index < arguments_.size(); ++index) {
    const std::string& option = arguments_[index - 1];
    const std::string& word = arguments_[index];
    const bool takes_pair = has(Strings{"--mca", "-mca", "-genv", "-env"}, option);
    if ((takes_pair && word == name) || ((takes_pair || option == "-x") && word.starts_with(variable + "="))) {
      throw bad_input("the command sets {} itself, so no other value of it can be tried; remove that from the command",
                      name);
    }
  }
}

void UserCommand::require_launcher_of(const MpiInstallation& mpi) const {
  if (launcher_ && (launcher_->kind != mpi.kind || launcher_->prefix() != mpi.prefix())) {
    throw bad_input("--mpi is {}, but the command starts {}; leave out --mpi, or name the same one", mpi.title(),
                    launcher_->title());
  }
}

Command UserCommand::with(const Config& settings, const MpiInstallation& mpi) const {
  Command command{arguments_, merged(current_environment(), settings)};
  const MpiInstallation& used = launcher_ ? *launcher_ : mpi;
  used.kind->forward_variables(used, keys_of(settings), launcher_.has_value(), command);
  return command;
}

Config UserCommand::srun_settings() const {
  const std::string type = between(replace_all(join(arguments_, " "), " --mpi ", " --mpi="), " --mpi=", " ");
  return fs::path(arguments_[0]).filename() == "srun" && !type.empty() ? Config{{"SLURM_MPI_TYPE", type}} : Config();
}

void UserCommand::require_success(const Outcome& outcome) const {
  constexpr std::size_t shown = 2000;
  if (outcome.ok()) {
    return;
  }

  // The application's last words are on one stream, and the launcher's many on the other.
  const auto end_of = [&](const std::string& text) { return text.substr(text.size() - std::min(text.size(), shown)); };
  const Outcome ending{outcome.exit_code, outcome.signal, outcome.timed_out, "", ""};
  throw unavailable("{} {}{}\n{}", arguments_[0], ending.describe(),
                    outcome.timed_out ? " (see --timeout and --budget)" : "",
                    trim(end_of(outcome.output) + end_of(outcome.errors)));
}

double UserCommand::cost_in(const Outcome& outcome, double seconds) const {
  const double cost = pattern_ ? figure_in(outcome.output + outcome.errors, *pattern_) : seconds;
  return higher_is_better_ ? 1 / cost : cost;
}

Strings words_within(const Strings& command) {
  constexpr std::size_t most_words = 2000;
  Strings words = command;
  for (const auto& word : command) {
    // Anything else that a word names may be a pipe, which reading would empty.
    const fs::path path = find_program(word).value_or(word);
    std::error_code error;
    const std::string text = fs::is_regular_file(path, error) ? try_read(path, 64 * KiB).value_or("") : word;
    for (const auto& line : has(text, '\0') ? Strings() : lines_of(text)) {
      for (const auto& inner : split(line.substr(0, line.find('#')), " \t\r;&|()\"'")) {
        if (words.size() < most_words) {
          add_unique(words, inner);
        }
      }
    }
  }

  return words;
}

TuneRequest with_the_commands_launcher(TuneRequest request) {
  for (const auto& word : words_within(request.command)) {
    if (!find_program(word)) {
      continue;
    }

    if (fs::path(word).filename() == "srun") {
      request.fleet.launcher =
          request.fleet.launcher.empty() && word == request.command[0] ? "srun" : request.fleet.launcher;
      break;
    }

    if (const auto launcher = as_launcher(word)) {
      request.fleet.mpi = request.fleet.mpi.empty() ? launcher->mpirun.string() : request.fleet.mpi;
      break;
    }
  }

  return request;
}

Strings hosts_in_command(const Strings& command) {
  Strings hosts;
  for (std::size_t index = 1; index < command.size(); ++index) {
    if (!has(Strings{"-H", "-host", "--host", "-hosts"}, command[index - 1])) {
      continue;
    }

    for (const auto& entry : split(command[index])) {
      if (const std::string host = entry.substr(0, entry.find(':')); is_word(host, "_-.") && host[0] != '-') {
        add_unique(hosts, host);
      }
    }
  }

  return hosts;
}

}  // namespace ompitool
