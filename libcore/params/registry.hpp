#pragma once

#include <unordered_map>

#include "libcore/params/parameter.hpp"

namespace ompitool {

class Configuration;
struct LaunchChoices;

using ComponentLists = std::map<std::string, Strings>;

/// The parameters of one namespace in one installation, or in a catalogued version.
struct Registry {
  Namespace space{};
  std::string version{};
  std::vector<Parameter> parameters{};
  /// By framework: the components of this build, and those that the source has.
  ComponentLists built{}, in_source{};
  /// By framework: the project, whose name may stand before a parameter's.
  StringMap projects{};
  /// Prefixes of unbuilt components whose every parameter is known.
  Strings complete_prefixes{};
  std::string sysconfdir{};
  /// False where a missing name may still be valid.
  bool exhaustive = true;

  /// Adds the files that the library reads beside its variables; null if it reads none.
  void (*add_files)(Configuration& configuration, const LaunchChoices& choices) = nullptr;

  /// Call after the last change to `parameters`.
  void build_index();
  /// By name, synonym or project-prefixed name.
  [[nodiscard]] const Parameter* find(const std::string& name) const;
  [[nodiscard]] const Strings& names() const { return all_names; }
  /// The spellings of one name, strongest first.
  [[nodiscard]] Strings spellings(const std::string& name) const;

  // Made by build_index():
  std::unordered_map<std::string, std::size_t> index{};
  Strings all_names{};
  /// By framework, the components whose parameters were listed.
  ComponentLists listed{};

  // The parameters are left out: the cache has a faster form for them.
  OMPITOOL_FIELDS(version, built, in_source, projects, complete_prefixes, sysconfdir, exhaustive)
};

bool lists_component(const ComponentLists& lists, const std::string& framework, const std::string& component);

/// A framework's selection, such as "self,tcp" or "^ucx".
struct Selection {
  explicit Selection(std::string_view text);
  [[nodiscard]] bool allows(const std::string& component) const;
  [[nodiscard]] bool demands(const std::string& component) const { return !excludes && has(names, component); }

  bool excludes;
  Strings names;
};

}  // namespace ompitool
