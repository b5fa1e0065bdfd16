#include "libcore/params/knowledge.hpp"

#include "libcore/base/data_files.hpp"
#include "libcore/base/error.hpp"
#include "libcore/mpi/installation.hpp"

namespace ompitool {
namespace {

/// A parameter as the data files spell it.
struct CatalogueEntry {
  Parameter parameter{};
  /// The series that have it.
  Strings versions{};

  void visit_fields(auto& visit) {
    visit_in_order(
        visit, split("name,level,framework,component,type,default,help,synonyms,deprecated,kind,replacement,values"),
        parameter.name, parameter.level, parameter.framework, parameter.component, parameter.type,
        parameter.default_value, parameter.help, parameter.synonyms, parameter.deprecated_names, parameter.presence,
        parameter.replacement, parameter.enumerators);
    visit("versions", versions);
  }
};

struct Catalogue {
  std::vector<CatalogueEntry> parameters, mpich;
  Strings complete, constant;

  OMPITOOL_FIELDS(parameters, mpich, complete, constant)
};

Registry read_registry(const std::string& file, const std::string& space) {
  Registry registry{.space = namespace_named(space)};
  for (const auto& entry : load_data<Catalogue>(file).parameters) registry.parameters.push_back(entry.parameter);
  registry.build_index();
  return registry;
}

void add_components(Registry& registry) {
  registry.projects = {{"mpi", "ompi"}, {"mca", "opal"}, {"opal", "opal"}, {"ompi", "ompi"}, {"orte", "orte"}};
  const auto by_series = load_data<std::map<std::string, Named<Named<Strings>>>>("params/components.yaml");
  for (const auto& [project, frameworks] : by_series.at(registry.series())) {
    for (const auto& [framework, components] : frameworks) {
      append(registry.in_source[framework], components);
      registry.projects.emplace(framework, project);
    }
  }
  if (registry.series() == "5.0") {
    registry.in_source["btl"].emplace_back("vader");
    if (lists_component(registry.built, "btl", "sm")) registry.built["btl"].emplace_back("vader");
  } else {
    // 4.1 keeps a stub under this name that only aborts the job.
    std::erase(registry.in_source["btl"], "sm");
    std::erase(registry.built["btl"], "sm");
  }
}

}  // namespace

void add_open_mpi_knowledge(Registry& registry) {
  add_components(registry);
  registry.build_index();
  const auto data = load_data<Catalogue>("params/unlisted.yaml");
  registry.complete_prefixes = data.complete;
  for (auto& parameter : registry.parameters)
    if (has(data.constant, parameter.name) || glob_matches("*_m??or_version", parameter.name) ||
        parameter.name.ends_with("_release_version"))
      parameter.scope = "constant";
  for (const auto& entry : data.parameters) {
    Parameter parameter = entry.parameter;
    if (parameter.presence != Presence::removed && !has(entry.versions, registry.series())) continue;
    const auto known = registry.index.find(parameter.name);
    if (known == registry.index.end()) {
      registry.parameters.push_back(std::move(parameter));
    } else if (Parameter& listed = registry.parameters[known->second]; listed.presence == Presence::hidden) {
      // A listing shows the synonyms of a hidden name, but not the order in which they register.
      for (const auto& synonym : listed.synonyms) add_unique(parameter.synonyms, synonym);
      listed.synonyms = parameter.synonyms;
      listed.framework = parameter.framework;
      listed.component = parameter.component;
    }
  }
  registry.build_index();
}

void add_mpich_knowledge(Registry& registry) {
  const auto data = load_data<Catalogue>("params/unlisted.yaml");
  for (const auto& entry : data.mpich) {
    Parameter parameter = entry.parameter;
    parameter.presence = Presence::removed;
    std::erase_if(registry.parameters, [&](const Parameter& listed) { return listed.name == parameter.name; });
    registry.parameters.push_back(std::move(parameter));
  }
}

Registry catalogued_registry(const std::string& series) {
  Registry registry = read_registry("params/openmpi-" + series + ".yaml", "ompi");
  registry.version = series;
  add_open_mpi_knowledge(registry);
  registry.built = registry.in_source;
  return registry;
}

std::string parse_target(const std::string& target) {
  const std::string version(without_prefix(lower(target), "openmpi-"));
  for (std::string series : {"4.1", "5.0"})
    if (version == series || version.starts_with(series + ".") || version == series.substr(0, 1)) return series;
  throw bad_input("unknown target '{}'; choose openmpi-4.1 or openmpi-5.0", printable(target));
}

Registry own_registry() { return read_registry("params/ompitool.yaml", "ompitool"); }

}  // namespace ompitool
