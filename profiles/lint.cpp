#include "profiles/lint.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/host_list.hpp"
#include "libcore/base/subnet.hpp"
#include "libcore/mpis/openmpi/translation.hpp"

namespace ompitool {

namespace {

bool is_host_pattern(const std::string& value) {
  try {
    return value.find_first_of("*?") != std::string::npos || !expand_hosts(value).empty();
  } catch (const Error&) {
    return false;
  }
}

/// A condition that nothing can meet would make select pass the profile over in silence.
Findings review_match(const Profile& profile) {
  const Strings mpis = names_of_known_mpis();
  Findings findings;
  for (const auto& [key, values] : profile.match) {
    for (const auto& value : values) {
      std::string expected;
      if (key == "fabric" && !has(fabrics_by_speed(), lower(value))) {
        expected = "one of " + join(fabrics_by_speed());
      }
      if (key == "mpi" && !has(mpis, lower(value.substr(0, value.find('-'))))) {
        expected = "one of " + join(mpis) + ", with or without -VERSION";
      }
      if (key == "subnet" && value != "any" && !Subnet::parse(value)) {
        expected = "a subnet such as 10.0.0.0/16, or any";
      }
      if (key == "cpus" && !to_integer(value)) {
        expected = "a number, or a list of them";
      }
      if (key == "host" && !is_host_pattern(value)) {
        expected = "a name, a list such as n[1-16], or a glob such as gpu*";
      }

      if (!expected.empty() && (key == "subnet" || key == "host" || value.find_first_of("*?[") == std::string::npos)) {
        findings.push_back({"value.rejected",
                            Severity::error,
                            "no node can match this " + key,
                            key + ": " + printable(value),
                            "write " + expected,
                            {},
                            {},
                            profile.path});
      }
    }
  }

  return findings;
}

/// The setting as an export would write it for the installed series.
Setting as_exported(Setting setting, const Profile& profile, const Registry& registry) {
  const Series& series = series_of(registry.version);
  if (profile.series() == &series) {
    return setting;
  }

  const auto [name, value] = translate(setting.name, setting.value, series, profile.series());
  if (registry.find(name) != nullptr) {
    setting.name = name;
    setting.value = value;
  }

  return setting;
}

/// Puts other text in the place of a plain `name: value`, and keeps the rest of its line. Any other line stays.
void rewrite_line(std::string& line, const Setting& written, const std::string& replacement) {
  const auto start = line.find(written.name + ":");
  if (start == std::string::npos || !trim(line.substr(0, start)).empty() || !mentions(line, written.value)) {
    return;
  }

  const auto comment = line.find(" #", line.rfind(written.value) + written.value.size());
  const std::string line_end = line.ends_with('\r') ? "\r" : "";
  line = line.substr(0, start) + replacement + (comment != std::string::npos ? line.substr(comment) : line_end);
}

Findings review_rules(const Profile& profile, const Configuration& configuration, const std::string& version) {
  Findings findings;
  for (const auto& rule : profile.collectives) {
    append(findings, lint_rule(rule, profile.path, version));
  }

  const bool has_han = series_of(version).prefers_han && Selection(configuration.value_of("coll")).allows("han");
  const auto under_han =
      std::find_if(profile.collectives.begin(), profile.collectives.end(),
                   [](const CollectiveRule& rule) { return han_takes(rule.collective) && !rule.bypass_han; });
  if (has_han && under_han != profile.collectives.end()) {
    findings.push_back({"rules.han",
                        Severity::info,
                        "han takes these calls first in a job with several ranks on each of several hosts",
                        title_of(*under_han),
                        "nothing, or add to the rule: bypass_han: true",
                        {},
                        {},
                        profile.path,
                        under_han->line});
  }

  return findings;
}

}  // namespace

FileReview review_profile(Linter& linter, Registries& registries, const Profile& profile, const std::string& text) {
  Findings findings = review_match(profile);
  for (const auto& variable : profile.env) {
    append(findings, linter.review_variable(variable));
  }

  append(findings, linter.review_variables_together(profile.env));
  if (const Setting* setting = profile.lost_file()) {
    findings.push_back({.id = "rules.missing",
                        .severity = Severity::error,
                        .message = "the selection file cannot be read, and no job would start",
                        .evidence = printable(setting->value),
                        .fix = "give the absolute path of a file that every node can read",
                        .file = setting->file,
                        .line = setting->line});
  }

  if (profile.mca.empty() && profile.collectives.empty()) {
    return {findings, text};
  }

  const Registry& registry = registries.get("ompi");
  Strings lines = lines_of(text);
  Settings exported;
  for (const auto& written : profile.mca) {
    const Setting setting = as_exported(written, profile, registry);
    const SettingReview review = linter.review(registry, setting);
    append(findings, review.findings);
    exported.push_back(setting);

    const Setting& corrected = review.corrected;
    const bool is_changed = corrected.name != setting.name || corrected.value != setting.value;
    const Setting* namesake = find_by(profile.mca, &Setting::name, corrected.name);
    if (is_changed && (namesake == nullptr || namesake == &written)) {
      rewrite_line(lines.at(static_cast<std::size_t>(written.line - 1)), written,
                   written_as(corrected, registry.space));
    }
  }

  if (!profile.collectives.empty()) {
    exported.push_back({"coll_tuned_use_dynamic_rules", "1", Origin::profile});
  }

  const Configuration configuration = Configuration::of(registry, exported);
  append(findings, lint_together(configuration));
  append(findings, review_rules(profile, configuration, registry.version));
  return {findings, join(lines, "\n") + (text.ends_with('\n') ? "\n" : "")};
}

}  // namespace ompitool
