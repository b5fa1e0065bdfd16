// The user's own search: --param NAME=V1,V2.
#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/stages/full_node.hpp"
#include "profiles/tune/stages/other_path.hpp"
#include "profiles/tune/stages/reporting.hpp"

namespace ompitool {
namespace {

/// Values part at commas; at "|" instead if there is one, for values that are lists themselves.
Strings values_of(const std::string& text) {
  Strings values;
  for (const auto& item : split(text, has(text, '|') ? "|" : ",")) {
    if (!glob_matches("[0-9]*:[0-9]*", item)) {
      add_unique(values, item);
      continue;
    }

    for (const auto number : parse_sizes(item)) {
      add_unique(values, std::to_string(number));
    }
  }

  return values;
}

/// Every way to change two parameters at once, for gains that neither shows alone.
Dimension joint_changes(const std::vector<Dimension>& dimensions) {
  Dimension joint;
  for (std::size_t first = 0; first < dimensions.size(); ++first) {
    for (std::size_t second = first + 1; second < dimensions.size(); ++second) {
      if (joint.size() + dimensions[first].size() * dimensions[second].size() > 12) {
        return {};
      }

      for (const auto& a : dimensions[first]) {
        for (const auto& b : dimensions[second]) {
          joint.push_back(merged(a, b));
        }
      }
    }
  }

  return joint;
}

/// Only a search of the chosen transport's own parameters is sure to leave the choice of components alone.
bool keeps_the_path(const MpiPath& path, const std::string& variable) {
  if (path.uses_ucx()) {
    return variable.starts_with("UCX_");
  }
  if (path.btl == "tcp") {
    return variable.starts_with("OMPI_MCA_btl_tcp_");
  }

  return variable.starts_with("OMPI_MCA_btl_vader_") || variable.starts_with("OMPI_MCA_btl_sm_");
}

bool is_ucx_variable(const std::pair<std::string, Strings>& parameter) {
  return parameter.first.starts_with("UCX_");
}

/// For a path without UCX, where they would only measure noise. They stay if another parameter may lead to UCX.
NotChecked drop_ucx_variables(Named<Strings>& parameters, const MpiPath& path) {
  NotChecked dropped;
  for (const auto& parameter : parameters) {
    if (is_ucx_variable(parameter)) {
      dropped.push_back({parameter.first, "these messages do not go through UCX: " + path.summary()});
    } else if (!keeps_the_path(path, parameter.first)) {
      return {};
    }
  }

  std::erase_if(parameters, is_ucx_variable);
  return dropped;
}

}  // namespace

Named<Strings> parse_user_parameters(const Strings& parameters) {
  constexpr std::size_t most_values = 256;
  Named<Strings> parsed;
  for (const auto& text : parameters) {
    const auto equals = text.find('=');
    const Strings values = equals == std::string::npos ? Strings() : values_of(text.substr(equals + 1));
    const std::string name = text.substr(0, equals);
    if (values.empty() || !is_word(name)) {
      throw bad_input("--param '{}' is not NAME=V1,V2 or NAME=FROM:TO", printable(text));
    }

    if (values.size() > most_values) {
      throw bad_input("--param {} has {} values, and the limit is {}; use a larger step", name, values.size(),
                      most_values);
    }

    parsed.emplace_back(is_fabric_variable(name) ? name : "OMPI_MCA_" + name, values);
  }

  return parsed;
}

StageResults tune_user_parameters(const StageContext& context) {
  const Site& site = context.site;
  Named<Strings> parameters = parse_user_parameters(site.request.parameters);
  Placement placement = site.two_ranks(true);
  NotChecked off_the_path;
  if (site.request.command.empty()) {
    const Inspection& job = context.paths.of(placement);
    if (auto result = skipped_if_crowded(context.name, job)) {
      return {*result};
    }

    if (!site.runs_on_ucx(job.path, site.has_network())) {
      off_the_path = drop_ucx_variables(parameters, job.path);
    }
    if (parameters.empty()) {
      return {
          skipped(context.name, off_the_path[0].why, "choose UCX for the job, or pass --hosts if only they use it")};
    }

    if (std::all_of(parameters.begin(), parameters.end(),
                    [&](const auto& parameter) { return keeps_the_path(job.path, parameter.first); })) {
      placement.pinned = site.mpi.pinned_choice(job.path);
    }
  }

  std::vector<Dimension> dimensions;
  for (const auto& [variable, values] : parameters) {
    Dimension& dimension = dimensions.emplace_back();
    for (const auto& value : values) {
      if (!site.variables.starts_at(variable, value)) {
        dimension.push_back({{variable, value}});
      }
    }
  }

  const bool is_for_ucx = std::any_of(parameters.begin(), parameters.end(), is_ucx_variable);
  FullNode full_node(context, site.has_network());
  const StageContext own = full_node.leaving_time();
  Search search = own.search_on(context.workload(placement, site.has_network() ? Span::network : Span::node));
  OtherPath other_path(context, !site.has_network());
  const SearchSpace ucx(is_for_ucx ? Strings{"ucx"} : Strings(), site.variables);
  ClimbOptions options{
      .complete = [&](const Config& config) { return ucx.completed(config); },
      .last_veto = [&](const Config& config) { return full_node.objection_to(config, search.workload()); }};

  // A command's profile is for that command, on whatever paths it takes.
  const bool is_guarded = is_for_ucx && site.request.command.empty();
  if (is_guarded) {
    options.late_veto = [&](const Config& config) { return other_path.objection_to(config, search.deadline()); };
  }

  Climb reached = climb(search, context.base, dimensions, own.budget.until(), options);
  if (reached.steps.empty() && !reached.out_of_time && search.has_measured_a_candidate()) {
    reached = climb(search, context.base, {joint_changes(dimensions)}, own.budget.until(), options);
  }

  StageResult result = result_of(context, search, reached, dimensions);
  append(result.not_checked, off_the_path);
  full_node.report_in(result, reached);
  if (is_guarded) {
    other_path.report_in(result, reached.best);
  }

  return {result};
}

}  // namespace ompitool
