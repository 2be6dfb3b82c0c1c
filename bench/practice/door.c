// A call of a pipeline through kikori's C interface, on the arguments that its peer takes.
#include <kikori.h>
#include <stdio.h>
#include <stdlib.h>

static kikori_function *function;
static kikori_workspace *workspace;
static kikori_value arguments[16], results[16];
static size_t argument_count, result_count;

static void check(kikori_error *error) {
  if (error) fprintf(stderr, "%s\n", kikori_error_message(error)), exit(1);
}

static void ignore(const char *warning, void *data) { (void)warning, (void)data; }

void open_door(const char *file, const char *name, const double *scalars, const ptrdiff_t *lengths, void *const *arrays) {
  kikori_module *module;
  check(kikori_module_load(file, &(kikori_options){.threads = 1, .warn = ignore}, &module));
  check(kikori_module_function(module, name, &function));
  const kikori_signature *signature = kikori_function_signature(function);
  for (; argument_count < signature->parameter_count; argument_count++) {
    kikori_port port = signature->parameters[argument_count];
    arguments[argument_count] = port.is_array                     ? kikori_array(port.element, *arrays++, *lengths++)
                                : port.element >= KIKORI_TYPE_F32 ? kikori_real(*scalars++)
                                                                  : kikori_integer(*scalars++);
  }
  for (; result_count < signature->result_count; result_count++) {
    kikori_port port = signature->results[result_count];
    if (port.is_array) results[result_count] = kikori_array(port.element, *arrays++, *lengths++);
  }
  if (signature->is_plan) check(kikori_workspace_new(function, arguments, argument_count, &workspace));
}

void call_door(void) {
  if (workspace) {
    check(kikori_workspace_call(workspace, arguments, argument_count, results, result_count));
  } else {
    kikori_storage *storage;
    check(kikori_call_allocating(function, arguments, argument_count, results, result_count, &storage));
    kikori_storage_free(storage);
  }
}
