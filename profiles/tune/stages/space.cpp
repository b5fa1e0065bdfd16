#include "profiles/tune/stages/space.hpp"

#include "libcore/base/data_files.hpp"

namespace ompitool {
namespace {

struct SpaceFile {
  std::vector<Tunable> tunables;

  OMPITOOL_FIELDS(tunables)
};

}  // namespace

SearchSpace::SearchSpace(const Strings& names, Variables& variables) : variables_(variables) {
  for (const auto& name : names) {
    const std::string file = "spaces/" + name + ".yaml";
    if (!path_exists(data_folder() / file)) {
      continue;
    }

    for (Tunable& tunable : load_data<SpaceFile>(file).tunables) {
      for (Strings* list : {&tunable.variables, &tunable.raises}) {
        std::erase_if(*list, [&](const std::string& variable) { return variables.parameter_of(variable) == nullptr; });
        for (auto& variable : *list) {
          variable = variables.main_name(variable);
        }
      }

      if (!tunable.variables.empty() || !tunable.values_from.empty()) {
        tunables_.push_back(std::move(tunable));
      }
    }
  }
}

std::vector<Tunable> SearchSpace::tunables_for(const std::string& stage) const {
  std::vector<Tunable> tunables = tunables_;
  std::erase_if(tunables, [&](const Tunable& tunable) { return !has(tunable.stages, stage); });
  return tunables;
}

Dimension SearchSpace::choices_of(const Tunable& tunable, const Config& base, const Config& fixed) const {
  Dimension dimension;
  for (const auto& value : tunable.values) {
    Config choice;
    for (const auto& variable : tunable.variables) {
      const bool is_in_effect =
          base.contains(variable) ? base.at(variable) == value : variables_.starts_at(variable, value);
      // Another version may not have this value.
      const bool is_known = variables_.accepts(variable, value);
      if (is_known && !is_in_effect && !fixed.contains(variable)) {
        choice[variable] = value;
      }
    }

    if (choice.empty()) {
      continue;
    }

    for (const auto& [variable, companion] : tunable.along_with) {
      if (variables_.parameter_of(variable) != nullptr && !fixed.contains(variable)) {
        choice[variable] = companion;
      }
    }

    dimension.push_back(choice);
  }

  return dimension;
}

Config SearchSpace::completed(Config config) const {
  for (const auto& tunable : tunables_) {
    for (const auto& variable : tunable.variables) {
      for (const auto& raised : tunable.raises) {
        if (config.contains(variable) &&
            variables_.number_in(config, raised) < variables_.number_in(config, variable)) {
          config[raised] = config[variable];
        }
      }
    }
  }

  return config;
}

MemoryCost SearchSpace::memory_cost(const std::string& variable, const std::string& value, std::int64_t cores,
                                    std::size_t hosts) const {
  const std::string name = variables_.main_name(variable);
  const auto entry = std::find_if(tunables_.begin(), tunables_.end(), [&](const Tunable& tunable) {
    return has(tunable.variables, name) && !tunable.memory.basis.empty();
  });
  if (entry == tunables_.end()) {
    return {0, cores, 0, "no buffer that we know of depends on it"};
  }

  const auto amount = [&](const std::string& text) -> std::int64_t {
    if (text == "local peers") {
      return cores - 1;
    }
    if (text == "remote peers") {
      return cores * std::max<std::int64_t>(1, static_cast<std::int64_t>(hosts) - 1);
    }

    return to_integer(text) ? std::stoll(text) : variables_.number_in({}, text);
  };
  const MemoryRule& rule = entry->memory;
  const std::int64_t growth =
      std::max<std::int64_t>(0, variables_.number_of(variable, value) - variables_.number_in({}, variable));
  const std::int64_t copies =
      rule.at_most.empty() ? amount(rule.copies) : std::min(amount(rule.copies), amount(rule.at_most));
  const std::int64_t bytes = growth * copies * (rule.each.empty() ? 1 : amount(rule.each));
  return {bytes, cores, bytes * cores, rule.basis};
}

}  // namespace ompitool
