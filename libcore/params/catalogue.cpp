#include "libcore/params/catalogue.hpp"

#include "libcore/base/data_files.hpp"

namespace ompitool {
namespace {

struct Catalogue {
  std::vector<CatalogueEntry> parameters;

  OMPITOOL_FIELDS(parameters)
};

}  // namespace

Registry read_catalogue(const std::string& file, const std::string& space) {
  Registry registry{.space = namespace_named(space)};
  for (const auto& entry : load_data<Catalogue>(file).parameters) {
    registry.parameters.push_back(entry.parameter);
  }

  registry.build_index();
  return registry;
}

Registry own_registry() {
  return read_catalogue("params/ompitool.yaml", "ompitool");
}

}  // namespace ompitool
