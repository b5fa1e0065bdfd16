/* Linked into the worker, it flips byte 1000 of what arrives through the call that $DAMAGE names. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { OFFSET = 1000 };

static unsigned char* awaited;

static int damages(const char* call, int count) {
  const char* wanted = getenv("DAMAGE");
  return count > OFFSET && wanted && strcmp(wanted, call) == 0;
}

static int damage_awaited(int status) {
  if (awaited) {
    awaited[OFFSET] ^= 1U;
  }

  awaited = NULL;
  return status;
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Status* status) {
  if (damages("recv", count)) {
    awaited = buffer;
  }

  return damage_awaited(PMPI_Recv(buffer, count, type, source, tag, comm, status));
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request* request) {
  if (damages("stream", count)) {
    awaited = buffer;
  }

  return PMPI_Irecv(buffer, count, type, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  return damage_awaited(PMPI_Waitall(count, requests, statuses));
}

int MPI_Put(const void* buffer, int count, MPI_Datatype type, int target, MPI_Aint offset, int target_count,
            MPI_Datatype target_type, MPI_Win window) {
  static unsigned char copy[1 << 17];
  if (damages("put", count) && count <= (int)sizeof copy) {
    buffer = memcpy(copy, buffer, (size_t)count);
    copy[OFFSET] ^= 1U;
  }

  return PMPI_Put(buffer, count, type, target, offset, target_count, target_type, window);
}

int MPI_Get(void* buffer, int count, MPI_Datatype type, int target, MPI_Aint offset, int target_count,
            MPI_Datatype target_type, MPI_Win window) {
  if (damages("get", count)) {
    awaited = buffer;
  }

  return PMPI_Get(buffer, count, type, target, offset, target_count, target_type, window);
}

int MPI_Win_flush(int target, MPI_Win window) {
  return damage_awaited(PMPI_Win_flush(target, window));
}
