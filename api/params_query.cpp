// params list and show.

#include "api/params.hpp"
#include "libcore/base/error.hpp"
#include "libcore/lint/lint.hpp"
#include "libcore/params/catalogue.hpp"
#include "profiles/export/export.hpp"

namespace ompitool {
namespace {

Json describe_parameter(const Parameter& parameter, const Configuration& configuration) {
  const Resolution resolution = configuration.resolve(parameter);
  Json shadows = Json::array(), enumerators = Json::object();
  for (auto shadow = resolution.shadows.rbegin(); shadow != resolution.shadows.rend(); ++shadow) {
    shadows.push_back({{"name", shadow->name},
                       {"value", shadow->value},
                       {"source", shadow->source()},
                       {"file", shadow->file},
                       {"line", shadow->line}});
  }

  for (const auto& [name, value] : parameter.enumerators) {
    enumerators[name] = value;
  }

  Json entry = {{"name", parameter.name},
                {"value", resolution.value},
                {"source", resolution.source ? resolution.source->source() : "default"},
                {"default", parameter.default_value},
                {"type", parameter.type},
                {"shadows", shadows},
                {"namespace", configuration.registry().space.name},
                {"framework", parameter.framework},
                {"component", parameter.component},
                {"level", parameter.level},
                {"scope", parameter.scope},
                {"presence", parameter.presence},
                {"enumerators", enumerators},
                {"synonyms", parameter.synonyms},
                {"deprecated", parameter.deprecated_names},
                {"replacement", parameter.replacement},
                {"inherits", parameter.inherits},
                {"keys", parameter.keys},
                {"help", parameter.help}};
  if (resolution.source) {
    entry.update(
        {{"set_as", resolution.source->name}, {"file", resolution.source->file}, {"line", resolution.source->line}});
  }

  return entry;
}

Option namespace_option() {
  Option option{"namespace", OptionType::text, "", "Whose parameters (default: the MPI's, or as a name's prefix says)"};
  for (const auto& space : known_namespaces()) {
    option.choices.push_back(space.name);
  }

  option.choices.emplace_back("all");
  return option;
}

/// --namespace, or else the one that a name's prefix or the MPI suggests.
Strings namespaces_for(const Arguments& arguments, const std::string& name) {
  if (arguments.text("namespace") == "all") {
    Strings all;
    for (const auto& space : known_namespaces()) {
      all.push_back(space.name);
    }

    return all;
  }

  if (arguments.given("namespace")) {
    return {arguments.text("namespace")};
  }
  if (const Namespace* space = namespace_of_variable(name)) {
    return {space->name};
  }

  return {registries_for(arguments).own_namespace(), "ompitool"};
}

Answer run_params_list(const Arguments& arguments) {
  Registries registries = registries_for(arguments);
  const std::string typed = arguments.text("argument"), words = lower(arguments.text("search"));
  const auto level = arguments.number("level");
  const Strings spaces = namespaces_for(arguments, typed);
  Json report = {{"conditions", registry_conditions(arguments.text("namespace") == "all" ? own_registry()
                                                                                         : registries.get(spaces[0]))},
                 {"parameters", Json::array()}};
  for (const auto& space : spaces) {
    const Registry* registry = registries.try_get(space);
    if (registry == nullptr) {
      continue;
    }

    const std::string bare = registry->space.parameter_for(typed).value_or(typed);
    const std::string pattern = bare.find_first_of("*?[") == std::string::npos ? "*" + bare + "*" : bare;
    const Configuration configuration = Configuration::live(
        *registry, current_environment(), space == spaces[0] ? launch_choices(arguments) : LaunchChoices());
    for (const auto& parameter : registry->parameters) {
      const bool named = glob_matches(pattern, parameter.name) ||
                         std::any_of(parameter.synonyms.begin(), parameter.synonyms.end(),
                                     [&](const std::string& name) { return glob_matches(pattern, name); });
      if (!named || parameter.level > level || !mentions(lower(parameter.name + " " + parameter.help), words)) {
        continue;
      }
      if (arguments.given("framework") && !has(arguments.all("framework"), parameter.framework)) {
        continue;
      }
      if (parameter.scope == "constant" && parameter.name.ends_with("_version") && !mentions(typed, "version")) {
        continue;
      }
      if (!arguments.flag("changed") || configuration.resolve(parameter).value != parameter.default_value) {
        report["parameters"].push_back(describe_parameter(parameter, configuration));
      }
    }
  }

  return {report};
}

Answer run_params_show(const Arguments& arguments) {
  Registries registries = registries_for(arguments);
  const std::string typed = arguments.text("argument");
  Strings spaces = namespaces_for(arguments, typed);
  if (spaces.size() == 2) {
    append(spaces, {"prte", "pmix"});
  }

  for (const auto& space : spaces) {
    const Registry* registry = registries.try_get(space);
    const Parameter* parameter =
        registry != nullptr ? registry->find(registry->space.parameter_for(typed).value_or(typed)) : nullptr;
    if (parameter == nullptr) {
      continue;
    }

    const bool takes_options = space == spaces[0] || space == "ompitool";
    Json report = describe_parameter(*parameter,
                                     Configuration::live(*registry, current_environment(),
                                                         takes_options ? launch_choices(arguments) : LaunchChoices()));
    report["conditions"] = registry_conditions(*registry);
    return {report};
  }

  const Registry& registry = registries.get(spaces[0]);
  const Findings reasons =
      Linter(registries, false).review(registry, {registry.space.parameter_for(typed).value_or(typed), "1"}).findings;
  throw bad_input("{}", reasons.empty() ? typed + " is not a listed parameter" : reasons[0].message);
}

}  // namespace

CommandSpec params_list_command() {
  using enum OptionType;
  return {.path = "params list",
          .summary = "List parameters with their effective values",
          .description = "PATTERN is a part of a name, or a glob.",
          .operands = "[PATTERN]",
          .options = with_launch_options({namespace_option(),
                                          {"framework", list, "LIST", "Only these frameworks"},
                                          {"level", number, "N", "Only info levels up to N, from 1", "9", {}, 1, 9},
                                          {"changed", flag, "", "Only those that differ from their default"},
                                          {"search", text, "TEXT", "Only those whose name or help has this text"}}),
          .examples = {"ompitool params list --changed", "ompitool params list 'btl_tcp_*' --level 4",
                       "ompitool params list FI_VERBS"},
          .operation = params_list};
}

Report params_list(const Options& options) {
  return perform("params list", options, run_params_list);
}

CommandSpec params_show_command() {
  return {.path = "params show",
          .summary = "Show a parameter's effective value, its source and what it shadows",
          .description = "The value is the one that a job started from this shell would get.",
          .operands = "NAME",
          .options = with_launch_options({namespace_option()}),
          .examples = {"ompitool params show btl",
                       "ompitool params show btl_vader_eager_limit --mca btl_vader_eager_limit 1.5m"},
          .operation = params_show};
}

Report params_show(const Options& options) {
  return perform("params show", options, run_params_show);
}

}  // namespace ompitool
