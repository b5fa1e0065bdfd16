/* An MPI program that shares no code with ompitool's worker: it checks and times collectives.
 * Usage: judge BYTES...   Prints: COLLECTIVE BYTES MICROSECONDS (the slowest rank's). Exits 1 at a wrong result. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 4 };

int main(int argc, char** argv) {
  const char* names[] = {"bcast", "allreduce", "reduce"};
  int rank = 0, ranks = 0, wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int argument = 1; argument < argc; ++argument) {
    const int count = (int)(strtol(argv[argument], NULL, 10) / (long)sizeof(int));
    int *in = calloc((size_t)count, sizeof(int)), *out = calloc((size_t)count, sizeof(int));
    for (int kind = 0; kind < 3; ++kind) {
      double spent = 0;
      for (int repeat = 0; repeat <= REPEATS; ++repeat) {
        for (int i = 0; i < count; ++i) {
          out[i] = in[i] = i % 1000 + rank;
        }

        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        if (kind == 0) {
          MPI_Bcast(out, count, MPI_INT, 0, MPI_COMM_WORLD);
        }
        if (kind == 1) {
          MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        }
        if (kind == 2) {
          MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
        }

        double slowest = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (repeat > 0) {
          spent += slowest;
        }

        for (int i = 0; i < count && (kind < 2 || rank == 0); ++i) {
          wrong |= out[i] != (kind == 0 ? i % 1000 : ranks * (i % 1000) + ranks * (ranks - 1) / 2);
        }
      }

      if (rank == 0) {
        printf("%s %s %f\n", names[kind], argv[argument], spent / REPEATS * 1e6);
      }
    }

    free(in);
    free(out);
  }

  if (rank == 0) {
    printf("ranks %d\n", ranks);
  }

  MPI_Finalize();
  return wrong;
}
