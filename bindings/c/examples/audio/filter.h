// A low-pass filter for an audio callback: `biquad` from Audio.hs, with its state.
#pragma once
#include <kikori.h>

enum { BLOCK_FRAMES = 64 };

struct filter {
  kikori_workspace *workspace;
  // Five coefficients, two words of state, and the samples.
  kikori_value arguments[8];
};

// Does all that allocates. Call it before the audio starts.
kikori_error *filter_open(struct filter *filter, const kikori_function *biquad);

// The callback. `input` and `output` may be the same.
kikori_error *filter_process(struct filter *filter, const float *input, float *output,
                             size_t frames);

void filter_close(struct filter *filter);
