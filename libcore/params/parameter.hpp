#pragma once

#include "libcore/base/fields.hpp"
#include "libcore/base/text.hpp"

namespace ompitool {

/// `hidden` is valid but in no listing, and `unbuilt` belongs to a component that is not here.
enum class Presence { listed, hidden, unbuilt, removed };
constexpr auto enum_names(Presence /*any*/) {
  return std::array{"listed", "hidden", "unbuilt", "removed"};
}

struct Parameter {
  std::string name;
  std::string framework{};
  std::string component{};
  /// As ompi_info names it: int, size_t, bool, string... UCX's are listed in ucx_values.cpp.
  std::string type = "string";
  std::string default_value{};
  std::string help{};
  Named<std::int64_t> enumerators{};
  int level = 9;
  /// constant, or whether a running job may change it: read-only or writeable. MPICH has its own words.
  std::string scope = "read-only";
  /// In the order of registration, which decides between them.
  Strings synonyms{};
  /// Which of the name and the synonyms are deprecated.
  Strings deprecated_names{};
  Presence presence = Presence::listed;
  std::string replacement{};
  /// Variables whose value it takes unless it is set itself, the strongest first.
  Strings inherits{};
  /// If it takes a value for each of several keys, as in "intra:4k,inter:8k": those keys.
  Strings keys{};

  OMPITOOL_FIELDS(name, framework, component, type, default_value, help, enumerators, level, scope, synonyms,
                  deprecated_names, presence, replacement, inherits, keys)
};

/// How values are spelt. Each library has rules of its own.
enum class Dialect { mca, mpich, libfabric, ucx };

/// A family of settings. Settings of one never apply to another.
struct Namespace {
  std::string name;
  std::string env_prefix;
  /// The launcher's option, without the dashes; empty where there is none.
  std::string cmdline_id;
  Dialect dialect = Dialect::mca;

  /// MCA names drop the prefix; the other libraries' names are the whole variable.
  [[nodiscard]] std::string variable_for(const std::string& parameter) const;
  [[nodiscard]] std::optional<std::string> parameter_for(const std::string& variable) const;
};

const std::vector<Namespace>& known_namespaces();
/// Throws Error at a name that is not known.
const Namespace& namespace_named(const std::string& name);
/// By its prefix; null if it belongs to none.
const Namespace* namespace_of_variable(const std::string& variable);

}  // namespace ompitool
