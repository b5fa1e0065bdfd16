#include "libcore/mpis/openmpi/listings.hpp"

namespace ompitool {
namespace {

/// Splits at the first colons only; the last piece is the rest.
Strings leading_fields(std::string_view line, std::size_t count) {
  Strings fields;
  for (auto colon = line.find(':'); fields.size() < count && colon != std::string_view::npos; colon = line.find(':')) {
    fields.emplace_back(line.substr(0, colon));
    line.remove_prefix(colon + 1);
  }

  fields.emplace_back(line);
  return fields;
}

std::string unquoted(const std::string& value) {
  const bool quoted = has(value, ':') && value.size() > 2 && value.front() == '"' && value.back() == '"';
  return quoted ? value.substr(1, value.size() - 2) : value;
}

struct Listed {
  Parameter parameter;
  std::string synonym_of{};
};

/// Turns each synonym's entry into a name of its target, making the target where it is not listed.
std::vector<Parameter> fold_synonyms(const std::vector<Listed>& entries) {
  std::vector<Parameter> parameters;
  std::map<std::string, std::size_t> positions;
  for (const auto& entry : entries) {
    if (entry.synonym_of.empty() && positions.emplace(entry.parameter.name, parameters.size()).second) {
      parameters.push_back(entry.parameter);
    }
  }

  for (const auto& [synonym, target_name] : entries) {
    if (target_name.empty()) {
      continue;
    }

    const auto [position, is_new] = positions.emplace(target_name, parameters.size());
    if (is_new) {
      Parameter& hidden = parameters.emplace_back(synonym);
      hidden.name = target_name;
      hidden.presence = Presence::hidden;
      hidden.deprecated_names.clear();
    }

    add_unique(parameters[position->second].synonyms, synonym.name);
    append(parameters[position->second].deprecated_names, synonym.deprecated_names);
  }

  return parameters;
}

/// Returns the text that a line without a prefix would continue.
std::string* read_field(Listed& entry, const std::string& field, const std::string& rest) {
  Parameter& parameter = entry.parameter;
  if (field == "value") {
    return &(parameter.default_value = rest);
  }
  if (field == "help") {
    return &(parameter.help = rest);
  }
  if (field == "status") {
    parameter.scope = rest;
  }
  if (field == "type") {
    parameter.type = rest;
  }
  if (field == "level") {
    parameter.level = static_cast<int>(to_integer(rest).value_or(9));
  }
  if (field == "deprecated" && rest == "yes") {
    add_unique(parameter.deprecated_names, parameter.name);
  }
  if (field == "synonym") {
    add_unique(parameter.synonyms, std::string(without_prefix(rest, "name:")));
  }
  if (field == "synonym_of") {
    entry.synonym_of = without_prefix(rest, "name:");
  }
  if (const Strings parts = leading_fields(rest, 2); field == "enumerator" && parts.size() == 3) {
    add_unique(parameter.enumerators, {parts[2], to_integer(parts[1]).value_or(0)});
  }

  return nullptr;
}

}  // namespace

Registry parse_ompi_info(std::string_view output) {
  Registry registry;
  std::vector<Listed> entries;
  std::string* continued = nullptr;
  for (const auto& line : lines_of(output)) {
    const Strings fields = leading_fields(line, 6);
    if (fields[0] != "mca" || fields.size() < 5) {
      if (line.starts_with("ompi:version:full:")) {
        registry.version = fields.back();
      } else if (continued != nullptr) {
        *continued += "\n" + line;
      }

      continue;
    }

    continued = nullptr;
    if (fields[3] == "version") {
      add_unique(registry.built[fields[1]], fields[2]);
    }
    if (fields[3] != "param" || fields.size() < 7) {
      continue;
    }
    if (entries.empty() || entries.back().parameter.name != fields[4]) {
      entries.push_back({{.name = fields[4], .framework = fields[1], .component = fields[2]}});
    }

    continued = read_field(entries.back(), fields[5], fields[6]);
  }

  for (auto& entry : entries) {
    entry.parameter.default_value = unquoted(entry.parameter.default_value);
  }

  registry.parameters = fold_synonyms(entries);
  return registry;
}

Registry parse_wrapped_info(std::string_view output) {
  Strings paragraphs;
  for (const auto& line : lines_of(output)) {
    if (trim(line).starts_with("MCA ")) {
      paragraphs.emplace_back();
    }
    if (!paragraphs.empty()) {
      paragraphs.back().append(trim(line)).append(" ");
    }
  }

  std::vector<Listed> entries;
  for (const auto& text : paragraphs) {
    const auto source = text.find(", data source:");
    if (source == std::string::npos || !mentions(text, "(current value: ")) {
      continue;
    }

    const auto end = std::min(text.find(')', source), text.size() - 1);
    const std::string facts = text.substr(source, end - source);
    Listed entry{{.name = between(text, "\"", "\""),
                  .framework = between(text, "MCA ", " :"),
                  .component = "base",
                  .type = between(facts, "type: ", ","),
                  .default_value = between(text, "(current value: \"", "\""),
                  .help = std::string(trim(text.substr(end + 1))),
                  .synonyms = split(between(facts, "synonyms: ", ")"), ", ")},
                 between(facts, "synonym of: ", ",")};
    if (mentions(facts, "deprecated")) {
      entry.parameter.deprecated_names = {entry.parameter.name};
    }

    entries.push_back(std::move(entry));
  }

  return {.parameters = fold_synonyms(entries), .exhaustive = false};
}

}  // namespace ompitool
