#include "libcore/params/knowledge.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/yaml.hpp"
#include "libcore/mpi/installation.hpp"

namespace ompitool {
namespace {

Parameter read_parameter(const Json& entry) {
  Parameter parameter{.name = text_of(entry, "name"),
                      .level = static_cast<int>(to_integer(text_of(entry, "level")).value_or(9))};
  get_field(entry, "framework", parameter.framework);
  get_field(entry, "component", parameter.component);
  get_field(entry, "type", parameter.type);
  get_field(entry, "default", parameter.default_value);
  get_field(entry, "help", parameter.help);
  get_field(entry, "synonyms", parameter.synonyms);
  get_field(entry, "deprecated", parameter.deprecated_names);
  get_field(entry, "kind", parameter.presence);
  get_field(entry, "replacement", parameter.replacement);
  for (const auto& value : member(entry, "values").items())
    parameter.enumerators.emplace_back(value.key(), to_integer(scalar_text(value.value())).value_or(0));
  return parameter;
}

Registry read_registry(const std::string& file, const std::string& space) {
  Registry registry{.space = namespace_named(space)};
  const Json data = load_data(file);
  for (const auto& entry : data.at("parameters")) registry.parameters.push_back(read_parameter(entry));
  registry.build_index();
  return registry;
}

void add_components(Registry& registry) {
  registry.projects = {{"mpi", "ompi"}, {"mca", "opal"}, {"opal", "opal"}, {"ompi", "ompi"}, {"orte", "orte"}};
  const Json components = load_data("params/components.yaml");
  for (const auto& project : components.at(registry.series()).items()) {
    for (const auto& framework : project.value().items()) {
      append(registry.in_source[framework.key()], framework.value().get<Strings>());
      registry.projects.emplace(framework.key(), project.key());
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
  const Json data = load_data("params/unlisted.yaml");
  registry.complete_prefixes = data.at("complete").get<Strings>();
  for (auto& parameter : registry.parameters)
    if (has(data.at("constant"), parameter.name) || glob_matches("*_m??or_version", parameter.name) ||
        parameter.name.ends_with("_release_version"))
      parameter.scope = "constant";
  for (const auto& entry : data.at("parameters")) {
    Parameter parameter = read_parameter(entry);
    if (parameter.presence != "removed" && !has(entry.at("versions"), registry.series())) continue;
    const auto known = registry.index.find(parameter.name);
    if (known == registry.index.end()) {
      registry.parameters.push_back(std::move(parameter));
    } else if (Parameter& listed = registry.parameters[known->second]; listed.presence == "hidden") {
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
  const Json data = load_data("params/unlisted.yaml");
  for (const auto& entry : data.at("mpich")) {
    Parameter parameter = read_parameter(entry);
    parameter.presence = "removed";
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
