/* Times one collective under one algorithm, and checks its result. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "worker.h"

enum Kind {
  ALLREDUCE,
  BCAST,
  REDUCE,
  ALLGATHER,
  ALLGATHERV,
  ALLTOALL,
  ALLTOALLV,
  GATHER,
  SCATTER,
  REDUCE_SCATTER,
  BARRIER,
  KINDS
};
static const char* const kind_names[KINDS] = {"allreduce",  "bcast",          "reduce",    "allgather",
                                              "allgatherv", "alltoall",       "alltoallv", "gather",
                                              "scatter",    "reduce_scatter", "barrier"};

struct Collective {
  enum Kind kind;
  int total, block; /* elements in all, and for each rank */
  unsigned *in, *out;
  int *counts, *places;
  MPI_Comm comm;
  int rank, ranks; /* in that communicator */
};

static unsigned element(int owner, int index) {
  return (unsigned)owner * 2654435761U + (unsigned)index * 40503U + 1U;
}

static int call(const struct Collective* c) {
  switch (c->kind) {
    case ALLREDUCE:
      return MPI_Allreduce(c->in, c->out, c->total, MPI_UNSIGNED, MPI_SUM, c->comm);
    case BCAST:
      return MPI_Bcast(c->rank == 0 ? c->in : c->out, c->total, MPI_UNSIGNED, 0, c->comm);
    case REDUCE:
      return MPI_Reduce(c->in, c->out, c->total, MPI_UNSIGNED, MPI_SUM, 0, c->comm);
    case ALLGATHER:
      return MPI_Allgather(c->in, c->block, MPI_UNSIGNED, c->out, c->block, MPI_UNSIGNED, c->comm);
    case ALLTOALL:
      return MPI_Alltoall(c->in, c->block, MPI_UNSIGNED, c->out, c->block, MPI_UNSIGNED, c->comm);
    case ALLGATHERV:
      return MPI_Allgatherv(c->in, c->block, MPI_UNSIGNED, c->out, c->counts, c->places, MPI_UNSIGNED, c->comm);
    case ALLTOALLV:
      return MPI_Alltoallv(c->in, c->counts, c->places, MPI_UNSIGNED, c->out, c->counts, c->places, MPI_UNSIGNED,
                           c->comm);
    case GATHER:
      return MPI_Gather(c->in, c->block, MPI_UNSIGNED, c->out, c->block, MPI_UNSIGNED, 0, c->comm);
    case SCATTER:
      return MPI_Scatter(c->in, c->block, MPI_UNSIGNED, c->out, c->block, MPI_UNSIGNED, 0, c->comm);
    case REDUCE_SCATTER:
      return MPI_Reduce_scatter(c->in, c->out, c->counts, MPI_UNSIGNED, MPI_SUM, c->comm);
    default:
      return MPI_Barrier(c->comm);
  }
}

static unsigned expected(const struct Collective* c, int i) {
  unsigned sum = 0;
  switch (c->kind) {
    case BCAST:
      return element(0, i);
    case ALLGATHER:
    case ALLGATHERV:
    case GATHER:
      return element(i / c->block, i % c->block);
    case ALLTOALL:
    case ALLTOALLV:
      return element(i / c->block, c->rank * c->block + i % c->block);
    case SCATTER:
      return element(0, c->rank * c->block + i);
    default:
      for (int owner = 0; owner < c->ranks; ++owner) {
        sum += element(owner, c->kind == REDUCE_SCATTER ? c->rank * c->block + i : i);
      }

      return sum;
  }
}

static bool result_is_right(const struct Collective* c) {
  int count = c->kind == SCATTER || c->kind == REDUCE_SCATTER ? c->block : c->total;
  if (c->kind == BARRIER || (c->rank == 0 ? c->kind == BCAST : c->kind == REDUCE || c->kind == GATHER)) {
    count = 0;
  }

  for (int i = 0; i < count; ++i) {
    if (c->out[i] != expected(c, i)) {
      return false;
    }
  }

  return true;
}

/* Nonblocking collectives come from another component, which no rule on trial touches. */
double largest(double value) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return value;
}

/* Seconds for one call on the slowest rank. Calls are kept apart, or a rooted collective would pipeline. */
static double time_calls(const struct Collective* c, long count) {
  double spent = 0;
  for (long i = 0; i < count; ++i) {
    if (c->kind != BARRIER || i == 0) {
      largest(0);
    }

    const double start = MPI_Wtime();
    call(c);
    spent += MPI_Wtime() - start;
  }

  return largest(spent) / (double)count;
}

static void prepare(struct Collective* c, const char* kind, MPI_Comm comm, long bytes) {
  *c = (struct Collective){.kind = ALLREDUCE, .comm = comm};
  while (c->kind < BARRIER && strcmp(kind, kind_names[c->kind]) != 0) {
    ++c->kind;
  }

  MPI_Comm_rank(comm, &c->rank);
  MPI_Comm_size(comm, &c->ranks);
  c->counts = allocate(sizeof(int) * (size_t)c->ranks);
  c->places = allocate(sizeof(int) * (size_t)c->ranks);

  /* Bytes are counted as Open MPI's rules count them: over all ranks where each has a block. */
  const int parts = c->kind >= ALLGATHER ? c->ranks : 1;
  c->block = (int)((bytes + 4L * parts - 1) / (4L * parts));
  c->total = c->block * parts;
  c->in = allocate(sizeof(unsigned) * (size_t)c->total);
  c->out = allocate(sizeof(unsigned) * (size_t)c->total);
  for (int i = 0; i < c->total; ++i) {
    c->in[i] = element(c->rank, i);
  }

  for (int i = 0; i < c->ranks; ++i) {
    c->counts[i] = c->block;
    c->places[i] = i * c->block;
  }
}

static void release(const struct Collective* c) {
  free(c->in);
  free(c->out);
  free(c->counts);
  free(c->places);
}

void repeat_collective(const char* kind, long bytes, long count) {
  struct Collective collective;
  prepare(&collective, kind, MPI_COMM_WORLD, bytes);
  for (long i = 0; i < count; ++i) {
    call(&collective);
  }

  release(&collective);
}

void time_collective(const char* kind, MPI_Comm comm, long bytes, double seconds) {
  struct Collective collective, *c = &collective;
  prepare(c, kind, comm, bytes);
  const double start = MPI_Wtime();
  if (largest(call(c) != MPI_SUCCESS) > 0) {
    answer("\"refused\"");
  } else {
    double once = largest(MPI_Wtime() - start);
    if (largest(!result_is_right(c)) > 0) {
      answer("\"wrong result\"");
    } else {
      if (once < seconds) {
        once = time_calls(c, 2);
      }

      const double fits = seconds / once;
      answer("%g", 1e6 * (seconds > 0 ? time_calls(c, fits > 500 ? 500 : (long)fits + 1) : once));
    }
  }

  release(c);
}

static int force(const char* kind, const char* suffix, long value) {
  char name[96];
  (void)snprintf(name, sizeof name, "coll_tuned_%s_algorithm%s", kind, suffix);
  return write_variable(name, (int)value);
}

/* collective KIND ALGORITHM FANOUT SEGMENT MICROSECONDS BYTES...; a negative algorithm changes nothing. */
void measure_collective(void) {
  const char* kind = next_word();
  const long algorithm = next_number(), fanout = next_number(), segment = next_number();
  const double seconds = (double)next_number() * 1e-6;
  MPI_Comm comm = MPI_COMM_WORLD;
  if (algorithm >= 0) {
    if (largest(!force(kind, "", algorithm)) > 0) {
      answer("\"error\":\"this MPI does not let a running job change coll_tuned_%s_algorithm\"", kind);
      return;
    }

    force(kind, "_segmentsize", segment);
    force(kind, "_chain_fanout", fanout);
    force(kind, "_tree_fanout", fanout);
    /* The tuned component reads its parameters when a communicator is made. */
    MPI_Info hints;
    MPI_Info_create(&hints);
    /* han would take the call before the forced algorithm. */
    if (algorithm > 0) {
      MPI_Info_set(hints, "ompi_comm_coll_preference", "^han");
    }

    MPI_Comm_dup_with_info(MPI_COMM_WORLD, hints, &comm);
    MPI_Info_free(&hints);
    force(kind, "", 0);
  }

  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const char* separator = "";
  answer("\"microseconds\":[");
  for (long bytes = next_number(); bytes >= 0; bytes = next_number(), separator = ",") {
    answer("%s", separator);
    time_collective(kind, comm, bytes, seconds);
  }

  answer("]");
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  if (algorithm >= 0) {
    MPI_Comm_free(&comm);
  }
}
