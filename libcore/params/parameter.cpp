#include "libcore/params/parameter.hpp"

#include "libcore/base/error.hpp"

namespace ompitool {

std::string Namespace::variable_for(const std::string& parameter) const {
  return dialect == Dialect::mca ? env_prefix + parameter : parameter;
}

std::optional<std::string> Namespace::parameter_for(const std::string& variable) const {
  if (variable.starts_with(env_prefix)) {
    return dialect == Dialect::mca ? variable.substr(env_prefix.size()) : variable;
  }
  if (dialect == Dialect::mpich && (variable.starts_with("MPICH_") || variable.starts_with("MPIR_PARAM_"))) {
    return variable;
  }

  return std::nullopt;
}

const std::vector<Namespace>& known_namespaces() {
  static const std::vector<Namespace> spaces = {
      {"ompi", "OMPI_MCA_", "mca"},
      {"prte", "PRTE_MCA_", "prtemca"},
      {"pmix", "PMIX_MCA_", "pmixmca"},
      {"ompitool", "OMPITOOL_MCA_", "mca"},
      {"mpich", "MPIR_CVAR_", "", Dialect::mpich},
      {"intelmpi", "I_MPI_", "", Dialect::libfabric},
      {"libfabric", "FI_", "", Dialect::libfabric},
      {"ucx", "UCX_", "", Dialect::ucx},
  };
  return spaces;
}

const Namespace& namespace_named(const std::string& name) {
  if (const auto* space = find_by(known_namespaces(), &Namespace::name, name)) {
    return *space;
  }

  Strings names;
  for (const auto& space : known_namespaces()) {
    names.push_back(space.name);
  }

  throw bad_input("unknown namespace '{}'; choose from {}", name, join(names));
}

const Namespace* namespace_of_variable(const std::string& variable) {
  for (const auto& space : known_namespaces()) {
    if (space.parameter_for(variable)) {
      return &space;
    }
  }

  return nullptr;
}

}  // namespace ompitool
