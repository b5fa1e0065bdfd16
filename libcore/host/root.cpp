#include "libcore/host/root.hpp"

#include <unistd.h>

#include <deque>

#include "libcore/base/error.hpp"

namespace ompitool {

fs::path Root::locate(const std::string& path) const {
  if (is_live()) {
    return path;
  }

  const Strings parts = split(path, "/");
  std::deque<std::string> pending(parts.begin(), parts.end());
  fs::path place = folder_;
  for (int links = 0; !pending.empty();) {
    const std::string part = std::move(pending.front());
    pending.pop_front();
    if (part == ".." && place != folder_) {
      place = place.parent_path();
    }
    if (part == ".." || part == ".") {
      continue;
    }

    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(place / part, not_a_link);
    if (not_a_link) {
      place /= part;
      continue;
    }

    if (++links > 40) {
      return {};
    }
    if (target.is_absolute()) {
      place = folder_;
    }

    const Strings more = split(target.string(), "/");
    pending.insert(pending.begin(), more.begin(), more.end());
  }

  return place;
}

std::string Root::read(const std::string& path) {
  const auto text = try_read(locate(path), 1U << 20U);
  if (!text && errno != ENOENT) {
    unreadable.push_back({path, system_reason()});
  }
  if (text && trim(*text).empty()) {
    unreadable.push_back({path, "the file is empty"});
  }

  return std::string(trim(text.value_or("")));
}

std::string Root::read_optional(const std::string& path) const {
  return std::string(trim(try_read(locate(path), 1U << 20U).value_or("")));
}

std::optional<int> Root::number(const std::string& path, int base) const {
  const auto value = to_integer(read_optional(path), base);
  return value && *value >= 0 && *value <= std::numeric_limits<int>::max() ? std::optional(static_cast<int>(*value))
                                                                           : std::nullopt;
}

bool Root::exists(const std::string& path) const {
  return path_exists(locate(path));
}

Strings Root::list(const std::string& path) const {
  return list_folder(locate(path));
}

std::string Root::link_name(const std::string& path) const {
  std::error_code error;
  return fs::read_symlink(locate(fs::path(path).parent_path()) / fs::path(path).filename(), error).filename();
}

std::string Root::device_state(const std::string& path) const {
  if (!exists(path)) {
    return exists("/dev/null") ? "missing" : "";
  }

  return !is_live() || access(path.c_str(), R_OK | W_OK) == 0 ? "ok" : "denied";
}

}  // namespace ompitool
