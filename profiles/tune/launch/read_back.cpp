#include "profiles/tune/launch/read_back.hpp"

#include "libcore/base/error.hpp"
#include "libcore/params/ucx_values.hpp"
#include "libcore/params/values.hpp"

namespace ompitool {
namespace {

/// One of the MPI's own parameters that MPI_T shows; otherwise null.
const Parameter* shown_by_mpi(const std::string& variable, const std::string& value, const Mpi& mpi,
                              LiveVariables& variables) {
  const Namespace* space = namespace_of_variable(variable);
  if (space == nullptr || mpi.namespaces().empty() || space->name != mpi.namespaces()[0]) {
    return nullptr;
  }

  const Parameter* parameter = variables.parameter_of(variable);
  return parameter != nullptr && mpi.shows_to_ranks(variables.registries().get(space->name), *parameter, value)
             ? parameter
             : nullptr;
}

void require_shown_by_mpi(Job& job, const Parameter& parameter, const std::string& value, const Config& settings,
                          LiveVariables& variables, bool stands_in) {
  const std::string& name = parameter.name;
  for (auto [host, actual] : job.read_back(Witness::mpi, name)) {
    if (!actual && stands_in) {
      continue;
    }
    if (!actual) {
      throw unavailable("{} does not exist in the running job on {}", name, host);
    }

    // The TCP BTL replaces subnets by the names of the interfaces on them, so only the files can tell.
    if (glob_matches("*_if_??clude", name) && has(value, '/')) {
      actual = variables.own_settings(settings).value().value_of(name);
    }

    const auto in_effect = read_value(parameter, *actual).value;
    if (in_effect != read_value(parameter, value).value) {
      throw unavailable("MPI ignored {}={} and uses {} on {}", name, value, in_effect.value_or(*actual), host);
    }
  }
}

/// For a variable of another library. UCX is asked itself where it prints the value exactly.
void require_arrived(Job& job, const std::string& variable, const std::string& value, LiveVariables& variables) {
  const Parameter* parameter = variable.starts_with("UCX_") ? variables.parameter_of(variable) : nullptr;
  const bool asks_ucx = parameter != nullptr && is_printed_exactly(*parameter);
  for (const auto& [host, actual] : job.read_back(asks_ucx ? Witness::ucx : Witness::env, variable)) {
    if (!actual) {
      throw unavailable("{}={} did not reach the rank on {}", variable, value, host);
    }

    if (asks_ucx ? read_ucx_value(*parameter, *actual).value != read_ucx_value(*parameter, value).value
                 : *actual != value) {
      throw unavailable("{}={} did not reach the rank on {}, which has {}", variable, value, host, *actual);
    }
  }
}

}  // namespace

bool needs_a_job_to_show(const Config& settings, const Mpi& mpi, LiveVariables& variables) {
  return std::any_of(settings.begin(), settings.end(), [&](const auto& setting) {
    return shown_by_mpi(setting.first, setting.second, mpi, variables) != nullptr;
  });
}

void require_in_effect(Job& job, const Config& settings, const Mpi& mpi, LiveVariables& variables, bool stands_in) {
  for (const auto& [variable, value] : settings) {
    if (const Parameter* parameter = shown_by_mpi(variable, value, mpi, variables)) {
      require_shown_by_mpi(job, *parameter, value, settings, variables, stands_in);
    } else if (!mentions(variable, "_MCA_") && !stands_in) {
      require_arrived(job, variable, value, variables);
    }
  }
}

}  // namespace ompitool
