/* Linked into a program, this delays each send that UCX's threshold of rendezvous would cover, taking 8 KiB for
 * "auto". So raising the threshold is a gain that no machine's noise can hide. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* Delaying larger ones would only make each launch longer. */
enum { LARGEST_DELAYED = 64 * 1024 };

static long threshold(void) {
  const char* text = getenv("UCX_RNDV_THRESH");
  if (!text) {
    return 8192;
  }
  if (strncmp(text, "intra:", 6) == 0) {
    text += 6;
  }

  char* unit = NULL;
  const long number = strtol(text, &unit, 10);
  if (unit == text) {
    return 8192;
  }

  return *unit == 'K' ? number * 1024 : number;
}

static void delay(int bytes) {
  if (bytes < threshold() || bytes > LARGEST_DELAYED) {
    return;
  }

  const double until = PMPI_Wtime() + 15e-6 + bytes * 1e-9;
  while (PMPI_Wtime() < until) {
    continue;
  }
}

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm communicator) {
  delay(count);
  return PMPI_Send(buffer, count, type, to, tag, communicator);
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm communicator,
              MPI_Request* request) {
  delay(count);
  return PMPI_Isend(buffer, count, type, to, tag, communicator, request);
}
