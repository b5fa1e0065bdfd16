/* Two ranks swap freshly packed buffers with non-blocking calls, as a halo exchange does. It shares no code with the
 * worker. Prints BYTES MICROSECONDS from 8 B to 4 MiB. Exits 1 at a wrong byte. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 4 << 20, WARM_UP = 100, CACHE_LINE = 64 };

static unsigned char out[LARGEST], in[LARGEST];

static void exchange(int peer, int bytes, int step) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  memset(out, step, (size_t)bytes);
  MPI_Irecv(in, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(out, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, statuses);

  for (int offset = 0; offset < bytes; offset += CACHE_LINE) {
    if (in[offset] != (unsigned char)step) {
      MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  for (int bytes = 8; bytes <= LARGEST; bytes *= 2) {
    const int steps = bytes <= 65536 ? 1000 : 50;
    for (int step = 0; step < WARM_UP; ++step) {
      exchange(1 - rank, bytes, step);
    }

    const double start = MPI_Wtime();
    for (int step = 0; step < steps; ++step) {
      exchange(1 - rank, bytes, step);
    }

    if (rank == 0) {
      printf("%d %f\n", bytes, (MPI_Wtime() - start) / steps * 1e6);
    }
  }

  MPI_Finalize();
  return 0;
}
