#pragma once

#include "libcore/base/process.hpp"

namespace ompitool {

/// Makes a task known to the helper program. The function takes its request and gives its answer as JSON.
void register_helper_task(const char* name, std::function<std::string(const std::string&)> perform);
/// Starts the helper program on a task.
std::unique_ptr<Child> start_helper(const char* name, const std::string& request, const std::vector<int>& descriptors);
/// In the helper: does the task, and returns the exit code.
int perform_helper_task(const std::string& name);
/// In the helper: the one descriptor that the task was started with, or the next ones by their index.
Fd inherited_descriptor(int index = 0);

/// A function that runs in a process of its own, so that a hang or a crash becomes an Error, and what it loads or
/// sets never touches the caller. The process is started by exec: the function gets its request, the environment and
/// the listed descriptors, and nothing else.
///
/// Define each task as a constant at namespace scope, beside its function. What the function returns is its last
/// message, and an exception becomes one of emit_error(). It may send others first, with emit_message().
template <typename Request, typename Answer>
class HelperTask {
 public:
  HelperTask(const char* name, Answer (*function)(const Request&)) : name_(name) {
    static_assert(Record<Answer>, "a message is a JSON object");
    register_helper_task(
        name, [function](const std::string& request) { return serialise(function(deserialise<Request>(request))); });
  }

  [[nodiscard]] std::unique_ptr<Child> start(const Request& request, const std::vector<int>& descriptors = {}) const {
    return start_helper(name_, serialise(request), descriptors);
  }

  /// Starts it and waits for the answer. `who` starts the text of an Error.
  Answer run(const Request& request, const std::string& who, double timeout) const {
    const std::unique_ptr<Child> helper = start(request);
    auto answer = helper->expect<Answer>(Deadline(timeout), who);
    helper->finish(Deadline(1));
    return answer;
  }

 private:
  const char* name_;
};

}  // namespace ompitool
