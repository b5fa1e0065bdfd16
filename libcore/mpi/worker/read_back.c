/* What each rank has really got of the settings under trial. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "worker.h"

/* Every MPI has loaded these already; this way the worker links without -ldl on older systems too. */
#pragma weak dlopen
#pragma weak dlsym

enum { VALUE_BYTES = 4096, READ_BACK = 5 };

/* Each of UCX's variables as the UCX in this rank reads it, a line for each; "" if this rank has no UCX. */
static const char* ucx_listing(void) {
  enum { VALUES_AND_HIDDEN_ONES = 1 | 8 };
  static char* text;
  if (text) {
    return text;
  }

  void* ucs = dlopen("libucs.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (!ucs) {
    return "";
  }

  void (*print)(FILE*, const char*, int, void*, const char*) = dlsym(ucs, "ucs_config_parser_print_all_opts");
  void* tables = dlsym(ucs, "ucs_config_global_list");
  size_t length = 0;
  FILE* stream = open_memstream(&text, &length);
  if (!stream) {
    return "";
  }

  (void)fputc('\n', stream);
  if (print && tables) {
    print(stream, "UCX_", VALUES_AND_HIDDEN_ONES, tables, NULL);
  }

  return fclose(stream) == 0 ? text : "";
}

static bool read_from_ucx(const char* name, char* value, size_t size) {
  char start[256];
  (void)snprintf(start, sizeof start, "\n%s=", name);
  const char* line = strstr(ucx_listing(), start);
  if (!line) {
    return false;
  }

  line += strlen(start);
  (void)snprintf(value, size, "%.*s", (int)strcspn(line, "\n"), line);
  return true;
}

static bool read_from_environment(const char* name, char* value, size_t size) {
  const char* text = getenv(name);
  if (text) {
    (void)snprintf(value, size, "%s", text);
  }

  return text != NULL;
}

/* A question is mpi:NAME, ucx:NAME or env:NAME. What UCX does not list is looked for in the environment. */
static bool read_setting(const char* question, char* value, size_t size) {
  const char* name = question + 4;
  if (strncmp(question, "mpi:", 4) == 0) {
    return read_variable(name, value, size);
  }
  if (strncmp(question, "ucx:", 4) == 0 && read_from_ucx(name, value, size)) {
    return true;
  }

  return read_from_environment(name, value, size);
}

/* readback QUESTION...   For each question, a list with each rank's value, or null. */
void read_back_settings(void) {
  const char* separator = "";
  answer("\"values\":[");
  for (const char* question = next_word(); question; question = next_word()) {
    struct {
      bool exists;
      char text[VALUE_BYTES];
    } value = {0};
    value.exists = read_setting(question, value.text, sizeof value.text);
    if (rank != 0) {
      MPI_Send(&value, sizeof value, MPI_BYTE, 0, READ_BACK, MPI_COMM_WORLD);
      continue;
    }

    answer("%s[", separator);
    separator = ",";
    for (int from = 0; from < ranks; ++from) {
      if (from > 0) {
        MPI_Recv(&value, sizeof value, MPI_BYTE, from, READ_BACK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        answer(",");
      }

      if (value.exists) {
        answer_text(value.text);
      } else {
        answer("null");
      }
    }

    answer("]");
  }

  answer("]");
}
