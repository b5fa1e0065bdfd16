// The checks of a value that is a list.
#include <fmt/format.h>

#include "libcore/base/subnet.hpp"
#include "libcore/fabric/providers.hpp"
#include "libcore/lint/reviewer.hpp"
#include "libcore/mpis/openmpi/translation.hpp"
#include "libcore/params/values.hpp"

namespace ompitool {

void Reviewer::check_list() {
  const std::string spaced = replace_all(setting.value, "\xC2\xA0", " ");
  if (spaced.find_first_of(" \t") == std::string::npos) {
    return;
  }

  if (spaced.find_first_of(";!") != std::string::npos) {
    return report("list.blank", Severity::error, "blanks and remarks become part of the names in the list",
                  "write only the names, with commas between them");
  }

  report("list.blank", setting.value.starts_with('^') ? Severity::warning : Severity::error,
         spaced != setting.value ? "a no-break space becomes part of a name in the list"
                                 : "blanks become part of the names in the list");
  setting.value = replace_all(join(split(spaced, ", \t"), ","), "^,", "^");
}

void Reviewer::check_subnets() {
  for (const auto& entry : split(setting.value)) {
    if (std::isalpha(static_cast<unsigned char>(entry[0])) == 0 && (!has(entry, '/') || !Subnet::parse(entry))) {
      report("list.bad-subnet", Severity::error,
             fmt::format("'{}' is neither an interface nor a subnet; every job prints a warning and ignores it",
                         printable(entry)),
             "write a name such as ib0, or a subnet such as 10.0.0.0/16");
    }
  }
}

void Reviewer::check_providers() {
  if (setting.value.empty()) {
    return report("value.empty", Severity::error, "FI_PROVIDER is set but empty, which hides every provider",
                  removal());
  }

  for (const auto& name : split(without_prefix(setting.value, "^"), ",;")) {
    const bool is_known =
        has(upstream_providers, lower(name)) || has(upstream_providers, "ofi_" + lower(name)) || lower(name) == "mlx";
    if (const auto close = is_known ? std::nullopt : nearest(name, upstream_providers)) {
      report("list.unknown-provider", Severity::warning,
             fmt::format("libfabric has no provider '{}'; did you mean {}?", printable(name), *close),
             line_with(setting.name, replace_all(setting.value, name, *close)));
    }
  }
}

void Reviewer::check_selection(const std::string& framework, bool runs_here) {
  const Selection selection(setting.value);
  if (has(join(selection.names), '^')) {
    return report("list.caret", Severity::error, "^ negates the whole list and must come first; MPI_Init fails",
                  line_with(setting.name, "^" + replace_all(setting.value, "^", "")));
  }

  const Strings& known = registry.in_source.at(framework);
  for (const auto& name : selection.names) {
    if (lists_component(registry.built, framework, name) || (selection.excludes && has(known, name))) {
      continue;
    }

    const auto close = framework == "btl" && name == "sm" ? "vader" : nearest(name, known);
    Strings names = selection.names;
    std::erase(names, name);
    if (close) {
      add_unique(names, *close);
    }
    if (has(known, name)) {
      std::erase(names, name);
    }

    const std::string fix =
        names.empty() ? removal() : line_with(setting.name, (selection.excludes ? "^" : "") + join(names, ","));
    if (has(known, name)) {
      report("list.not-built", runs_here ? Severity::error : Severity::warning,
             fmt::format("this build has no {} {}, so MPI_Init fails with it", framework, name), fix);
    } else if (!selection.excludes) {
      report("list.unknown-component", Severity::error,
             fmt::format("Open MPI {} has no {} named '{}'; MPI_Init fails", series_of(registry.version).name,
                         framework, printable(name)),
             fix);
    } else {
      report("list.unknown-component", close && name != "sm" ? Severity::warning : Severity::info,
             fmt::format("Open MPI {} has no {} named '{}', so it excludes nothing", series_of(registry.version).name,
                         framework, printable(name)),
             fix);
    }
  }
}

}  // namespace ompitool
