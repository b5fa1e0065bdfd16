#include "libcore/base/error.hpp"
#include "libcore/mpi/compile.hpp"
#include "libcore/mpi/job.hpp"

namespace ompitool {

Worker Worker::prepare(const MpiInstallation& mpi, const std::string& prebuilt) {
  if (!prebuilt.empty()) {
    const auto program = find_program(has(prebuilt, '/') ? prebuilt : "./" + prebuilt);
    if (!program) {
      throw bad_input("--worker {} is not a program; check the path", prebuilt);
    }

    return {mpi, *program};
  }

  // Some wrappers leave finding the library to a module, which remote shells have not loaded.
  Strings flags;
  if (mpi.prefix() != "/usr") {
    flags.push_back("-Wl,-rpath," + (mpi.prefix() / "lib").string());
  }

  const std::string way_out =
      fmt::format(", or build {}/worker/*.c elsewhere and pass --worker", data_folder().string());
  return {mpi, compile_for(mpi, "worker", flags, way_out)};
}

}  // namespace ompitool
