#include "libcore/base/deadline.hpp"

#include <atomic>

#include "libcore/base/error.hpp"

namespace ompitool {
namespace {
std::atomic<bool> interrupt_requested = false;
}

void request_interrupt() noexcept {
  interrupt_requested = true;
}

void clear_interrupt() noexcept {
  interrupt_requested = false;
}

void throw_if_interrupted() {
  if (interrupt_requested) {
    throw Error(Status::interrupted, "interrupted");
  }
}

bool wait_ready(std::span<pollfd> descriptors, const Deadline& deadline) {
  do {
    throw_if_interrupted();
    const timespec slice{0, static_cast<long>(std::min(deadline.left(), 0.25) * 1e9)};
    if (ppoll(descriptors.data(), descriptors.size(), &slice, nullptr) > 0) {
      return true;
    }
  } while (!deadline.passed());
  return false;
}

bool wait_ready(int fd, short events, const Deadline& deadline) {
  pollfd descriptor{fd, events, 0};
  return wait_ready({&descriptor, 1}, deadline);
}

}  // namespace ompitool
