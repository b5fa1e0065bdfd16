#include "libcore/base/helper.hpp"

#include <fcntl.h>

namespace ompitool {
namespace {

auto& tasks() {
  static std::map<std::string, std::function<std::string(const std::string&)>> by_name;
  return by_name;
}

}  // namespace

void register_helper_task(const char* name, std::function<std::string(const std::string&)> perform) {
  tasks()[name] = std::move(perform);
}

std::unique_ptr<Child> start_helper(const char* name, const std::string& request, const std::vector<int>& descriptors) {
  const fs::path program = library_folder() / OMPITOOL_HELPER_FROM_LIBDIR;
  if (!path_exists(program)) {
    throw unavailable("{} is missing; install ompitool again", program.string());
  }

  auto helper = std::make_unique<Child>(
      Command{.arguments = {program, name}, .descriptors = descriptors, .death_signal = SIGKILL});
  // Not on the command line, which every user can read: a request may hold a token.
  helper->send_line(request);
  return helper;
}

int perform_helper_task(const std::string& name) {
  try {
    const auto task = tasks().find(name);
    if (task == tasks().end()) {
      throw bad_input("the helper has no task '{}'; only the ompitool library starts it", printable(name));
    }

    const auto request = InputLines().next(Deadline(60));
    if (!request) {
      throw unavailable("the helper got no request");
    }

    emit_line(task->second(*request));
    return 0;
  } catch (const Error& error) {
    emit_error(error);
  } catch (const std::exception& error) {
    emit_error({Status::unavailable, error.what()});
  }

  return 1;
}

Fd inherited_descriptor(int index) {
  Fd descriptor(STDERR_FILENO + 1 + index);
  fcntl(descriptor.get(), F_SETFD, FD_CLOEXEC);
  return descriptor;
}

}  // namespace ompitool
