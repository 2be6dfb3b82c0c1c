// What the C tests share. They run in the root of the repository.
#pragma once
#include <kikori.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ALL(array) (array), COUNT(array)
#define F32(array) kikori_array(KIKORI_TYPE_F32, ALL(array))

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) expect(__FILE__, __LINE__, (call), NULL)
#define FAILS(call, words) expect(__FILE__, __LINE__, (call), (words))

static inline void fail(const char *file, int line, const char *what) {
  fprintf(stderr, "%s:%d: %s\n", file, line, what);
  exit(1);
}

// There is an error just if there are words, and its message has them.
static inline void expect(const char *file, int line, kikori_error *error, const char *words) {
  const char *message = kikori_error_message(error);
  if (!error != !words || (error && !strstr(message, words))) fail(file, line, message);
  kikori_error_free(error);
}

static inline kikori_module *load(const char *path, const kikori_options *options) {
  kikori_module *module;
  OK(kikori_module_load(path, options, &module));
  return module;
}

static inline kikori_function *take(const kikori_module *module, const char *name) {
  kikori_function *function;
  OK(kikori_module_function(module, name, &function));
  return function;
}
