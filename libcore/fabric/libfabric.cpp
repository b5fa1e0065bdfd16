#include "libcore/fabric/libfabric.hpp"

#include <rdma/fi_errno.h>

#include <span>

#include "libcore/base/files.hpp"

namespace ompitool {

const Libfabric& Libfabric::load(const std::string& path) {
  // Without these, Debian's build installs crash handlers that write files into the current folder.
  setenv("IPATH_NO_BACKTRACE", "1", 0);
  setenv("HFI_NO_BACKTRACE", "1", 0);
  static const Libfabric instance(path);
  return instance;
}

FabricInfo Libfabric::new_hints() const {
  return {dupinfo_(nullptr), freeinfo_};
}

FabricInfo Libfabric::query(const fi_info* hints, std::uint32_t api, std::uint64_t flags) const {
  fi_info* list = nullptr;
  const int status = getinfo_(std::min(api, version_()), nullptr, nullptr, flags, hints, &list);
  if (status != -FI_ENODATA) {
    check(status, "fi_getinfo");
  }

  return {status == 0 ? list : nullptr, freeinfo_};
}

std::string Libfabric::version() const {
  return fmt::format("{}.{}", FI_MAJOR(version_()), FI_MINOR(version_()));
}

std::string Libfabric::path() const {
  Dl_info place{};
  dladdr(reinterpret_cast<void*>(version_), &place);
  return resolved(place.dli_fname);
}

std::vector<Parameter> Libfabric::parameters() const {
  fi_param* list = nullptr;
  int count = 0;
  check(getparams_(&list, &count), "fi_getparams");
  const Owned<fi_param> owner(list, freeparams_);
  std::vector<Parameter> parameters;
  for (const fi_param& item : std::span(list, static_cast<std::size_t>(count))) {
    static const std::map<fi_param_type, std::string> types = {
        {FI_PARAM_INT, "int"}, {FI_PARAM_BOOL, "bool"}, {FI_PARAM_SIZE_T, "size_t"}};
    parameters.push_back({.name = item.name,
                          .framework = lower(split(item.name, "_").at(1)),
                          .type = types.contains(item.type) ? types.at(item.type) : "string",
                          .help = or_empty(item.help_string)});
  }

  return parameters;
}

void Libfabric::check(long status, const char* call) const {
  if (status < 0) {
    throw unavailable("{} failed: {}", call, strerror_(static_cast<int>(-status)));
  }
}

}  // namespace ompitool
