/* The memory that a job's ranks hold once each has talked to every other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "worker.h"

enum { LARGEST_BYTES = 1 << 18, SHORT_BYTES = 1024, NEAR_PEERS = 4, ROUNDS = 20, TALK = 7 };

/* Private pages and this rank's share of the shared ones, without those of programs and libraries; -1 if unknown. */
static long own_bytes(void) {
  FILE* file = fopen("/proc/self/smaps_rollup", "r");
  long kibibytes = -1;
  char line[128];
  while (file && fgets(line, sizeof line, file)) {
    if (strncmp(line, "Pss_Anon:", 9) == 0 || strncmp(line, "Pss_Shmem:", 10) == 0) {
      kibibytes = (kibibytes < 0 ? 0 : kibibytes) + strtol(strchr(line, ':') + 1, NULL, 10);
    }
  }

  if (file) {
    (void)fclose(file);
  }

  return kibibytes < 0 ? -1 : kibibytes * 1024;
}

/* Buffers for a peer are made only after several messages, and count only once they are touched.
 * Those for long messages are shared between the peers, so a few peers will do. */
static void talk_to_all(void) {
  char* out = allocate(LARGEST_BYTES);
  char* in = allocate(LARGEST_BYTES);
  for (int distance = 1; distance < ranks; ++distance) {
    const bool is_near = distance <= NEAR_PEERS;
    for (int bytes = 64; bytes <= (is_near ? LARGEST_BYTES : SHORT_BYTES); bytes *= 4) {
      for (int round = 0; round < ROUNDS; ++round) {
        MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + distance) % ranks, TALK, in, bytes, MPI_BYTE,
                     (rank + ranks - distance) % ranks, TALK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    }
  }

  free(out);
  free(in);
}

void measure_memory(void) {
  talk_to_all();
  largest(0);
  long bytes = own_bytes();
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  answer("\"bytes\":%ld", bytes);
}
