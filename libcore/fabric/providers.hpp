#pragma once

#include "libcore/base/fields.hpp"
#include "libcore/base/text.hpp"

struct fi_info;

namespace ompitool {

class Libfabric;

/// Every provider that a release of libfabric from 1.17 on has had.
inline const Strings upstream_providers = split(
    "bgq cxi efa gni lnx lpp net ofi_mrail ofi_rxd ofi_rxm opx psm psm2 psm3 rstream shm sm2 sockets tcp ucx udp usnic "
    "verbs",
    " ");

struct Provider {
  /// As fi_info prints it: "verbs;ofi_rxm".
  std::string name;
  std::string domain;
  std::string type;

  bool operator==(const Provider&) const = default;

  OMPITOOL_FIELDS(name, domain, type)
};

/// What a real transfer showed of a provider.
enum class Proof { skipped, ok, failed };
constexpr auto enum_names(Proof /*any*/) {
  return std::array{"skipped", "ok", "failed"};
}

/// How a provider fared in a checked transfer; empty if none was asked for.
struct ProviderProof {
  std::optional<Proof> outcome{};
  /// The domain that was tried: loopback stands in for a software provider's own.
  std::string domain{};

  void visit_fields(auto& visit) {
    visit("verified", outcome, IfEmpty::omit);
    visit("verified_on", domain, IfEmpty::omit);
  }
};

/// One entry of libfabric's list, with its attributes.
struct ProviderEntry {
  Provider provider{};
  std::string fabric{}, version{}, protocol{}, address{};
  Strings caps{}, mode{}, mr_mode{};
  std::uint64_t inject_size = 0, max_msg_size = 0;
  /// All of them, as fi_info -v prints them; only on request.
  std::string attributes{};
  /// From 1, in the order that an MPI prefers; 0 if no MPI was named.
  std::size_t rank = 0;
  ProviderProof proof{};

  void visit_fields(auto& visit) {
    provider.visit_fields(visit);
    visit_in_order(visit, split("fabric,version,protocol,address,caps,mode,mr_mode,inject_size,max_msg_size"), fabric,
                   version, protocol, address, caps, mode, mr_mode, inject_size, max_msg_size);
    visit("attributes", attributes, IfEmpty::omit);
    visit("rank", rank, IfEmpty::omit);
    proof.visit_fields(visit);
  }
};

/// A node's libfabric.
struct FabricLibrary {
  std::string path, version;
  /// Why it could not be loaded.
  std::string problem;
  std::vector<Provider> providers;
  /// Those that meet this MPI's hints, in its order of preference.
  std::vector<Provider> for_mpi;
  /// By provider, why a trial fi_domain failed.
  StringMap domain_errors;

  OMPITOOL_FIELDS(path, version, problem, providers, for_mpi, domain_errors)
};

/// How an MPI reorders libfabric's list.
enum class ProviderOrder { unchanged, efa_first, hardware_first };
constexpr auto enum_names(ProviderOrder /*any*/) {
  return std::array{"unchanged", "efa first", "hardware first"};
}

/// What an MPI asks of a provider, besides reliable datagrams in the order of sending.
struct ProviderNeeds {
  Strings capabilities{};
  /// Data in completions, resource management, and buffers that need no registration.
  bool is_demanding = false;
  /// It asks for version 1.N of the interface.
  unsigned api_minor = 17;
  ProviderOrder order = ProviderOrder::unchanged;

  OMPITOOL_FIELDS(capabilities, is_demanding, api_minor, order)
};

struct ProviderQuery {
  std::string name{};
  Strings capabilities{};
  /// msg, rdm or dgram.
  std::string endpoint{};
  /// An MPI's, to add to the above.
  std::optional<ProviderNeeds> mpi{};

  OMPITOOL_FIELDS(name, capabilities, endpoint, mpi)
};

/// Refuses an unknown capability or endpoint type without loading anything.
void validate(const ProviderQuery& query);
/// Distinct matches, in the order that the MPI, or else libfabric, prefers them.
std::vector<Provider> find_providers(const Libfabric& fabric, const ProviderQuery& query);
/// Every match with its attributes.
std::vector<ProviderEntry> describe_providers(const Libfabric& fabric, const ProviderQuery& query, bool verbose);
/// The providers compiled in, whether or not their hardware is here. FI_PROVIDER hides some of them.
Strings built_providers(const Libfabric& fabric);
/// The parts of the query that must go for something to match.
Strings blocking_hints(const Libfabric& fabric, const ProviderQuery& query);
/// "verbs" for "verbs;ofi_rxm".
std::string core_provider(const std::string& name);
/// Providers that need no special hardware.
bool is_software_provider(const std::string& name);

}  // namespace ompitool
