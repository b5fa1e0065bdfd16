/* Finds the MPI's symbols, wherever the program has loaded it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "tracer.h"

static int find_library(struct dl_phdr_info* object, size_t size, void* path) {
  (void)size;
  const char* slash = strrchr(object->dlpi_name, '/');
  if (!slash || (strncmp(slash, "/libmpi.so", 10) != 0 && strncmp(slash, "/libmpich.so", 12) != 0)) {
    return 0;
  }

  *(const char**)path = object->dlpi_name;
  return 1;
}

/* For an MPI that a plug-in has brought along, whose symbols are not global. */
static void* find_in_private_library(const char* name) {
  const char* path = NULL;
  void* library = dl_iterate_phdr(find_library, &path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return library ? dlsym(library, name) : NULL;
}

void* find_next(const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  return function ? function : find_in_private_library(name);
}

void* find_global(const char* name) {
  /* The program may hold the copy that counts, so the search starts there. */
  void* variable = dlsym(RTLD_DEFAULT, name);
  return variable ? variable : find_in_private_library(name);
}

bool is_foreign_mpi(void) {
#ifdef OPEN_MPI
  const bool is_for_open_mpi = true;
#else
  const bool is_for_open_mpi = false;
#endif
  return find_next("PMPI_Init") && is_for_open_mpi != (find_global("ompi_mpi_comm_world") != NULL);
}
