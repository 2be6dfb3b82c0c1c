#include "filter.h"

enum { STATE = 5, SAMPLES = 7 };

// Butterworth, at 1 kHz for 48 kHz: b0, b1, b2, a1, a2.
static const double coefficients[STATE] = {0.00391613, 0.00783225, 0.00391613, -1.81534108,
                                           0.83100559};

kikori_error *filter_open(struct filter *filter, const kikori_function *biquad) {
  static const float silence[BLOCK_FRAMES];
  for (int i = 0; i < SAMPLES; i++) {
    filter->arguments[i] = kikori_real(i < STATE ? coefficients[i] : 0);
  }
  filter->arguments[SAMPLES] = kikori_array(KIKORI_TYPE_F32, silence, BLOCK_FRAMES);
  return kikori_workspace_new(biquad, filter->arguments, 8, &filter->workspace);
}

kikori_error *filter_process(struct filter *filter, const float *input, float *output,
                             size_t frames) {
  kikori_value results[3] = {kikori_array(KIKORI_TYPE_F32, output, frames)};
  filter->arguments[SAMPLES] = kikori_array(KIKORI_TYPE_F32, input, frames);
  kikori_error *error = kikori_workspace_call(filter->workspace, filter->arguments, 8, results, 3);
  if (error) return error;
  filter->arguments[STATE] = results[1];
  filter->arguments[STATE + 1] = results[2];
  return NULL;
}

void filter_close(struct filter *filter) { kikori_workspace_free(filter->workspace); }
