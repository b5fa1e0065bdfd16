#include "libcore/mpi/installation.hpp"

#include "libcore/base/process.hpp"
#include "libcore/mpi/mpi.hpp"

namespace ompitool {

fs::path MpiInstallation::program(const std::string& name) const {
  // Debian keeps several MPIs in one folder and tells them apart by a suffix.
  for (const auto& folder : {mpirun.parent_path(), resolved(mpirun).parent_path()}) {
    for (const auto& file : {name + "." + kind->name(), name}) {
      if (const auto found = find_program(folder / file)) {
        return *found;
      }
    }
  }

  return {};
}

fs::path MpiInstallation::prefix() const {
  return resolved(mpirun).parent_path().parent_path();
}

std::string MpiInstallation::title() const {
  return kind->title_of(version);
}

std::string MpiInstallation::library(const std::string& name, double timeout, bool with_library_path) const {
  if (const fs::path bundled = kind->bundled_library(*this, name); !bundled.empty()) {
    return resolved(bundled);
  }

  return linked_library(kind->user_of_library(*this, name), {name}, timeout, with_library_path);
}

std::string linked_library(const fs::path& object, const Strings& names, double timeout, bool with_library_path) {
  if (object.empty() || !find_program("ldd")) {
    return "";
  }

  Command command{{"ldd", object}};
  if (!with_library_path) {
    command.environment.erase("LD_LIBRARY_PATH");
  }

  for (const auto& line : lines_of(run(command, timeout).output)) {
    const Strings words = split(line, " \t");
    for (const auto& name : names) {
      if (words.size() > 2 && words[0].starts_with(name) && words[2].starts_with('/')) {
        return resolved(words[2]);
      }
    }
  }

  return "";
}

std::string version_after(const fs::path& file, const std::string& marker) {
  return between(try_read(file, 1U << 20U).value_or(""), marker, "\"\n");
}

}  // namespace ompitool
