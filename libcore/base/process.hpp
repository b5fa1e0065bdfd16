#pragma once

#include <sys/types.h>

#include "libcore/base/deadline.hpp"
#include "libcore/base/environment.hpp"
#include "libcore/base/handle.hpp"
#include "libcore/base/json.hpp"

namespace ompitool {

struct Command {
  Strings arguments;
  StringMap environment = current_environment();
};

struct Outcome {
  int exit_code = -1;
  int signal = 0;
  bool timed_out = false;
  std::string output;
  std::string errors;

  [[nodiscard]] bool ok() const { return exit_code == 0; }
  /// "crashed with SIGSEGV: ...", for a message that starts with the program's name.
  [[nodiscard]] std::string describe() const;
};

/// A process in a session of its own. It and its descendants end with this object, or with us.
///
/// Children report in messages: JSON lines behind a tag, so that login banners and chatty
/// libraries on the same stream do no harm.
class Child {
 public:
  explicit Child(const Command& command);
  /// Runs the function in a copy of this process, which keeps only the listed descriptors.
  /// An exception there becomes a message with the key "error".
  explicit Child(const std::function<void()>& body, const std::vector<int>& keep = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void send_line(const std::string& line);
  void close_input();
  /// The next message that has already arrived, if any.
  std::optional<Json> poll_message();
  /// Throws Error if the child reports one, ends or stays silent; `who` starts the text.
  Json expect_message(const Deadline& deadline, const std::string& who);
  [[nodiscard]] bool ended();
  /// Waits for the end, and forces it at the deadline.
  Outcome finish(const Deadline& deadline);
  /// Returns when any of them has news, or at the deadline.
  static void wait_for_any(std::span<Child* const> children, const Deadline& deadline);

 private:
  void start(const std::function<void()>& body, const std::vector<int>& keep, int death_signal);
  void read_available();
  void stop() noexcept;

  pid_t pid_ = -1;
  Fd input_, output_, errors_;
  Outcome outcome_;
  std::size_t scanned_ = 0;
};

/// Sends a message to the parent, from a Child.
void emit_message(const Json& message);
Outcome run(const Command& command, double timeout);
/// Computes a value in a child process, so that a hang or a crash becomes an Error.
Json run_isolated(const std::string& who, double timeout, const std::function<Json()>& body);

}  // namespace ompitool
