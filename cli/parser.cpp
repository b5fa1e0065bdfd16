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
    if (!is_flag) {
      option->type_size(spec.type == OptionType::pairs ? 2 : 1)
          ->expected(spec.value.ends_with("...") ? -1 : 1)
          ->allow_extra_args(spec.value.ends_with("..."))
          ->option_text(spec.value_in_help());
    }

    bindings.emplace_back(spec.name(), option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }
}

void check_operands(const CommandSpec& command, const Strings& operands) {
  const std::size_t most = mentions(command.operands, "...") ? SIZE_MAX : split(command.operands, " ").size();
  const std::size_t fewest = command.operands.starts_with('[') ? 0 : split(command.operands, " ").size();
  if (operands.size() < fewest) {
    throw bad_input("{0} needs {1}; see: ompitool {0} --help", command.path, command.operands);
  }
  if (operands.size() > most) {
    throw bad_input("{0} does not take '{1}'; see: ompitool {0} --help", command.path, printable(operands[most]));
  }
}

[[noreturn]] void refuse_extra(const std::string& word, const CommandSpec* command, const std::string& group) {
  Strings known;
  for (const auto& option : global_options()) {
    known.push_back("--" + option.name());
  }

  for (const auto& option : command != nullptr ? command->options : std::vector<Option>()) {
    known.push_back("--" + option.name());
  }

  for (const auto& other : commands()) {
    if (command == nullptr && other.path.starts_with(group)) {
      known.push_back(split(other.path.substr(group.size()), " ")[0]);
    }
  }

  const std::string hint = suggestion(word, known);
  throw bad_input("unknown {} '{}'{} See: ompitool {}--help", word.starts_with('-') ? "option" : "command",
                  printable(word), hint.empty() ? "." : hint, command != nullptr ? command->path + " " : group);
}

/// CLI11's parser, made from the table of commands.
class Parser {
 public:
  /// Only a command that is among the words gets its options: a prolog should not pay for those of the others.
  explicit Parser(const Strings& words) {
    app_.fallthrough()->allow_extras()->require_subcommand(0, 1)->set_version_flag("--version",
                                                                                   "ompitool " + version());
    app_.footer(
        "Examples:\n  ompitool probe\n  ompitool tune -o site.yaml\n  ompitool params export site.yaml --as conf -o "
        "~/.openmpi/mca-params.conf\n\n"
        "Exit: 0 done, 1 something is wrong, 2 bad input, 3 could not do the job.");
    add_options(app_, global_options(), bindings_);

    for (const auto& command : commands()) {
      const Strings path = split(command.path, " ");
      CLI::App& parent = path.size() > 1 ? params_group() : app_;
      CLI::App* leaf = parent.add_subcommand(path.back(), command.summary);
      if (has(words, path.back())) {
        fill_in(*leaf, command);
      }
    }
  }

  /// The result has no command if help or the version was asked for, and has been printed.
  Invocation parse(Strings words) {
    try {
      std::reverse(words.begin(), words.end());
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) {
        throw bad_input("{}; see --help", error.what());
      }

      app_.exit(error);
      return {};
    }

    Invocation invocation;
    for (const auto& [command, leaf] : leaves_) {
      if (leaf->parsed()) {
        invocation.command = command;
      }
    }

    refuse_leftovers(invocation.command);
    if (invocation.command == nullptr) {
      std::cerr << app_.help();
      throw bad_input("name a command");
    }

    for (const auto& [name, option] : bindings_) {
      if (option->count() > 0) {
        append(invocation.values[name], option->results());
      }
    }

    return invocation;
  }

 private:
  CLI::App& params_group() {
    if (params_ == nullptr) {
      params_ = app_.add_subcommand("params", "List, explain, lint, compare, import and export settings")
                    ->footer("Examples:\n  ompitool params lint\n  ompitool params show btl");
    }

    return *params_;
  }

  void fill_in(CLI::App& leaf, const CommandSpec& command) {
    leaf.fallthrough(false)->footer(command.description + "\n\nExamples:\n  " + join(command.examples, "\n  "));
    add_options(leaf, command.options, bindings_);
    add_options(leaf, global_options(), bindings_);
    leaves_.emplace_back(&command, &leaf);
    if (command.operands.empty()) {
      return;
    }

    const bool takes_several = mentions(command.operands, "...") || has(command.operands, ' ');
    CLI::Option* operands = leaf.add_option(split(command.operands, "[]. -")[0], command.operands);
    operands->expected(takes_several ? -1 : 1)->allow_extra_args()->option_text(" ");
    bindings_.emplace_back("argument", operands->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
  }

  void refuse_leftovers(const CommandSpec* command) const {
    for (const auto& extra : app_.remaining(true)) {
      if (command != nullptr && !extra.starts_with('-')) {
        throw bad_input("{0} does not take '{1}'; see: ompitool {0} --help", command->path, printable(extra));
      }

      refuse_extra(extra, command, params_ != nullptr && params_->parsed() ? "params " : "");
    }
  }

  CLI::App app_{"Diagnose, measure and tune MPI on a cluster.", "ompitool"};
  CLI::App* params_ = nullptr;
  Bindings bindings_;
  std::vector<std::pair<const CommandSpec*, CLI::App*>> leaves_;
};

}  // namespace

Invocation parse_command_line(Strings words) {
  // What follows -- is the user's own command, of which no word is ours.
  const auto separator = std::find(words.begin(), words.end(), "--");
  const Strings verbatim(separator == words.end() ? separator : separator + 1, words.end());
  words.erase(separator, words.end());

  Invocation invocation = Parser(words).parse(words);
  if (invocation.command == nullptr) {
    return invocation;
  }

  Strings operands = invocation.values.contains("argument") ? invocation.values["argument"] : Strings();
  if (invocation.command->operands.starts_with("[--") && !operands.empty()) {
    throw bad_input("put -- before the command '{}'", printable(operands[0]));
  }

  append(operands, verbatim);
  check_operands(*invocation.command, operands);
  if (!operands.empty()) {
    invocation.values["argument"] = operands;
  }

  return invocation;
}

}  // namespace ompitool::cli
