#include "profiles/tune/launch/read_back.hpp"

#include "libcore/params/values.hpp"

namespace ompitool {
namespace {

/// One of the MPI's own parameters that MPI_T shows; otherwise null.
const Parameter* shown_by_mpi(const std::string& variable, const std::string& value, const Mpi& mpi,
                              LiveVariables& variables) {
  const Namespace* space = namespace_of_variable(variable);
  if (space == nullptr || mpi.namespaces().empty() || space->name != mpi.namespaces()[0]) return nullptr;
  const Parameter* parameter = variables.parameter_of(variable);
  return parameter != nullptr && mpi.shows_to_ranks(variables.registries().get(space->name), *parameter, value)
             ? parameter
             : nullptr;
}

}  // namespace

bool needs_a_job_to_show(const Config& settings, const Mpi& mpi, LiveVariables& variables) {
  return std::any_of(settings.begin(), settings.end(), [&](const auto& setting) {
    return shown_by_mpi(setting.first, setting.second, mpi, variables) != nullptr;
  });
}

void require_in_effect(Job& job, const Config& settings, const Mpi& mpi, LiveVariables& variables, bool stands_in) {
  for (const auto& [variable, value] : settings) {
    const Parameter* parameter = shown_by_mpi(variable, value, mpi, variables);
    if (parameter == nullptr) continue;
    const std::string& name = parameter->name;
    StringMap actual = job.variables({name});
    if (!actual.contains(name) && stands_in) continue;
    if (!actual.contains(name)) throw unavailable("{} does not exist in the running job", name);
    // The TCP BTL replaces subnets by the names of the interfaces on them, so only the files can tell.
    if (glob_matches("*_if_??clude", name) && has(value, '/'))
      actual[name] = variables.own_settings(settings).value().value_of(name);
    const auto in_effect = read_value(*parameter, actual.at(name)).value;
    if (in_effect != read_value(*parameter, value).value)
      throw unavailable("MPI ignored {}={} and uses {}", name, value, in_effect.value_or(actual.at(name)));
  }
}

}  // namespace ompitool
