/* Times calls as an application makes them: on every rank at once, with data that has just been written. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "worker.h"

enum { BATCHES = 5, MOST_ROUNDS = 2000, REPLAYED = 6 };

struct Exchange {
  const char* pattern;
  MPI_Comm pair;
  int own, bytes;
  unsigned char *out, *in;
};

static MPI_Comm ranks_of_this_host(void) {
  char host[64] = {0};
  unsigned hash = 0;
  gethostname(host, sizeof host - 1);
  for (const char* letter = host; *letter; ++letter) {
    hash = hash * 131 + (unsigned char)*letter;
  }

  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, (int)(hash >> 1), rank, &comm);
  return comm;
}

/* Parts the host's ranks, or the job's, into groups whose members are as far apart as can be. For "ends" there is only
 * one group: the first rank and the last. A rank that is left over gets a group of its own. */
static MPI_Comm group_for(const char* reach, int members) {
  MPI_Comm parent = strcmp(reach, "node") == 0 ? ranks_of_this_host() : MPI_COMM_WORLD;
  int own = 0;
  int size = 0;
  MPI_Comm_rank(parent, &own);
  MPI_Comm_size(parent, &size);

  const int groups = size > members ? size / members : 1;
  int colour = own < groups * members ? own % groups : size + own;
  if (strcmp(reach, "ends") == 0) {
    colour = own == size - 1 ? 0 : own;
  }

  MPI_Comm group;
  MPI_Comm_split(parent, colour, own, &group);
  if (parent != MPI_COMM_WORLD) {
    MPI_Comm_free(&parent);
  }

  return group;
}

/* Each of the two sends one message. */
static void exchange_once(const struct Exchange* e) {
  const int peer = 1 - e->own;
  MPI_Request receiving;
  if (strcmp(e->pattern, "sendrecv") == 0) {
    MPI_Sendrecv(e->out, e->bytes, MPI_BYTE, peer, REPLAYED, e->in, e->bytes, MPI_BYTE, peer, REPLAYED, e->pair,
                 MPI_STATUS_IGNORE);
    return;
  }

  if (strcmp(e->pattern, "in-turn") == 0) {
    for (int sender = 0; sender < 2; ++sender) {
      if (e->own == sender) {
        MPI_Send(e->out, e->bytes, MPI_BYTE, peer, REPLAYED, e->pair);
      } else {
        MPI_Recv(e->in, e->bytes, MPI_BYTE, peer, REPLAYED, e->pair, MPI_STATUS_IGNORE);
      }
    }

    return;
  }

  MPI_Irecv(e->in, e->bytes, MPI_BYTE, peer, REPLAYED, e->pair, &receiving);
  if (strcmp(e->pattern, "send") == 0) {
    MPI_Send(e->out, e->bytes, MPI_BYTE, peer, REPLAYED, e->pair);
  } else {
    MPI_Request sending;
    MPI_Isend(e->out, e->bytes, MPI_BYTE, peer, REPLAYED, e->pair, &sending);
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
  }

  MPI_Wait(&receiving, MPI_STATUS_IGNORE);
}

/* Seconds for one round on the slowest rank. Writing and checking the data is not timed. */
static double time_rounds(const struct Exchange* e, long rounds, bool* is_damaged) {
  static unsigned char stamp;
  double spent = 0;
  for (long round = 0; round < rounds; ++round) {
    memset(e->out, ++stamp, (size_t)e->bytes);
    if (e->pair == MPI_COMM_NULL) {
      continue;
    }

    const double start = MPI_Wtime();
    exchange_once(e);
    spent += MPI_Wtime() - start;
    *is_damaged = *is_damaged || memcmp(e->in, e->out, (size_t)e->bytes) != 0;
  }

  return largest(spent) / (double)rounds;
}

static void time_exchange(const char* pattern, MPI_Comm group, long bytes, double seconds) {
  struct Exchange exchange = {pattern, group, 0, (int)bytes, allocate((size_t)bytes), allocate((size_t)bytes)};
  int members = 0;
  MPI_Comm_rank(group, &exchange.own);
  MPI_Comm_size(group, &members);
  if (members != 2) {
    exchange.pair = MPI_COMM_NULL;
    exchange.bytes = 0;
  }

  /* The first round connects, and the next ones show how many fit. */
  bool is_damaged = false;
  time_rounds(&exchange, 1, &is_damaged);
  const double fits = seconds / (BATCHES + 1) / (time_rounds(&exchange, 3, &is_damaged) + 1e-8);
  const long rounds = fits > MOST_ROUNDS ? MOST_ROUNDS : (long)fits + 1;

  double batches[BATCHES + 1];
  for (int batch = 0; batch <= BATCHES; ++batch) {
    batches[batch] = time_rounds(&exchange, rounds, &is_damaged);
  }

  /* The first batch only warms the buffers. */
  sort_samples(batches + 1, BATCHES);
  if (largest(is_damaged) > 0) {
    answer("\"wrong result\"");
  } else {
    answer("%g", 1e6 * batches[1 + BATCHES / 2]);
  }

  free(exchange.out);
  free(exchange.in);
}

/* replay (PATTERN REACH RANKS BYTES MICROSECONDS)...
 * A pattern is a collective, or one of in-turn, send, isend and sendrecv. A reach is node, network or ends. */
void replay_calls(void) {
  const char* separator = "";
  answer("\"microseconds\":[");
  for (const char* pattern = next_word(); pattern; pattern = next_word(), separator = ",") {
    const char* reach = next_word();
    const int members = (int)next_number();
    const long bytes = next_number();
    const double seconds = (double)next_number() * 1e-6;
    MPI_Comm group = group_for(reach, members);
    answer("%s", separator);
    if (strstr(pattern, "send") || strcmp(pattern, "in-turn") == 0) {
      time_exchange(pattern, group, bytes, seconds);
    } else {
      time_collective(pattern, group, bytes, seconds);
    }

    MPI_Comm_free(&group);
  }

  answer("]");
}
