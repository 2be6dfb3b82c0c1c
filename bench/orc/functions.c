// Usage: functions OURS.so FILE.orc...
// For each function, prints its name, then nanoseconds to run and to compile on liborc and on ours.
// Both are driven as orcc's wrappers drive them, from the same bytecode and on the same arrays.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <orc/orc.h>
#include <orc/orcbytecode.h>
#include <orc/orcparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ARRAYS = 12, MARGIN = 64, SAMPLES = 9, SAMPLE_NANOSECONDS = 60000 };

typedef struct {
  OrcProgram *(*from_bytecode)(const orc_uint8 *);
  void (*set_backup)(OrcProgram *, OrcExecutorFunc);
  OrcCompileResult (*compile)(OrcProgram *);
  OrcCode *(*take_code)(OrcProgram *);
  void (*free)(OrcProgram *);
} Library;

static Library load(void *handle) {
  return (Library){
      dlsym(handle, "orc_program_new_from_static_bytecode"),
      dlsym(handle, "orc_program_set_backup_function"),
      dlsym(handle, "orc_program_compile"),
      dlsym(handle, "orc_program_take_code"),
      dlsym(handle, "orc_program_free"),
  };
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// Gives no code where the library would have used the backup function.
static OrcCode *compile(const Library *library, const orc_uint8 *bytecode, double *least) {
  double start = now();
  OrcProgram *program = library->from_bytecode(bytecode);
  library->set_backup(program, (OrcExecutorFunc)abort);
  OrcCompileResult result = library->compile(program);
  OrcCode *code = library->take_code(program);
  library->free(program);
  double spent = now() - start;
  if (spent < *least) *least = spent;
  return result == ORC_COMPILE_RESULT_OK ? code : NULL;
}

// Parameters that are shift counts or positions get values that keep the function in its arrays.
static void set_parameters(OrcExecutor *executor, const OrcProgram *program) {
  for (int slot = ORC_VAR_P1; slot <= ORC_VAR_P8; slot++) {
    switch (program->vars[slot].param_type) {
      case ORC_PARAM_TYPE_FLOAT: orc_executor_set_param_float(executor, slot, 1); break;
      case ORC_PARAM_TYPE_DOUBLE: orc_executor_set_param_double(executor, slot, 1); break;
      default: orc_executor_set_param_int64(executor, slot, 3);
    }
  }
  for (const OrcInstruction *at = program->insns; at < program->insns + program->n_insns; at++)
    if (!strncmp(at->opcode->name, "ldres", 5)) executor->params[at->src_args[2]] = 43691;
}

// Arrays lie end to end, each on a cache line, and hold numbers that are ordinary as floats too.
static void set_arrays(OrcExecutor *executor, const OrcProgram *program, unsigned char *pool) {
  for (int slot = 0; slot < ARRAYS; slot++) {
    int bytes = program->vars[slot].size * executor->n;
    if (!bytes) continue;
    executor->arrays[slot] = pool += MARGIN;
    executor->params[slot] = bytes;
    for (int at = 0; at < bytes; at++) pool[at] = at % 4 == 3 ? 0x3f : rand();
    pool += (bytes + 63) / 64 * 64;
  }
}

static double sample(OrcCode *code, OrcExecutor *executor, int calls) {
  void *arrays[ARRAYS];
  memcpy(arrays, executor->arrays, sizeof arrays);
  executor->arrays[ORC_VAR_A2] = code;
  double start = now();
  for (int call = 0; call < calls; call++) {
    code->exec(executor);
    memcpy(executor->arrays, arrays, sizeof arrays);
  }
  return (now() - start) / calls;
}

static void measure(const Library libraries[2], OrcProgram *program, int n, unsigned char *pool) {
  const orc_uint8 *bytecode = orc_bytecode_from_program(program)->bytecode;
  OrcExecutor executor = {.n = program->constant_n ? program->constant_n : n};
  set_parameters(&executor, program);
  set_arrays(&executor, program, pool);
  ORC_EXECUTOR_M(&executor) = 1;
  OrcCode *code[2];
  double compiling[2] = {1e18, 1e18}, running[2] = {1e18, 1e18};
  for (int round = 0; round < 6; round++)
    code[round % 2] = compile(&libraries[round % 2], bytecode, &compiling[round % 2]);
  for (int round = 0; round < 2 * SAMPLES; round++) {
    int side = round % 2;
    if (!code[side]) continue;
    double time = sample(code[side], &executor, 4 + SAMPLE_NANOSECONDS / running[side]);
    if (time < running[side]) running[side] = time;
  }
  printf("%s", program->name);
  for (int side = 0; side < 2; side++) code[side] ? printf(" %.1f", running[side]) : printf(" nan");
  printf(" %.0f %.0f\n", compiling[0], compiling[1]);
}

int main(int count, char **arguments) {
  orc_init();
  void *ours = dlopen(arguments[1], RTLD_NOW | RTLD_DEEPBIND);
  if (!ours) return fprintf(stderr, "%s\n", dlerror()), 1;
  const Library libraries[2] = {load(RTLD_DEFAULT), load(ours)};
  int n = getenv("ELEMENTS") ? atoi(getenv("ELEMENTS")) : 1920;
  unsigned char *pool = aligned_alloc(4096, (ARRAYS * (8 * (size_t)n + 2 * MARGIN) / 4096 + 1) * 4096);
  for (int file = 2; file < count; file++) {
    char *text = NULL;
    size_t room = 0;
    FILE *stream = fopen(arguments[file], "r");
    if (!stream || getdelim(&text, &room, 0, stream) < 0) return perror(arguments[file]), 1;
    OrcProgram **programs;
    int functions = orc_parse(text, &programs);
    for (int at = 0; at < functions; at++) measure(libraries, programs[at], n, pool);
    fclose(stream);
  }
}
