#pragma once

#include <ompitool/ompitool.hpp>

#include "libcore/base/deadline.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/progress.hpp"
#include "libcore/findings/finding.hpp"
#include "libcore/launch/fleet.hpp"

namespace ompitool {

/// The library's side of Options and Report: typed access, with messages that name the option.
class Arguments {
 public:
  /// Runs an operation that takes the named options. Whatever it throws leaves as an Error.
  static Report perform(const Options& options, const char* command, std::string_view accepted,
                        const std::function<Json(const Arguments&)>& operation);

  [[nodiscard]] const Strings& all(const std::string& name) const;
  [[nodiscard]] bool given(const std::string& name) const { return !all(name).empty(); }
  [[nodiscard]] bool flag(const std::string& name) const { return given(name) && all(name).back() != "false"; }
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback = "") const {
    return given(name) ? all(name).back() : fallback;
  }
  /// Repeats and commas both make a list; with choices, each must be one of them.
  [[nodiscard]] Strings list(const std::string& name, const Strings& choices = {}) const;
  /// One of the choices; the first if it is not given.
  [[nodiscard]] std::string choice(const std::string& name, const Strings& choices) const;
  [[nodiscard]] std::int64_t number(const std::string& name, std::int64_t fallback, std::int64_t lowest,
                                    std::int64_t highest) const;
  [[nodiscard]] double seconds(const std::string& name, double fallback) const;
  /// NAME VALUE NAME VALUE...
  [[nodiscard]] StringMap pairs(const std::string& name) const;
  [[nodiscard]] FleetOptions fleet() const;
  void forbid_together(const std::string& name, const Strings& others) const;
  [[nodiscard]] Progress progress() const;

 private:
  explicit Arguments(const Options& options) : options_(options) {}
  const Options& options_;
};

}  // namespace ompitool
