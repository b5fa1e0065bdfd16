#include <rdma/fi_domain.h>

#include <cstring>

#include "libcore/base/units.hpp"
#include "libcore/fabric/libfabric.hpp"
#include "libcore/fabric/libverbs.hpp"
#include "libcore/host/collectors.hpp"

namespace ompitool {
namespace {

void open_domain(const Libfabric& library, const std::string& provider) {
  const FabricInfo hints = library.new_hints();
  hints->fabric_attr->prov_name = strdup(provider.c_str());
  hints->mode = ~std::uint64_t{0};
  hints->domain_attr->mr_mode = ~3;
  const FabricInfo info = library.query(hints.get());
  if (!info) return;
  fid_fabric* fabric = nullptr;
  library.check(library.fabric_(info->fabric_attr, &fabric, nullptr), "fi_fabric");
  const Owned<fid_fabric> fabric_owner(fabric, close_fabric_object<fid_fabric>);
  fid_domain* domain = nullptr;
  library.check(fi_domain(fabric, info.get(), &domain, nullptr), "fi_domain");
  close_fabric_object(domain);
}

std::string try_registration(const Libverbs& verbs, ibv_device* device) {
  const Owned<ibv_context> context(verbs.open_device_(device), verbs.close_device_);
  if (!context) return "ibv_open_device: " + system_reason();
  const Owned<ibv_pd> domain(verbs.alloc_pd_(context.get()), verbs.dealloc_pd_);
  if (!domain) return "ibv_alloc_pd: " + system_reason();
  std::vector<char> memory(9 * MiB);  // just past systemd's default limit
  const Owned<ibv_mr> region(verbs.reg_mr_(domain.get(), memory.data(), memory.size(), IBV_ACCESS_LOCAL_WRITE),
                             verbs.dereg_mr_);
  return region ? "" : "ibv_reg_mr of 9 MiB: " + system_reason();
}

}  // namespace

FabricLibrary collect_libfabric(const std::string& path, const std::string& mpi_hints) {
  FabricLibrary facts;
  try {
    const Libfabric& library = Libfabric::load(path);
    facts.path = library.path();
    facts.version = library.version();
    facts.providers = find_providers(library, {});
    if (!mpi_hints.empty()) facts.for_mpi = find_providers(library, {.mpi = mpi_hints});
  } catch (const Error& error) {
    facts.problem = error.what();
  }
  // These two are listed even where a job could not open them.
  for (const char* provider : {"cxi", "efa"}) {
    try {
      if (find_by(facts.providers, &Provider::name, provider) != nullptr) open_domain(Libfabric::load(), provider);
    } catch (const Error& error) {
      facts.domain_errors[provider] = error.what();
    }
  }
  return facts;
}

StringMap try_verbs_devices() {
  const Libverbs verbs;
  int count = 0;
  const Owned<ibv_device*> devices(verbs.get_device_list_(&count), verbs.free_device_list_);
  StringMap results;
  for (int index = 0; devices && index < count; ++index) {
    ibv_device* device = devices.get()[index];
    // The limit is the process's, so a few devices tell as much as hundreds of virtual functions.
    results[device->name] = index < 8 ? try_registration(verbs, device) : "";
  }
  return results;
}

}  // namespace ompitool
