/* The tracer: a library that is preloaded into the user's job, and counts its calls of MPI.
 *
 * Launchers, shells and ssh load it too, so it is linked with no MPI: it looks up every symbol when it needs it.
 * It writes only into the folder that OMPITOOL_TRACE names. For each rank, that holds NAME.started from MPI_Init until
 * MPI_Finalize returns, and NAME.json from when MPI_Finalize is called. */
#ifndef OMPITOOL_TRACER_H
#define OMPITOOL_TRACER_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

/* Open MPI's handles are addresses inside its library, which Python loads long after us. */
#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)find_global(#global))
#endif

/* The MPI's own function of this name. */
#define REAL(function) ((__typeof__(function)*)find_next(#function))
#define EXPORTED __attribute__((visibility("default")))

/* One call, as it is counted. Ranks are those of MPI_COMM_WORLD, and -1 where there is none. */
struct Call {
  const char* name;
  double seconds;
  /* -1 for a call that moves no data of its own. */
  long bytes;
  int ranks;
  /* The receiver; or for a collective the next member and the farthest, which tell whether it leaves the node. */
  int peer, far_peer;
  /* A send while a receive is pending, as in a halo exchange. */
  bool crosses;
};

/* Between MPI_Init and MPI_Finalize, unless the run is only timed. */
extern bool is_counting;
/* Within a call that is being counted, whose own calls are not. */
extern _Thread_local bool is_inside __attribute__((tls_model("initial-exec")));

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* symbols.c */
void* find_next(const char* name);
void* find_global(const char* name);
/* Whether the MPI in this process has another binary interface than the one we were built for. */
bool is_foreign_mpi(void);

/* peers.c */
void start_following_communicators(void);
/* These fill in the ranks of a call. False for one between two groups, whose arguments mean other things. */
bool place_message(struct Call* call, MPI_Comm comm, int receiver);
bool place_collective(struct Call* call, MPI_Comm comm);
long bytes_of(long count, MPI_Datatype type);

/* tally.c */
void tally(const struct Call* call);
/* A persistent request is described once, and counted each time it starts. */
void remember_request(MPI_Request request, const struct Call* call);
void recall_request(MPI_Request request, struct Call* call);
double seconds_in_mpi(void);
void write_tallies(FILE* file);

#endif
