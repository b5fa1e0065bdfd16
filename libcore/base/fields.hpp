#pragma once

#include <utility>

#include "libcore/base/enums.hpp"

// A record is a struct that lists its fields, which is all that record.hpp needs to write it and to read it back.
// Where a key differs from its member's name or may be left out, write the function by hand:
//
//   void visit_fields(auto& visit) {
//     visit("default", default_value);
//     visit("hosts", hosts, IfEmpty::omit);
//   }
namespace ompitool {

/// Values by name, in an order that matters.
template <typename Value>
using Named = std::vector<std::pair<std::string, Value>>;

/// Whether a field is written when it is empty, zero or false.
enum class IfEmpty { write, omit };

template <typename Visitor, typename... Fields>
void visit_in_order(Visitor& visit, const Strings& names, Fields&... fields) {
  auto name = names.begin();
  (visit(*name++, fields), ...);
}

}  // namespace ompitool

/// Inside a struct: makes it a record of these members, each under its own name.
#define OMPITOOL_FIELDS(...)                                                              \
  void visit_fields(auto& visit) {                                                        \
    static const ::ompitool::Strings field_names = ::ompitool::split(#__VA_ARGS__, ", "); \
    ::ompitool::visit_in_order(visit, field_names, __VA_ARGS__);                          \
  }
