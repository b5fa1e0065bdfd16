#include "profiles/select/select.hpp"

#include "api/operation.hpp"
#include "libcore/base/error.hpp"
#include "profiles/select/precedence.hpp"

namespace ompitool {
namespace {

void add_settings(Json& report, Profile profile, const LiveNode& node, const Arguments& arguments, Findings& findings) {
  const std::string form = report["conditions"]["form"];
  ExportTarget target{form == "provider" ? "sh" : form, node.mpi() ? series_of(*node.mpi()) : nullptr};
  try {
    if (!profile.collectives.empty()) {
      target.rules_file = ensure_rules_file(profile);
    }
  } catch (const Error& error) {
    // The other settings must still agree with the other nodes'.
    findings.push_back({"select.no-rules-file", Severity::warning, "the profile's collective rules are left out",
                        error.what(),
                        "write them beside it: ompitool params export " + shell_quote(profile.path) + " >/dev/null"});
    profile.collectives.clear();
  }

  profile = prepare_for(std::move(profile), target, findings);
  const Strings left = arguments.flag("force") ? Strings() : yield_to_user(profile);
  if (node.mpi()) {
    append(findings, fit_beside_present_settings(profile, *node.mpi()));
  }

  Json settings = Json::object();
  for (const auto& setting : profile.mca) {
    settings[target.space.variable_for(setting.name)] = setting.value;
  }

  for (const auto& setting : profile.env) {
    settings[setting.name] = setting.value;
  }

  if (const Setting* named = find_by(profile.env, &Setting::name, "FI_PROVIDER");
      named != nullptr && profile.provider.empty()) {
    profile.provider = named->value;
  }

  if (const std::string own = environment_value("FI_PROVIDER");
      !own.empty() && own[0] != '^' && !arguments.flag("force")) {
    profile.provider = own;
  }

  const std::string text = form != "provider"         ? format_export(profile, target)
                           : profile.provider.empty() ? ""
                                                      : printable(profile.provider) + "\n";
  report.update({{"profile", profile.name},
                 {"path", profile.path},
                 {"provider", profile.provider},
                 {"settings", settings},
                 {"left_to_user", left},
                 {"text", text}});
}

Answer run_select(const Arguments& arguments) {
  SelectPolicy policy{.prefer = arguments.all("prefer"),
                      .require = arguments.all("require"),
                      .thorough = arguments.flag("explain") || arguments.flag("strict")};
  for (const auto& folder : arguments.all("profiles")) {
    policy.folders.emplace_back(folder);
  }

  Json report = {{"conditions", {{"form", arguments.text("as")}}},
                 {"profile", nullptr},
                 {"path", nullptr},
                 {"provider", nullptr},
                 {"settings", Json::object()},
                 {"left_to_user", Json::array()},
                 {"text", ""}};
  Findings findings;

  // Nothing that goes wrong here may fail a job, unless the site asks for that.
  try {
    LiveNode node(find_mpi(arguments.text("mpi")), arguments.text("sysroot"));
    Choice choice = choose_profile(node, policy);
    findings = std::move(choice.findings);
    report["candidates"] = std::move(choice.candidates);
    if (choice.profile) {
      add_settings(report, std::move(*choice.profile), node, arguments, findings);
    }
  } catch (const std::exception& error) {
    findings.push_back({"select.failed", Severity::warning, "no settings could be selected", error.what(),
                        "see: ompitool select --explain"});
  }

  if (report["profile"].is_null() &&
      (!policy.require.empty() || find_by(findings, &Finding::id, FindingId("select.failed")) == nullptr)) {
    findings.push_back({"select.no-match", policy.require.empty() ? Severity::warning : Severity::error,
                        policy.require.empty()
                            ? "no profile fits this node"
                            : "no profile that fits this node offers " + join(policy.require, " or "),
                        "", "see why: ompitool select --explain"});
  }

  return {report,
          findings,
          {{"whether the job's MPI can load what the profile names, and takes its values",
            "select starts no process; see: ompitool params lint"}}};
}

}  // namespace

CommandSpec select_command() {
  using enum OptionType;
  return {.path = "select",
          .summary = "Print the settings of the profile that fits this node now",
          .description =
              "Safe in a prolog: it starts no process, prints only settings on standard output, and exits 0\nwhen "
              "nothing fits or a profile is damaged, unless --require or --strict.",
          .options = {{"profiles", texts, "DIR",
                       "Where to look; may be repeated (default: the user's, the site's and the shipped folder)"},
                      {"as", choice, "", "The form", "sh", {"sh", "csh", "slurm", "provider"}},
                      {"explain", flag, "", "Say on standard error why each profile won or lost"},
                      {"prefer", list, "PROVIDER", "Providers or fabrics, best first, such as cxi,verbs,tcp"},
                      {"require", list, "LIST",
                       "Exit 1 unless the profile is `rdma`, or one of these providers or fabrics"},
                      {"force", flag, "", "Also print settings that the user has already set"},
                      {"sysroot", text, "DIR", "Take the adapters from a copy of another machine's /sys"}},
          .examples = {"eval \"$(ompitool select)\"", "ompitool select --as slurm --prefer cxi,verbs,tcp",
                       "ompitool select --explain"},
          .gives_findings = true,
          .operation = select_profile};
}

Report select_profile(const Options& options) {
  return perform("select", options, run_select);
}

}  // namespace ompitool
