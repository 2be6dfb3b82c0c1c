// Prints FUNCTION TYPE NANOSECONDS for each elementary function, as crates/cpu/examples/math_speed.rs does.
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { LENGTH = 2048 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

#define TIME(name, label, T, start, call)                                     \
  {                                                                           \
    static _Alignas(64) T x[LENGTH], y[LENGTH], out[LENGTH];                  \
    for (int k = 0; k < LENGTH; k++) {                                        \
      x[k] = start + 0.9 * (k * 797 % LENGTH) / LENGTH;                       \
      y[k] = start + 0.9 * ((3 * k + 1) * 797 % LENGTH) / LENGTH;             \
    }                                                                         \
    double best = 1e30;                                                       \
    for (int trial = 0; trial < 50; trial++) {                                \
      double begun = now();                                                   \
      for (int round = 0; round < 20; round++) {                              \
        for (int k = 0; k < LENGTH; k++) out[k] = call;                       \
        __asm__ volatile("" : : "r"(x), "r"(y), "r"(out) : "memory");         \
      }                                                                       \
      best = fmin(best, now() - begun);                                       \
    }                                                                         \
    printf(#name " " label " %g\n", best / (20 * LENGTH));                    \
  }

#define BOTH(name, start, ...)                          \
  TIME(name, "f32", float, start, name##f(__VA_ARGS__)) \
  TIME(name, "f64", double, start, name(__VA_ARGS__))
#define ONE(name) BOTH(name, 0.05, x[k])
#define TWO(name) BOTH(name, 0.05, x[k], y[k])

// Compilers take `main` to run once, and so do not optimise it for speed.
__attribute__((hot, noinline)) static void time_all(void) {
  ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan)
  ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) BOTH(acosh, 1.05, x[k]) ONE(atanh)
  ONE(exp) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p)
  TWO(pow) TWO(atan2) TWO(hypot) TWO(fmod)
}

int main(void) { time_all(); }
