#include <sys/utsname.h>

#include "libcore/base/error.hpp"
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

  const fs::path compiler = mpi.program("mpicc"), folder = data_folder() / "worker";
  if (compiler.empty()) {
    throw unavailable(
        "there is no mpicc beside {}; install the MPI's development package (libopenmpi-dev), or build {}/*.c "
        "elsewhere and pass --worker",
        mpi.mpirun.string(), folder.string());
  }

  std::vector<fs::path> inputs = {compiler, resolved(mpi.mpirun)};
  Command command{{compiler, "-O2", "-std=gnu11"}};
  for (const auto& name : list_folder(folder)) {
    inputs.push_back(folder / name);
    if (name.ends_with(".c")) {
      command.arguments.push_back(folder / name);
    }
  }

  utsname system{};
  uname(&system);
  const fs::path program =
      cache_folder() / fmt::format("worker-{}-{}", mpi.kind->name(), cache_key(inputs, mpi.version + system.machine));
  if (path_exists(program)) {
    return {mpi, program};
  }

  std::error_code error;
  fs::create_directories(cache_folder(), error);
  if (access(cache_folder().c_str(), W_OK) != 0) {
    throw unavailable("cannot keep the MPI worker in {}: {}; set XDG_CACHE_HOME to a folder that all nodes see",
                      cache_folder().string(), system_reason());
  }

  fs::path temporary = program.string() + "." + random_token();
  const Owned<fs::path> remove_leftover(&temporary, [](const fs::path* path) { unlink(path->c_str()); });
  append(command.arguments, {"-o", temporary});

  // Some wrappers leave finding the library to a module, which remote shells have not loaded.
  if (mpi.prefix() != "/usr") {
    command.arguments.push_back("-Wl,-rpath," + (mpi.prefix() / "lib").string());
  }

  const Outcome outcome = run(command, 120);

  // Wrappers often name a compiler that is not installed where they run.
  command.environment["OMPI_CC"] = command.environment["MPICH_CC"] = find_program("cc") ? "cc" : "gcc";
  if (!outcome.ok() && !run(command, 120).ok()) {
    throw unavailable("{} {}; install a C compiler and the MPI's headers, or pass --worker", compiler.string(),
                      outcome.describe());
  }

  fs::rename(temporary, program);
  return {mpi, program};
}

}  // namespace ompitool
