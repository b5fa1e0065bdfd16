/* A bare cache-line ping-pong between the first rank and the last. No MPI setting can change it,
 * so it shows whether two launches ran under the same conditions. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "worker.h"

enum { PAGE = 4096, ROUNDS = 2000 };

void name_kernel(char* name, size_t size) {
  const int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY);
  const ssize_t length = fd < 0 ? -1 : read(fd, name, size / 2);
  if (fd >= 0) {
    close(fd);
  }
  if (length <= 0 || readlink("/proc/self/ns/pid", name + length, size / 2 - 1) < 0) {
    gethostname(name, size - 1);
  }
}

static atomic_long* map_shared_page(void) {
  struct {
    char kernel[128], path[64];
  } mine = {{0}, {0}}, first;
  const int peer = rank == 0 ? ranks - 1 : 0;
  int fd = rank == 0 ? memfd_create("ompitool", 0) : -1, mapped = 0, peer_mapped = 0;
  name_kernel(mine.kernel, sizeof mine.kernel);
  (void)snprintf(mine.path, sizeof mine.path, "/proc/%d/fd/%d", getpid(), fd);
  if (rank == 0 && ftruncate(fd, PAGE) != 0) {
    mine.path[0] = '\0';
  }

  MPI_Sendrecv(&mine, sizeof mine, MPI_BYTE, peer, 4, &first, sizeof first, MPI_BYTE, peer, 4, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  if (rank != 0 && mine.kernel[0] && strcmp(first.kernel, mine.kernel) == 0) {
    fd = open(first.path, O_RDWR);
  }

  void* page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  mapped = page != MAP_FAILED;
  MPI_Sendrecv(&mapped, 1, MPI_INT, peer, 4, &peer_mapped, 1, MPI_INT, peer, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (fd >= 0) {
    close(fd);
  }

  return mapped && peer_mapped ? page : NULL;
}

void measure_cache_line(void) {
  static atomic_long* turn;
  static long count;
  if (rank != 0 && rank != ranks - 1) {
    return;
  }
  if (!turn) {
    turn = map_shared_page();
  }
  if (!turn) {
    return;
  }

  static double samples[ROUNDS / 100];
  for (int batch = 0; batch < ROUNDS / 100; ++batch) {
    const double start = MPI_Wtime();
    for (int i = 0; i < 100; ++i, count += 2) {
      const long mine = count + (rank != 0);
      /* Sleeping lets two ranks on one CPU finish. */
      for (long spins = 0; atomic_load_explicit(turn, memory_order_acquire) != mine; ++spins) {
        if (spins > 100000) {
          usleep(1);
        }
      }

      atomic_store_explicit(turn, mine + 1, memory_order_release);
    }

    samples[batch] = (MPI_Wtime() - start) * 1e6 / 200;
  }

  sort_samples(samples, ROUNDS / 100);
  answer("\"microseconds\":%g", samples[ROUNDS / 200]);
}
