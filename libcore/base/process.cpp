#include "libcore/base/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/process_tree.hpp"
#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

constexpr std::string_view message_tag = "@ompitool ";
constexpr std::size_t output_limit = 16 * MiB;

std::pair<Fd, Fd> make_channel(bool as_socket) {
  std::array<int, 2> ends{};
  if ((as_socket ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) : pipe2(ends.data(), O_CLOEXEC)) !=
      0)
    throw unavailable("cannot start a process: {}; raise `ulimit -n`", system_reason());
  return {Fd(ends[0]), Fd(ends[1])};
}

void drain(Fd& source, std::string& text) {
  std::array<char, 64 * KiB> buffer;
  // Bounded, so that a child that floods us cannot outrun its deadline.
  for (int reads = 0; source && reads < 64; ++reads) {
    const auto count = read(source.get(), buffer.data(), buffer.size());
    if (count < 0) return;
    if (count == 0) source.reset();
    text.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

std::vector<char*> c_array(Strings& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

void close_descriptors_except(const std::vector<int>& keep) {
  for (const auto& name : list_folder("/proc/self/fd"))
    if (const auto fd = static_cast<int>(to_integer(name).value_or(0)); fd > STDERR_FILENO && !has(keep, fd)) close(fd);
}

}  // namespace

std::string Outcome::describe() const {
  std::string text = fmt::format("exited with status {}", exit_code);
  if (timed_out)
    text = "did not finish in time";
  else if (signal != 0)
    text = fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  const std::string said = excerpt(trim(errors).empty() ? output : errors);
  return said.empty() ? text : text + ": " + said;
}

Child::Child(const Command& command) {
  Strings arguments = command.arguments;
  const auto program = find_program(arguments.at(0));
  if (!program) throw unavailable("cannot run {}: it is not a program, or not on the PATH", arguments[0]);
  Strings variables;
  for (const auto& [name, value] : command.environment) variables.push_back(fmt::format("{}={}", name, value));
  // SIGTERM, not SIGKILL, if we die: a launcher must get the chance to end its remote ranks.
  start(
      [&] {
        execve(program->c_str(), c_array(arguments).data(), c_array(variables).data());
        dprintf(STDERR_FILENO, "cannot run %s: %s\n", program->c_str(), system_reason().c_str());
        _exit(127);
      },
      {}, SIGTERM);
}

Child::Child(const std::function<void()>& body, const std::vector<int>& keep) { start(body, keep, SIGKILL); }

Child::~Child() { stop(); }

void Child::start(const std::function<void()>& body, const std::vector<int>& keep, int death_signal) {
  auto input = make_channel(true);  // a socket can be written to without risking SIGPIPE
  auto output = make_channel(false);
  auto errors = make_channel(false);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw unavailable("cannot start a process: {}; check `ulimit -u`", system_reason());
  if (pid_ == 0) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::ignore = signal(number, SIG_DFL);
    setsid();
    prctl(PR_SET_PDEATHSIG, death_signal);
    if (getppid() != parent) _exit(1);
    dup2(input.first.get(), STDIN_FILENO);
    dup2(output.second.get(), STDOUT_FILENO);
    dup2(errors.second.get(), STDERR_FILENO);
    try {
      if (death_signal == SIGKILL) close_descriptors_except(keep);
      body();
      _exit(0);
    } catch (const Error& error) {
      emit_message({{"error", error.what()}, {"status", error.status()}});
    } catch (const std::exception& error) {
      emit_message({{"error", error.what()}});
    }
    _exit(1);
  }
  input_ = std::move(input.second);
  output_ = std::move(output.first);
  errors_ = std::move(errors.first);
  for (const Fd* fd : {&input_, &output_, &errors_}) fcntl(fd->get(), F_SETFL, O_NONBLOCK);
}

void Child::send_line(const std::string& line) {
  const std::string text = line + "\n";
  const Deadline deadline(10);
  // A child that has gone shows as such when its answer is awaited.
  for (std::size_t sent = 0; sent < text.size() && wait_ready(input_.get(), POLLOUT, deadline);) {
    const auto count = send(input_.get(), text.data() + sent, text.size() - sent, MSG_NOSIGNAL);
    if (count < 0) return;
    sent += static_cast<std::size_t>(count);
  }
}

void Child::close_input() { input_.reset(); }

void Child::read_available() {
  drain(output_, outcome_.output);
  drain(errors_, outcome_.errors);
  for (std::string* text : {&outcome_.output, &outcome_.errors}) {
    if (text->size() <= output_limit) continue;
    text->erase(0, text->size() - output_limit / 2);
    scanned_ = 0;
  }
}

std::optional<Json> Child::poll_message() {
  read_available();
  std::string& text = outcome_.output;
  for (auto end = text.find('\n', scanned_); end != std::string::npos; end = text.find('\n', scanned_)) {
    const auto line = std::string_view(text).substr(scanned_, end - scanned_);
    if (const auto tag = line.find(message_tag); tag != std::string_view::npos) {
      Json message = Json::parse(line.substr(tag + message_tag.size()), nullptr, false);
      if (message.is_object()) {
        text.erase(scanned_ + tag, line.size() - tag + 1);
        return message;
      }
    }
    scanned_ = end + 1;
  }
  return std::nullopt;
}

Json Child::expect_message(const Deadline& deadline, const std::string& who) {
  Child* const self = this;
  while (true) {
    const bool over = ended();
    if (auto message = poll_message()) {
      if (message->contains("error"))
        throw Error(message->value("status", Status::unavailable), text_of(*message, "error"));
      return std::move(*message);
    }
    if (over) throw unavailable("{} {}", who, finish(deadline).describe());
    if (deadline.passed()) {
      const std::string said = excerpt(finish(deadline).errors);
      throw unavailable("{} gave no answer within {:.3g} s{}", who, deadline.allowed(),
                        said.empty() ? "" : ": " + said);
    }
    wait_for_any({&self, 1}, deadline);
  }
}

bool Child::ended() { return pid_ < 0 || has_exited(pid_); }

void Child::wait_for_any(std::span<Child* const> children, const Deadline& deadline) {
  std::vector<pollfd> descriptors;
  // A grandchild can hold the pipes open past the exit, so look at the process now and then too.
  double patience = 0.25;
  for (const Child* child : children) {
    if (!child->output_ && !child->errors_) patience = 0.001;
    for (const Fd* fd : {&child->output_, &child->errors_})
      if (*fd) descriptors.push_back({fd->get(), POLLIN, 0});
  }
  wait_ready(descriptors, Deadline(std::min(patience, deadline.left())));
}

Outcome Child::finish(const Deadline& deadline) {
  close_input();
  Child* const self = this;
  while (!ended() && !deadline.passed()) {
    wait_for_any({&self, 1}, deadline);
    read_available();
  }
  const bool late = !ended();
  read_available();
  stop();
  if (late) {
    outcome_.timed_out = true;
    outcome_.exit_code = -1;
  }
  return outcome_;
}

void Child::stop() noexcept {
  if (pid_ < 0) return;
  close_input();
  if (!has_exited(pid_)) end_process_tree(pid_);
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) == pid_) {
    if (WIFEXITED(status)) outcome_.exit_code = WEXITSTATUS(status);
    if (WIFSIGNALED(status)) outcome_.signal = WTERMSIG(status);
  }
  // Looking at every process is slow, and needless after a clean end that left the process group empty.
  if (!outcome_.ok() || kill(-pid_, 0) == 0) end_stragglers(pid_);
  pid_ = -1;
}

void emit_message(const Json& message) {
  const std::string line = fmt::format("{}{}\n", message_tag, to_text(message));
  for (std::size_t sent = 0; sent < line.size();) {
    const auto count = write(STDOUT_FILENO, line.data() + sent, line.size() - sent);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) sent += static_cast<std::size_t>(count);
  }
}

Outcome run(const Command& command, double timeout) { return Child(command).finish(Deadline(timeout)); }

Json run_isolated(const std::string& who, double timeout, const std::function<Json()>& body) {
  Child child([&] { emit_message({{"value", body()}}); });
  Json value = std::move(child.expect_message(Deadline(timeout), who)["value"]);
  child.finish(Deadline(1));
  return value;
}

}  // namespace ompitool
