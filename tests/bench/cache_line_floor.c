/* The floor for shared memory: two processes on CPUs 0 and 1 pass a counter through one cache line
 * in each direction. Prints the mean one-way time in microseconds. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WARM_UP = 30000, ROUNDS = 300000 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

int main(void) {
  atomic_long* ping = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  atomic_long* pong = ping + 512;
  const int leads = fork() != 0;
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(leads ? 0 : 1, &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
  alarm(30);
  double start = 0;
  for (long round = 1; round <= WARM_UP + ROUNDS; ++round) {
    if (round == WARM_UP + 1) {
      start = now();
    }
    if (leads) {
      atomic_store_explicit(ping, round, memory_order_release);
    }

    while (atomic_load_explicit(leads ? pong : ping, memory_order_acquire) != round) {
    }

    if (!leads) {
      atomic_store_explicit(pong, round, memory_order_release);
    }
  }

  if (leads) {
    printf("%f\n", (now() - start) / ROUNDS / 2);
  }

  wait(NULL);
  return 0;
}
