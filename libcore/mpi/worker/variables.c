/* The values really in effect, through MPI_T. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "worker.h"

struct Variable {
  MPI_T_cvar_handle handle;
  MPI_Datatype type;
  int count;
};

static bool open_variable(const char* name, struct Variable* variable) {
  static bool started;
  int provided = 0, index = 0, no_name = 0, no_help = 0, verbosity = 0, binding = 0, scope = 0;
  MPI_T_enum names;
  if (!started) {
    started = MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS;
  }

  return started && MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
         MPI_T_cvar_get_info(index, NULL, &no_name, &verbosity, &variable->type, &names, NULL, &no_help, &binding,
                             &scope) == MPI_SUCCESS &&
         MPI_T_cvar_handle_alloc(index, NULL, &variable->handle, &variable->count) == MPI_SUCCESS;
}

static void print_value(MPI_Datatype type, const void* value, char* text, size_t size) {
  if (type == MPI_CHAR) {
    (void)snprintf(text, size, "%s", (const char*)value);
  } else if (type == MPI_INT) {
    (void)snprintf(text, size, "%d", *(const int*)value);
  } else if (type == MPI_DOUBLE) {
    (void)snprintf(text, size, "%f", *(const double*)value);
  } else if (type == MPI_UNSIGNED) {
    (void)snprintf(text, size, "%u", *(const unsigned*)value);
  } else if (type == MPI_C_BOOL) {
    (void)snprintf(text, size, "%d", *(const bool*)value);
  } else {
    (void)snprintf(text, size, "%llu", *(const unsigned long long*)value);
  }
}

bool read_variable(const char* name, char* text, size_t size) {
  struct Variable variable;
  if (!open_variable(name, &variable)) {
    return false;
  }

  /* Open MPI copies a string whole, whatever length it announced. */
  void* value = calloc((size_t)variable.count + 16384, sizeof(long long));
  const bool was_read = value && MPI_T_cvar_read(variable.handle, value) == MPI_SUCCESS;
  if (was_read) {
    print_value(variable.type, value, text, size);
  }

  free(value);
  MPI_T_cvar_handle_free(&variable.handle);
  return was_read;
}

/* variables NAME...   Rank 0's values. */
void report_variables(void) {
  static char text[16384];
  const char* separator = "";
  answer("\"variables\":{");
  for (const char* name = next_word(); name && rank == 0; name = next_word()) {
    if (!read_variable(name, text, sizeof text)) {
      continue;
    }

    answer("%s", separator);
    answer_text(name);
    answer(":");
    answer_text(text);
    separator = ",";
  }

  answer("}");
}

int write_variable(const char* name, int value) {
  struct Variable variable;
  if (!open_variable(name, &variable)) {
    return 0;
  }

  const int written = MPI_T_cvar_write(variable.handle, &value) == MPI_SUCCESS;
  MPI_T_cvar_handle_free(&variable.handle);
  return written;
}
