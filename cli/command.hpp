#pragma once

#include <ompitool/ompitool.hpp>

#include "libcore/base/json.hpp"
#include "libcore/base/text.hpp"

// The command tree. The parser, --help, the man pages and the completions are all made from it.
namespace ompitool::cli {

struct OptionSpec {
  /// "provider", or "provider,p" with a short form.
  std::string names;
  /// Empty for a flag. "a|b" lists the choices, "NAME VALUE" takes two, "FILE..." many.
  /// FILE, DIR, PATH, NAME, PROVIDER and DEVICE are completed as such.
  std::string value;
  std::string help;

  [[nodiscard]] std::string name() const { return names.substr(0, names.find(',')); }
  [[nodiscard]] std::string letter() const { return has(names, ',') ? names.substr(names.find(',') + 1) : ""; }
};

struct CommandSpec {
  /// "probe", or "params show".
  std::string path;
  std::string summary;
  std::string description;
  /// As in a usage line: "NAME", "[HOST]", "[FILE...]", "FILE FILE".
  std::string operands;
  std::vector<OptionSpec> options;
  Strings examples;
  Report (*operation)(const Options&);
  std::string (*as_text)(const Json& report);
  /// The report's lists that --format csv may print; the first that it has is taken.
  Strings tables;
  std::string (*as_html)(const Json& report) = nullptr;
  /// What goes to stderr beside the text.
  std::string (*remarks)(const Json& report, bool explain) = nullptr;
};

const std::vector<CommandSpec>& commands();
const std::vector<OptionSpec>& global_options();

CommandSpec probe_command();
CommandSpec dump_providers_command();
CommandSpec pingpong_command();
CommandSpec tune_command();
std::vector<CommandSpec> params_commands();
CommandSpec select_command();

inline const OptionSpec hosts_option{"hosts", "LIST", "Hosts in Slurm's syntax (n[1-16]), @hostfile, or `allocation`"};
inline const OptionSpec remote_path_option{"remote-path", "PATH",
                                           "Where ompitool is on the hosts, if not at the same path as here"};
inline const OptionSpec worker_option{"worker", "FILE", "A prebuilt MPI worker, instead of compiling one with mpicc"};
inline const OptionSpec report_option{"report", "FILE", "Also write a self-contained HTML report"};
inline const OptionSpec strict_option{"strict", "", "Exit 1 on warnings too"};
inline const OptionSpec ignore_option{"ignore", "ID",
                                      "Leave out the findings with this id (or pattern); may be repeated"};

struct Invocation {
  const CommandSpec* command = nullptr;
  std::map<std::string, Strings> values;
};

/// Without a command, the parser has printed help or the version. Throws Error at a bad command line.
Invocation parse_command_line(Strings words);
/// The candidates for the last of the words; the single candidate ":files" asks the shell for file names.
Strings complete(const Strings& words);
void write_manual(const std::string& folder);
/// The text of docs/findings.md.
std::string findings_page();

}  // namespace ompitool::cli
