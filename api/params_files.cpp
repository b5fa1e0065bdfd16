// params import and export.
#include "api/params.hpp"
#include "libcore/base/error.hpp"
#include "libcore/params/catalogue.hpp"
#include "profiles/export/delivery.hpp"
#include "profiles/lint.hpp"

namespace ompitool {
namespace {

Option output_option() {
  return {"output,o", OptionType::text, "FILE", "Write here instead of to standard output"};
}

Answer run_params_import(const Arguments& arguments) {
  const std::string path = arguments.text("argument"), text = read_input(path, profile_limit);
  if (looks_like_profile(path, text)) {
    throw bad_input("{} is a profile already; import takes an MCA or tune file", path);
  }

  refuse_shell_script(path, text, "params list --changed");
  const Profile profile =
      import_profile(text, path, namespace_for(arguments).cmdline_id, registries_for(arguments).series());
  const std::string yaml = format_profile(profile);
  const Profile reread = parse_profile(yaml, path);
  for (std::size_t index = 0; index < profile.mca.size(); ++index) {
    if (reread.mca[index].value != profile.mca[index].value) {
      throw bad_input("the value of {} in {} is not UTF-8 text; save the file as UTF-8", profile.mca[index].name, path);
    }
  }

  const std::string output = arguments.text("output");
  if (!output.empty() && resolved(output) == resolved(path)) {
    throw bad_input("-o names the file being imported; choose another");
  }

  return {{{"text", yaml}, {"output", output}, {"backup", output.empty() ? "" : replace_keeping_backup(output, yaml)}}};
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
  for (auto& finding : findings) {
    finding.severity = Severity::warning;
  }

  return findings;
}

/// A file that goes with an export: where its option says, or else beside the output, or else beside the profile.
fs::path companion_file(const Arguments& arguments, const std::string& option) {
  if (arguments.given(option)) {
    return resolved(arguments.text(option));
  }
  if (arguments.given("output")) {
    return resolved(arguments.text("output") + "." + option);
  }

  return resolved(arguments.text("argument")).replace_extension(option);
}

Answer run_params_export(const Arguments& arguments) {
  const fs::path source = arguments.text("argument"), output = arguments.text("output");
  ExportTarget target{arguments.text("as"), nullptr, namespace_for(arguments)};
  const std::string written_text = read_input(source, profile_limit);
  const Profile written = parse_profile(written_text, source);
  target.series = registries_for(arguments).series();
  if (target.series == nullptr) {
    target.series = written.series();
  }

  target.rules_file = companion_file(arguments, "rules");
  Findings notes = export_warnings(written, written_text, arguments);
  Profile profile = prepare_for(written, target, notes);
  const std::size_t settings = profile.mca.size() + profile.env.size();

  const auto mpi = find_mpi(arguments.text("mpi"));
  target.launcher = arguments.given("target") ? nullptr : mpi_of(written);
  if (target.launcher == nullptr && target.series == nullptr && mpi) {
    target.launcher = mpi->kind;
  }

  append(notes, check_form_is_read(written, target));

  // A saved file is for other shells, so it must not depend on this one, nor undo the forwarding of a file before it.
  const bool is_saved = !output.empty() || target.form == "modulefile" || target.form == "lmod";
  const StringMap environment = is_saved ? StringMap() : current_environment();
  const Delivery delivery =
      plan_delivery(profile, target, mpi ? &*mpi : nullptr, environment, companion_file(arguments, "forward"));
  if (is_saved) {
    target.added_lists = delivery.lists;
  }

  std::string text = (target.form == "modulefile" ? "#%Module\n" : "") + format_export(profile, target);
  std::string existing;
  if (arguments.given("output")) {
    require_writable(output);
    if (resolved(output) == resolved(source)) {
      throw bad_input("-o names the profile itself; choose another file");
    }
    if (std::error_code error; fs::is_regular_file(output, error)) {
      existing = read_input(output, mca_file_limit);
    }
    if (!existing.empty() && looks_like_profile(output, existing)) {
      throw bad_input("-o names {}, which is a profile; choose another file", output.string());
    }

    text = merge_export(existing, profile, target);
  }

  Strings backups = {profile.collectives.empty() ? "" : write_rules_files(target.rules_file, profile.collectives)};
  write_forwarding_file(delivery.file, delivery.forwarding);

  // A command line has no place for the user's other lines.
  if (!output.empty() && target.form == "args") {
    backups.push_back(replace_keeping_backup(output, text));
  } else if (!output.empty() && text != existing) {
    write_atomically(output, text);
  }

  std::erase(backups, "");
  NotChecked gaps = {{"whether the profile helps here", "see: ompitool tune --check"}};
  if (!written.mca.empty() && registries_for(arguments).series() == nullptr) {
    gaps.push_back({"the MCA names and values", "there is no Open MPI here; pass --target"});
  }

  return {{{"conditions", {{"form", target.form}, {"series", target.series != nullptr ? target.series->name : ""}}},
           {"text", text},
           {"output", output},
           {"changed", !output.empty() && text != existing},
           {"settings", settings},
           {"forwarding_file", delivery.file},
           {"rules_file", profile.collectives.empty() ? "" : target.rules_file},
           {"backup", join(backups)}},
          notes,
          gaps};
}

}  // namespace

CommandSpec params_import_command() {
  return {.path = "params import",
          .summary = "Turn an MCA or tune file into a profile",
          .description = "Exporting the profile again gives the same effective values.",
          .operands = "FILE",
          .options = with_registry_options({output_option()}),
          .examples = {"ompitool params import /etc/openmpi/openmpi-mca-params.conf -o site.yaml"},
          .operation = params_import};
}

Report params_import(const Options& options) {
  return perform("params import", options, run_params_import);
}

CommandSpec params_export_command() {
  using enum OptionType;
  return {
      .path = "params export",
      .summary = "Write a profile in the form that a program reads",
      .description =
          "Names are translated for the installed Open MPI, or for --target. With -o, the file's other\nlines are "
          "kept, and a second export changes nothing.",
      .operands = "FILE",
      .options = with_registry_options(
          {{"as", choice, "", "The form", "conf", export_forms()},
           output_option(),
           {"rules", text, "FILE", "Where to write the collective rules (default: beside the output, or the profile)"},
           {"forward", text, "FILE",
            "Where to write the list of variables for Open MPI 4.1 to forward (default: likewise)"}}),
      .examples = {"ompitool params export site.yaml --as conf -o ~/.openmpi/mca-params.conf",
                   "eval \"$(ompitool params export site.yaml --as sh)\""},
      .gives_findings = true,
      .operation = params_export};
}

Report params_export(const Options& options) {
  return perform("params export", options, run_params_export);
}

}  // namespace ompitool
