#include "profiles/tune/validation.hpp"

#include "libcore/base/environment.hpp"
#include "libcore/lint/lint.hpp"
#include "libcore/ucx/trial.hpp"
#include "profiles/tune/setup.hpp"
#include "profiles/tune/stages/space.hpp"

namespace ompitool {
namespace {

bool is_grounds_to_refuse(const Finding& finding, const std::string& variable) {
  if (finding.severity == Severity::error || finding.id == "value.rejected") {
    return true;
  }
  if (finding.id == "name.unchecked") {
    return variable.starts_with("OMPI_MCA_");
  }

  return finding.id.family() == "name" && finding.id != "name.deprecated";
}

void require_valid(Linter& linter, const std::string& variable, const std::string& value) {
  for (const auto& finding : linter.review_variable({variable, value})) {
    if (is_grounds_to_refuse(finding, variable)) {
      throw bad_input("{}{}", finding.message, finding.id.family() == "value" ? "; " + finding.fix : "");
    }
  }
}

/// The UCX settings of a request that this node can judge. Of a long list, the first few values stand for the rest.
std::vector<Config> ucx_settings_to_try(const TuneRequest& request, Named<Strings> parameters) {
  constexpr std::size_t most_values = 8;
  const bool has_ranks_here = request.command.empty() && (request.hosts().empty() || has(request.hosts(), host_name()));
  const auto can_be_judged = [&](const std::string& variable) {
    return variable.starts_with("UCX_") && (has_ranks_here || !ucx_variable_names_hardware(variable));
  };

  Config fixed = request.fixed;
  std::erase_if(fixed, [&](const auto& setting) { return !can_be_judged(setting.first); });
  std::erase_if(parameters, [&](const auto& parameter) { return !can_be_judged(parameter.first); });

  std::vector<Config> settings;
  if (!fixed.empty()) {
    settings.push_back(fixed);
  }

  for (const auto& [variable, values] : parameters) {
    for (std::size_t index = 0; index < std::min(values.size(), most_values); ++index) {
      settings.push_back(merged(fixed, {{variable, values[index]}}));
    }
  }

  return settings;
}

/// Some values have the right form and still stop UCX: an unknown transport, or a queue that is no power of two.
void require_ucx_to_start(const TuneRequest& request, const Named<Strings>& parameters, const MpiInstallation& mpi,
                          LiveVariables& variables) {
  constexpr double timeout = 20;
  const std::vector<Config> settings = ucx_settings_to_try(request, parameters);
  if (settings.empty() || variables.registries().try_get("ucx") == nullptr) {
    return;
  }

  const std::string libucp = mpi.library("libucp.so", timeout);
  const auto refusal_of = [&](const Config& config) -> std::string {
    try {
      return why_ucx_refuses(libucp, config, timeout);
    } catch (const Error& error) {
      if (error.status() != Status::unavailable) {
        throw;
      }

      return "";  // a hang or a crash is no answer; the launch will show it, and skip the candidate
    }
  };

  const SearchSpace space({"ucx"}, variables);
  for (const Config& config : settings) {
    // A UCX that does not start here anyway, as on a login node, says nothing about the value.
    if (const std::string refusal = refusal_of(space.completed(config)); !refusal.empty() && refusal_of({}).empty()) {
      throw bad_input("UCX does not start with {} ({}); correct the value, or leave it out", describe(config), refusal);
    }
  }
}

}  // namespace

void validate_request(const TuneRequest& request, const MpiInstallation& mpi, LiveVariables& variables) {
  validate_stages(request);
  Linter linter(variables.registries(), true);
  for (const auto& [variable, value] : request.fixed) {
    require_valid(linter, variable, value);
  }

  Settings fixed;
  for (const auto& [variable, value] : merged(current_environment(), request.fixed)) {
    fixed.push_back({variable, value, Origin::environment});
  }

  for (const auto& finding : linter.review_variables_together(fixed)) {
    throw bad_input("{}; {}", finding.message, finding.fix);
  }

  const Named<Strings> parameters = parse_user_parameters(request.parameters);
  for (const auto& [variable, values] : parameters) {
    for (const auto& value : values) {
      require_valid(linter, variable, value);
    }
  }

  require_ucx_to_start(request, parameters, mpi, variables);
  if (request.command.empty()) {
    return;
  }

  const UserCommand command(request);
  if (parameters.empty()) {
    command.require_launcher_of(mpi);
  }

  for (const auto& variable : keys_of(parameters)) {
    command.require_left_alone(variable);
  }
}

}  // namespace ompitool
