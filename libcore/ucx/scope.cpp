#include "libcore/ucx/scope.hpp"

#include "libcore/params/registry.hpp"
#include "libcore/params/ucx_values.hpp"

namespace ompitool {

namespace {

const char* key_of_path(bool between_nodes) {
  return between_nodes ? "inter" : "intra";
}

bool belongs_to_any(const std::string& variable, const Strings& owners) {
  return std::any_of(owners.begin(), owners.end(),
                     [&](const std::string& owner) { return variable.starts_with("UCX_" + owner + "_"); });
}

}  // namespace

bool ucx_variable_reaches(const std::string& variable, bool between_nodes, bool shares_memory) {
  if (between_nodes) {
    return !belongs_to_any(variable, {"MM", "POSIX", "SYSV", "XPMEM", "CMA", "KNEM", "SCOPY"});
  }

  return !shares_memory || !belongs_to_any(variable, {"NET", "TCP", "IB", "RC", "DC", "UD"});
}

bool has_ucx_scopes(const Parameter& parameter) {
  return has(parameter.keys, "intra") && has(parameter.keys, "inter");
}

std::string scoped_ucx_value(const Parameter& parameter, const std::string& current, const std::string& value,
                             bool between_nodes) {
  return has_ucx_scopes(parameter) ? with_value_for_key(parameter, current, key_of_path(between_nodes), value) : value;
}

std::string ucx_value_on_path(const Parameter& parameter, const std::string& value, bool between_nodes) {
  if (!has_ucx_scopes(parameter)) {
    return value;
  }

  const std::string for_each_key = read_ucx_value(parameter, value).value.value_or(value);
  const std::string own = between(for_each_key, key_of_path(between_nodes) + std::string(":"), ",");
  return own.empty() ? value : own;
}

std::string ucx_transports_without_shared_memory(const std::string& current) {
  static const Strings shared_memory = {"sm", "shm", "mm", "posix", "sysv", "xpmem", "cma", "knem"};
  Selection selection(current);
  std::erase_if(selection.names, [](const std::string& name) { return has(shared_memory, name); });
  if (selection.excludes) {
    selection.names.emplace_back("sm");
  }

  const bool names_no_network = selection.names.empty() || selection.names == Strings{"self"};
  if (names_no_network || has(selection.names, "all")) {
    return "^sm";
  }

  return (selection.excludes ? "^" : "") + join(selection.names, ",");
}

}  // namespace ompitool
