// Native procedures, and the calls that they make back to Haskell.
#include "check.h"

#define NATIVE(name) \
  static kikori_error *name(kikori_scope *scope, const kikori_value *arguments, size_t count, void *data)
#define TRY(call) for (kikori_error *error = (call); error;) return error

struct nesting {
  int depth, deepest, released;
  kikori_scope *outer;
};

NATIVE(nest) {
  struct nesting *nesting = data;
  CHECK(count == 2 && arguments[0].tag == KIKORI_VALUE_HANDLE);
  if (arguments[1].integer < 0) return kikori_error_new("a negative depth");
  kikori_scope *outer = nesting->outer;
  if (outer) FAILS(kikori_return(outer, arguments[1]), "innermost");

  if (++nesting->depth > nesting->deepest) nesting->deepest = nesting->depth;
  nesting->outer = scope;
  kikori_value inner;
  kikori_error *error = kikori_scope_call(scope, arguments[0], &arguments[1], 1, &inner);
  nesting->outer = outer;
  nesting->depth--;
  return error ? error : kikori_return(scope, kikori_integer(3 * arguments[1].integer + inner.integer));
}

static void release(void *nesting) { ((struct nesting *)nesting)->released++; }

static void one_native_is_entered_a_hundred_deep(kikori_module *module, struct nesting *nesting) {
  kikori_function *descend = take(module, "descend");
  kikori_value arguments[] = {kikori_integer(0), kikori_integer(100)}, total;
  FAILS(kikori_call(descend, ALL(arguments), &total, 1), "no native procedure named `nest`");
  OK(kikori_natives_add(kikori_module_natives(module), "nest", nest, nesting, release));

  const char *failures[] = {NULL, "at the bottom", "a negative depth", NULL};
  for (int round = 0; round < 4; round++) {
    arguments[0] = kikori_integer(round % 3);
    nesting->deepest = 0;
    FAILS(kikori_call(descend, ALL(arguments), &total, 1), failures[round]);
    CHECK(failures[round] || total.integer == 3 * 5050);
    CHECK(nesting->deepest == 100 && nesting->depth == 0);
  }
  arguments[0] = kikori_integer(1);
  FAILS(kikori_call(descend, ALL(arguments), &total, 1), "Natives.hs:14:");
  kikori_function_free(descend);
}

NATIVE(through) {
  (void)count, (void)data;
  const kikori_value *parts = arguments[1].tuple.items;
  CHECK(arguments[1].tag == KIKORI_VALUE_TUPLE && arguments[1].tuple.count == 7);
  CHECK(parts[0].text.length == 8 && !strcmp(parts[0].text.data, "木"));
  CHECK(parts[1].list.count == 3 && !strcmp(parts[1].list.items[2].data.name, "Just"));
  CHECK(parts[2].natural == UINT64_C(1) << 63 && parts[4].integer == 'k');

  kikori_value endless = kikori_list(&endless, 1), result;
  FAILS(kikori_return(scope, endless), "nest more than 2000 deep");
  FAILS(kikori_return(scope, kikori_data("Circle", NULL, 0)), "no constructor named `Circle`");
  FAILS(kikori_return(scope, kikori_text("\xff")), "not UTF-8");
  FAILS(kikori_scope_call(scope, arguments[1], NULL, 0, NULL), "only a handle");
  FAILS(kikori_scope_call(scope, arguments[0], parts, 1, NULL), "found a string");

  TRY(kikori_scope_call(scope, arguments[0], &arguments[1], 1, &result));
  TRY(kikori_return(scope, result));
  return kikori_scope_release(scope);
}

NATIVE(backwards) {
  (void)count;
  CHECK(arguments[0].array.data == data && arguments[0].array.length == 3);
  const float *given = data;
  float reversed[] = {given[2], given[1], given[0]};
  return kikori_return(scope, F32(reversed));
}

NATIVE(or_else) {
  (void)count, (void)data;
  kikori_value unit = kikori_tuple(NULL, 0);
  FAILS(kikori_scope_call(scope, arguments[0], &unit, 1, NULL), "caught");
  return kikori_return(scope, arguments[1]);
}

NATIVE(perform) {
  (void)count, (void)data;
  return kikori_scope_call(scope, arguments[0], NULL, 0, NULL);
}

static kikori_error *call(kikori_module *module, const char *name, kikori_value argument,
                          kikori_value *result) {
  kikori_function *function = take(module, name);
  kikori_error *error = kikori_call(function, &argument, 1, result, 1);
  kikori_function_free(function);
  return error;
}

static void ignore(const char *message, void *data) { (void)message, (void)data; }

int main(void) {
  kikori_module *module = load("bindings/c/tests/Natives.hs", &(kikori_options){.warn = ignore});
  struct nesting nesting = {0};
  one_native_is_entered_a_hundred_deep(module, &nesting);

  float samples[] = {1, 2, 3}, mirrored[3];
  const kikori_natives *natives = kikori_module_natives(module);
  OK(kikori_natives_add(natives, "through", through, NULL, NULL));
  OK(kikori_natives_add(natives, "backwards", backwards, samples, NULL));
  OK(kikori_natives_add(natives, "orElse", or_else, NULL, NULL));
  OK(kikori_natives_add(natives, "perform", perform, NULL, NULL));
  FAILS(kikori_natives_add(natives, "none", NULL, NULL, NULL), "`procedure` is a null pointer");

  kikori_value result = F32(mirrored);
  OK(call(module, "mirror", F32(samples), &result));
  CHECK(mirrored[0] == 3 && mirrored[2] == 1);
  OK(call(module, "survives", kikori_real(0.1), &result));
  CHECK(result.boolean);
  OK(call(module, "rescued", kikori_integer(-128), &result));
  CHECK(result.integer == -128);
  FAILS(call(module, "rescued", kikori_integer(128), &result), "type Int8, found 128");

  int status;
  OK(kikori_module_run(module, 1, (char *[]){"natives"}, &status));
  CHECK(status == 7 && nesting.released == 0);
  kikori_module_free(module);
  CHECK(nesting.released == 1);
}
