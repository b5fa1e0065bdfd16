/* The bytes that each host sends for a collective. They show which algorithm has run, however noisy the timings are. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "worker.h"

enum { BYTES_IN_ALL = 1 << 21, FEWEST_CALLS = 2, MOST_CALLS = 64, SENT = 8 };

static double sum_of_counters(const char* pattern) {
  glob_t found;
  double sum = 0;
  if (glob(pattern, 0, NULL, &found) != 0) {
    return 0;
  }

  for (size_t index = 0; index < found.gl_pathc; ++index) {
    FILE* file = fopen(found.gl_pathv[index], "r");
    char text[32];
    if (file && fgets(text, sizeof text, file)) {
      sum += strtod(text, NULL);
    }
    if (file) {
      (void)fclose(file);
    }
  }

  globfree(&found);
  return sum;
}

/* An adapter counts in words of four bytes. */
static double bytes_sent(void) {
  return sum_of_counters("/sys/class/net/*/statistics/tx_bytes") -
         sum_of_counters("/sys/class/net/lo/statistics/tx_bytes") +
         4 * sum_of_counters("/sys/class/infiniband/*/ports/*/counters/port_xmit_data");
}

/* traffic KIND BYTES */
void measure_traffic(void) {
  const char* kind = next_word();
  const long bytes = next_number();
  const long fits = BYTES_IN_ALL / (bytes + 1) + FEWEST_CALLS;

  /* The first call connects. Once every rank has passed largest(), all that came before has arrived. */
  repeat_collective(kind, bytes, 1);
  largest(0);
  double sent = -bytes_sent();
  largest(0);
  repeat_collective(kind, bytes, fits < MOST_CALLS ? fits : MOST_CALLS);
  largest(0);
  sent += bytes_sent();

  if (rank != 0) {
    MPI_Send(&sent, 1, MPI_DOUBLE, 0, SENT, MPI_COMM_WORLD);
    return;
  }

  answer("\"sent\":[%.0f", sent);
  for (int from = 1; from < ranks; ++from) {
    MPI_Recv(&sent, 1, MPI_DOUBLE, from, SENT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    answer(",%.0f", sent);
  }

  answer("]");
}
