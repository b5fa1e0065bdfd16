#pragma once

#include <rdma/fabric.h>

#include "libcore/base/handle.hpp"
#include "libcore/base/library.hpp"
#include "libcore/params/parameter.hpp"

namespace ompitool {

using FabricInfo = Owned<fi_info>;

/// libfabric, loaded on demand. Use it only in a helper: its providers hang, crash and take over signals.
class Libfabric {
  SharedLibrary library;

 public:
  /// The first call decides which file is loaded; empty means the system's.
  static const Libfabric& load(const std::string& path = "");

  [[nodiscard]] FabricInfo new_hints() const;
  /// Null where nothing matches.
  [[nodiscard]] FabricInfo query(const fi_info* hints, std::uint32_t api = FI_VERSION(1, 9),
                                 std::uint64_t flags = 0) const;
  [[nodiscard]] std::string version() const;
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::string text(const void* data, fi_type type) const { return tostr_(data, type); }
  [[nodiscard]] std::vector<Parameter> parameters() const;
  /// Throws an Error that names the call if the status is negative.
  void check(long status, const char* call) const;

  OMPITOOL_IMPORT(fi_, getinfo, "FABRIC_1.3");
  OMPITOOL_IMPORT(fi_, freeinfo, "FABRIC_1.3");
  OMPITOOL_IMPORT(fi_, dupinfo, "FABRIC_1.3");
  OMPITOOL_IMPORT(fi_, fabric, "FABRIC_1.1");
  OMPITOOL_IMPORT(fi_, tostr);
  OMPITOOL_IMPORT(fi_, version);
  OMPITOOL_IMPORT(fi_, getparams);
  OMPITOOL_IMPORT(fi_, freeparams);
  const char* (*strerror_)(int) = library.symbol<const char*(int)>("fi_strerror");

 private:
  explicit Libfabric(const std::string& path) : library(path.empty() ? "libfabric.so.1" : path, "libfabric1") {}
};

template <typename Object>
void close_fabric_object(Object* object) {
  fi_close(&object->fid);
}

inline std::string or_empty(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace ompitool
