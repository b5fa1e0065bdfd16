#pragma once

#include "libcore/params/parameter.hpp"

namespace ompitool {

struct Reading {
  /// As ompi_info would print it; nothing if the text is rejected.
  std::optional<std::string> value;
  /// The number behind an integer, a truth value or an enumerator.
  std::int64_t number = 0;
  /// Accepted, but a part of the text was dropped or wrapped in silence.
  bool misread = false;
};

/// What the library that owns the parameter makes of a text.
Reading read_value(const Parameter& parameter, const std::string& text, Dialect dialect = Dialect::mca);
/// The spelling of what the writer evidently meant, such as 1572864 for "1.5m".
std::optional<std::string> intended_value(const Parameter& parameter, const std::string& text, Dialect dialect);
/// "true or false", "one of cma, none"
std::string accepted_values(const Parameter& parameter, Dialect dialect = Dialect::mca);

}  // namespace ompitool
