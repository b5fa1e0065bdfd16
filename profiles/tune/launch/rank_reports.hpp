#pragma once

#include "libcore/base/files.hpp"
#include "profiles/tune/records/application.hpp"

// What the tracer in libcore/mpi/tracer writes for each rank, and the picture that all of them give.
namespace ompitool {

/// Like calls of one rank. See `struct Call` in tracer.h.
struct Tally {
  std::string name;
  std::uint64_t count = 0;
  double nanoseconds = 0;
  /// -1 for calls that move no data of their own.
  int size_class = -1;
  std::uint64_t bytes = 0;
  int ranks = 0, peer = -1, far_peer = -1;
  bool crosses = false;

  OMPITOOL_FIELDS(name, count, nanoseconds, size_class, bytes, ranks, peer, far_peer, crosses)
};

struct RankReport {
  int schema = 0, rank = 0, ranks = 0;
  double nanoseconds = 0, mpi_nanoseconds = 0;
  std::string host{}, program{};
  StringMap variables{};
  /// It lists its calls. In a large job, only some ranks do.
  bool is_detailed = true;
  std::vector<Tally> calls{};

  OMPITOOL_FIELDS(schema, rank, ranks, nanoseconds, mpi_nanoseconds, host, program, variables, is_detailed, calls)
};
using RankReports = std::vector<RankReport>;

/// Throws Error if the text is no report.
RankReport parse_rank_report(std::string_view text);
/// From MPI_Init to MPI_Finalize on the first rank, summed over the jobs that the command has started.
double seconds_of(const RankReports& reports);
/// Of the jobs of one size: those that took the most time. There must be a report.
TracedRun summarise_ranks(RankReports reports);

}  // namespace ompitool
