#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace ompitool {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD instead of an exception.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// A scalar as a person would write it: strings without quotes, null as nothing.
inline std::string scalar_text(const Json& json) {
  if (json.is_null()) return "";
  return json.is_string() ? json.get<std::string>() : to_text(json);
}

/// A member, or null where there is none.
inline const Json& member(const Json& json, const char* key) {
  static const Json nothing;
  const auto found = json.find(key);
  return found == json.end() ? nothing : *found;
}

inline std::string text_of(const Json& json, const char* key) { return scalar_text(member(json, key)); }

template <typename Value>
void put_field(Json& json, const char* key, const Value& value) {
  json[key] = value;
}

template <typename Value>
void put_field(Json& json, const char* key, const std::optional<Value>& value) {
  json[key] = value ? Json(*value) : Json();
}

template <typename Value>
void get_field(const Json& json, const char* key, Value& value) {
  if (const Json& found = member(json, key); !found.is_null()) value = found.get<Value>();
}

template <typename Value>
void get_field(const Json& json, const char* key, std::optional<Value>& value) {
  if (const Json& found = member(json, key); !found.is_null()) value = found.get<Value>();
}

}  // namespace ompitool

// A missing key keeps the member's default, which is what lets files from older releases open.
#define OMPITOOL_JSON_PUT(field) put_field(json, #field, item.field);
#define OMPITOOL_JSON_GET(field) get_field(json, #field, item.field);
#define OMPITOOL_DECLARE_JSON(Type)           \
  void to_json(Json& json, const Type& item); \
  void from_json(const Json& json, Type& item)
#define OMPITOOL_DEFINE_JSON(Type, ...)                                       \
  void to_json(Json& json, const Type& item) {                                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(OMPITOOL_JSON_PUT, __VA_ARGS__)) \
  }                                                                           \
  void from_json(const Json& json, Type& item) {                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(OMPITOOL_JSON_GET, __VA_ARGS__)) \
  }                                                                           \
  static_assert(true)
