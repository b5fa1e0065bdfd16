#pragma once

#include <concepts>

#include "libcore/base/document.hpp"
#include "libcore/base/error.hpp"
#include "libcore/base/fields.hpp"

// Writes records (see fields.hpp) and reads them back.
namespace ompitool {

/// Stands for any visitor of fields.
struct AnyFieldVisitor {
  void operator()(const std::string& /*key*/, auto& /*field*/, IfEmpty /*rule*/ = IfEmpty::write) {}
};

template <typename Type>
concept Record = requires(Type record, AnyFieldVisitor visitor) {
  record.visit_fields(visitor);
};

/// A class that is stored as a piece of text.
template <typename Type>
concept TextLike = requires(const Type value, const std::string text) {
  { value.text() } -> std::convertible_to<std::string>;
  { Type::from_text(text) } -> std::same_as<Type>;
};

template <typename Type>
concept OptionalValue = std::same_as<Type, std::optional<typename Type::value_type>>;

/// A map by name, or a Named list.
template <typename Type>
concept ValuesByName = std::same_as<std::remove_const_t<typename Type::value_type::first_type>, std::string>;

/// The one of NodeWriter's number types that holds every value of this one.
template <typename Number>
using Widest = std::conditional_t<std::floating_point<Number>, double,
                                  std::conditional_t<std::signed_integral<Number>, std::int64_t, std::uint64_t>>;

template <typename Value>
void encode_value(NodeWriter out, const Value& value);
template <typename Value>
void decode_value(NodeReader in, Value& value);

struct FieldWriter {
  NodeWriter out;

  template <typename Field>
  void operator()(const std::string& key, const Field& field, IfEmpty rule = IfEmpty::write) {
    if (rule == IfEmpty::write || !is_empty(field)) {
      encode_value(out.member(key), field);
    }
  }

  template <typename Field>
  static bool is_empty(const Field& field) {
    if constexpr (requires { field.empty(); }) {
      return field.empty();
    } else if constexpr (std::is_arithmetic_v<Field> || OptionalValue<Field>) {
      return !static_cast<bool>(field);
    } else {
      return false;
    }
  }
};

struct FieldReader {
  NodeReader in;

  void operator()(const std::string& key, auto& field, IfEmpty /*rule*/ = IfEmpty::write) {
    decode_value(in.member(key), field);
  }
};

template <typename Value>
void encode_value(NodeWriter out, const Value& value) {
  if constexpr (std::same_as<Value, bool> || std::same_as<Value, std::string>) {
    out.set(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    out.set(static_cast<Widest<Value>>(value));
  } else if constexpr (NamedEnum<Value>) {
    out.set(name_of(value));
  } else if constexpr (TextLike<Value>) {
    out.set(value.text());
  } else if constexpr (OptionalValue<Value>) {
    if (value) {
      encode_value(out, *value);
    }
  } else if constexpr (Record<Value>) {
    out.start_object();
    FieldWriter writer{out};
    // One list of fields serves reading and writing, so it cannot be const; the writer changes nothing.
    const_cast<Value&>(value).visit_fields(writer);
  } else if constexpr (ValuesByName<Value>) {
    out.start_object();
    for (const auto& [name, item] : value) {
      encode_value(out.member(name), item);
    }
  } else {
    out.start_list();
    for (const auto& item : value) {
      encode_value<typename Value::value_type>(out.next_item(), item);
    }
  }
}

/// What is missing or null keeps its default, which is what lets files from older releases open.
template <typename Value>
void decode_value(NodeReader in, Value& value) {
  if (in.is_null()) {
    return;
  }

  if constexpr (std::same_as<Value, bool> || std::same_as<Value, std::string>) {
    in.get(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    Widest<Value> number = 0;
    in.get(number);
    value = static_cast<Value>(number);
  } else if constexpr (NamedEnum<Value>) {
    std::string name;
    in.get(name);
    const auto named = enum_named<Value>(name);
    if (!named && !name.empty()) {
      throw bad_input("expected one of {}, not '{}'", join(names_of<Value>()), printable(name));
    }

    value = named.value_or(value);
  } else if constexpr (TextLike<Value>) {
    std::string text;
    in.get(text);
    value = Value::from_text(text);
  } else if constexpr (OptionalValue<Value>) {
    value = typename Value::value_type{};
    decode_value(in, *value);
  } else if constexpr (Record<Value>) {
    FieldReader reader{in};
    value.visit_fields(reader);
  } else if constexpr (ValuesByName<Value>) {
    value.clear();
    in.for_each_member([&](const std::string& name, NodeReader member) {
      typename Value::value_type::second_type item{};
      decode_value(member, item);
      value.insert(value.end(), {name, std::move(item)});
    });
  } else {
    value.clear();
    in.for_each_item([&](NodeReader element) {
      typename Value::value_type item{};
      decode_value(element, item);
      value.push_back(std::move(item));
    });
  }
}

/// Any record, or list, map or optional of records and scalars, as one line of JSON.
template <typename Value>
std::string serialise(const Value& value) {
  return write_json_document([&](NodeWriter out) { encode_value(out, value); });
}

/// The inverse of serialise(). Throws Error if the text does not fit the type.
template <typename Value>
Value deserialise(std::string_view text) {
  Value value{};
  read_json_document(text, [&](NodeReader in) { decode_value(in, value); });
  return value;
}

/// The same for our own state files, which a crash may have damaged: nothing, if the text does not fit.
template <typename Value>
std::optional<Value> try_deserialise(std::string_view text) {
  try {
    return deserialise<Value>(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// A request or an answer that has nothing to say.
struct Nothing {
  void visit_fields(auto& /*visit*/) {}
};

}  // namespace ompitool
