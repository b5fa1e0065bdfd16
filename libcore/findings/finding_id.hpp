#pragma once

#include "libcore/base/text.hpp"
#include "libcore/findings/table.hpp"

namespace ompitool {

/// The id of a row in table.hpp. It is made from a literal, which the compiler looks up there.
class FindingId {
 public:
  constexpr FindingId() = default;

  consteval FindingId(const char* literal) : text_(literal) {
    for (const FindingKind& kind : finding_kinds) {
      if (kind.id == text_) {
        return;
      }
    }

    throw "this id is not in libcore/findings/table.hpp";
  }

  /// An id from a saved file. One that a later release has added is kept as it is.
  static FindingId from_text(const std::string& text);

  [[nodiscard]] std::string text() const { return std::string(text_); }
  /// The part before the dot: "name" for name.unknown.
  [[nodiscard]] std::string_view family() const { return text_.substr(0, text_.find('.')); }
  [[nodiscard]] bool matches_any(const Strings& patterns) const;

  bool operator==(const FindingId& other) const = default;

 private:
  std::string_view text_;
};

/// One line for each pattern that no id in the table matches, with the nearest id.
Strings remarks_on_unknown_ids(const Strings& patterns);

}  // namespace ompitool
