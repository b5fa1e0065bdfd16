/* The functions that are counted.
 *
 * Each stands in for both MPI_X and PMPI_X. Every Fortran binding ends in one of the two, with its handles already
 * converted. Each calls the next of its own name, so another tool that the user preloads goes on working. */
#include "tracer.h"

/* `counting` is a statement that gives `call` to tally(). */
#define STAND_IN(function, label, parameters, arguments, counting)   \
  EXPORTED int function parameters {                                 \
    static __typeof__(function)* next;                               \
    if (!next) {                                                     \
      next = REAL(function);                                         \
    }                                                                \
    if (!is_counting || is_inside) {                                 \
      return next arguments;                                         \
    }                                                                \
    is_inside = true;                                                \
    const double start = now();                                      \
    const int result = next arguments;                               \
    struct Call call = {label, now() - start, -1, 0, -1, -1, false}; \
    if (result == MPI_SUCCESS) {                                     \
      counting;                                                      \
    }                                                                \
    is_inside = false;                                               \
    return result;                                                   \
  }

#define TRACED(name, parameters, arguments, counting)                 \
  STAND_IN(MPI_##name, "MPI_" #name, parameters, arguments, counting) \
  STAND_IN(PMPI_##name, "MPI_" #name, parameters, arguments, counting)

#define COUNT_COLLECTIVE(size) (call.bytes = place_collective(&call, comm) ? (size) : -1, tally(&call))

/* From an MPI_Irecv to the next wait. */
static _Thread_local bool is_receiving;

static void count_receiving(const struct Call* call, bool goes_on) {
  is_receiving = goes_on;
  tally(call);
}

static void count_send(struct Call* call, int count, MPI_Datatype type, int peer, MPI_Comm comm, bool crosses) {
  if (place_message(call, comm, peer)) {
    call->bytes = bytes_of(count, type);
    call->crosses = crosses;
  }

  tally(call);
}

static void count_persistent(const struct Call* call, int count, MPI_Datatype type, int peer, MPI_Comm comm,
                             MPI_Request request) {
  struct Call each_start = *call;
  if (place_message(&each_start, comm, peer)) {
    each_start.bytes = bytes_of(count, type);
  }

  remember_request(request, &each_start);
  tally(call);
}

/* Each request counts as a call. */
static void count_starts(const struct Call* call, int count, const MPI_Request requests[]) {
  for (int index = 0; index < count; ++index) {
    struct Call one = *call;
    one.seconds /= count;
    recall_request(requests[index], &one);
    tally(&one);
  }
}

static long sum_of(const int counts[], int ranks) {
  long sum = 0;
  for (int index = 0; index < ranks; ++index) {
    sum += counts[index];
  }

  return sum;
}

static long bytes_of_each(const int counts[], const MPI_Datatype types[], int ranks) {
  long sum = 0;
  for (int index = 0; index < ranks; ++index) {
    sum += bytes_of(counts[index], types[index]);
  }

  return sum;
}

TRACED(Send, (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm),
       (data, count, type, peer, tag, comm), count_send(&call, count, type, peer, comm, is_receiving))
TRACED(Ssend, (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm),
       (data, count, type, peer, tag, comm), count_send(&call, count, type, peer, comm, is_receiving))
TRACED(Rsend, (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm),
       (data, count, type, peer, tag, comm), count_send(&call, count, type, peer, comm, is_receiving))
TRACED(Bsend, (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm),
       (data, count, type, peer, tag, comm), count_send(&call, count, type, peer, comm, is_receiving))
TRACED(Isend, (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request),
       (data, count, type, peer, tag, comm, request), count_send(&call, count, type, peer, comm, true))
TRACED(Issend, (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request),
       (data, count, type, peer, tag, comm, request), count_send(&call, count, type, peer, comm, true))
TRACED(Sendrecv,
       (const void* data, int count, MPI_Datatype type, int peer, int tag, void* in, int in_count, MPI_Datatype in_type,
        int source, int in_tag, MPI_Comm comm, MPI_Status* status),
       (data, count, type, peer, tag, in, in_count, in_type, source, in_tag, comm, status),
       count_send(&call, count, type, peer, comm, true))
TRACED(Sendrecv_replace,
       (void* data, int count, MPI_Datatype type, int peer, int tag, int source, int in_tag, MPI_Comm comm,
        MPI_Status* status),
       (data, count, type, peer, tag, source, in_tag, comm, status), count_send(&call, count, type, peer, comm, true))
TRACED(Recv, (void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status* status),
       (data, count, type, peer, tag, comm, status), tally(&call))
TRACED(Irecv, (void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request),
       (data, count, type, peer, tag, comm, request), count_receiving(&call, true))
TRACED(Send_init,
       (const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request),
       (data, count, type, peer, tag, comm, request), count_persistent(&call, count, type, peer, comm, *request))
TRACED(Recv_init, (void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request),
       (data, count, type, peer, tag, comm, request),
       count_persistent(&call, count, type, MPI_PROC_NULL, comm, *request))
TRACED(Start, (MPI_Request * request), (request), count_starts(&call, 1, request))
TRACED(Startall, (int count, MPI_Request requests[]), (count, requests), count_starts(&call, count, requests))

TRACED(Wait, (MPI_Request * request, MPI_Status* status), (request, status), count_receiving(&call, false))
TRACED(Waitall, (int count, MPI_Request requests[], MPI_Status* statuses), (count, requests, statuses),
       count_receiving(&call, false))
TRACED(Waitany, (int count, MPI_Request requests[], int* index, MPI_Status* status), (count, requests, index, status),
       count_receiving(&call, false))
TRACED(Waitsome, (int count, MPI_Request requests[], int* done, int indices[], MPI_Status* statuses),
       (count, requests, done, indices, statuses), count_receiving(&call, false))
TRACED(Test, (MPI_Request * request, int* flag, MPI_Status* status), (request, flag, status), tally(&call))
TRACED(Testall, (int count, MPI_Request requests[], int* flag, MPI_Status* statuses), (count, requests, flag, statuses),
       tally(&call))
TRACED(Testany, (int count, MPI_Request requests[], int* index, int* flag, MPI_Status* status),
       (count, requests, index, flag, status), tally(&call))
TRACED(Testsome, (int count, MPI_Request requests[], int* done, int indices[], MPI_Status* statuses),
       (count, requests, done, indices, statuses), tally(&call))
TRACED(Probe, (int peer, int tag, MPI_Comm comm, MPI_Status* status), (peer, tag, comm, status), tally(&call))
TRACED(Iprobe, (int peer, int tag, MPI_Comm comm, int* flag, MPI_Status* status), (peer, tag, comm, flag, status),
       tally(&call))

/* Bytes are counted as Open MPI's rules count them: over all ranks where each has a block. */
TRACED(Barrier, (MPI_Comm comm), (comm), COUNT_COLLECTIVE(0))
TRACED(Ibarrier, (MPI_Comm comm, MPI_Request* request), (comm, request), COUNT_COLLECTIVE(0))
TRACED(Bcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm), (data, count, type, root, comm),
       COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Ibcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request),
       (data, count, type, root, comm, request), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Reduce, (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
       (out, in, count, type, op, root, comm), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Ireduce,
       (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm,
        MPI_Request* request),
       (out, in, count, type, op, root, comm, request), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Allreduce, (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
       (out, in, count, type, op, comm), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Iallreduce,
       (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request* request),
       (out, in, count, type, op, comm, request), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Scan, (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
       (out, in, count, type, op, comm), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Exscan, (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
       (out, in, count, type, op, comm), COUNT_COLLECTIVE(bytes_of(count, type)))
TRACED(Reduce_scatter_block, (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
       (out, in, count, type, op, comm), COUNT_COLLECTIVE(call.ranks* bytes_of(count, type)))
TRACED(Reduce_scatter,
       (const void* out, void* in, const int in_counts[], MPI_Datatype in_type, MPI_Op op, MPI_Comm comm),
       (out, in, in_counts, in_type, op, comm), COUNT_COLLECTIVE(bytes_of(sum_of(in_counts, call.ranks), in_type)))
TRACED(Allgather,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type,
        MPI_Comm comm),
       (out, out_count, out_type, in, in_count, in_type, comm),
       COUNT_COLLECTIVE(call.ranks* bytes_of(in_count, in_type)))
TRACED(Iallgather,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type,
        MPI_Comm comm, MPI_Request* request),
       (out, out_count, out_type, in, in_count, in_type, comm, request),
       COUNT_COLLECTIVE(call.ranks* bytes_of(in_count, in_type)))
TRACED(Allgatherv,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, const int in_counts[], const int in_places[],
        MPI_Datatype in_type, MPI_Comm comm),
       (out, out_count, out_type, in, in_counts, in_places, in_type, comm),
       COUNT_COLLECTIVE(bytes_of(sum_of(in_counts, call.ranks), in_type)))
TRACED(Iallgatherv,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, const int in_counts[], const int in_places[],
        MPI_Datatype in_type, MPI_Comm comm, MPI_Request* request),
       (out, out_count, out_type, in, in_counts, in_places, in_type, comm, request),
       COUNT_COLLECTIVE(bytes_of(sum_of(in_counts, call.ranks), in_type)))
TRACED(Alltoall,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type,
        MPI_Comm comm),
       (out, out_count, out_type, in, in_count, in_type, comm),
       COUNT_COLLECTIVE(call.ranks* bytes_of(in_count, in_type)))
TRACED(Ialltoall,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type,
        MPI_Comm comm, MPI_Request* request),
       (out, out_count, out_type, in, in_count, in_type, comm, request),
       COUNT_COLLECTIVE(call.ranks* bytes_of(in_count, in_type)))
TRACED(Alltoallv,
       (const void* out, const int out_counts[], const int out_places[], MPI_Datatype out_type, void* in,
        const int in_counts[], const int in_places[], MPI_Datatype in_type, MPI_Comm comm),
       (out, out_counts, out_places, out_type, in, in_counts, in_places, in_type, comm),
       COUNT_COLLECTIVE(bytes_of(sum_of(in_counts, call.ranks), in_type)))
TRACED(Ialltoallv,
       (const void* out, const int out_counts[], const int out_places[], MPI_Datatype out_type, void* in,
        const int in_counts[], const int in_places[], MPI_Datatype in_type, MPI_Comm comm, MPI_Request* request),
       (out, out_counts, out_places, out_type, in, in_counts, in_places, in_type, comm, request),
       COUNT_COLLECTIVE(bytes_of(sum_of(in_counts, call.ranks), in_type)))
TRACED(Alltoallw,
       (const void* out, const int out_counts[], const int out_places[], const MPI_Datatype out_types[], void* in,
        const int in_counts[], const int in_places[], const MPI_Datatype in_types[], MPI_Comm comm),
       (out, out_counts, out_places, out_types, in, in_counts, in_places, in_types, comm),
       COUNT_COLLECTIVE(bytes_of_each(in_counts, in_types, call.ranks)))
TRACED(Gather,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type, int root,
        MPI_Comm comm),
       (out, out_count, out_type, in, in_count, in_type, root, comm),
       COUNT_COLLECTIVE(out == MPI_IN_PLACE ? call.ranks * bytes_of(in_count, in_type)
                                            : call.ranks * bytes_of(out_count, out_type)))
TRACED(Gatherv,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, const int in_counts[], const int in_places[],
        MPI_Datatype in_type, int root, MPI_Comm comm),
       (out, out_count, out_type, in, in_counts, in_places, in_type, root, comm),
       COUNT_COLLECTIVE(out == MPI_IN_PLACE ? bytes_of(sum_of(in_counts, call.ranks), in_type)
                                            : call.ranks * bytes_of(out_count, out_type)))
TRACED(Scatter,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type, int root,
        MPI_Comm comm),
       (out, out_count, out_type, in, in_count, in_type, root, comm),
       COUNT_COLLECTIVE(in == MPI_IN_PLACE ? call.ranks * bytes_of(out_count, out_type)
                                           : call.ranks * bytes_of(in_count, in_type)))
TRACED(Scatterv,
       (const void* out, const int out_counts[], const int out_places[], MPI_Datatype out_type, void* in, int in_count,
        MPI_Datatype in_type, int root, MPI_Comm comm),
       (out, out_counts, out_places, out_type, in, in_count, in_type, root, comm),
       COUNT_COLLECTIVE(in == MPI_IN_PLACE ? bytes_of(sum_of(out_counts, call.ranks), out_type)
                                           : call.ranks * bytes_of(in_count, in_type)))

/* Only the time of these is counted. */
TRACED(Neighbor_alltoall,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type,
        MPI_Comm comm),
       (out, out_count, out_type, in, in_count, in_type, comm), tally(&call))
TRACED(Neighbor_alltoallv,
       (const void* out, const int out_counts[], const int out_places[], MPI_Datatype out_type, void* in,
        const int in_counts[], const int in_places[], MPI_Datatype in_type, MPI_Comm comm),
       (out, out_counts, out_places, out_type, in, in_counts, in_places, in_type, comm), tally(&call))
TRACED(Neighbor_allgather,
       (const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count, MPI_Datatype in_type,
        MPI_Comm comm),
       (out, out_count, out_type, in, in_count, in_type, comm), tally(&call))
TRACED(Put,
       (const void* data, int count, MPI_Datatype type, int peer, MPI_Aint place, int far_count, MPI_Datatype far_type,
        MPI_Win window),
       (data, count, type, peer, place, far_count, far_type, window), tally(&call))
TRACED(Get,
       (void* data, int count, MPI_Datatype type, int peer, MPI_Aint place, int far_count, MPI_Datatype far_type,
        MPI_Win window),
       (data, count, type, peer, place, far_count, far_type, window), tally(&call))
TRACED(Accumulate,
       (const void* data, int count, MPI_Datatype type, int peer, MPI_Aint place, int far_count, MPI_Datatype far_type,
        MPI_Op op, MPI_Win window),
       (data, count, type, peer, place, far_count, far_type, op, window), tally(&call))
TRACED(Fetch_and_op,
       (const void* out, void* in, MPI_Datatype type, int peer, MPI_Aint place, MPI_Op op, MPI_Win window),
       (out, in, type, peer, place, op, window), tally(&call))
TRACED(Win_fence, (int hints, MPI_Win window), (hints, window), tally(&call))
TRACED(Win_flush, (int peer, MPI_Win window), (peer, window), tally(&call))
TRACED(Win_flush_all, (MPI_Win window), (window), tally(&call))
TRACED(Win_unlock, (int peer, MPI_Win window), (peer, window), tally(&call))
TRACED(Win_complete, (MPI_Win window), (window), tally(&call))
TRACED(Win_wait, (MPI_Win window), (window), tally(&call))
TRACED(Comm_dup, (MPI_Comm comm, MPI_Comm* made), (comm, made), tally(&call))
TRACED(Comm_split, (MPI_Comm comm, int colour, int order, MPI_Comm* made), (comm, colour, order, made), tally(&call))
