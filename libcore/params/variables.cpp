#include "libcore/params/variables.hpp"

#include "libcore/params/values.hpp"

namespace ompitool {
namespace {

Reading reading_of(Variables& variables, const std::string& variable, const std::string& value) {
  const Parameter* parameter = variables.parameter_of(variable);
  if (parameter == nullptr) {
    return {value, to_integer(value).value_or(0)};
  }

  return read_value(*parameter, value, namespace_of_variable(variable)->dialect);
}

}  // namespace

bool Variables::accepts(const std::string& variable, const std::string& value) {
  return reading_of(*this, variable, value).value.has_value();
}

bool Variables::starts_at(const std::string& variable, const std::string& value) {
  return reading_of(*this, variable, value).value == reading_of(*this, variable, starting_value(variable)).value;
}

std::string Variables::value_in(const StringMap& changes, const std::string& variable) {
  return changes.contains(variable) ? changes.at(variable) : starting_value(variable);
}

std::int64_t Variables::number_of(const std::string& variable, const std::string& value) {
  return reading_of(*this, variable, value).number;
}

std::string Variables::main_name(const std::string& variable) {
  const Parameter* parameter = parameter_of(variable);
  return parameter != nullptr ? namespace_of_variable(variable)->variable_for(parameter->name) : variable;
}

}  // namespace ompitool
