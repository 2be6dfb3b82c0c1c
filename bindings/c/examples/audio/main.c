// Plays the part of a sound card: feeds a second of noise to the callback, 64 frames at a time, and
// compares what comes out with one call on the whole signal.
//
//   cc main.c filter.c $(pkg-config --cflags --libs kikori) -o audio && ./audio examples/Audio.hs
#include "filter.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 750 * BLOCK_FRAMES };

static float signal[FRAMES], in_blocks[FRAMES], at_once[FRAMES];

static void check(kikori_error *error) {
  if (!error) return;
  fprintf(stderr, "error: %s\n", kikori_error_message(error));
  kikori_error_free(error);
  exit(1);
}

static void play(const kikori_function *biquad, float *output, size_t block) {
  struct filter filter;
  check(filter_open(&filter, biquad));
  for (size_t at = 0; at < FRAMES; at += block) {
    check(filter_process(&filter, signal + at, output + at, block));
  }
  filter_close(&filter);
}

int main(int argc, char **argv) {
  kikori_module *audio;
  kikori_function *biquad;
  check(kikori_module_load(argc > 1 ? argv[1] : "Audio.hs", NULL, &audio));
  check(kikori_module_function(audio, "biquad", &biquad));
  kikori_module_free(audio);

  for (int i = 0; i < FRAMES; i++) signal[i] = (float)(2.0 * rand() / RAND_MAX - 1);
  play(biquad, in_blocks, BLOCK_FRAMES);
  play(biquad, at_once, FRAMES);
  kikori_function_free(biquad);

  bool same = memcmp(in_blocks, at_once, sizeof at_once) == 0;
  puts(same ? "the blocks have the same bits as one call" : "the blocks differ from one call");
  return !same;
}
