#pragma once

#include "libcore/base/record.hpp"

namespace ompitool {

/// The version of every report. Keys are only ever added to it.
inline constexpr int report_schema = 1;

/// What every report starts with.
struct ReportHeading {
  int schema = 0;
  std::string command;

  OMPITOOL_FIELDS(schema, command)
};

/// Reads a result back from the report that `--format json` printed, in this release or an earlier one.
/// `Result::command` names the command that makes it.
template <typename Result>
Result read_result(std::string_view report) {
  const auto heading = deserialise<ReportHeading>(report);
  if (heading.schema != report_schema) {
    throw bad_input("this report has schema {}, and this version reads schema {}; use the ompitool that made it",
                    heading.schema, report_schema);
  }

  if (heading.command != Result::command) {
    throw bad_input("this is a report of '{}'; name one of {}", printable(heading.command), Result::command);
  }

  return deserialise<Result>(report);
}

}  // namespace ompitool
