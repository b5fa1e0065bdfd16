/* Loading, MPI_Init and MPI_Finalize, and the report of a rank. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tracer.h"

/* Of a larger job, only about this many ranks report their calls. */
enum { SCHEMA = 1, MOST_DETAILED_RANKS = 256, HOST_BYTES = 64 };

bool is_counting;
_Thread_local bool is_inside __attribute__((tls_model("initial-exec")));

static char host[HOST_BYTES];
static int rank = -1, ranks;
static double started;
/* The settings that the rank was given, as the members of a JSON object. MPI_Init adds some of its own. */
static char* variables;

/* This process's file in the folder. */
static const char* own_path(const char* ending) {
  static char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s-%d-%d.%s", getenv("OMPITOOL_TRACE"), host, rank, (int)getpid(), ending);
  return path;
}

static void leave_note(const char* ending) {
  gethostname(host, sizeof host - 1);
  FILE* note = fopen(own_path(ending), "w");
  if (note) {
    (void)fclose(note);
  }
}

static void write_text(FILE* file, const char* text, size_t length) {
  (void)fputc('"', file);
  for (const unsigned char* byte = (const unsigned char*)text; length-- > 0; ++byte) {
    (void)fprintf(file, *byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\' ? "\\u%04x" : "%c", *byte);
  }

  (void)fputc('"', file);
}

static void note_variables(void) {
  static const char* const prefixes[] = {"OMPI_MCA_", "UCX_", "UCC_", "FI_", "MPIR_CVAR_", "I_MPI_", "MVP_", "MV2_"};
  size_t length = 0;
  FILE* text = open_memstream(&variables, &length);
  const char* separator = "";
  for (char** entry = environ; text && *entry; ++entry) {
    const char* equals = strchr(*entry, '=');
    for (size_t index = 0; equals && index < sizeof prefixes / sizeof *prefixes; ++index) {
      if (strncmp(*entry, prefixes[index], strlen(prefixes[index])) == 0) {
        (void)fputs(separator, text);
        write_text(text, *entry, (size_t)(equals - *entry));
        (void)fputc(':', text);
        write_text(text, equals + 1, strlen(equals + 1));
        separator = ",";
      }
    }
  }

  if (text) {
    (void)fclose(text);
  }
}

/* Our functions would garble the handles of another MPI, so such a program starts again without us. */
__attribute__((constructor)) static void step_aside_if_foreign(int count, char** arguments) {
  (void)count;
  const char* preloaded = getenv("LD_PRELOAD");
  if (!preloaded || !getenv("OMPITOOL_TRACE") || !is_foreign_mpi()) {
    return;
  }

  leave_note("foreign");
  const char* others = strchr(preloaded, ':');
  setenv("LD_PRELOAD", others ? others + 1 : "", 1);
  unsetenv("OMPITOOL_TRACE");
  execv("/proc/self/exe", arguments);
}

/* False for an MPI_Init within another, or one that we must leave alone. */
static bool before_start(void) {
  if (is_inside || !getenv("OMPITOOL_TRACE")) {
    return false;
  }

  if (is_foreign_mpi()) {
    leave_note("foreign");
    return false;
  }

  note_variables();
  is_inside = true;
  return true;
}

static int after_start(bool is_ours, int result) {
  if (!is_ours) {
    return result;
  }

  if (result == MPI_SUCCESS) {
    REAL(PMPI_Comm_rank)(MPI_COMM_WORLD, &rank);
    REAL(PMPI_Comm_size)(MPI_COMM_WORLD, &ranks);
    leave_note("started");
    is_counting = !getenv("OMPITOOL_TRACE_TIME_ONLY");
    if (is_counting) {
      start_following_communicators();
    }
  }

  is_inside = false;
  started = now();
  return result;
}

static void write_report(double seconds) {
  char unfinished[PATH_MAX];
  (void)snprintf(unfinished, sizeof unfinished, "%s", own_path("part"));
  FILE* file = fopen(unfinished, "w");
  if (!file) {
    return;
  }

  /* An odd stride does not pick the same place on every node. */
  const bool is_detailed = rank % ((ranks / MOST_DETAILED_RANKS) | 1) == 0;
  (void)fprintf(file, "{\"schema\":%d,\"rank\":%d,\"ranks\":%d,\"nanoseconds\":%.0f,\"mpi_nanoseconds\":%.0f,\"host\":",
                SCHEMA, rank, ranks, 1e9 * seconds, 1e9 * seconds_in_mpi());
  write_text(file, host, strlen(host));
  (void)fputs(",\"program\":", file);
  write_text(file, program_invocation_short_name, strlen(program_invocation_short_name));
  (void)fprintf(file, ",\"variables\":{%s},\"is_detailed\":%s,\"calls\":[\n", variables ? variables : "",
                is_detailed ? "true" : "false");
  if (is_detailed) {
    write_tallies(file);
  }

  (void)fputs("]}\n", file);
  if (fclose(file) == 0) {
    (void)rename(unfinished, own_path("json"));
  }
}

static int finalize(int (*next)(void)) {
  if (rank < 0 || is_inside || !getenv("OMPITOOL_TRACE")) {
    return next();
  }

  const double seconds = now() - started;
  is_counting = false;
  is_inside = true;

  /* Some MPIs hang from here on, and the figure that --metric wants may still be in the buffer. */
  (void)fflush(stdout);
  write_report(seconds);
  const int result = next();
  unlink(own_path("started"));
  return result;
}

#define LIFETIME(prefix)                                                                     \
  EXPORTED int prefix##_Init(int* argc, char*** argv) {                                      \
    const bool is_ours = before_start();                                                     \
    return after_start(is_ours, REAL(prefix##_Init)(argc, argv));                            \
  }                                                                                          \
  EXPORTED int prefix##_Init_thread(int* argc, char*** argv, int required, int* provided) {  \
    const bool is_ours = before_start();                                                     \
    return after_start(is_ours, REAL(prefix##_Init_thread)(argc, argv, required, provided)); \
  }                                                                                          \
  EXPORTED int prefix##_Finalize(void) {                                                     \
    return finalize(REAL(prefix##_Finalize));                                                \
  }

LIFETIME(MPI)
LIFETIME(PMPI)
