#include "profiles/tune/launch/untraceable.hpp"

#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <fstream>

#include "libcore/base/environment.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/launch/user_command.hpp"

namespace ompitool {
namespace {

template <typename Part>
bool read_part(std::ifstream& file, std::uint64_t offset, Part& part) {
  return file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&part), sizeof part).good();
}

/// A binary that names no loader, which is what would read LD_PRELOAD.
bool is_static(const fs::path& program) {
  std::ifstream file(program, std::ios::binary);
  ElfW(Ehdr) header{};
  if (!read_part(file, 0, header) || !std::equal(header.e_ident, header.e_ident + SELFMAG, ELFMAG)) {
    return false;
  }

  for (unsigned index = 0; index < header.e_phnum; ++index) {
    ElfW(Phdr) segment{};
    if (!read_part(file, header.e_phoff + index * sizeof segment, segment) || segment.p_type == PT_INTERP) {
      return false;
    }
  }

  return true;
}

bool is_privileged(const fs::path& program) {
  struct stat status {};
  return stat(program.c_str(), &status) == 0 && ((status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
                                                 getxattr(program.c_str(), "security.capability", nullptr, 0) > 0);
}

/// Empty if nothing is wrong with it. A script calls many programs that do not matter, so those must mention MPI.
std::string obstacle_in(const fs::path& program, bool must_mention_mpi) {
  const std::string bytes = try_read(program, 256 * MiB).value_or("");
  const bool is_binary = bytes.starts_with(ELFMAG);
  const bool mentions_mpi = is_binary && (mentions(bytes, "MPI_Init") || mentions(bytes, "mpi_init"));
  if (must_mention_mpi && !mentions_mpi) {
    return "";
  }
  if (is_privileged(program)) {
    return program.string() + " is setuid, setgid or has capabilities, so the loader refuses to preload anything";
  }
  if (is_static(program)) {
    return program.string() + " is linked statically, so nothing can be preloaded";
  }
  if (mentions_mpi && !mentions(bytes, "libmpi") && !mentions(bytes, "libopen-") && !mentions(bytes, "libprrte") &&
      mentions(bytes, "PMPI_Init")) {
    return program.string() + " has its MPI linked statically, so its calls cannot be seen";
  }

  if (mentions_mpi && (mentions(bytes, "libmpi.so") || mentions(bytes, "libmpich.so"))) {
    return program.string() +
           " uses MPI, but no rank loaded the tracer; it may run in a container, or after LD_PRELOAD is "
           "set anew, or on nodes that do not see " +
           cache_folder().string();
  }

  return "";
}

}  // namespace

std::string why_no_trace(const Strings& command) {
  for (const auto& word : words_within(command)) {
    const auto program = find_program(word);
    if (std::string obstacle = program ? obstacle_in(*program, !has(command, word)) : ""; !obstacle.empty()) {
      return obstacle;
    }
  }

  return "it is not an MPI program: none of its processes called MPI_Init where we could see it";
}

}  // namespace ompitool
