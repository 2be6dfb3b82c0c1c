// The example's audio callback, against a filter in plain C, with every allocation counted.
#include "../../examples/audio/filter.c"
#include "check.h"

static volatile size_t heap_calls;

#ifdef __SANITIZE_ADDRESS__
int __sanitizer_install_malloc_and_free_hooks(void (*)(const void *, size_t), void (*)(const void *));
static void on_malloc(const void *block, size_t size) { (void)block, (void)size, heap_calls++; }
static void on_free(const void *block) { (void)block, heap_calls++; }
static void start_counting(void) { __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free); }
#else
// glibc lets a program stand in front of its allocator.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);
void *malloc(size_t size) { return heap_calls++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return heap_calls++, __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return heap_calls++, __libc_realloc(block, size); }
void free(void *block) { heap_calls++, __libc_free(block); }
int posix_memalign(void **block, size_t alignment, size_t size) {
  return heap_calls++, !(*block = __libc_memalign(alignment, size));
}
static void start_counting(void) {}
#endif

int main(void) {
  start_counting();
  kikori_module *audio = load("examples/Audio.hs", NULL);
  kikori_function *biquad = take(audio, "biquad");
  struct filter filter;
  size_t before = heap_calls;
  OK(filter_open(&filter, biquad));
  CHECK(heap_calls > before);

  float k[STATE], u = 0, v = 0;
  for (int i = 0; i < STATE; i++) k[i] = (float)coefficients[i];
  before = heap_calls;
  for (size_t block = 0; block < 1000; block++) {
    // Some blocks are short or empty, and all are filtered in place.
    size_t frames = block % 7 == 6 ? block % BLOCK_FRAMES : BLOCK_FRAMES;
    float samples[BLOCK_FRAMES], expected[BLOCK_FRAMES];
    for (size_t i = 0; i < frames; i++) {
      float x = samples[i] = (float)(rand() % 2001 - 1000) / 1000;
      float y = expected[i] = k[0] * x + u;
      u = k[1] * x - k[3] * y + v;
      v = k[2] * x - k[4] * y;
    }
    kikori_error *error = filter_process(&filter, samples, samples, frames);
    if (error) OK(error);
    CHECK(!memcmp(samples, expected, frames * sizeof *samples));
  }
  CHECK(heap_calls == before);

  filter_close(&filter);
  kikori_function_free(biquad);
  kikori_module_free(audio);
}
