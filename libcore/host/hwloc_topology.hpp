#pragma once

#include <hwloc.h>

#include <string>
#include <vector>

#include "libcore/base/handle.hpp"

namespace ompitool {

class HwlocTopology {
 public:
  /// `whole` adds I/O devices and the CPUs that we may not use. With a file, this machine is not consulted.
  explicit HwlocTopology(bool whole, const std::string& xml = "");

  [[nodiscard]] hwloc_topology_t get() const { return topology_.get(); }
  [[nodiscard]] std::vector<hwloc_obj_t> objects(hwloc_obj_type_t type) const;

 private:
  Owned<hwloc_topology> topology_;
};

}  // namespace ompitool
