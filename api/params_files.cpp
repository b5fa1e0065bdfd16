// params lint, import and export.
#include "api/params.hpp"
#include "libcore/base/error.hpp"
#include "libcore/params/knowledge.hpp"
#include "profiles/export/export.hpp"
#include "profiles/lint.hpp"

namespace ompitool {
namespace {

FileReview review_any(Linter& linter, const Registry& registry, const std::string& text, const std::string& path) {
  if (looks_like_profile(path, text)) return review_profile(linter, registry, read_input(path, profile_limit), path);
  if (looks_like_rules_file(text)) return {lint_rules_file(text, path, registry.version), text};
  FileReview review = linter.review_file(registry, text, path);
  append(review.findings,
         lint_together(Configuration::of(registry, parse_mca_file(text, path, registry.space.cmdline_id).settings)));
  return review;
}

void apply_corrections(Linter& linter, const Registry& registry, const std::string& path, Json& fixed) {
  const std::string text = read_input(path, mca_file_limit);
  const std::string corrected = review_any(linter, registry, text, path).corrected;
  if (corrected == text) return;
  if (looks_like_profile(path, text)) parse_profile(corrected, path);
  fixed.push_back({{"file", path}, {"backup", replace_keeping_backup(path, corrected)}});
}

Json run_params_lint(const Arguments& arguments) {
  Registries registries = registries_for(arguments);
  const Strings& paths = arguments.all("argument");
  for (const auto& path : paths) read_input(path, mca_file_limit);
  Linter linter(registries, paths.empty() && registries.is_installed());
  const auto registry_for = [&](const std::string& path) -> const Registry& {
    const std::string name = fs::path(path).filename();
    return registries.get(arguments.text("namespace", name.starts_with("prte-")   ? "prte"
                                                      : name.starts_with("pmix-") ? "pmix"
                                                                                  : "ompi"));
  };
  Json report = {{"files", paths}, {"fixed", Json::array()}};
  const auto mpi = find_mpi(arguments.text("mpi"));
  if (!paths.empty() || !mpi || mpi->is_open_mpi()) {
    const Registry& registry = registry_for(paths.empty() ? "" : paths[0]);
    report["conditions"] = registry_conditions(registry);
    if (paths.empty())
      report["files"] = Configuration::live(registry, current_environment(), launch_choices(arguments)).files();
  }
  for (const std::string path : report["files"])
    if (arguments.flag("fix")) apply_corrections(linter, registry_for(path), path, report["fixed"]);
  Findings findings = paths.empty() ? linter.review_live(current_environment(), launch_choices(arguments)) : Findings();
  for (const auto& path : paths)
    append(findings, review_any(linter, registry_for(path), read_input(path, mca_file_limit), path).findings);
  report["findings"] = findings;
  return report;
}

/// --target, or else the Open MPI that is installed.
std::string target_series(const Arguments& arguments) {
  if (arguments.given("target")) return parse_target(arguments.text("target"));
  const auto mpi = find_mpi(arguments.text("mpi"));
  if (!mpi || !mpi->is_open_mpi()) return "";
  return mpi->version.empty() ? registries_for(arguments).get("ompi").series() : series_of(mpi->version);
}

Json run_params_import(const Arguments& arguments) {
  const std::string path = arguments.text("argument"), text = read_input(path, profile_limit);
  if (looks_like_profile(path, text))
    throw bad_input("{} is a profile already; import takes an MCA or tune file", path);
  Profile profile = import_profile(text, path, namespace_for(arguments).cmdline_id);
  if (const std::string series = target_series(arguments); !series.empty())
    profile.match["mpi"] = {"openmpi-" + series};
  const std::string yaml = format_profile(profile);
  const Profile reread = parse_profile(yaml, path);
  for (std::size_t index = 0; index < profile.mca.size(); ++index)
    if (reread.mca[index].value != profile.mca[index].value)
      throw bad_input("the value of {} in {} is not UTF-8 text; save the file as UTF-8", profile.mca[index].name, path);
  const std::string output = arguments.text("output");
  if (!output.empty() && resolved(output) == resolved(path))
    throw bad_input("-o names the file being imported; choose another");
  return {{"text", yaml}, {"output", output}, {"backup", output.empty() ? "" : replace_keeping_backup(output, yaml)}};
}

/// Export writes what it is given, but does not stay silent about what Open MPI will trip over.
Findings export_warnings(const fs::path& source, const Arguments& arguments) {
  Registries registries = registries_for(arguments);
  const Registry* registry = registries.try_get("ompi");
  if (registry == nullptr) return {};
  Linter linter(registries, false);
  Findings findings = review_profile(linter, *registry, read_input(source, profile_limit), source).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity == Severity::info || finding.fix.starts_with("export PRTE_");
  });
  for (auto& finding : findings) finding.severity = Severity::warning;
  return findings;
}

Json run_params_export(const Arguments& arguments) {
  const fs::path source = arguments.text("argument"), output = arguments.text("output");
  ExportTarget target{arguments.choice("as", export_forms()), "", namespace_for(arguments)};
  const Profile written = load_profile(source);
  target.series = target_series(arguments);
  if (target.series.empty()) target.series = written.series();
  target.rules_file = arguments.given("rules") ? resolved(arguments.text("rules"))
                      : output.empty()         ? resolved(source).replace_extension(".rules")
                                               : resolved(output.string() + ".rules");
  Findings notes = export_warnings(source, arguments);
  const Profile profile = prepare_for(written, target, notes);
  std::string text = (target.form == "modulefile" ? "#%Module\n" : "") + format_export(profile, target);
  std::string existing;
  if (arguments.given("output")) {
    require_writable(output);
    if (resolved(output) == resolved(source)) throw bad_input("-o names the profile itself; choose another file");
    if (std::error_code error; fs::is_regular_file(output, error)) existing = read_input(output, mca_file_limit);
    text = merge_export(existing, profile, target);
  }
  const std::string backup =
      profile.collectives.empty() ? "" : write_rules_files(target.rules_file, profile.collectives);
  if (!output.empty() && text != existing) write_atomically(output, text);
  return {{"conditions", {{"form", target.form}, {"series", target.series}}},
          {"text", text},
          {"output", output},
          {"changed", !output.empty() && text != existing},
          {"settings", profile.mca.size() + profile.env.size()},
          {"rules_file", profile.collectives.empty() ? "" : target.rules_file},
          {"backup", backup},
          {"findings", notes}};
}

}  // namespace

Report params_lint(const Options& options) {
  return Arguments::perform(options, "params lint",
                            "argument namespace fix strict ignore mca tune direct" + registry_options, run_params_lint);
}

Report params_import(const Options& options) {
  return Arguments::perform(options, "params import", "argument output" + registry_options, run_params_import);
}

Report params_export(const Options& options) {
  return Arguments::perform(options, "params export", "argument as output rules" + registry_options, run_params_export);
}

}  // namespace ompitool
