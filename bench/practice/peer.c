// The pipelines of this folder, as a C programmer in a hurry for speed would write them.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Each takes its scalars, the lengths of its arrays, and the arrays: inputs, then outputs, then room
// for scalar results. The wrapper gives all of them one type.
#define PIPELINE(name, arrays, ...)                                                       \
  static void name##_loop(const double *restrict p, const ptrdiff_t *restrict n, __VA_ARGS__); \
  void name(const double *p, const ptrdiff_t *n, void *const *a) { name##_loop(p, n, FIRST_##arrays); } \
  __attribute__((noinline)) static void name##_loop(const double *restrict p, const ptrdiff_t *restrict n, __VA_ARGS__)
#define FIRST_2 a[0], a[1]
#define FIRST_3 FIRST_2, a[2]
#define FIRST_4 FIRST_3, a[3]
#define FIRST_5 FIRST_4, a[4]
#define FIRST_6 FIRST_5, a[5]
#define FIRST_7 FIRST_6, a[6]
#define FIRST_9 FIRST_7, a[7], a[8]
#define FIRST_11 FIRST_9, a[9], a[10]
#define IN(type) const type *restrict
#define OUT(type) type *restrict
#define EACH(i, count) for (ptrdiff_t i = 0, i##_end = (count); i < i##_end; i++)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static const float PI = 3.14159265358979f;
static _Alignas(64) float spare[2][1 << 20];

// For callers that hold a pipeline as an address.
void call(void (*pipeline)(const double *, const ptrdiff_t *, void *const *), const double *p, const ptrdiff_t *n, void *const *a) {
  pipeline(p, n, a);
}

// Sound

PIPELINE(comb, 2, IN(float) x, OUT(float) y) {
  ptrdiff_t delay = p[0];
  float feedback = p[1];
  EACH(i, MIN(delay, n[0])) y[i] = x[i];
  for (ptrdiff_t i = delay; i < n[0]; i++) y[i] = x[i] + feedback * y[i - delay];
}

PIPELINE(sweptFilter, 3, IN(float) cutoffs, IN(float) x, OUT(float) y) {
  float damping = p[0], s1 = 0, s2 = 0;
  EACH(i, n[0]) y[i] = tanf(PI * cutoffs[i]);
  EACH(i, n[0]) {
    float g = y[i], a = 1 / (1 + g * (g + damping)), band = a * s1 + g * a * (x[i] - s2), low = s2 + g * band;
    s1 = 2 * band - s1, s2 = 2 * low - s2, y[i] = low;
  }
}

PIPELINE(limiter, 2, IN(float) x, OUT(float) y) {
  float limit = p[0], level = 1;
  EACH(i, n[0] - 31) {
    float peak = limit;
#pragma GCC unroll 32
    for (int k = 0; k < 32; k++) peak = fmaxf(peak, fabsf(x[i + k]));
    y[i] = limit / peak;
  }
  EACH(i, n[0] - 31) level = MIN(y[i], level + 0.001f), y[i] = x[i] * level;
}

PIPELINE(resample, 2, IN(float) x, OUT(float) y) {
  for (int i = 0, count = (n[0] - 4) / p[0]; i < count; i++) {
    int whole = i * p[0];
    float t = i * p[0] - whole, a = x[whole], b = x[whole + 1], c = x[whole + 2], d = x[whole + 3];
    y[i] = b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
  }
}

PIPELINE(fmVoice, 2, IN(float) pitch, OUT(float) y) {
  float depth = p[0], phase = 0;
  EACH(i, n[0]) y[i] = phase, phase += pitch[i], phase -= floorf(phase);
  EACH(i, n[0]) y[i] = sinf(2 * PI * y[i] + depth * sinf(4 * PI * y[i]));
}

PIPELINE(shapedDither, 2, IN(float) x, OUT(int16_t) y) {
  uint32_t seed = 1;
  float residue = 0;
  EACH(i, n[0]) {
    seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
    float wanted = 32767 * x[i] + residue, rounded = rintf(wanted + ((float)(seed & 65535) - (float)(seed >> 16)) / 65536);
    residue = wanted - rounded, y[i] = MAX(-32768, MIN(32767, (int)rounded));
  }
}

PIPELINE(meter, 2, IN(float) x, OUT(float) y) {
  EACH(block, n[0] / 64) {
    float energy = 0;
    EACH(i, 64) energy += x[64 * block + i] * x[64 * block + i];
    y[block] = energy;
  }
  EACH(block, n[0] / 64) y[block] = 10 * log10f(y[block] / 64 + 1e-12f);
}

PIPELINE(interleave, 3, IN(float) left, IN(float) right, OUT(float) y) {
  float level = p[0];
  EACH(i, n[0]) y[2 * i] = level * left[i], y[2 * i + 1] = level * right[i];
}

// Radio

PIPELINE(agc, 4, IN(float) re, IN(float) im, OUT(float) x, OUT(float) y) {
  float rate = p[0], g = 1;
  EACH(i, n[0]) x[i] = g * re[i], y[i] = g * im[i], g += rate * (1 - g * sqrtf(re[i] * re[i] + im[i] * im[i]));
}

PIPELINE(costas, 4, IN(float) re, IN(float) im, OUT(float) x, OUT(float) y) {
  float alpha = p[0], beta = p[1], angle = 0, frequency = 0;
  EACH(i, n[0]) {
    float c = cosf(-angle), s = sinf(-angle), u = re[i] * c - im[i] * s, v = re[i] * s + im[i] * c;
    frequency += beta * (u * v), angle = angle + frequency + alpha * (u * v);
    if (angle > PI) angle -= 2 * PI;
    else if (angle < -PI) angle += 2 * PI;
    x[i] = u, y[i] = v;
  }
}

PIPELINE(goertzel, 2, IN(double) x, OUT(double) results) {
  double k = 2 * cos(p[0]), a = 0, b = 0;
  EACH(i, n[0]) {
    double next = x[i] - b + k * a;
    b = a, a = next;
  }
  results[0] = a * a + b * b - k * a * b;
}

PIPELINE(matchedFilter, 5, IN(float) pr, IN(float) pi, IN(float) re, IN(float) im, OUT(float) y) {
  EACH(i, n[2] - n[0] + 1) {
    float u = 0, v = 0;
    EACH(k, n[0]) u += pr[k] * re[i + k] + pi[k] * im[i + k], v += pr[k] * im[i + k] - pi[k] * re[i + k];
    y[i] = u * u + v * v;
  }
}

PIPELINE(packBits, 2, IN(float) soft, OUT(uint8_t) y) {
  EACH(i, n[0] / 8) {
    uint8_t byte = 0;
    EACH(k, 8) byte = byte << 1 | (soft[8 * i + k] > 0);
    y[i] = byte;
  }
}

PIPELINE(peaks, 2, IN(float) x, OUT(int64_t) places) {
  float threshold = p[0];
  ptrdiff_t count = 0;
  EACH(i, n[0] - 2) places[count] = i + 1, count += (x[i + 1] > threshold) & (x[i + 1] > x[i]) & (x[i + 1] >= x[i + 2]);
}

static void butterflies(ptrdiff_t half, ptrdiff_t run, IN(float) wr, IN(float) wi, IN(float) re, IN(float) im, OUT(float) x, OUT(float) y) {
  for (ptrdiff_t start = 0; start < half; start += run) EACH(k, run) {
      ptrdiff_t j = start + k, i = 2 * start + k;
      float u = re[j] - re[j + half], v = im[j] - im[j + half];
      x[i] = re[j] + re[j + half], y[i] = im[j] + im[j + half];
      x[i + run] = u * wr[start] - v * wi[start], y[i + run] = u * wi[start] + v * wr[start];
    }
}

PIPELINE(fft, 6, IN(float) wr, IN(float) wi, const float *re, const float *im, float *x, float *y) {
  for (int stage = 0, stages = __builtin_ctzl(n[2]); stage < stages; stage++) {
    float *u = (stages - stage) % 2 ? x : spare[0], *v = (stages - stage) % 2 ? y : spare[1];
    butterflies(n[2] / 2, 1 << stage, wr, wi, re, im, u, v);
    re = u, im = v;
  }
}

// Colour

PIPELINE(histogram, 2, IN(uint8_t) x, OUT(int64_t) counts) {
  memset(counts, 0, 256 * sizeof *counts);
  EACH(i, n[0]) counts[x[i]]++;
}

PIPELINE(equalise, 2, IN(uint8_t) x, OUT(uint8_t) y) {
  int64_t counts[256], below = 0;
  uint8_t curve[256];
  histogram_loop(p, n, x, counts);
  EACH(level, 256) below += counts[level], curve[level] = 255 * below / n[0];
  EACH(i, n[0]) y[i] = curve[x[i]];
}

static inline float between(float t, float a, float b) { return a + t * (b - a); }

static inline float trilinear(IN(float) cube, int at, float t, float u, float v) {
  return between(v, between(u, between(t, cube[at], cube[at + 1]), between(t, cube[at + 17], cube[at + 18])),
                 between(u, between(t, cube[at + 289], cube[at + 290]), between(t, cube[at + 306], cube[at + 307])));
}

PIPELINE(lookUp3d, 9, IN(float) cr, IN(float) cg, IN(float) cb, IN(float) r, IN(float) g, IN(float) b, OUT(float) x, OUT(float) y, OUT(float) z) {
  EACH(i, n[3]) {
    int j = MIN(15, (int)(16 * r[i])), k = MIN(15, (int)(16 * g[i])), l = MIN(15, (int)(16 * b[i])), at = j + 17 * (k + 17 * l);
    float t = 16 * r[i] - j, u = 16 * g[i] - k, v = 16 * b[i] - l;
    x[i] = trilinear(cr, at, t, u, v), y[i] = trilinear(cg, at, t, u, v), z[i] = trilinear(cb, at, t, u, v);
  }
}

static inline float linear(uint8_t byte) {
  float v = byte / 255.f, curved = powf((v + 0.055f) / 1.055f, 2.4f);
  return v <= 0.04045f ? v / 12.92f : curved;
}

static inline float squash(float t) {
  float root = cbrtf(t);
  return t > 0.008856f ? root : 7.787f * t + 16.f / 116;
}

PIPELINE(toLab, 6, IN(uint8_t) red, IN(uint8_t) green, IN(uint8_t) blue, OUT(float) l, OUT(float) u, OUT(float) v) {
  EACH(i, n[0]) {
    float r = linear(red[i]), g = linear(green[i]), b = linear(blue[i]);
    float x = squash(0.4339f * r + 0.3762f * g + 0.1899f * b), y = squash(0.2126f * r + 0.7152f * g + 0.0722f * b);
    l[i] = 116 * y - 16, u[i] = 500 * (x - y), v[i] = 200 * (y - squash(0.0177f * r + 0.1095f * g + 0.8728f * b));
  }
}

static inline uint8_t least(uint8_t a, uint8_t b, uint8_t c) { return MIN(MIN(a, b), c); }
static inline uint8_t most(uint8_t a, uint8_t b, uint8_t c) { return MAX(MAX(a, b), c); }
static inline uint8_t middle(uint8_t a, uint8_t b, uint8_t c) { return MAX(MIN(a, b), MIN(MAX(a, b), c)); }

PIPELINE(median, 2, IN(uint8_t) x, OUT(uint8_t) y) {
  ptrdiff_t width = p[0];
#define ROW(f, row) f(x[i + row * width], x[i + row * width + 1], x[i + row * width + 2])
#define ROWS(outer, inner) outer(ROW(inner, 0), ROW(inner, 1), ROW(inner, 2))
  EACH(i, n[0] - 2 * width - 2) y[i] = middle(ROWS(most, least), ROWS(middle, middle), ROWS(least, most));
}

PIPELINE(turn, 2, IN(float) x, OUT(float) y) {
  int width = p[0];
  float centre = width / 2.f, c = cosf(p[1]), s = sinf(p[1]);
  for (int row = 0; row < width; row++)
    for (int column = 0; column < width; column++) {
      float dx = column - centre, dy = row - centre, u = centre + dx * c - dy * s, v = centre + dx * s + dy * c;
      int j = floorf(u), k = floorf(v);
#define AT(j, k) x[MAX(0, MIN(width - 1, k)) * width + MAX(0, MIN(width - 1, j))]
      y[row * width + column] = between(v - k, between(u - j, AT(j, k), AT(j + 1, k)), between(u - j, AT(j, k + 1), AT(j + 1, k + 1)));
    }
}

PIPELINE(transpose, 2, IN(uint32_t) x, OUT(uint32_t) y) {
  ptrdiff_t width = p[0], height = n[0] / width;
  EACH(column, width) EACH(row, height) y[column * height + row] = x[row * width + column];
}

// Mesh

PIPELINE(skin, 9, IN(float) palette, IN(uint8_t) bones, IN(float) weights, IN(float) x, IN(float) y, IN(float) z, OUT(float) u, OUT(float) v, OUT(float) w) {
  EACH(i, n[3]) {
    float m[12] = {0};
    EACH(k, 4) EACH(entry, 12) m[entry] += weights[4 * i + k] * palette[12 * bones[4 * i + k] + entry];
    u[i] = m[0] * x[i] + m[1] * y[i] + m[2] * z[i] + m[3];
    v[i] = m[4] * x[i] + m[5] * y[i] + m[6] * z[i] + m[7];
    w[i] = m[8] * x[i] + m[9] * y[i] + m[10] * z[i] + m[11];
  }
}

PIPELINE(morph, 4, IN(float) weights, IN(float) offsets, IN(float) rest, OUT(float) y) {
  EACH(i, n[2]) y[i] = rest[i];
  EACH(k, n[0]) EACH(i, n[2]) y[i] += weights[k] * offsets[k * n[2] + i];
}

PIPELINE(faceNormals, 7, IN(float) x, IN(float) y, IN(float) z, IN(int32_t) corners, OUT(float) u, OUT(float) v, OUT(float) w) {
  EACH(face, n[3] / 3) {
    int i = corners[3 * face], j = corners[3 * face + 1], k = corners[3 * face + 2];
    float a = x[j] - x[i], b = y[j] - y[i], c = z[j] - z[i], d = x[k] - x[i], e = y[k] - y[i], f = z[k] - z[i];
    float nx = b * f - c * e, ny = c * d - a * f, nz = a * e - b * d, s = 1 / sqrtf(nx * nx + ny * ny + nz * nz + 1e-12f);
    u[face] = s * nx, v[face] = s * ny, w[face] = s * nz;
  }
}

PIPELINE(cull, 11, IN(float) a, IN(float) b, IN(float) c, IN(float) x, IN(float) y, IN(float) z, IN(float) r, OUT(float) u, OUT(float) v, OUT(float) w, OUT(float) s) {
  ptrdiff_t count = 0;
  EACH(i, n[3]) {
    int inside = 1;
    EACH(k, n[0]) inside &= a[k] * x[i] + b[k] * y[i] + c[k] * z[i] + 0.5f > -r[i];
    u[count] = x[i], v[count] = y[i], w[count] = z[i], s[count] = r[i], count += inside;
  }
}

// Statistics

PIPELINE(welford, 2, IN(double) x, OUT(double) results) {
  double count = 0, mean = 0, squares = 0;
  EACH(i, n[0]) {
    double step = x[i] - mean;
    count += 1, mean += step / count, squares += step * (x[i] - mean);
  }
  results[0] = mean, results[1] = squares / (count - 1);
}

PIPELINE(clippedMean, 2, IN(double) x, OUT(double) results) {
  double total = 0, squares = 0, kept = 0;
  int64_t count = 0;
  EACH(i, n[0]) total += x[i];
  double centre = total / n[0];
  EACH(i, n[0]) squares += (x[i] - centre) * (x[i] - centre);
  double reach = p[0] * sqrt(squares / n[0]);
  EACH(i, n[0]) kept += fabs(x[i] - centre) <= reach ? x[i] : 0, count += fabs(x[i] - centre) <= reach;
  results[0] = kept / count;
}

PIPELINE(softmax, 2, IN(float) x, OUT(float) y) {
  float peak = x[0], total = 0;
  EACH(i, n[0]) peak = fmaxf(peak, x[i]);
  EACH(i, n[0]) y[i] = expf(x[i] - peak), total += y[i];
  EACH(i, n[0]) y[i] /= total;
}

PIPELINE(autocorrelation, 2, IN(double) x, OUT(double) y) {
  EACH(lag, (ptrdiff_t)p[0]) {
    double total = 0;
    EACH(i, n[0] - lag) total += x[i] * x[i + lag];
    y[lag] = total;
  }
}

PIPELINE(groupMeans, 3, IN(int32_t) keys, IN(double) x, OUT(double) y) {
  ptrdiff_t groups = p[0];
  double counts[groups];
  EACH(group, groups) y[group] = counts[group] = 0;
  EACH(i, n[0]) y[keys[i]] += x[i], counts[keys[i]] += 1;
  EACH(group, groups) y[group] /= MAX(1, counts[group]);
}

PIPELINE(nearestCentre, 5, IN(float) u, IN(float) v, IN(float) x, IN(float) y, OUT(int32_t) nearest) {
  EACH(i, n[2]) spare[0][i] = 1e30f;
  for (int k = 0; k < n[0]; k++) EACH(i, n[2]) {
      float distance = (x[i] - u[k]) * (x[i] - u[k]) + (y[i] - v[k]) * (y[i] - v[k]);
      nearest[i] = distance < spare[0][i] ? k : nearest[i], spare[0][i] = MIN(distance, spare[0][i]);
    }
}
