#pragma once

#include <unistd.h>

#include <functional>
#include <memory>
#include <utility>

namespace ompitool {

class Fd {
 public:
  explicit Fd(int fd = -1) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }

  ~Fd() { reset(); }

  void reset() {
    if (fd_ >= 0) {
      close(std::exchange(fd_, -1));
    }
  }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// A C library's object, with the function that frees it.
template <typename Object>
using Owned = std::unique_ptr<Object, std::function<void(Object*)>>;

}  // namespace ompitool
