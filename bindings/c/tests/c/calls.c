// Loading modules, and the calls that wait.
#include "check.h"
#include <pthread.h>

static void signatures_are_flattened(kikori_module *audio) {
  kikori_function *widen = take(audio, "widen");
  const kikori_signature *it = kikori_function_signature(widen);
  CHECK(it->is_plan && it->parameter_count == 3 && it->result_count == 2);
  CHECK(!strcmp(it->parameters[0].name, "width") && !it->parameters[0].is_array);
  CHECK(it->results[1].is_array && it->results[1].element == KIKORI_TYPE_F32);
  CHECK(!it->results[1].name);
  kikori_function_free(widen);
}

static void calls_write_into_the_callers_memory(kikori_module *audio) {
  kikori_function *widen = take(audio, "widen"), *rms = take(audio, "rms");
  float left[] = {1, 4, 0}, right[] = {3, 0, 0}, other[3];
  kikori_value arguments[] = {kikori_integer(2), F32(left), F32(right)};
  kikori_value results[] = {F32(left), F32(other)};
  OK(kikori_call(widen, ALL(arguments), ALL(results)));
  CHECK(left[0] == 0 && left[1] == 6 && other[0] == 4 && other[1] == -2);

  float level[] = {3, -3};
  kikori_value signal = F32(level), result;
  OK(kikori_call(rms, &signal, 1, &result, 1));
  CHECK(result.tag == KIKORI_VALUE_REAL && result.real == 3);
  kikori_function_free(widen);
  kikori_function_free(rms);
}

static void overlaps_are_copied_or_refused(kikori_module *audio) {
  kikori_function *smooth = take(audio, "smooth");
  float samples[] = {0, 4, 8, 0, 4};
  kikori_value input = F32(samples), output;
  OK(kikori_lengths(smooth, &input, 1, &output, 1));
  CHECK(output.array.length == 3 && output.array.element == KIKORI_TYPE_F32);
  FAILS(kikori_call(smooth, &input, 1, &output, 1), "`data` is a null pointer");
  output.array.data = samples + 1;

  kikori_workspace *workspace;
  OK(kikori_workspace_new(smooth, &input, 1, &workspace));
  FAILS(kikori_workspace_call(workspace, &input, 1, &output, 1), "overlaps argument 1");
  OK(kikori_call(smooth, &input, 1, &output, 1));
  CHECK(samples[1] == 4 && samples[2] == 5 && samples[3] == 3);
  kikori_function_free(smooth);
  kikori_workspace_free(workspace);
}

static void wrong_calls_are_errors(kikori_module *audio) {
  kikori_function *mix16 = take(audio, "mix16");
  int16_t a[] = {100, 32767}, sum[2];
  float wrong[2] = {0};
  kikori_value in = kikori_array(KIKORI_TYPE_I16, ALL(a));
  kikori_value out = kikori_array(KIKORI_TYPE_I16, ALL(sum));
  kikori_value arguments[] = {kikori_integer(2048), in, in};
  FAILS(kikori_call(mix16, arguments, 2, &out, 1), "takes 3 arguments, but was given 2");
  FAILS(kikori_call(mix16, ALL(arguments), &out, 0), "room for 0");
  FAILS(kikori_call(NULL, ALL(arguments), &out, 1), "`function` is a null pointer");
  FAILS(kikori_call(mix16, NULL, 3, &out, 1), "`arguments` is a null pointer");

  struct { int position; kikori_value value; const char *words; } inputs[] = {
      {0, kikori_integer(32768), "argument 1 is 32768, which does not fit the type i16"},
      {0, kikori_real(0.5), "does not fit"},
      {0, kikori_boolean(true), "does not fit"},
      {0, in, "argument 1 must be a scalar"},
      {1, kikori_integer(1), "argument 2 must be an array"},
      {2, F32(wrong), "argument 3 must be an array of type i16"},
      {2, kikori_array(KIKORI_TYPE_I16, a, (size_t)-1), "cannot have"},
  };
  for (size_t i = 0; i < COUNT(inputs); i++) {
    kikori_value changed[] = {arguments[0], in, in};
    changed[inputs[i].position] = inputs[i].value;
    FAILS(kikori_call(mix16, ALL(changed), &out, 1), inputs[i].words);
  }
  kikori_value outputs[] = {kikori_integer(0), F32(wrong), kikori_array(KIKORI_TYPE_I16, sum, 1)};
  FAILS(kikori_call(mix16, ALL(arguments), outputs, 1), "must be set to an array");
  FAILS(kikori_call(mix16, ALL(arguments), outputs + 1, 1), "must have type i16");
  FAILS(kikori_call(mix16, ALL(arguments), outputs + 2, 1), "must have 2 elements");

  OK(kikori_call(mix16, ALL(arguments), &out, 1));
  CHECK(sum[0] == 200 && sum[1] == 32767);
  arguments[1] = out = kikori_array(KIKORI_TYPE_I16, NULL, 0);
  OK(kikori_call(mix16, ALL(arguments), &out, 1));
  kikori_function_free(mix16);
}

static void *double_many(void *gain) {
  for (int i = 0; i < 500; i++) {
    float samples[] = {i, 1};
    kikori_value arguments[] = {kikori_real(2), F32(samples)}, result = F32(samples);
    OK(kikori_call(gain, ALL(arguments), &result, 1));
    CHECK(samples[0] == 2 * i && samples[1] == 2);
  }
  return NULL;
}

static void threads_share_a_function(kikori_module *audio) {
  kikori_function *gain = take(audio, "gain");
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) CHECK(!pthread_create(&threads[i], NULL, double_many, gain));
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  kikori_function_free(gain);
}

static void wrong_modules_are_errors(kikori_module *audio) {
  kikori_module *module = audio;
  kikori_function *function;
  FAILS(kikori_module_load("Missing.hs", NULL, &module), "cannot read Missing.hs");
  CHECK(!module);
  FAILS(kikori_module_compile("Bad.hs", "x = 1\ny = z", NULL, &module), "Bad.hs:2:5");
  FAILS(kikori_module_compile("Bad.hs", "x = '\xff'", NULL, &module), "`text` is not UTF-8");
  FAILS(kikori_module_compile("A.hs", "", &(kikori_options){.device = "cpus"}, &module), "`cpu`");
  FAILS(kikori_module_function(audio, "gian", &function), "no function `gian`");
  FAILS(kikori_module_function(audio, "gain", NULL), "`out` is a null pointer");
}

static void orc_is_loaded_too(void) {
  kikori_module *module;
  const char *text = ".function add\n.dest 1 d\n.source 1 s\n.param 1 p\naddusb d, s, p\n";
  OK(kikori_module_compile("add.orc", text, NULL, &module));
  kikori_function *add = take(module, "add");
  const kikori_signature *it = kikori_function_signature(add);
  uint8_t bytes[] = {1, 250};
  kikori_value arguments[] = {kikori_array(it->parameters[0].element, ALL(bytes)), kikori_integer(9)};
  kikori_value result = kikori_array(it->results[0].element, ALL(bytes));
  OK(kikori_call(add, ALL(arguments), &result, 1));
  CHECK(bytes[0] == 10 && bytes[1] == 255);
  kikori_function_free(add);
  kikori_module_free(module);
}

static const char source[] =
    "import qualified Data.Vector.Unboxed as V\n"
    "import System.Environment (getArgs)\n"
    "import System.Exit\n"
    "twice :: Num a => a -> a\n"
    "twice x = x + x\n"
    "over :: Int -> V.Vector Int -> V.Vector Int\n"
    "over n = V.map (n `div`)\n"
    "digits :: Int -> (V.Vector Int, Bool)\n"
    "digits n = (V.fromList (map (read . pure) (show n)), even n)\n"
    "main = getArgs >>= exitWith . ExitFailure . length\n";

static void count_warning(const char *message, void *count) {
  CHECK(strstr(message, "Text.hs:"));
  ++*(int *)count;
}

static void the_vm_runs_what_is_no_plan(kikori_module *text, const int *warnings) {
  kikori_function *digits = take(text, "digits");
  CHECK(!kikori_function_signature(digits)->is_plan && *warnings > 0);
  kikori_value number = kikori_integer(314), results[2];
  kikori_storage *storage;
  kikori_workspace *workspace;
  FAILS(kikori_lengths(digits, &number, 1, ALL(results)), "`digits` runs on the VM");
  FAILS(kikori_workspace_new(digits, &number, 1, &workspace), "has no workspace");
  OK(kikori_call_allocating(digits, &number, 1, ALL(results), &storage));
  CHECK(results[0].array.length == 3 && ((int64_t *)results[0].array.data)[2] == 4);
  CHECK(results[1].tag == KIKORI_VALUE_BOOLEAN && results[1].boolean);
  kikori_storage_free(storage);

  int64_t room[3];
  results[0] = kikori_array(KIKORI_TYPE_I64, room, 2);
  FAILS(kikori_call(digits, &number, 1, ALL(results)), "must have 3 elements, not 2");
  results[0].array.length = 3;
  OK(kikori_call(digits, &number, 1, ALL(results)));
  CHECK(room[0] == 3 && room[1] == 1 && room[2] == 4);
  kikori_function_free(digits);
}

static void types_are_chosen_and_faults_have_places(kikori_module *text) {
  kikori_function *twice, *over = take(text, "over");
  kikori_type wide = KIKORI_TYPE_U64;
  OK(kikori_module_function_for(text, "twice", &wide, 1, &twice));
  kikori_value number = kikori_natural(UINT64_MAX);
  OK(kikori_call(twice, &number, 1, &number, 1));
  CHECK(number.tag == KIKORI_VALUE_NATURAL && number.natural == UINT64_MAX - 1);

  int64_t divisors[] = {1, 2, 0};
  kikori_value arguments[] = {kikori_integer(6), kikori_array(KIKORI_TYPE_I64, ALL(divisors))};
  kikori_storage *storage;
  FAILS(kikori_call_allocating(over, ALL(arguments), &number, 1, &storage), "Text.hs:7:");
  CHECK(!storage);
  kikori_function_free(twice);
  kikori_function_free(over);
}

int main(void) {
  kikori_module *audio = load("examples/Audio.hs", NULL), *text;
  signatures_are_flattened(audio);
  calls_write_into_the_callers_memory(audio);
  overlaps_are_copied_or_refused(audio);
  wrong_calls_are_errors(audio);
  threads_share_a_function(audio);
  wrong_modules_are_errors(audio);
  kikori_module_free(audio);
  orc_is_loaded_too();

  int warnings = 0, status;
  kikori_options options = {.device = "portable", .warn = count_warning, .warn_data = &warnings};
  OK(kikori_module_compile("Text.hs", source, &options, &text));
  the_vm_runs_what_is_no_plan(text, &warnings);
  types_are_chosen_and_faults_have_places(text);
  OK(kikori_module_run(text, 3, (char *[]){"text", "one", "two"}, &status));
  CHECK(status == 2);
  kikori_module_free(text);
}
