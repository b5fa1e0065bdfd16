/* Whom a call reaches. Nothing here communicates: another rank may not have the tracer. */
#include <stdlib.h>

#include "tracer.h"

/* Kept as an attribute of its communicator. */
struct Members {
  int size, own;
  bool is_between_groups;
  MPI_Group group;
  /* Each member's rank in the world plus 1, or 0 until that is needed. */
  int in_world[];
};

static int key = MPI_KEYVAL_INVALID;
static MPI_Group world;
static __typeof__(PMPI_Comm_get_attr)* get_attribute;
static __typeof__(PMPI_Type_size)* type_size;

static int copy_nothing(MPI_Comm comm, int own_key, void* state, void* in, void* out, int* is_copied) {
  (void)comm, (void)own_key, (void)state, (void)in, (void)out;
  *is_copied = 0;
  return MPI_SUCCESS;
}

static int forget(MPI_Comm comm, int own_key, void* members, void* state) {
  (void)comm, (void)own_key, (void)state;
  if (is_counting) {
    REAL(PMPI_Group_free)(&((struct Members*)members)->group);
  }

  free(members);
  return MPI_SUCCESS;
}

void start_following_communicators(void) {
  get_attribute = REAL(PMPI_Comm_get_attr);
  type_size = REAL(PMPI_Type_size);
  REAL(PMPI_Comm_create_keyval)(copy_nothing, forget, &key, NULL);
  REAL(PMPI_Comm_group)(MPI_COMM_WORLD, &world);
}

/* Null if there is no memory for it. */
static struct Members* members_of(MPI_Comm comm) {
  struct Members* members = NULL;
  int is_known = 0;
  get_attribute(comm, key, &members, &is_known);
  if (is_known) {
    return members;
  }

  int size = 0;
  int is_between_groups = 0;
  REAL(PMPI_Comm_size)(comm, &size);
  REAL(PMPI_Comm_test_inter)(comm, &is_between_groups);
  members = calloc(1, sizeof *members + sizeof(int) * (size_t)size);
  if (members) {
    members->size = size;
    members->is_between_groups = is_between_groups != 0;
    REAL(PMPI_Comm_rank)(comm, &members->own);
    REAL(PMPI_Comm_group)(comm, &members->group);
    REAL(PMPI_Comm_set_attr)(comm, key, members);
  }

  return members;
}

static int in_world(struct Members* members, int member) {
  if (members->in_world[member] == 0) {
    int translated = -1;
    REAL(PMPI_Group_translate_ranks)(members->group, 1, &member, world, &translated);
    members->in_world[member] = translated < 0 ? -1 : translated + 1;
  }

  return members->in_world[member] < 0 ? -1 : members->in_world[member] - 1;
}

bool place_message(struct Call* call, MPI_Comm comm, int receiver) {
  struct Members* members = members_of(comm);
  if (!members || members->is_between_groups || receiver < 0 || receiver == members->own) {
    return false;
  }

  call->ranks = 2;
  call->peer = in_world(members, receiver);
  return true;
}

bool place_collective(struct Call* call, MPI_Comm comm) {
  struct Members* members = members_of(comm);
  if (!members || members->is_between_groups) {
    return false;
  }

  call->ranks = members->size;
  call->peer = in_world(members, (members->own + 1) % members->size);
  call->far_peer = in_world(members, 2 * members->own < members->size ? members->size - 1 : 0);
  return true;
}

long bytes_of(long count, MPI_Datatype type) {
  int size = 0;
  if (count > 0) {
    type_size(type, &size);
  }

  return size < 0 ? 0 : count * size;
}
