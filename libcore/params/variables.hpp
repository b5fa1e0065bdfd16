#pragma once

#include "libcore/params/configuration.hpp"

namespace ompitool {

/// What a job would get if nothing more were set, across all namespaces. Names are those of the environment.
class Variables {
 public:
  virtual ~Variables() = default;

  /// Null if nothing installed lists it.
  virtual const Parameter* parameter_of(const std::string& variable) = 0;
  /// As its library reads it; empty if it is neither set nor known.
  virtual std::string starting_value(const std::string& variable) = 0;
  /// Such a variable beats any parameter file that a profile is exported to.
  virtual bool is_set_in_shell(const std::string& variable) = 0;
  /// The MPI's own settings with these on top; nothing if they cannot be listed.
  virtual std::optional<Configuration> own_settings(const StringMap& changes) = 0;

  /// False if its library would refuse the value.
  bool accepts(const std::string& variable, const std::string& value);
  /// Whether it starts at this value, in any spelling: "1" is "true", and "4k" is "4096".
  bool starts_at(const std::string& variable, const std::string& value);
  /// Its value in `changes`, or else its starting value.
  std::string value_in(const StringMap& changes, const std::string& variable);
  /// The number that its library reads from a value; 0 if that is none.
  std::int64_t number_of(const std::string& variable, const std::string& value);
  std::int64_t number_in(const StringMap& changes, const std::string& variable) {
    return number_of(variable, value_in(changes, variable));
  }

  /// The name under which this installation lists it, which may be another series' name for it.
  std::string main_name(const std::string& variable);
};

}  // namespace ompitool
