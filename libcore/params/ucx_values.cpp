#include "libcore/params/ucx_values.hpp"

#include <fmt/format.h>

#include <limits>

namespace ompitool {
namespace {

constexpr std::string_view list_prefix = "list of ";
constexpr std::string_view switch_suffix = ", or on or off";
constexpr std::int64_t infinite = std::numeric_limits<std::int64_t>::max();

/// UCX takes the number at the start of a text, and most types ignore what follows it.
Reading leading_integer(const std::string& text, int base) {
  char* end = nullptr;
  const std::int64_t number = std::strtoll(text.c_str(), &end, base);
  if (end == text.c_str()) {
    return {};
  }

  return {std::to_string(number), number, !trim(end).empty()};
}

/// The text after a leading real number; nothing if there is none.
std::optional<std::string> after_real(const std::string& text) {
  char* end = nullptr;
  std::ignore = std::strtod(text.c_str(), &end);
  return end == text.c_str() ? std::nullopt : std::optional<std::string>(end);
}

Reading accepted_if(bool holds, const std::string& text) {
  return holds ? Reading{text} : Reading{};
}

Reading read_size(const std::string& text) {
  constexpr std::string_view units = "bkmgt";
  char* end = nullptr;
  const std::int64_t count = std::strtoll(text.c_str(), &end, 10);
  const std::string unit = lower(end);
  const auto power = unit.empty() ? 0 : units.find(unit[0]);
  if (end == text.c_str() || power == std::string_view::npos || (unit.size() > 1 && unit[1] != 'b')) {
    return {};
  }

  const std::uint64_t bytes = static_cast<std::uint64_t>(count) << (10 * power);
  std::size_t shown = 0;
  while (shown + 1 < units.size() && bytes != 0 && bytes % (std::uint64_t{1} << (10 * (shown + 1))) == 0) {
    ++shown;
  }

  const std::string suffix = shown == 0 ? "" : upper(units.substr(shown, 1));
  const bool is_infinite = bytes == std::numeric_limits<std::uint64_t>::max();
  return {is_infinite ? "inf" : std::to_string(bytes >> (10 * shown)) + suffix, static_cast<std::int64_t>(bytes),
          unit.size() > 2};
}

Reading read_truth(const std::string& text) {
  if (has(Strings{"y", "yes", "1"}, lower(text))) {
    return {"y", 1};
  }
  if (has(Strings{"n", "no", "0"}, lower(text))) {
    return {"n", 0};
  }

  return {};
}

Reading read_ternary(const std::string& text) {
  return has(Strings{"try", "maybe"}, lower(text)) ? Reading{"try", 2} : read_truth(text);
}

Reading read_switch(const std::string& text) {
  static const StringMap as_truth = {{"on", "y"}, {"off", "n"}};
  const Reading reading = read_ternary(value_or(as_truth, lower(text), text));
  return reading.value ? Reading{Strings{"off", "on", "auto"}.at(reading.number), reading.number} : reading;
}

Reading read_real(const std::string& text) {
  const auto rest = after_real(text);
  return rest ? Reading{text, 0, !trim(*rest).empty()} : Reading{};
}

Reading read_time(const std::string& text) {
  const auto unit = after_real(text);
  return accepted_if(unit && has(Strings{"", "m", "s", "ms", "us", "ns"}, unit->substr(0, 2)), text);
}

Reading read_bandwidth(const std::string& text) {
  std::string unit(trim(after_real(text).value_or("")));
  if (!unit.empty() && has(std::string_view("KMGT"), unit[0])) {
    unit.erase(0, 1);
  }

  return accepted_if(has(Strings{"Bs", "Bps", "B/s", "bs", "bps", "b/s"}, unit), text);
}

struct UcxType {
  std::string name;
  /// How UCX's line of syntax starts.
  std::string syntax;
  /// The words that it takes besides.
  Strings words;
  Reading (*read)(const std::string&);
  std::string accepted;
  bool is_printed_exactly;
};

/// One whose syntax starts like another's comes before it. What is not here is taken for any text.
const std::vector<UcxType>& ucx_types() {
  const auto decimal = [](const std::string& text) { return leading_integer(text, 10); };
  const auto integer = [](const std::string& text) { return leading_integer(text, 0); };
  const auto hexadecimal = [](const std::string& text) {
    return lower(text).starts_with("0x") ? accepted_if(leading_integer(text, 16).value.has_value(), text) : Reading{};
  };
  static const std::vector<UcxType> types = {
      {"size",
       "memory units",
       {"inf", "auto"},
       read_size,
       "a whole size such as 8256, 64k or 1m, or inf or auto",
       true},
      {"bool", "<y|n>", {}, read_truth, "y or n", true},
      {"ternary or auto", "<yes|no|try|auto>", {"auto"}, read_ternary, "yes, no, try or auto", true},
      {"ternary", "<yes|no|try>", {}, read_ternary, "yes, no or try", true},
      {"switch", "<on|off|auto>", {"auto"}, read_switch, "on, off or auto", true},
      {"int", "integer", {}, integer, "a whole number", false},
      {"unsigned", "unsigned integer", {"inf"}, decimal, "a whole number, or inf", false},
      {"count", "unsigned long:", {"inf", "auto"}, decimal, "a whole number, inf or auto", false},
      {"unsigned long", "unsigned long", {}, decimal, "a whole number", false},
      {"hex", "hex representation", {"auto"}, hexadecimal, "a number that starts with 0x, or auto", false},
      {"double", "floating point", {}, read_real, "a number", false},
      {"double or auto", "positive floating point", {"auto"}, read_real, "a number, or auto", false},
      {"time or auto",
       "time value with words",
       {"inf", "auto"},
       read_time,
       "a time such as 10us or 2s, or inf or auto",
       false},
      {"time", "time value", {}, read_time, "a time such as 10us or 2s", false},
      {"bandwidth", "bandwidth value", {"auto"}, read_bandwidth, "a rate such as 500MBs or 100Gbps, or auto", false},
  };
  return types;
}

const UcxType* type_of(const Parameter& parameter) {
  const std::string_view name = without_prefix(parameter.type, list_prefix);
  return find_by(ucx_types(), &UcxType::name, name.substr(0, name.find(switch_suffix)));
}

Reading read_item(const Parameter& parameter, const std::string& text) {
  for (const auto& [name, number] : parameter.enumerators) {
    if (lower(name) == lower(text)) {
      return {name, number};
    }
  }

  if (!parameter.enumerators.empty()) {
    return {};
  }

  const UcxType* type = type_of(parameter);
  if (type == nullptr) {
    return {text};
  }
  if (has(type->words, lower(text))) {
    return {lower(text), lower(text) == "inf" ? infinite : 0};
  }

  // These two alone must be in lower case.
  if (parameter.type.ends_with(switch_suffix) && (text == "on" || text == "off")) {
    return type->read(text == "on" ? "y" : "n");
  }

  return type->read(text);
}

/// The text for each key. A value without a key is for those that have none. Nothing if a key is unknown or left out.
std::optional<StringMap> texts_by_key(const Parameter& parameter, const std::string& text) {
  StringMap texts;
  std::optional<std::string> for_the_rest;
  for (const auto& item : split(text)) {
    const auto colon = item.find(':');
    if (colon == std::string::npos) {
      for_the_rest = item;
    } else {
      texts[item.substr(0, colon)] = item.substr(colon + 1);
    }
  }

  for (const auto& key : parameter.keys) {
    if (!texts.contains(key) && !for_the_rest) {
      return std::nullopt;
    }

    texts.emplace(key, for_the_rest.value_or(""));
  }

  return texts.size() == parameter.keys.size() ? std::optional(texts) : std::nullopt;
}

/// Each item has a label to go before its value.
Reading read_items(const Parameter& parameter, const Named<std::string>& items) {
  Strings values;
  Reading whole;
  for (const auto& [label, text] : items) {
    const Reading item = read_item(parameter, text);
    if (!item.value) {
      return {};
    }

    values.push_back(label + *item.value);
    whole.number = std::max(whole.number, item.number);
    whole.misread = whole.misread || item.misread;
  }

  whole.value = join(values, ",");
  return whole;
}

}  // namespace

void apply_ucx_syntax(Parameter& parameter, const std::string& syntax) {
  constexpr std::string_view keyed = " and value is: ", listed = "comma-separated list of: ";
  std::string item(without_prefix(syntax, listed));
  if (const auto at = syntax.find(keyed); at != std::string::npos) {
    parameter.keys = split(between(syntax, "[", "]"));
    item = syntax.substr(at + keyed.size());
  }

  if (item.starts_with("time value") && mentions(item, "auto")) {
    item = "time value with words";
  }

  const auto type = std::find_if(ucx_types().begin(), ucx_types().end(),
                                 [&](const UcxType& known) { return item.starts_with(known.syntax); });
  parameter.type = type != ucx_types().end() ? type->name : "string";
  if (item.starts_with('[')) {
    parameter.type = "enum";
    for (const auto& name : split(between(item, "[", "]"), "|")) {
      parameter.enumerators.emplace_back(name, parameter.enumerators.size());
    }
  }

  if (syntax.starts_with(listed) && parameter.type != "string") {
    parameter.type.insert(0, list_prefix);
  }
}

void apply_ucx_version(Parameter& parameter, const std::string& version) {
  const bool is_truth = parameter.type == "bool" || parameter.type.starts_with("ternary");
  if (is_truth && !natural_less(version, "1.15")) {
    parameter.type += switch_suffix;
  }
}

Reading read_ucx_value(const Parameter& parameter, const std::string& text) {
  Named<std::string> items;
  if (!parameter.keys.empty()) {
    const auto texts = texts_by_key(parameter, text);
    if (!texts) {
      return {};
    }

    for (const auto& key : parameter.keys) {
      items.emplace_back(key + ":", texts->at(key));
    }
  } else if (parameter.type.starts_with(list_prefix)) {
    for (const auto& item : split(text)) {
      items.emplace_back("", item);
    }
  } else {
    return read_item(parameter, text);
  }

  return read_items(parameter, items);
}

std::string accepted_ucx_values(const Parameter& parameter) {
  const UcxType* type = type_of(parameter);
  const std::string item = type != nullptr ? type->accepted : "one of " + join(keys_of(parameter.enumerators));
  if (!parameter.keys.empty()) {
    return fmt::format("{}; or one for each key, as {}:VALUE", item, join(parameter.keys, ":VALUE,"));
  }

  return parameter.type.starts_with(list_prefix) ? "a list with commas, each " + item : item;
}

bool is_printed_exactly(const Parameter& parameter) {
  return parameter.type == "enum" || (type_of(parameter) != nullptr && type_of(parameter)->is_printed_exactly);
}

std::string with_value_for_key(const Parameter& parameter, const std::string& current, const std::string& key,
                               const std::string& value) {
  const StringMap texts = merged(texts_by_key(parameter, current).value_or(StringMap()), {{key, value}});
  Strings items;
  for (const auto& each : parameter.keys) {
    items.push_back(each + ":" + value_or(texts, each, "auto"));
  }

  return join(items, ",");
}

}  // namespace ompitool
