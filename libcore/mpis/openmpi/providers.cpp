// Which of libfabric's providers Open MPI takes.
#include <fmt/format.h>

#include "libcore/mpis/openmpi/open_mpi.hpp"

namespace ompitool {

bool open_mpi_admits(const std::string& provider, const std::string& include, const std::string& exclude) {
  const Strings entries = split(lower(include.empty() ? exclude : include));
  const bool listed = std::any_of(entries.begin(), entries.end(),
                                  [&](const std::string& entry) { return lower(provider).starts_with(entry); });
  return listed != include.empty();
}

ProviderNeeds OpenMpi::provider_needs(const std::string& version) const {
  const Series& series = version.empty() ? all_series().back() : series_of(version);
  return {.capabilities = series.provider_capabilities,
          .is_demanding = true,
          .api_minor = series.libfabric_api_minor,
          .order = ProviderOrder::efa_first};
}

Findings OpenMpi::drop_unwanted_providers(std::vector<ProviderEntry>& providers, const RegistrySource& own) const {
  const Configuration configuration = Configuration::live(own(), current_environment());
  const std::string include = configuration.value_of("opal_common_ofi_provider_include");
  const std::string exclude = configuration.value_of("opal_common_ofi_provider_exclude");
  Strings dropped;
  std::erase_if(providers, [&](const ProviderEntry& entry) {
    if (open_mpi_admits(entry.provider.name, include, exclude)) {
      return false;
    }

    add_unique(dropped, entry.provider.name);
    return true;
  });

  const std::string list = include.empty() ? "exclude" : "include";
  Findings findings;
  for (const auto& name : dropped) {
    const Finding finding{"provider.excluded", providers.empty() && findings.empty() ? Severity::error : Severity::info,
                          fmt::format("{} meets Open MPI's needs, but its {} list drops it", name, list),
                          fmt::format("mtl_ofi_provider_{} = {}", list, include.empty() ? exclude : include), ""};
    findings.push_back(fixed_by(finding, {{"OMPI_MCA_mtl_ofi_provider_include", name}}));
  }

  return findings;
}

}  // namespace ompitool
