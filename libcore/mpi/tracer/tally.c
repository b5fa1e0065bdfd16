/* Sums of like calls: the same function and peers, and a size within the same half of an octave. */
#include <pthread.h>
#include <stdint.h>

#include "tracer.h"

enum { SLOTS = 1 << 14, MOST_DETAILED = SLOTS / 2, REQUEST_SLOTS = 1 << 12, REQUEST_PROBES = 8 };

static struct Sum {
  /* Its bytes and seconds are the totals. */
  struct Call call;
  int size_class;
  long count;
} sums[SLOTS];
static int slots_used;
static double total_seconds;

static struct Request {
  MPI_Request handle;
  struct Call call;
} requests[REQUEST_SLOTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A class ends at a power of two or halfway to the next, where protocols tend to change. */
static int size_class_of(long bytes) {
  if (bytes <= 8) {
    return bytes < 0 ? -1 : 0;
  }

  const int octave = 63 - __builtin_clzl((unsigned long)bytes - 1);
  return 2 * octave + (int)(((bytes - 1) >> (octave - 1)) & 1);
}

static size_t scrambled(uint64_t value) {
  return (size_t)((value * 0x9E3779B97F4A7C15U) >> 40);
}

/* The slot of calls like this one, or else the free one that they would get. */
static struct Sum* slot_for(const struct Call* call, int size_class) {
  const uint64_t mixed = (uintptr_t)call->name + 7919U * (uint64_t)size_class + 1000003U * (uint64_t)call->peer;
  for (size_t index = scrambled(mixed);; ++index) {
    struct Sum* sum = &sums[index % SLOTS];
    const struct Call* known = &sum->call;
    if (sum->count == 0 ||
        (known->name == call->name && sum->size_class == size_class && known->ranks == call->ranks &&
         known->peer == call->peer && known->far_peer == call->far_peer && known->crosses == call->crosses)) {
      return sum;
    }
  }
}

void tally(const struct Call* call) {
  struct Call counted = *call;
  int size_class = size_class_of(call->bytes);
  pthread_mutex_lock(&lock);
  struct Sum* sum = slot_for(&counted, size_class);

  /* A full table still takes the count and the time, in one slot for each function. */
  if (sum->count == 0 && slots_used >= MOST_DETAILED) {
    counted = (struct Call){call->name, call->seconds, -1, 0, -1, -1, false};
    size_class = -1;
    sum = slot_for(&counted, size_class);
  }

  if (sum->count++ == 0) {
    ++slots_used;
    sum->call = counted;
    sum->size_class = size_class;
  } else {
    sum->call.seconds += counted.seconds;
    sum->call.bytes += counted.bytes;
  }

  total_seconds += counted.seconds;
  pthread_mutex_unlock(&lock);
}

/* Its slot, or else a free one nearby, or else one that it may take over. */
static struct Request* request_slot(MPI_Request handle) {
  const size_t first = scrambled((uintptr_t)handle);
  for (size_t index = first; index < first + REQUEST_PROBES; ++index) {
    struct Request* slot = &requests[index % REQUEST_SLOTS];
    if (!slot->call.name || slot->handle == handle) {
      return slot;
    }
  }

  return &requests[first % REQUEST_SLOTS];
}

void remember_request(MPI_Request request, const struct Call* call) {
  pthread_mutex_lock(&lock);
  *request_slot(request) = (struct Request){request, *call};
  pthread_mutex_unlock(&lock);
}

void recall_request(MPI_Request request, struct Call* call) {
  pthread_mutex_lock(&lock);
  const struct Request* slot = request_slot(request);
  if (slot->call.name && slot->handle == request) {
    *call = (struct Call){call->name, call->seconds, slot->call.bytes, slot->call.ranks, slot->call.peer, -1, true};
  }

  pthread_mutex_unlock(&lock);
}

double seconds_in_mpi(void) {
  return total_seconds;
}

/* Times are whole nanoseconds, because the program's locale may write a comma for the point. */
void write_tallies(FILE* file) {
  const char* separator = "";
  for (const struct Sum* sum = sums; sum < sums + SLOTS; ++sum) {
    const struct Call* call = &sum->call;
    if (sum->count == 0) {
      continue;
    }

    (void)fprintf(file,
                  "%s{\"name\":\"%s\",\"count\":%ld,\"nanoseconds\":%.0f,\"size_class\":%d,\"bytes\":%ld,\"ranks\":%d,"
                  "\"peer\":%d,\"far_peer\":%d,\"crosses\":%s}",
                  separator, call->name, sum->count, 1e9 * call->seconds, sum->size_class,
                  call->bytes < 0 ? 0 : call->bytes, call->ranks, call->peer, call->far_peer,
                  call->crosses ? "true" : "false");
    separator = ",\n";
  }
}
