// The checks of one setting on its own.
#include <fmt/format.h>

#include "libcore/base/record.hpp"
#include "libcore/base/subnet.hpp"
#include "libcore/fabric/providers.hpp"
#include "libcore/lint/lint.hpp"
#include "libcore/mpis/openmpi/translation.hpp"
#include "libcore/params/values.hpp"

namespace ompitool {
namespace {

/// An empty fix stands for the line with all its corrections, which is known only when every check has run.
constexpr std::string_view use_corrected_line;

bool is_open_mpis(const Registry& registry) {
  return registry.space.name == "ompi";
}

/// Collects findings on one setting while correcting it step by step.
struct Reviewer {
  const Registry& registry;
  SettingReview& review;
  Setting original = review.corrected;
  Setting& setting = review.corrected;

  void report(FindingId id, Severity severity, const std::string& message, std::string_view fix = use_corrected_line) {
    review.findings.push_back(finding_at(original, registry.space, id, severity, message, std::string(fix)));
  }

  [[nodiscard]] std::string line_with(const std::string& name, const std::string& value) const {
    if (const Namespace* other = namespace_of_variable(name); other != nullptr && other->name != registry.space.name) {
      return as_exports({{name, value}});
    }

    return written_as({name, value, setting.origin}, registry.space);
  }

  [[nodiscard]] std::string removal() const {
    return setting.origin == Origin::environment ? "unset " + registry.space.variable_for(original.name)
                                                 : "remove the setting";
  }

  void check_spelling() {
    if (registry.find(setting.name) != nullptr || registry.space.dialect != Dialect::mca) {
      return;
    }

    if (upper(setting.name).starts_with(registry.space.env_prefix)) {
      setting.name.erase(0, registry.space.env_prefix.size());
      report("name.env-prefix", Severity::error,
             fmt::format("{} is ignored: the prefix belongs only to a variable's name", original.name));
    }

    if (registry.find(setting.name) == nullptr && registry.find(lower(setting.name)) != nullptr) {
      report("name.case", Severity::error, fmt::format("{} is ignored: names are case-sensitive", setting.name));
      setting.name = lower(setting.name);
    }
  }

  /// Text that Open MPI keeps in the value although the writer did not mean it to.
  void check_decoration(const Parameter* parameter) {
    const auto strip = [&](FindingId id, std::string_view bare, const char* what) {
      std::string cleaned(bare);
      const bool harmless =
          parameter != nullptr && read_value(*parameter, cleaned).value == read_value(*parameter, setting.value).value;
      const bool breaks =
          parameter != nullptr && (parameter->type != "string" || registry.in_source.contains(parameter->name));
      if (!harmless || id != "value.carriage-return") {
        report(id, breaks && !harmless ? Severity::error : Severity::warning,
               fmt::format("{} part of the value of {}", what, setting.name));
      }

      setting.value = std::move(cleaned);
    };
    const std::string& value = setting.value;
    if (value.ends_with('\r')) {
      strip("value.carriage-return", trim(value), "the carriage return of a Windows line end is");
    }
    if (const auto hash = trailing_comment_in(value); hash != std::string::npos && setting.origin != Origin::profile) {
      strip("value.comment", trim(std::string_view(value).substr(0, hash)), "the comment is");
    }
    if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.find(value[0], 1) == value.size() - 1) {
      strip("value.quoted", std::string_view(value).substr(1, value.size() - 2), "the quotes are");
    }
  }

  /// False if the value does not matter.
  bool check_status(const Parameter& parameter) {
    if (parameter.presence == Presence::removed) {
      const bool same_value = parameter.replacement == "FI_PROVIDER";
      report("name.removed", Severity::warning, fmt::format("{} has no effect. {}", setting.name, parameter.help),
             parameter.replacement.empty() ? removal()
                                           : as_exports({{parameter.replacement, same_value ? setting.value : "1"}}));
      return false;
    }

    if (parameter.scope == "constant") {
      report("name.constant", Severity::warning,
             fmt::format("{} is a constant; setting it only prints a warning", setting.name), removal());
      return false;
    }

    if (parameter.presence == Presence::unbuilt) {
      report("name.not-built", Severity::info,
             fmt::format("{} is valid, but only in a build that has {} {}", setting.name, parameter.framework,
                         parameter.component),
             "nothing, if the file is meant for such a build");
    }

    if (has(parameter.deprecated_names, setting.name)) {
      report("name.deprecated", registry.space.name == "prte" ? Severity::info : Severity::warning,
             fmt::format("{} is deprecated{}", setting.name,
                         is_open_mpis(registry) ? ", and every job prints a warning" : ""),
             setting.name == parameter.name ? removal() : line_with(parameter.name, setting.value));
    }

    return true;
  }

  void check_value(const Parameter& parameter) {
    const Dialect dialect = registry.space.dialect;
    const Reading reading = read_value(parameter, setting.value, dialect);
    if (setting.value.empty() && parameter.type != "string" && reading.value && dialect != Dialect::ucx) {
      return report("value.empty", Severity::warning,
                    fmt::format("{} is empty, which means {}, not the default", setting.name, *reading.value),
                    removal());
    }

    if (reading.value && !reading.misread) {
      return;
    }

    const std::string typed = printable(setting.value);
    const auto intended = intended_value(parameter, setting.value, dialect);

    // A leading zero may be meant as octal, as in a file mode.
    const bool octal = reading.value && to_integer(setting.value) && setting.value.starts_with('0');
    std::string fix = "write " + accepted_values(parameter, dialect);
    if (const auto close = nearest(setting.value, keys_of(parameter.enumerators))) {
      fix = line_with(setting.name, *close);
    }
    if (intended) {
      fix = octal ? line_with(setting.name, *intended) : std::string(use_corrected_line);
    }
    if (intended && !octal) {
      setting.value = *intended;
    }

    if (reading.value) {
      return report("value.misread", octal ? Severity::warning : Severity::error,
                    fmt::format("{} reads '{}' as {}", setting.name, typed, *reading.value), fix);
    }

    const bool other_build = parameter.name.ends_with("single_copy_mechanism") && (typed == "knem" || typed == "xpmem");
    report("value.rejected", other_build ? Severity::warning : Severity::error,
           fmt::format("{} rejects '{}'{}, and {}", setting.name, typed, other_build ? " in a build without it" : "",
                       dialect == Dialect::mpich || dialect == Dialect::ucx ? "the job aborts"
                       : parameter.name.ends_with("_base_verbose")          ? "its whole framework fails"
                                                                            : "the setting is lost"),
           fix);
  }

  void check_list() {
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

  /// Open MPI takes an entry that starts with a letter for a name, and any other for a subnet.
  void check_subnets() {
    for (const auto& entry : split(setting.value)) {
      if (std::isalpha(static_cast<unsigned char>(entry[0])) == 0 && (!has(entry, '/') || !Subnet::parse(entry))) {
        report("list.bad-subnet", Severity::error,
               fmt::format("'{}' is neither an interface nor a subnet; every job prints a warning and ignores it",
                           printable(entry)),
               "write a name such as ib0, or a subnet such as 10.0.0.0/16");
      }
    }
  }

  /// Providers from outside libfabric's tree exist, so only a near miss is taken for a typo.
  void check_providers() {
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

  void check_selection(const std::string& framework, bool runs_here) {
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

  void check_eager_limit(const Parameter& parameter) {
    const std::int64_t header = series_of(registry.version).header_bytes;
    const Reading reading = read_value(parameter, setting.value);
    const bool carries_messages = has(Strings{"vader", "sm", "tcp", "self"}, parameter.component);
    if (carries_messages && parameter.name == "btl_" + parameter.component + "_eager_limit" && !reading.misread &&
        reading.number >= 0 && reading.number < header) {
      report("value.too-small", Severity::error,
             fmt::format("{} is below the {}-byte header; MPI_Init fails", setting.name, header),
             line_with(setting.name, parameter.default_value));
    }
  }
};

/// "btl_ugni" for a name under a component that the source has and this build cannot list.
std::optional<std::string> unlisted_component(const Registry& registry, const std::string& name) {
  const std::string framework = name.substr(0, name.find('_'));
  const auto components = registry.in_source.find(framework);
  if (components == registry.in_source.end()) {
    return std::nullopt;
  }
  if (!registry.find(framework)) {
    return framework;
  }

  for (const auto& component : components->second) {
    const std::string prefix = framework + "_" + component;

    if (name.starts_with(prefix + "_") && !has(registry.complete_prefixes, prefix) &&
        !lists_component(registry.listed, framework, component)) {
      return prefix;
    }
  }

  return std::nullopt;
}

/// Whether Open MPI takes a name that ompi_info does not list.
bool is_taken_anyway(const Setting& setting, const Registry& registry, Registries& registries) {
  // These are made for each interface.
  if (setting.name.starts_with("btl_tcp_bandwidth_") || setting.name.starts_with("btl_tcp_latency_")) {
    return true;
  }

  // 5.0's mpirun hands such an option to the launcher.
  if (setting.origin != Origin::command_line || !series_of(registry.version).has_prte) {
    return false;
  }

  const auto lists_it = [&](const char* space) {
    const Registry* launcher = registries.try_get(space);
    return launcher != nullptr && launcher->find(setting.name) != nullptr;
  };
  return lists_it("prte") || lists_it("pmix");
}

/// The compiler wrappers' and Cray's variables, and the names that prte_info leaves out.
bool is_never_listed(const Registry& registry, const std::string& name) {
  if (name.starts_with("MPICH_")) {
    return true;
  }

  return registry.space.name == "prte" &&
         !translate("PRTE_MCA_" + name, "", all_series().front()).first.starts_with("PRTE_");
}

/// Reports a name that only `other`, the registry of another series, has.
void report_other_version(Reviewer& reviewer, const Registry& other, const Parameter& parameter) {
  const Registry& registry = reviewer.registry;
  const Series& series = series_of(registry.version);
  const auto report = [&](const std::string& fate, const std::string& fix) {
    reviewer.report("name.other-version", Severity::warning,
                    fmt::format("{} is a name from Open MPI {}; in {} it {}", reviewer.setting.name,
                                series_of(other.version).name, series.name, fate),
                    fix);
  };

  const auto [name, value] = translate(reviewer.setting.name, reviewer.setting.value, series);
  if (name.starts_with("PRTE_") || registry.find(name) != nullptr) {
    report("is " + name, reviewer.line_with(name, value));
    const std::string variable = name.starts_with("PRTE_") ? name : registry.space.variable_for(name);
    reviewer.review.findings.back().successor = {{variable, value}};
  } else if (value_or(other.projects, parameter.framework) == "orte") {
    report("does not exist, and the launcher has parameters of its own",
           "look for its successor: ompitool params list --namespace prte");
  } else {
    report("does not exist", reviewer.removal());
  }
}

/// Reports a name that nothing knows. `close` is the known one that is most like it.
void report_unknown_name(Reviewer& reviewer, const std::optional<std::string>& close) {
  const Registry& registry = reviewer.registry;
  const std::string& name = reviewer.setting.name;

  // Where the list has gaps, only a near miss in the same family is evidence of a typo.
  const auto family = [](const std::string& text) { return text.substr(0, text.find('_', text.find('_') + 1)); };
  if (close && (registry.exhaustive || family(*close) == family(name) || family(name) == name)) {
    return reviewer.report(
        "name.unknown", registry.exhaustive ? Severity::error : Severity::warning,
        fmt::format("{} is not a parameter, so setting it does nothing; did you mean {}?", name, *close),
        reviewer.line_with(*close, reviewer.setting.value));
  }

  if (is_never_listed(registry, name)) {
    return;
  }

  if (registry.exhaustive) {
    reviewer.report("name.unknown", Severity::warning,
                    fmt::format("{} is not a parameter, so setting it does nothing", name), reviewer.removal());
  } else {
    reviewer.report("name.unchecked", Severity::info,
                    fmt::format("could not check {}: what is installed here does not list it", name),
                    "check the name in its manual");
  }
}

}  // namespace

std::string written_as(const Setting& setting, const Namespace& space) {
  if (setting.origin == Origin::environment) {
    return as_exports({{space.variable_for(setting.name), setting.value}});
  }
  if (setting.origin == Origin::command_line) {
    return fmt::format("--{} {} {}", space.cmdline_id, setting.name, shell_quote(setting.value));
  }
  if (setting.origin == Origin::export_line) {
    return fmt::format("-x {}={}", setting.name, setting.value);
  }
  if (setting.origin == Origin::profile) {
    return fmt::format("{}: {}", setting.name, serialise(setting.value));
  }

  return setting.name + (setting.origin == Origin::tune_file ? "=" : " = ") + setting.value;
}

Finding finding_at(const Setting& setting, const Namespace& space, FindingId id, Severity severity, std::string message,
                   std::string fix) {
  return {
      id, severity,     std::move(message), printable(written_as(setting, space)).substr(0, 300), std::move(fix), {},
      {}, setting.file, setting.line};
}

void Linter::review_unknown(const Registry& registry, SettingReview& review) {
  Reviewer reviewer{registry, review};
  const std::string& name = review.corrected.name;
  const std::string& value = review.corrected.value;
  if (const Namespace* other = namespace_of_variable(name); other != nullptr && other->name != registry.space.name) {
    return reviewer.report("name.env-prefix", Severity::error,
                           fmt::format("{} is ignored here: it is an environment variable", name),
                           as_exports({{name, value}}));
  }

  if (is_open_mpis(registry)) {
    if (is_taken_anyway(review.corrected, registry, registries_)) {
      return;
    }

    if (const auto prefix = unlisted_component(registry, name)) {
      return reviewer.report(
          "name.not-built", Severity::info,
          fmt::format("{} belongs to {}, which is not built here, so the name could not be checked", name, *prefix),
          "lint the file on a node that has it");
    }

    const Registry& other = registries_.other_series();
    if (const Parameter* elsewhere = other.find(name)) {
      return report_other_version(reviewer, other, *elsewhere);
    }
  }

  // Searching is slow, and a large file may repeat one name.
  const auto [entry, is_new] = nearest_.try_emplace(registry.space.name + name);
  if (is_new && is_open_mpis(registry)) {
    entry->second = nearest(translate(name, "", series_of(registry.version)).first, registry.names());
  }
  if (is_new && !entry->second) {
    entry->second = nearest(name, registry.names());
  }

  report_unknown_name(reviewer, entry->second);
}

SettingReview Linter::review(const Registry& registry, const Setting& setting) {
  SettingReview review{{}, setting};
  Reviewer reviewer{registry, review};
  reviewer.check_spelling();
  const Parameter* parameter = registry.find(review.corrected.name);
  if (registry.space.dialect == Dialect::mca) {
    reviewer.check_decoration(parameter);
  }

  if (parameter == nullptr) {
    review_unknown(registry, review);
  } else if (reviewer.check_status(*parameter)) {
    reviewer.check_value(*parameter);
    if (registry.in_source.contains(parameter->name) || opposite_list(parameter->name)) {
      reviewer.check_list();
    }
    if (registry.in_source.contains(parameter->name)) {
      reviewer.check_selection(parameter->name, runs_here_);
    }
    if (is_open_mpis(registry)) {
      reviewer.check_eager_limit(*parameter);
    }
    if (glob_matches("*_tcp_if_??clude", parameter->name) && review.findings.empty()) {
      reviewer.check_subnets();
    }
    if (parameter->name == "FI_PROVIDER") {
      reviewer.check_providers();
    }
  }

  for (auto& finding : review.findings) {
    if (finding.fix == use_corrected_line) {
      finding.fix = written_as(review.corrected, registry.space);
    }
  }

  return review;
}

Findings Linter::review_variable(Setting setting) {
  const Namespace* space = namespace_of_variable(setting.name);
  if (space == nullptr) {
    return {};
  }

  // An MCA name loses its prefix here, and only the form of a variable puts it back.
  if (space->dialect == Dialect::mca || setting.file.empty()) {
    setting.origin = Origin::environment;
  }

  setting.name = *space->parameter_for(setting.name);
  if (const Registry* registry = registries_.try_get(space->name)) {
    return review(*registry, setting).findings;
  }

  return {finding_at(setting, *space, "name.unchecked", Severity::info,
                     fmt::format("could not check {}: nothing here lists the {} parameters",
                                 space->variable_for(setting.name), space->name),
                     "check it where that library is installed")};
}

}  // namespace ompitool
