#pragma once

#include <dlfcn.h>

#include <string>

#include "libcore/base/error.hpp"

namespace ompitool {

/// A library loaded on demand. It stays loaded: fabric libraries leave threads and handlers behind.
class SharedLibrary {
 public:
  SharedLibrary(std::string name, const char* package)
      : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW | RTLD_NODELETE)) {
    if (handle_ == nullptr) {
      throw unavailable("cannot load {}; install {}", dlerror(), package);
    }
  }

  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;
  ~SharedLibrary() { dlclose(handle_); }

  /// A version pins the ABI that our headers describe.
  template <typename Function>
  Function* symbol(const char* name, const char* version = nullptr) const {
    void* address = version != nullptr ? dlvsym(handle_, name, version) : dlsym(handle_, name);
    if (address == nullptr) {
      throw unavailable("{} has no {}; it is too old", name_, name);
    }

    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
};

}  // namespace ompitool

/// Declares a member that calls `prefix##name` in the member `library`, with the type from the real header.
#define OMPITOOL_IMPORT(prefix, name, ...) \
  decltype(&::prefix##name) name##_ = library.symbol<decltype(::prefix##name)>(#prefix #name __VA_OPT__(, ) __VA_ARGS__)
