#include "libcore/params/configuration.hpp"

#include "libcore/params/values.hpp"

namespace ompitool {

void Configuration::add(Layer& layer, Setting setting) {
  const std::size_t position = settings_.size();
  layer.try_emplace(setting.name, Entry{position, position}).first->second.latest = position;
  by_parameter_[registry_->find(setting.name)].push_back(position);
  settings_.push_back(std::move(setting));
}

void Configuration::add_files(Rank rank, const Strings& paths, Origin origin) {
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {  // the leftmost wins
    const auto text = try_read(*path, mca_file_limit);
    if (!text) {
      continue;
    }

    add_unique(files_, *path);
    for (auto& setting : parse_mca_file(*text, *path, registry_->space.cmdline_id).settings) {
      setting.origin = origin;
      const auto variable = environment_.find(setting.name);
      const bool is_beaten = variable != environment_.end() && settings_[variable->second.latest].file.empty();
      if (rank == Rank::variable) {
        add(is_beaten ? beaten_ : environment_, std::move(setting));
      } else {
        add(rank == Rank::file ? files_layer_ : override_, std::move(setting));
      }
    }
  }
}

Configuration Configuration::live(const Registry& registry, const StringMap& environment,
                                  const LaunchChoices& choices) {
  Configuration configuration(registry);
  const Namespace& space = registry.space;
  for (const auto& [variable, value] : environment) {
    if (const auto name = space.parameter_for(variable); name && !name->starts_with("SOURCE_")) {
      configuration.add(configuration.environment_, {*name, value, Origin::environment});
    }
  }

  for (const auto& [name, value] : choices.command_line) {
    configuration.add(configuration.environment_, {name, value, Origin::command_line});
  }

  if (registry.add_files != nullptr) {
    registry.add_files(configuration, choices);
  }

  return configuration;
}

Configuration Configuration::of(const Registry& registry, const Settings& settings) {
  Configuration configuration(registry);
  for (const auto& setting : settings) {
    configuration.add(configuration.files_layer_, setting);
  }

  return configuration;
}

/// In the environment the stronger spelling wins; in files, the one that was read first.
const Setting* Configuration::look_up(const Layer& layer, const std::string& name, bool by_spelling) const {
  const Entry* best = nullptr;
  for (const auto& spelling : registry_->spellings(name)) {
    const auto found = layer.find(spelling);
    if (found != layer.end() && (best == nullptr || (!by_spelling && found->second.first_seen < best->first_seen))) {
      best = &found->second;
    }
  }

  return best != nullptr ? &settings_[best->latest] : nullptr;
}

Resolution Configuration::inherited(const Parameter& parameter) const {
  for (const auto& name : parameter.inherits) {
    if (const Setting* setting = look_up(environment_, name, true)) {
      return {read_value(parameter, setting->value, registry_->space.dialect).value.value_or(parameter.default_value),
              *setting};
    }
  }

  return {parameter.default_value};
}

Resolution Configuration::resolve(const Parameter& parameter) const {
  Resolution result{parameter.default_value};
  const auto positions = by_parameter_.find(&parameter);
  if (positions == by_parameter_.end()) {
    return inherited(parameter);
  }

  const Setting* winner = nullptr;
  const auto apply = [&](const Setting* setting) {
    const auto value = read_value(parameter, setting->value, registry_->space.dialect).value;
    if (value) {
      result.value = *value;
      winner = setting;
    }

    return value.has_value();
  };

  // Each name is looked up as it registers, so a synonym set anywhere replaces the main name's value.
  Strings names = {parameter.name};
  append(names, parameter.synonyms);
  if (parameter.scope == "constant") {
    names.clear();
  }

  for (const auto& name : names) {
    const bool is_main = name == parameter.name;
    if (const Setting* forced = look_up(override_, name, false); forced != nullptr && apply(forced) && is_main) {
      break;
    }

    const Setting* setting = look_up(environment_, name, true);
    if (setting == nullptr) {
      setting = look_up(files_layer_, name, false);
    }
    if (setting != nullptr && !apply(setting) && is_main) {
      break;
    }
  }

  if (winner != nullptr) {
    result.source = *winner;
  }

  for (const std::size_t position : positions->second) {
    if (&settings_[position] != winner) {
      result.shadows.push_back(settings_[position]);
    }
  }

  std::stable_sort(result.shadows.begin(), result.shadows.end(),
                   [](const Setting& a, const Setting& b) { return a.origin < b.origin; });
  return result;
}

std::string Configuration::value_of(const std::string& name) const {
  const Parameter* parameter = registry_->find(name);
  return parameter != nullptr ? resolve(*parameter).value : "";
}

std::map<std::string, Resolution> Configuration::resolve_all() const {
  std::map<std::string, Resolution> all;
  for (const auto& entry : by_parameter_) {
    if (entry.first != nullptr) {
      all.emplace(entry.first->name, resolve(*entry.first));
    }
  }

  return all;
}

}  // namespace ompitool
