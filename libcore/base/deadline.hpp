#pragma once

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <span>

namespace ompitool {

inline double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds), end_(now_seconds() + seconds) {}
  [[nodiscard]] double allowed() const { return seconds_; }
  [[nodiscard]] double left() const { return std::max(0.0, end_ - now_seconds()); }
  [[nodiscard]] bool passed() const { return now_seconds() >= end_; }

 private:
  double seconds_;
  double end_;
};

void request_interrupt() noexcept;
void clear_interrupt() noexcept;
void throw_if_interrupted();
/// poll() that honours Ctrl-C. False when the deadline passes first.
bool wait_ready(std::span<pollfd> descriptors, const Deadline& deadline);
bool wait_ready(int fd, short events, const Deadline& deadline);

}  // namespace ompitool
