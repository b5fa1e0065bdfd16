#include "api/arguments.hpp"
#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/fabric/inquiry.hpp"
#include "libcore/host/collectors.hpp"
#include "libcore/params/configuration.hpp"
#include "libcore/params/installed.hpp"
#include "transports/verification.hpp"

namespace ompitool {
namespace {

struct ProviderLists {
  std::string include, exclude;
};

/// Removes what Open MPI's lists drop, and says how to admit each.
Findings apply_lists(std::vector<ProviderEntry>& providers, const ProviderLists& lists) {
  Strings dropped;
  std::erase_if(providers, [&](const ProviderEntry& entry) {
    if (open_mpi_admits(entry.provider.name, lists.include, lists.exclude)) return false;
    add_unique(dropped, entry.provider.name);
    return true;
  });
  Findings findings;
  for (const auto& name : dropped)
    findings.push_back(
        fixed_by({"provider.excluded", providers.empty() && findings.empty() ? Severity::error : Severity::info,
                  fmt::format("{} meets Open MPI's needs, but its {} list drops it", name,
                              lists.include.empty() ? "exclude" : "include"),
                  lists.include.empty() ? "mtl_ofi_provider_exclude = " + lists.exclude
                                        : "mtl_ofi_provider_include = " + lists.include,
                  ""},
                 {{"OMPI_MCA_mtl_ofi_provider_include", name}}));
  return findings;
}

Json run_dump_providers(const Arguments& arguments) {
  const double timeout = arguments.seconds("timeout", 15);
  ProviderQuery query{arguments.text("provider"), arguments.list("caps"), arguments.text("ep-type")};
  const std::string wanted_mpi = arguments.given("for") ? arguments.choice("for", {"openmpi", "mpich"}) : "";
  auto mpi = wanted_mpi.empty() && !arguments.given("mpi") ? std::nullopt : find_mpi(arguments.text("mpi"));
  if (mpi && !wanted_mpi.empty() && mpi->kind != wanted_mpi) {
    if (arguments.given("mpi"))
      throw bad_input("--mpi names {}, which is not what --for asks for", mpi_title(mpi->kind, mpi->version));
    mpi.reset();
  }
  query.mpi = wanted_mpi != "openmpi" ? wanted_mpi : mpi ? series_of(mpi->version) : "5.0";
  validate(query);
  const std::string library = mpi ? libfabric_of(*mpi, true, timeout) : "";
  const FabricInquiry inquiry{library, query, arguments.flag("verbose")};
  ProviderListing listing = list_providers(inquiry, timeout);
  std::vector<ProviderEntry>& providers = listing.providers;
  Findings findings;
  if (providers.empty()) {
    findings.push_back(explain_no_provider(inquiry, timeout));
  } else if (wanted_mpi == "openmpi") {
    Registries registries(mpi, timeout, mpi ? "" : query.mpi);
    const Configuration configuration = Configuration::live(registries.get("ompi"), current_environment());
    findings = apply_lists(providers, {configuration.value_of("opal_common_ofi_provider_include"),
                                       configuration.value_of("opal_common_ofi_provider_exclude")});
  }
  for (std::size_t index = 0; !wanted_mpi.empty() && index < providers.size(); ++index)
    providers[index].rank = index + 1;
  if (arguments.flag("verify")) {
    ProviderVerifier verifier(library, timeout, arguments.progress());
    for (auto& entry : providers) entry.proof = verifier.verify(entry.provider);
    for (const auto& failure : verifier.failures()) findings.push_back(failure.finding);
  }
  return {{"conditions", {{"libfabric", listing.version}, {"library", listing.path}, {"for", wanted_mpi}}},
          {"providers", providers},
          {"findings", findings}};
}

}  // namespace

Report dump_providers(const Options& options) {
  return Arguments::perform(options, "dump-providers", "provider caps ep-type for verify verbose", run_dump_providers);
}

}  // namespace ompitool
