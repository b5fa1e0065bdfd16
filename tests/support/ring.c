/* A small application with known calls. Usage: ring ROUNDS BYTES MICROSECONDS_OF_WORK [STATUS]
 * With slow_rendezvous.c linked in, it has something to gain. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  static char out[1 << 20], in[1 << 20];
  const int rounds = atoi(argv[1]), bytes = atoi(argv[2]), work = atoi(argv[3]);
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  MPI_Comm reversed;
  MPI_Request persistent[2];
  MPI_Status statuses[2];
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  const int own = ranks - 1 - rank, next = (own + 1) % ranks, previous = (own + ranks - 1) % ranks;
  MPI_Recv_init(in, 24, MPI_BYTE, previous, 1, reversed, &persistent[0]);
  MPI_Send_init(out, 24, MPI_BYTE, next, 1, reversed, &persistent[1]);
  MPI_Startall(2, persistent);
  MPI_Waitall(2, persistent, statuses);

  for (int round = 0; round < rounds; ++round) {
    MPI_Request receiving;
    MPI_Irecv(in, bytes, MPI_BYTE, previous, 0, reversed, &receiving);
    MPI_Send(out, bytes, MPI_BYTE, next, 0, reversed);
    MPI_Wait(&receiving, MPI_STATUS_IGNORE);
    if (work > 0) {
      usleep((unsigned)work);
    }
  }

  double sums[3] = {0};
  MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("ring has done %d rounds\n", rounds);
  }

  MPI_Finalize();
  return argc > 4 ? atoi(argv[4]) : 0;
}
