#include "api/operation.hpp"
#include "libcore/base/error.hpp"
#include "libcore/fabric/inquiry.hpp"
#include "libcore/mpis/registries.hpp"
#include "transports/verification.hpp"

namespace ompitool {
namespace {

NotChecked gaps_in(const std::vector<ProviderEntry>& providers, const Arguments& arguments) {
  NotChecked gaps;
  if (arguments.flag("verify")) {
    gaps.push_back({"transfers to other nodes", "both ends were on this one"});
    const auto is_skipped = [](const ProviderEntry& entry) { return entry.proof.outcome == Proof::skipped; };
    if (std::any_of(providers.begin(), providers.end(), is_skipped)) {
      gaps.push_back({"datagram endpoints", "only reliable ones are tried"});
    }
  } else {
    gaps.push_back({"whether a provider can carry data", "they were only listed; pass --verify"});
  }

  if (std::getenv("FI_PROVIDER") != nullptr) {
    gaps.push_back({"the providers that FI_PROVIDER hides", "it is set in this shell"});
  }

  return gaps;
}

Answer run_dump_providers(const Arguments& arguments) {
  const double timeout = arguments.timeout(15);
  ProviderQuery query{arguments.text("provider"), arguments.all("caps"), arguments.text("ep-type")};
  const std::string wanted_mpi = arguments.text("for");
  const Mpi* wanted = wanted_mpi.empty() ? nullptr : &mpi_named(wanted_mpi);
  auto mpi = wanted == nullptr && !arguments.given("mpi") ? std::nullopt : find_mpi(arguments.text("mpi"));
  if (mpi && wanted != nullptr && mpi->kind != wanted) {
    if (arguments.given("mpi")) {
      throw bad_input("--mpi names {}, which is not what --for asks for", mpi->title());
    }

    mpi.reset();
  }

  if (wanted != nullptr) {
    query.mpi = wanted->provider_needs(mpi ? mpi->version : "");
  }

  validate(query);
  const std::string library = mpi ? mpi->library("libfabric.so", timeout) : "";
  const FabricInquiry inquiry{library, query, arguments.flag("verbose")};
  ProviderListing listing = list_providers(inquiry, timeout);
  std::vector<ProviderEntry>& providers = listing.providers;
  Findings findings;
  if (providers.empty()) {
    findings.push_back(explain_no_provider(inquiry, timeout));
  } else if (wanted != nullptr) {
    Registries registries(mpi, timeout, mpi ? nullptr : &all_series().back());
    findings = wanted->drop_unwanted_providers(providers, registries.own());
  }

  for (std::size_t index = 0; !wanted_mpi.empty() && index < providers.size(); ++index) {
    providers[index].rank = index + 1;
  }

  if (arguments.flag("verify")) {
    ProviderVerifier verifier(library, timeout, arguments.progress());
    for (auto& entry : providers) {
      entry.proof = verifier.verify(entry.provider);
    }

    for (const auto& failure : verifier.failures()) {
      findings.push_back(failure.finding);
    }
  }

  return {{{"conditions", {{"libfabric", listing.version}, {"library", listing.path}, {"for", wanted_mpi}}},
           {"providers", providers}},
          findings,
          gaps_in(providers, arguments)};
}

}  // namespace

CommandSpec dump_providers_command() {
  using enum OptionType;
  return {.path = "dump-providers",
          .summary = "List libfabric's providers, and say why one is missing",
          .description = "FI_PROVIDER filters the list as it does for any program.",
          .options = {{"provider,p", text, "PROVIDER", "Only this provider"},
                      {"caps", list, "LIST", "Only those with these capabilities, such as tagged,rma"},
                      {"ep-type", text, "", "Only this endpoint type", "", {"rdm", "msg", "dgram"}},
                      {"for", choice, "", "Apply that MPI's hints and lists, and rank what remains", "",
                       names_of_known_mpis()},
                      {"verify", flag, "", "Prove each provider with a checked transfer"},
                      {"verbose,v", flag, "", "Show every attribute"}},
          .examples = {"ompitool dump-providers", "ompitool dump-providers --for openmpi --verify",
                       "ompitool dump-providers -p verbs -v"},
          .gives_findings = true,
          .operation = dump_providers};
}

Report dump_providers(const Options& options) {
  return perform("dump-providers", options, run_dump_providers);
}

}  // namespace ompitool
