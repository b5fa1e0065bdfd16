#include "cli/command.hpp"

namespace ompitool::cli {

const std::vector<CommandSpec>& commands() {
  static const std::vector<CommandSpec> all = [] {
    std::vector<CommandSpec> list = {probe_command(), dump_providers_command(), pingpong_command(), tune_command()};
    append(list, params_commands());
    list.push_back(select_command());
    return list;
  }();
  return all;
}

const std::vector<OptionSpec>& global_options() {
  static const std::vector<OptionSpec> options = {
      {"format", "text|json|yaml|csv", "How to print the result (default: text)"},
      {"mpi", "PATH", "An MPI's prefix or its mpirun (default: the one on the PATH)"},
      {"launcher", "srun|mpirun|ssh", "How to reach other hosts (default: srun in an allocation, else ssh)"},
      {"timeout", "TIME", "The deadline for each wait, such as 30s"}};
  return options;
}

}  // namespace ompitool::cli
