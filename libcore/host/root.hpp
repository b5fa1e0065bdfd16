#pragma once

#include "libcore/base/files.hpp"
#include "libcore/host/snapshot.hpp"

namespace ompitool {

/// The one way in which collectors read files: this machine's, or a copy of another's.
class Root {
 public:
  explicit Root(const fs::path& folder = "/") : folder_(resolved(folder)) {}

  [[nodiscard]] bool is_live() const { return folder_ == "/"; }
  /// A file that is there but unreadable or empty is recorded as such.
  std::string read(const std::string& path);
  /// For attributes that the kernel refuses in normal states, such as the speed of a link that is down.
  [[nodiscard]] std::string read_optional(const std::string& path) const;
  [[nodiscard]] std::optional<int> number(const std::string& path, int base = 10) const;
  [[nodiscard]] bool exists(const std::string& path) const;
  [[nodiscard]] Strings list(const std::string& path) const;
  /// The last part of a link's target.
  [[nodiscard]] std::string link_name(const std::string& path) const;
  /// ok, missing or denied; empty in a copy that has no devices at all.
  [[nodiscard]] std::string device_state(const std::string& path) const;
  /// The path with its links followed, none of which can lead out of the root.
  [[nodiscard]] fs::path locate(const std::string& path) const;

  std::vector<Unreadable> unreadable;

 private:
  fs::path folder_;
};

}  // namespace ompitool
