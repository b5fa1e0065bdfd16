#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/render/terminal.hpp"

namespace ompitool::cli {
namespace {

std::string value_text(const Json& object, const char* key) {
  return text_of(object, key).empty() ? "(empty)" : shown(object, key);
}

std::string list_text(const Json& report) {
  std::vector<Strings> rows = {{"name", "value", "type", "level", "source"}};
  for (const auto& parameter : report.at("parameters"))
    rows.push_back({shown(parameter, "name"), excerpt(text_of(parameter, "value"), 48), shown(parameter, "type"),
                    shown(parameter, "level"),
                    shown(parameter, "source") +
                        (parameter.at("presence") == "listed" ? "" : " (" + shown(parameter, "presence") + ")")});
  return rows.size() == 1 ? "no parameter matches\n" : table(rows, "lllrl");
}

std::string show_text(const Json& report) {
  const bool by_synonym = report.contains("set_as") && report.at("set_as") != report.at("name");
  std::vector<Strings> rows = {
      {"source", shown(report, "source") + (by_synonym ? ", as " + shown(report, "set_as") : "")}};
  for (const auto& shadow : report.at("shadows"))
    rows.push_back({"shadows", fmt::format("{} = {} ({})", shown(shadow, "name"), shown(shadow, "value"),
                                           shown(shadow, "source"))});
  Strings values;
  for (const auto& value : report.at("enumerators").items())
    values.push_back(fmt::format("{} ({})", value.key(), scalar_text(value.value())));
  append(rows, {{"default", value_text(report, "default")},
                {"type", fmt::format("{}, level {}, {}, {}", shown(report, "type"), shown(report, "level"),
                                     shown(report, "scope"), shown(report, "presence"))},
                {"values", join(values)},
                {"synonyms", shown(report, "synonyms")},
                {"deprecated", shown(report, "deprecated")},
                {"use instead", shown(report, "replacement")},
                {"help", printable(join(split(text_of(report, "help"), "\n"), " "))}});
  std::erase_if(rows, [](const Strings& row) { return row[1].empty(); });
  return styled(shown(report, "name") + " = " + shown(report, "value"), "1") + "\n" + table(rows, "l", "  ", false);
}

std::string lint_text(const Json& report) {
  std::string text;
  for (const auto& fixed : report.at("fixed"))
    text += fmt::format("corrected {}; the original is {}\n", shown(fixed, "file"), shown(fixed, "backup"));
  return text + findings_text(report.at("findings")) + findings_tally(report.at("findings"));
}

std::string diff_text(const Json& report) {
  std::vector<Strings> rows = {{"name", shown(report, "a"), shown(report, "b")}};
  for (const auto& difference : report.at("differences")) {
    const auto side = [&](const char* key, const char* is_set) {
      return value_text(difference, key) +
             (difference.at(is_set) == true || text_of(difference, key).starts_with('(') ? "" : " (default)");
    };
    rows.push_back({shown(difference, "name"), side("a", "set_in_a"), side("b", "set_in_b")});
  }
  return (rows.size() == 1 ? "no difference in effect\n" : table(rows, "l")) + findings_text(report.at("findings"));
}

std::string written_text(const Json& report) {
  return text_of(report, "output").empty() ? text_of(report, "text") : "";
}

std::string written_remarks(const Json& report, bool) {
  std::string text = findings_text(member(report, "findings"));
  if (!text_of(report, "rules_file").empty())
    text += fmt::format("the collective rules are in {}, which every node must be able to read\n",
                        shown(report, "rules_file"));
  if (!text_of(report, "backup").empty())
    text += fmt::format("the file that was there is kept as {}\n", shown(report, "backup"));
  if (text_of(report, "output").empty()) return text;
  return text +
         (report.value("changed", true) ? "wrote " + shown(report, "output")
                                        : shown(report, "output") + " is up to date") +
         "\n";
}

std::vector<OptionSpec> with_registry(std::vector<OptionSpec> options) {
  append(options, {{"target", "openmpi-4.1|openmpi-5.0", "A version of Open MPI that need not be installed"},
                   {"env-prefix", "PREFIX", "Another environment prefix than OMPI_MCA_"},
                   {"cmdline-id", "WORD", "Another command-line option than mca"}});
  return options;
}

std::vector<OptionSpec> with_launch(std::vector<OptionSpec> options) {
  append(options, {{"mca", "NAME VALUE", "As if mpirun had this option"},
                   {"tune", "FILE", "As if mpirun had this tune file"},
                   {"direct", "", "As for a job that srun starts, without mpirun"}});
  return with_registry(std::move(options));
}

}  // namespace

std::vector<CommandSpec> params_commands() {
  const OptionSpec space{"namespace", "ompi|prte|pmix|ompitool|mpich|libfabric|ucx|all",
                         "Whose parameters (default: the MPI's, or as a name's prefix says)"};
  const OptionSpec output{"output,o", "FILE", "Write here instead of to standard output"};
  return {{"params list",
           "List parameters with their effective values",
           "PATTERN is a part of a name, or a glob.",
           "[PATTERN]",
           with_launch({space,
                        {"framework", "LIST", "Only these frameworks"},
                        {"level", "N", "Only info levels up to N (1 to 9)"},
                        {"changed", "", "Only those that differ from their default"},
                        {"search", "TEXT", "Only those whose name or help has this text"}}),
           {"ompitool params list --changed", "ompitool params list 'btl_tcp_*' --level 4",
            "ompitool params list FI_VERBS"},
           params_list,
           list_text,
           {"parameters"}},
          {"params show",
           "Show a parameter's effective value, its source and what it shadows",
           "The value is the one that a job started from this shell would get.",
           "NAME",
           with_launch({space}),
           {"ompitool params show btl", "ompitool params show btl_vader_eager_limit --mca btl_vader_eager_limit 1.5m"},
           params_show,
           show_text,
           {"."}},
          {"params lint",
           "Find what Open MPI would ignore, misread or die of",
           "Takes MCA files, tune files (*.tune), profiles and collective rules files.\nWith no file, it checks the "
           "live files and the environment.",
           "[FILE...]",
           with_launch({{"namespace", "ompi|prte|pmix|ompitool",
                         "Whose parameters the files hold (default: as a file's name says)"},
                        {"fix", "", "Apply the safe corrections, and keep the original as FILE.bak"},
                        strict_option,
                        ignore_option}),
           {"ompitool params lint", "ompitool params lint --target openmpi-5.0 site.conf",
            "ompitool params lint --fix ~/.openmpi/mca-params.conf"},
           params_lint,
           lint_text,
           {"findings"}},
          {"params diff",
           "Compare effective values",
           "Each side is an MCA file, a profile, `live` or `defaults`. A file counts on its own, over the defaults.",
           "FILE FILE",
           with_launch({}),
           {"ompitool params diff live site.yaml", "ompitool params diff old.conf new.conf"},
           params_diff,
           diff_text,
           {"differences"}},
          {"params import",
           "Turn an MCA or tune file into a profile",
           "Exporting the profile again gives the same effective values.",
           "FILE",
           with_registry({output}),
           {"ompitool params import /etc/openmpi/openmpi-mca-params.conf -o site.yaml"},
           params_import,
           written_text,
           {},
           nullptr,
           written_remarks},
          {"params export",
           "Write a profile in the form that a program reads",
           "Names are translated for the installed Open MPI, or for --target. With -o, the file's other\nlines are "
           "kept, and a second export changes nothing.",
           "FILE",
           with_registry(
               {{"as", "conf|tune|sh|csh|slurm|modulefile|lmod|args", "The form (default: conf)"},
                output,
                {"rules", "FILE", "Where to write the collective rules (default: beside the output, or the profile)"}}),
           {"ompitool params export site.yaml --as conf -o ~/.openmpi/mca-params.conf",
            "eval \"$(ompitool params export site.yaml --as sh)\""},
           params_export,
           written_text,
           {},
           nullptr,
           written_remarks}};
}

}  // namespace ompitool::cli
