#pragma once

#include <stdexcept>
#include <string>

#define OMPITOOL_API __attribute__((visibility("default")))

namespace ompitool {

/// How an operation ended. The numbers are the exit codes of the ompitool command.
enum class Status {
  ok = 0,
  problem_found = 1,
  bad_input = 2,
  unavailable = 3,
  interrupted = 130,
};

/// The only exception that operations throw. what() names the cause and the way out.
class OMPITOOL_API Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const noexcept { return status_; }

 private:
  Status status_;
};

}  // namespace ompitool
