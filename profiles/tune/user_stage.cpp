// The user's own search: --param NAME=V1,V2.
#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "libcore/lint/lint.hpp"
#include "profiles/tune/tuner.hpp"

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
    for (const auto number : parse_sizes(item)) add_unique(values, std::to_string(number));
  }
  return values;
}

void require_valid(Tuner& tuner, const std::string& variable, const std::string& value) {
  for (const auto& finding : Linter(tuner.registries, true).review_variable({variable, value}))
    if (finding.severity == Severity::error ||
        (finding.id.family() == "name" && finding.id != "name.deprecated" && finding.id != "name.unchecked") ||
        finding.id == "value.rejected" || (finding.id == "name.unchecked" && variable.starts_with("OMPI_MCA_")))
      throw bad_input("{}{}", finding.message, finding.id.family() == "value" ? "; " + finding.fix : "");
}

/// Every way to change two parameters at once, for gains that neither shows alone.
Dimension joint_changes(const std::vector<Dimension>& dimensions) {
  Dimension joint;
  for (std::size_t first = 0; first < dimensions.size(); ++first)
    for (std::size_t second = first + 1; second < dimensions.size(); ++second) {
      if (joint.size() + dimensions[first].size() * dimensions[second].size() > 12) return {};
      for (const auto& a : dimensions[first])
        for (const auto& b : dimensions[second]) joint.push_back(merged(a, b));
    }
  return joint;
}

/// Only a search of the chosen BTL's own parameters is sure to leave the choice of components alone.
Config pinned_for(const MpiPath& path, const std::vector<Dimension>& dimensions) {
  for (const auto& dimension : dimensions)
    for (const auto& choice : dimension)
      if (const std::string& name = choice.begin()->first;
          path.btl == "tcp" ? !name.starts_with("OMPI_MCA_btl_tcp_")
                            : !name.starts_with("OMPI_MCA_btl_vader_") && !name.starts_with("OMPI_MCA_btl_sm_"))
        return {};
  return open_mpi().pinned_choice(path);
}

}  // namespace

std::vector<Dimension> user_dimensions(Tuner& tuner) {
  for (const auto& [variable, value] : tuner.request.fixed) require_valid(tuner, variable, value);
  std::vector<Dimension> dimensions;
  for (const auto& text : tuner.request.parameters) {
    const auto equals = text.find('=');
    const Strings values = equals == std::string::npos ? Strings() : values_of(text.substr(equals + 1));
    const std::string name = text.substr(0, equals);
    if (values.empty() || !is_word(name))
      throw bad_input("--param '{}' is not NAME=V1,V2 or NAME=FROM:TO", printable(text));
    if (values.size() > 256)
      throw bad_input("--param {} has {} values, and the limit is 256; use a larger step", name, values.size());
    const std::string variable = is_fabric_variable(name) ? name : "OMPI_MCA_" + name;
    Dimension& dimension = dimensions.emplace_back();
    for (const auto& value : values) {
      require_valid(tuner, variable, value);
      if (!tuner.starts_at(variable, value)) dimension.push_back({{variable, value}});
    }
  }
  return dimensions;
}

void tune_user_parameters(Tuner& tuner, double until) {
  Strings hosts = tuner.hosts();
  hosts.resize(std::min<std::size_t>(hosts.size(), 2));
  const bool by_worker = tuner.request.command.empty();
  const auto path = by_worker ? tuner.inspect("param", tuner.shape(hosts, 2, tuner.best, 60)) : MpiPath();
  if (!path) return;
  std::vector<Dimension> dimensions = user_dimensions(tuner);
  const Dimension joint = joint_changes(dimensions);
  const Bench bench = by_worker
                          ? point_to_point_bench(tuner, "param", hosts, hosts.size() > 1 ? Span::network : Span::node,
                                                 pinned_for(*path, dimensions))
                          : command_bench(tuner, "param");
  tuner.run_stage("param", bench, dimensions, until);
  if (joint.empty() || tuner.stages.back().outcome != "defaults") return;
  const StageReport singly = tuner.stages.back();
  tuner.stages.pop_back();
  tuner.run_stage("param", bench, {joint}, until);
  StageReport& both = tuner.stages.back();
  both.launches += singly.launches;
  both.rejected.insert(both.rejected.end(), singly.rejected.begin(), singly.rejected.end());
}

}  // namespace ompitool
