#pragma once

#include "libcore/params/registry.hpp"

// Parameters from the shipped data files.
namespace ompitool {

/// A parameter as the data files spell it.
struct CatalogueEntry {
  Parameter parameter{};
  /// The series of Open MPI that have it.
  Strings versions{};

  void visit_fields(auto& visit) {
    visit("name", parameter.name);
    visit("level", parameter.level);
    visit("framework", parameter.framework);
    visit("component", parameter.component);
    visit("type", parameter.type);
    visit("default", parameter.default_value);
    visit("help", parameter.help);
    visit("synonyms", parameter.synonyms);
    visit("deprecated", parameter.deprecated_names);
    visit("kind", parameter.presence);
    visit("replacement", parameter.replacement);
    visit("values", parameter.enumerators);
    visit("versions", versions);
  }
};

/// The `parameters` of an installed data file.
Registry read_catalogue(const std::string& file, const std::string& space);
/// The tunables of ompitool's own transports.
Registry own_registry();

}  // namespace ompitool
