// params lint, import and export.
#include "api/params.hpp"
#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/params/catalogue.hpp"
#include "profiles/export/export.hpp"
#include "profiles/lint.hpp"

namespace ompitool {
namespace {

FileReview review_any(Linter& linter, Registries& registries, const std::string& space, const std::string& text,
                      const std::string& path) {
  if (looks_like_profile(path, text)) return review_profile(linter, registries, parse_profile(text, path), text);
  const Registry& registry = registries.get(space);
  if (looks_like_rules_file(text)) return {lint_rules_file(text, path, registry.version), text};
  refuse_shell_script(path, text, "params lint");
  FileReview review = linter.review_file(registry, text, path);
  append(review.findings,
         lint_together(Configuration::of(registry, parse_mca_file(text, path, registry.space.cmdline_id).settings)));
  return review;
}

/// The launcher's files are prte-mca-params.conf and ~/.prte/mca-params.conf, and likewise for PMIx.
std::string namespace_of_file(const fs::path& path) {
  for (std::string space : {"prte", "pmix"})
    if (path.filename().string().starts_with(space + "-") || resolved(path).parent_path().filename() == "." + space)
      return space;
  return "ompi";
}

Json run_params_lint(const Arguments& arguments) {
  Registries registries = registries_for(arguments);
  const Strings& paths = arguments.all("argument");
  if (!paths.empty() && (arguments.given("mca") || arguments.given("tune")))
    throw bad_input("--mca and --tune add to the live settings; leave out the files, or these options");
  StringMap texts;  // a pipe can be read only once
  const auto content_of = [&](const std::string& path) -> const std::string& {
    if (!texts.contains(path)) texts[path] = read_input(path, mca_file_limit);
    return texts[path];
  };
  for (const auto& path : paths) content_of(path);
  Linter linter(registries, paths.empty() && registries.is_installed());
  const auto space_of = [&](const std::string& path) { return arguments.text("namespace", namespace_of_file(path)); };
  const auto review = [&](const std::string& path) {
    return review_any(linter, registries, space_of(path), content_of(path), path);
  };
  Json report = {{"files", paths}, {"fixed", Json::array()}};
  if (!find_mpi(arguments.text("mpi")) || registries.series() != nullptr) {
    const std::string space = space_of(paths.empty() ? "" : paths[0]);
    const Registry* registry = paths.empty() ? &registries.get(space) : registries.try_get(space);
    if (registry != nullptr) report["conditions"] = registry_conditions(*registry);
    if (paths.empty())
      report["files"] = Configuration::live(*registry, current_environment(), launch_choices(arguments)).files();
  }
  for (const std::string path : arguments.flag("fix") ? report["files"] : Json::array()) {
    const std::string corrected = review(path).corrected;
    if (corrected == texts[path]) continue;
    if (looks_like_profile(path, corrected)) parse_profile(corrected, path);
    if (std::error_code error; !fs::is_regular_file(path, error))
      throw bad_input("--fix needs a file, and {} is none", path);
    report["fixed"].push_back({{"file", path}, {"backup", replace_keeping_backup(path, corrected)}});
    texts[path] = corrected;
  }
  Findings findings = paths.empty() ? linter.review_live(current_environment(), launch_choices(arguments)) : Findings();
  for (const auto& path : paths) append(findings, review(path).findings);
  report["findings"] = findings;
  return report;
}

Json run_params_import(const Arguments& arguments) {
  const std::string path = arguments.text("argument"), text = read_input(path, profile_limit);
  if (looks_like_profile(path, text))
    throw bad_input("{} is a profile already; import takes an MCA or tune file", path);
  refuse_shell_script(path, text, "params list --changed");
  const Profile profile =
      import_profile(text, path, namespace_for(arguments).cmdline_id, registries_for(arguments).series());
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
Findings export_warnings(Profile profile, const std::string& text, const Arguments& arguments) {
  Registries registries = registries_for(arguments);
  if (registries.try_get("ompi") == nullptr) {
    profile.mca.clear();
    profile.collectives.clear();
  }
  Linter linter(registries, false);
  Findings findings = review_profile(linter, registries, profile, text).findings;
  std::erase_if(findings, [](const Finding& finding) {
    // Export itself moves a setting to the launcher's variable, or says that it cannot.
    const bool moves_to_launcher = !finding.successor.empty() && finding.successor.begin()->first.starts_with("PRTE_");
    return finding.severity == Severity::info || moves_to_launcher;
  });
  for (auto& finding : findings) finding.severity = Severity::warning;
  return findings;
}

Json run_params_export(const Arguments& arguments) {
  const fs::path source = arguments.text("argument"), output = arguments.text("output");
  ExportTarget target{arguments.choice("as", export_forms()), nullptr, namespace_for(arguments)};
  const std::string written_text = read_input(source, profile_limit);
  const Profile written = parse_profile(written_text, source);
  target.series = registries_for(arguments).series();
  if (target.series == nullptr) target.series = written.series();
  target.rules_file = arguments.given("rules") ? resolved(arguments.text("rules"))
                      : output.empty()         ? resolved(source).replace_extension(".rules")
                                               : resolved(output.string() + ".rules");
  Findings notes = export_warnings(written, written_text, arguments);
  const Profile profile = prepare_for(written, target, notes);
  std::string text = (target.form == "modulefile" ? "#%Module\n" : "") + format_export(profile, target);
  std::string existing;
  if (arguments.given("output")) {
    require_writable(output);
    if (resolved(output) == resolved(source)) throw bad_input("-o names the profile itself; choose another file");
    if (std::error_code error; fs::is_regular_file(output, error)) existing = read_input(output, mca_file_limit);
    if (!existing.empty() && looks_like_profile(output, existing))
      throw bad_input("-o names {}, which is a profile; choose another file", output.string());
    text = merge_export(existing, profile, target);
  }
  Strings backups = {profile.collectives.empty() ? "" : write_rules_files(target.rules_file, profile.collectives)};
  // A command line has no place for the user's other lines.
  if (!output.empty() && target.form == "args")
    backups.push_back(replace_keeping_backup(output, text));
  else if (!output.empty() && text != existing)
    write_atomically(output, text);
  std::erase(backups, "");
  return {{"conditions", {{"form", target.form}, {"series", target.series != nullptr ? target.series->name : ""}}},
          {"text", text},
          {"output", output},
          {"changed", !output.empty() && text != existing},
          {"settings", profile.mca.size() + profile.env.size()},
          {"rules_file", profile.collectives.empty() ? "" : target.rules_file},
          {"backup", join(backups)},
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
