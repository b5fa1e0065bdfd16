#pragma once

#include "libcore/params/values.hpp"

// The spellings that UCX accepts. A value that it refuses makes MPI_Init fail.
namespace ompitool {

/// Sets a parameter's type, enumerators and keys from the line that UCX prints as its "syntax".
void apply_ucx_syntax(Parameter& parameter, const std::string& syntax);
/// Adds the spellings that this version accepts and its line of syntax does not show.
void apply_ucx_version(Parameter& parameter, const std::string& version);
/// What UCX makes of a text. Sizes come back as UCX prints them: "64K".
Reading read_ucx_value(const Parameter& parameter, const std::string& text);
/// "a size such as 64k, inf or auto"
std::string accepted_ucx_values(const Parameter& parameter);
/// Whether UCX prints a value of this type without rounding it.
bool is_printed_exactly(const Parameter& parameter);
/// For a parameter with keys: `current`, with this value for one of them.
std::string with_value_for_key(const Parameter& parameter, const std::string& current, const std::string& key,
                               const std::string& value);

}  // namespace ompitool
