#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/command.hpp"
#include "libcore/base/error.hpp"

namespace ompitool::cli {
namespace {

using Bindings = std::vector<std::pair<std::string, CLI::Option*>>;

void add_options(CLI::App& app, const std::vector<Option>& options, Bindings& bindings) {
  for (const auto& spec : options) {
    const std::string names = (spec.letter().empty() ? "" : "-" + spec.letter() + ",") + "--" + spec.name();
    const bool is_flag = spec.type == OptionType::flag;
    const std::string help = spec.whole_help();
    CLI::Option* option = is_flag ? app.add_flag(names, help) : app.add_option(names, help);
    if (!is_flag)
      option->type_size(spec.type == OptionType::pairs ? 2 : 1)
          ->expected(spec.value.ends_with("...") ? -1 : 1)
          ->allow_extra_args(spec.value.ends_with("..."))
          ->option_text(spec.value_in_help());
    bindings.emplace_back(spec.name(), option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
}

void check_operands(const CommandSpec& command, const Strings& operands) {
  const std::size_t most = mentions(command.operands, "...") ? SIZE_MAX : split(command.operands, " ").size();
  const std::size_t fewest = command.operands.starts_with('[') ? 0 : split(command.operands, " ").size();
  if (operands.size() < fewest)
    throw bad_input("{0} needs {1}; see: ompitool {0} --help", command.path, command.operands);
  if (operands.size() > most)
    throw bad_input("{0} does not take '{1}'; see: ompitool {0} --help", command.path, printable(operands[most]));
}

[[noreturn]] void refuse_extra(const std::string& word, const CommandSpec* command, const std::string& group) {
  Strings known;
  for (const auto& option : global_options()) known.push_back("--" + option.name());
  for (const auto& option : command != nullptr ? command->options : std::vector<Option>())
    known.push_back("--" + option.name());
  for (const auto& other : commands())
    if (command == nullptr && other.path.starts_with(group))
      known.push_back(split(other.path.substr(group.size()), " ")[0]);
  const std::string hint = suggestion(word, known);
  throw bad_input("unknown {} '{}'{} See: ompitool {}--help", word.starts_with('-') ? "option" : "command",
                  printable(word), hint.empty() ? "." : hint, command != nullptr ? command->path + " " : group);
}

}  // namespace

Invocation parse_command_line(Strings words) {
  const auto separator = std::find(words.begin(), words.end(), "--");
  const Strings verbatim(separator == words.end() ? separator : separator + 1, words.end());
  words.erase(separator, words.end());

  CLI::App app("Diagnose, measure and tune MPI on a cluster.", "ompitool");
  app.fallthrough()->allow_extras()->require_subcommand(0, 1)->set_version_flag("--version", "ompitool " + version());
  app.footer(
      "Examples:\n  ompitool probe\n  ompitool tune -o site.yaml\n  ompitool params export site.yaml --as conf -o "
      "~/.openmpi/mca-params.conf\n\n"
      "Exit: 0 done, 1 something is wrong, 2 bad input, 3 could not do the job.");
  Bindings bindings;
  add_options(app, global_options(), bindings);
  CLI::App* params = nullptr;
  std::vector<std::pair<const CommandSpec*, CLI::App*>> leaves;
  for (const auto& command : commands()) {
    const Strings path = split(command.path, " ");
    if (path.size() > 1 && params == nullptr)
      params = app.add_subcommand("params", "List, explain, lint, compare, import and export settings")
                   ->footer("Examples:\n  ompitool params lint\n  ompitool params show btl");
    CLI::App* leaf = (path.size() > 1 ? params : &app)->add_subcommand(path.back(), command.summary);
    if (!has(words, path.back())) continue;  // a prolog should not pay for the options of other commands
    leaf->fallthrough(false)->footer(command.description + "\n\nExamples:\n  " + join(command.examples, "\n  "));
    add_options(*leaf, command.options, bindings);
    add_options(*leaf, global_options(), bindings);
    if (!command.operands.empty())
      bindings.emplace_back("argument",
                            leaf->add_option(split(command.operands, "[]. -")[0], command.operands)
                                ->expected(mentions(command.operands, "...") || has(command.operands, ' ') ? -1 : 1)
                                ->allow_extra_args()
                                ->option_text(" ")
                                ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
    leaves.emplace_back(&command, leaf);
  }
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw bad_input("{}; see --help", error.what());
    app.exit(error);
    return {};
  }

  Invocation invocation;
  for (const auto& [command, leaf] : leaves)
    if (leaf->parsed()) invocation.command = command;
  for (const auto& extra : app.remaining(true)) {
    if (invocation.command != nullptr && !extra.starts_with('-'))
      throw bad_input("{0} does not take '{1}'; see: ompitool {0} --help", invocation.command->path, printable(extra));
    refuse_extra(extra, invocation.command, params != nullptr && params->parsed() ? "params " : "");
  }
  if (invocation.command == nullptr) {
    std::cerr << app.help();
    throw bad_input("name a command");
  }
  for (const auto& [name, option] : bindings)
    if (option->count() > 0) append(invocation.values[name], option->results());
  if (!verbatim.empty()) append(invocation.values["argument"], verbatim);
  if (invocation.command->operands.starts_with("[--") && invocation.values.contains("argument") &&
      invocation.values["argument"] != verbatim)
    throw bad_input("put -- before the command '{}'", printable(invocation.values["argument"][0]));
  check_operands(*invocation.command,
                 invocation.values.contains("argument") ? invocation.values["argument"] : Strings());
  return invocation;
}

}  // namespace ompitool::cli
