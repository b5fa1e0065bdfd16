/* The values really in effect, through MPI_T. */
#include <stdbool.h>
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
  if (!started) started = MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS;
  return started && MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
         MPI_T_cvar_get_info(index, NULL, &no_name, &verbosity, &variable->type, &names, NULL, &no_help, &binding,
                             &scope) == MPI_SUCCESS &&
         MPI_T_cvar_handle_alloc(index, NULL, &variable->handle, &variable->count) == MPI_SUCCESS;
}

static void answer_value(MPI_Datatype type, const void* value) {
  if (type == MPI_CHAR)
    answer_text(value);
  else if (type == MPI_INT)
    answer("\"%d\"", *(const int*)value);
  else if (type == MPI_DOUBLE)
    answer("\"%f\"", *(const double*)value);
  else if (type == MPI_UNSIGNED)
    answer("\"%u\"", *(const unsigned*)value);
  else if (type == MPI_C_BOOL)
    answer("\"%d\"", *(const bool*)value);
  else
    answer("\"%llu\"", *(const unsigned long long*)value);
}

/* variables NAME... */
void report_variables(void) {
  const char* separator = "";
  answer("\"variables\":{");
  for (const char* name = next_word(); name && rank == 0; name = next_word()) {
    struct Variable variable;
    if (!open_variable(name, &variable)) continue;
    /* Open MPI copies a string whole, whatever length it announced. */
    void* value = calloc((size_t)variable.count + 16384, sizeof(long long));
    if (value && MPI_T_cvar_read(variable.handle, value) == MPI_SUCCESS) {
      answer("%s", separator);
      answer_text(name);
      answer(":");
      answer_value(variable.type, value);
      separator = ",";
    }
    free(value);
    MPI_T_cvar_handle_free(&variable.handle);
  }
  answer("}");
}

int write_variable(const char* name, int value) {
  struct Variable variable;
  if (!open_variable(name, &variable)) return 0;
  const int written = MPI_T_cvar_write(variable.handle, &value) == MPI_SUCCESS;
  MPI_T_cvar_handle_free(&variable.handle);
  return written;
}
