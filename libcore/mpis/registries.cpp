#include "libcore/mpis/registries.hpp"

#include "libcore/base/error.hpp"
#include "libcore/fabric/inquiry.hpp"
#include "libcore/mpis/openmpi/knowledge.hpp"
#include "libcore/params/catalogue.hpp"
#include "libcore/params/registry_cache.hpp"
#include "libcore/ucx/variables.hpp"

namespace ompitool {

Registry Registries::load(const std::string& space) const {
  if (space == "ompitool") {
    return own_registry();
  }

  if (space == "libfabric") {
    return cached_registry(space, {"/etc/ld.so.cache"}, [&] {
      return Registry{.parameters = list_libfabric_parameters(timeout_), .exhaustive = false};
    });
  }

  if (space == "ucx") {
    return list_ucx_variables(mpi_ ? mpi_->library("libucp.so", timeout_) : "", timeout_);
  }
  if (space == "ompi" && target_ != nullptr) {
    return catalogued_registry(*target_);
  }
  if (mpi_ && has(mpi_->kind->namespaces(), space)) {
    return mpi_->kind->list_parameters(space, &*mpi_, timeout_);
  }

  for (const Mpi* kind : known_mpis()) {
    if (has(kind->namespaces(), space)) {
      return kind->list_parameters(space, nullptr, timeout_);
    }
  }

  throw unavailable("nothing lists the {} parameters", space);
}

std::string Registries::own_namespace() const {
  const Strings spaces = mpi_ && target_ == nullptr ? mpi_->kind->namespaces() : Strings();
  return spaces.empty() ? "ompi" : spaces[0];
}

const Series* Registries::series() {
  if (target_ != nullptr) {
    return target_;
  }

  const Series* series = mpi_ ? series_of(*mpi_) : nullptr;

  // An installation without its wrappers' files tells its version only through ompi_info.
  return series != nullptr && mpi_->version.empty() ? &series_of(get("ompi").version) : series;
}

const Registry& Registries::get(const std::string& space) {
  if (const auto found = loaded_.find(space); found != loaded_.end()) {
    return found->second;
  }

  const Namespace& identity = namespace_named(space);
  Registry registry = load(space);
  registry.space = identity;
  registry.build_index();
  return loaded_[space] = std::move(registry);
}

const Registry* Registries::try_get(const std::string& space) {
  if (has(missing_, space)) {
    return nullptr;
  }

  try {
    return &get(space);
  } catch (const Error& error) {
    rethrow_if_interrupted(error);
    missing_.push_back(space);
    return nullptr;
  }
}

const Registry& Registries::other_series() {
  if (!loaded_.contains("other")) {
    loaded_["other"] = catalogued_registry(neighbour_of(series_of(get("ompi").version)));
  }

  return loaded_["other"];
}

void Registries::rename(const std::string& env_prefix, const std::string& cmdline_id) {
  get("ompi");
  Registry& registry = loaded_["ompi"];
  if (!env_prefix.empty()) {
    registry.space.env_prefix = env_prefix;
  }
  if (!cmdline_id.empty()) {
    registry.space.cmdline_id = cmdline_id;
  }
}

}  // namespace ompitool
