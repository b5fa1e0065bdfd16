#pragma once

#include <sys/types.h>

#include <csignal>

#include "libcore/base/environment.hpp"
#include "libcore/base/handle.hpp"

namespace ompitool {

/// A program to start.
struct Command {
  Strings arguments;
  StringMap environment = current_environment();
  /// Ours that it inherits, as its descriptors 3, 4 and so on.
  std::vector<int> descriptors{};
  /// What it gets if we die. A launcher must have the chance to end its remote ranks.
  int death_signal = SIGTERM;
};

/// A process that has just started, with our ends of its standard streams. None of them blocks.
struct Spawned {
  pid_t pid = -1;
  Fd input, output, errors;
};

/// Starts the program in a session of its own, with every signal at its default.
/// This is safe in a caller that has threads: nothing but system calls runs before the exec.
Spawned spawn(const Command& command);

}  // namespace ompitool
