#include "libcore/params/registry.hpp"

namespace ompitool {

void Registry::build_index() {
  index.clear();
  all_names.clear();
  const auto enter = [&](const std::string& name, std::size_t position) {
    if (!index.emplace(name, position).second) {
      return;
    }

    const Parameter& parameter = parameters[position];
    if (parameter.presence != Presence::removed) {
      all_names.push_back(name);
    }
    if (parameter.presence == Presence::listed) {
      add_unique(listed[parameter.framework], name.starts_with("btl_vader_") ? "vader" : parameter.component);
    }

    for (const auto& spelling : spellings(name)) {
      index.emplace(spelling, position);
    }
  };
  for (std::size_t position = 0; position < parameters.size(); ++position) {
    enter(parameters[position].name, position);
    for (const auto& synonym : parameters[position].synonyms) {
      enter(synonym, position);
    }
  }
}

const Parameter* Registry::find(const std::string& name) const {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : &parameters[found->second];
}

Strings Registry::spellings(const std::string& name) const {
  if (space.dialect == Dialect::mpich) {
    const std::string bare(without_prefix(name, "MPIR_CVAR_"));
    return {name, "MPIR_PARAM_" + bare, "MPICH_" + bare};
  }

  const auto project = projects.find(name.substr(0, name.find('_')));
  if (project == projects.end()) {
    return {name};
  }

  return {project->second + "_" + name, name};
}

bool lists_component(const ComponentLists& lists, const std::string& framework, const std::string& component) {
  const auto found = lists.find(framework);
  return found != lists.end() && has(found->second, component);
}

Selection::Selection(std::string_view text)
    : excludes(text.starts_with('^')), names(split(text.substr(std::min(text.find_first_not_of('^'), text.size())))) {}

bool Selection::allows(const std::string& component) const {
  return names.empty() || has(names, component) != excludes;
}

}  // namespace ompitool
