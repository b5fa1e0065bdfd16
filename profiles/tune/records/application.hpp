#pragma once

#include "libcore/base/fields.hpp"
#include "libcore/base/text.hpp"

namespace ompitool {

/// All calls of one function, as the mean of the ranks.
struct CallTotal {
  /// "MPI_Allreduce"
  std::string name;
  double count = 0;
  /// Sent by these calls. A collective counts as in a rule: over all ranks where each has a block.
  double bytes = 0;
  double seconds = 0;

  OMPITOOL_FIELDS(name, count, bytes, seconds)
};

/// The calls of one function that move about as much data between as many ranks, as the mean of the ranks.
struct CallClass {
  std::string name;
  /// The mean of one call.
  std::uint64_t bytes = 0;
  /// Of the communicator; 2 for a message.
  int ranks = 0;
  bool leaves_node = false;
  /// A message that is sent while a receive is pending.
  bool crosses = false;
  double count = 0;
  double seconds = 0;

  OMPITOOL_FIELDS(name, bytes, ranks, leaves_node, crosses, count, seconds)
};

/// What one run of an application does in MPI.
struct Trace {
  /// Why there is no trace. Everything else is then empty.
  std::string not_traced{};
  std::string program{};
  int ranks = 0;
  /// In the order of their first ranks.
  Strings hosts{};
  /// From MPI_Init to MPI_Finalize.
  double seconds = 0;
  /// The part of that in MPI: the mean of the ranks, and that of the rank which computes longest.
  double mpi_share = 0, least_mpi_share = 0;
  /// The factor by which the run would be faster if MPI took no time at all.
  double most_gain = 1;
  /// The most ranks that one rank sends messages to.
  std::size_t peers_on_node = 0, peers_off_node = 0;
  /// The most time first.
  std::vector<CallTotal> calls{};
  std::vector<CallClass> sizes{};

  OMPITOOL_FIELDS(not_traced, program, ranks, hosts, seconds, mpi_share, least_mpi_share, most_gain, peers_on_node,
                  peers_off_node, calls, sizes)
};

/// The first run of a command.
struct TracedRun {
  Trace trace{};
  /// One, or two if the command fails with the tracer.
  std::size_t runs = 0;
  /// With the launcher's start-up.
  double wall_seconds = 0;
  /// The settings that the first rank had.
  StringMap variables{};
  /// What the trace leaves out, for the list of what was not examined.
  Named<std::string> gaps{};

  OMPITOOL_FIELDS(trace, runs, wall_seconds, variables, gaps)
};

/// What tune did with the user's command.
struct ApplicationReport {
  std::string command{};
  std::size_t runs = 0;
  /// Of all the settings that were kept, from the confirming runs alone; 1 if none was.
  double gain = 1;
  Trace trace{};

  void visit_fields(auto& visit) {
    visit("command", command);
    visit("runs", runs);
    visit("gain", gain);
    trace.visit_fields(visit);
  }
};

}  // namespace ompitool
