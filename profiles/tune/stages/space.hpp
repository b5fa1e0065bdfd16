#pragma once

#include "libcore/mpi/mpi.hpp"
#include "profiles/evidence.hpp"
#include "profiles/tune/search/search.hpp"

namespace ompitool {

/// How many more bytes a rank uses for each byte that a value grows.
struct MemoryRule {
  /// A number, a variable, "local peers" or "remote peers".
  std::string copies;
  /// A variable that limits the copies, and one that holds the bytes of each unit where the value is a count.
  std::string at_most, each;
  std::string basis;

  OMPITOOL_FIELDS(copies, at_most, each, basis)
};

/// One entry of a file in profiles/spaces. docs/architecture.md explains the keys.
struct Tunable {
  /// They take each value together.
  Strings variables;
  Strings stages;
  Strings values;
  /// In place of values, those that this node has: "single copy".
  std::string values_from;
  /// Variables that must be at least as large, and grow with it.
  Strings raises;
  /// Settings that go with each value.
  StringMap along_with;
  /// UCX's transports, of which the job must use one; empty means any.
  Strings transports;
  /// It changes what the best threshold of rendezvous is, so the two are searched together.
  bool with_threshold = false;
  /// It matters only with two devices or more.
  bool needs_rails = false;
  MemoryRule memory;

  OMPITOOL_FIELDS(variables, stages, values, values_from, raises, along_with, transports, with_threshold, needs_rails,
                  memory)
};

/// What can be tuned here: the shipped entries for one MPI or library, less the variables that it does not have.
class SearchSpace {
 public:
  /// `names` are files in profiles/spaces, without their ending. One that is not there adds nothing.
  SearchSpace(const Strings& names, Variables& variables);

  /// In the order of the files, which is that of the likely gain.
  [[nodiscard]] std::vector<Tunable> tunables_for(const std::string& stage) const;
  /// One choice for each value. Those that change nothing, and the variables that the user has fixed, are left out.
  [[nodiscard]] Dimension choices_of(const Tunable& tunable, const Config& base, const Config& fixed) const;
  /// The config, with every variable raised that one of its settings needs raised.
  [[nodiscard]] Config completed(Config config) const;
  [[nodiscard]] MemoryCost memory_cost(const std::string& variable, const std::string& value, std::int64_t cores,
                                       std::size_t hosts) const;

 private:
  Variables& variables_;
  std::vector<Tunable> tunables_;
};

}  // namespace ompitool
