#include "libcore/host/snapshot.hpp"

#include "libcore/params/registry.hpp"

namespace ompitool {

bool Adapter::active() const {
  return ports.empty() ? !uses_verbs()
                       : std::any_of(ports.begin(), ports.end(), [](const Port& port) { return port.active(); });
}

bool Adapter::uses_verbs() const {
  return fabric != Fabric::slingshot && fabric != Fabric::ugni && fabric != Fabric::portals;
}

bool Snapshot::built(const std::string& framework, const std::string& component) const {
  return mpi && lists_component(mpi->components, framework, component);
}

const Setting* Snapshot::setting(const std::string& name) const {
  return mpi ? find_by(mpi->parameters, &Setting::name, name) : nullptr;
}

std::string Snapshot::parameter(const std::string& name) const {
  const Setting* found = setting(name);
  return found != nullptr ? found->value : "";
}

}  // namespace ompitool
