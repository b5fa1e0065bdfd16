#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <ompitool/error.hpp>
#include <system_error>

namespace ompitool {

template <typename... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Status::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error unavailable(fmt::format_string<Args...> format, Args&&... args) {
  return {Status::unavailable, fmt::format(format, std::forward<Args>(args)...)};
}

inline std::string system_reason(int code = errno) {
  return std::generic_category().message(code);
}

/// For handlers that turn a failure into a finding: Ctrl-C must still end the run.
inline void rethrow_if_interrupted(const Error& error) {
  if (error.status() == Status::interrupted) {
    throw error;
  }
}

}  // namespace ompitool
