// The pipelines of Audio.hs, Vertex.hs and Pixels.hs, each fused by hand into one loop.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

// Each takes the length, the scalars, and three inputs and three outputs, of which it uses some.
#define PIPELINE(name, In, Out)                                                              \
  void name(ptrdiff_t n, const float *restrict p, const In *restrict a, const In *restrict b, \
            const In *restrict c, Out *restrict x, Out *restrict y, Out *restrict z)

#define EACH(i, count) for (ptrdiff_t i = 0; i < (count); i++)

PIPELINE(overdrive, float, float) {
  float drive = powf(10, p[0] / 20);
  EACH(i, n) x[i] = 0.3f * a[i] + 0.6f * tanhf(drive * a[i]);
}

PIPELINE(oscillator, float, float) {
  for (int i = 0; i < n; i++) x[i] = sinf(p[1] * (float)i);
}

PIPELINE(tremolo, float, float) {
  for (int i = 0; i < n; i++) x[i] = a[i] * (1 - p[0] * sinf(p[1] * (float)i));
}

PIPELINE(widen, float, float) {
  EACH(i, n) {
    float mid = (a[i] + b[i]) / 2, side = p[0] * (a[i] - b[i]) / 2;
    x[i] = mid + side;
    y[i] = mid - side;
  }
}

PIPELINE(rms, float, float) {
  float sum = 0;
  EACH(i, n) sum += a[i] * a[i];
  *x = sqrtf(sum / (float)n);
}

static int32_t clamp(int32_t value, int32_t least, int32_t greatest) {
  return value < least ? least : value > greatest ? greatest : value;
}

PIPELINE(mix16, int16_t, int16_t) {
  int16_t gain = (int16_t)p[0];
  EACH(i, n) x[i] = (int16_t)clamp(clamp(a[i] * gain >> 11, -32768, 32767) + b[i], -32768, 32767);
}

PIPELINE(smooth, float, float) {
  EACH(i, n - 2) x[i] = 0.25f * a[i] + 0.5f * a[i + 1] + 0.25f * a[i + 2];
}

PIPELINE(lowPass, float, float) {
  float state = 0;
  EACH(i, n) x[i] = state = state + p[0] * (a[i] - state);
}

PIPELINE(biquad, float, float) {
  float u = p[5], v = p[6];
  EACH(i, n) {
    x[i] = p[0] * a[i] + u;
    u = p[1] * a[i] - p[3] * x[i] + v;
    v = p[2] * a[i] - p[4] * x[i];
  }
  y[0] = u;
  y[1] = v;
}

// The number of taps is an argument, as it is in Haskell.
PIPELINE(fir, float, float) {
  ptrdiff_t taps = (ptrdiff_t)p[0];
  EACH(i, n - taps + 1) {
    float sum = 0;
    EACH(k, taps) sum += a[k] * b[i + k];
    x[i] = sum;
  }
}

PIPELINE(project, float, float) {
  float cosine = cosf(p[0]), sine = sinf(p[0]);
  EACH(i, n) {
    float depth = cosine * c[i] - sine * a[i] + p[1];
    x[i] = (cosine * a[i] + sine * c[i]) / depth;
    y[i] = b[i] / depth;
    z[i] = depth;
  }
}

PIPELINE(shade, float, float) {
  EACH(i, n) {
    float scale = 1 / sqrtf(a[i] * a[i] + b[i] * b[i] + c[i] * c[i]);
    x[i] = 0.7f * fmaxf(0, b[i] * scale) + 0.3f * fmaxf(0, 0.6f * a[i] * scale + 0.8f * c[i] * scale);
  }
}

PIPELINE(bounds, float, float) {
  float least = a[0], greatest = a[0];
  EACH(i, n) {
    least = fminf(least, a[i]);
    greatest = fmaxf(greatest, a[i]);
  }
  x[0] = least;
  x[1] = greatest;
}

PIPELINE(blend, uint8_t, uint8_t) {
  EACH(i, n) x[i] = (uint8_t)((uint16_t)(b[i] * a[i] + c[i] * (255 - a[i])) / 255);
}

PIPELINE(yuvToRgb, uint8_t, uint8_t) {
  EACH(i, n) {
    int32_t luma = 298 * (a[i] - 16) + 128, d = b[i] - 128, e = c[i] - 128;
    x[i] = (uint8_t)clamp((luma + 409 * e) >> 8, 0, 255);
    y[i] = (uint8_t)clamp((luma - 100 * d - 208 * e) >> 8, 0, 255);
    z[i] = (uint8_t)clamp((luma + 516 * d) >> 8, 0, 255);
  }
}

// The power is taken outside the conditional, and of a positive number, so that its vector form is used.
PIPELINE(encodeSrgb, float, uint8_t) {
  EACH(i, n) {
    float linear = fmaxf(0, fminf(1, a[i]));
    float curved = 1.055f * powf(fmaxf(linear, 0.0031308f), 1 / 2.4f) - 0.055f;
    x[i] = (uint8_t)(int32_t)rintf(255 * (linear <= 0.0031308f ? 12.92f * linear : curved));
  }
}

PIPELINE(luma, uint8_t, uint8_t) {
  EACH(i, n) x[i] = (uint8_t)((77 * a[4 * i] + 150 * a[4 * i + 1] + 29 * a[4 * i + 2]) >> 8);
}

PIPELINE(applyCurve, uint8_t, uint8_t) {
  EACH(i, n) x[i] = a[b[i]];
}
