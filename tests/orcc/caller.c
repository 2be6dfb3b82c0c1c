// Calls the functions of sample.orc and prints what they compute, whichever orcc wrote them.
#include <stdio.h>

#include "sample.h"

enum { N = 77 };

#ifdef __cplusplus
extern "C"
#endif
void sample_add_one(int32_t *ORC_RESTRICT numbers, int n) {
  while (n-- > 0) numbers[n]++;
}

static void show(const char *name, const void *start, size_t size) {
  printf("%s:", name);
  for (size_t at = 0; at < size; at++) printf(" %02x", ((const unsigned char *)start)[at]);
  printf("\n");
}

#define SHOW(variable) show(#variable, &variable, sizeof variable)

int main(void) {
  static uint8_t bytes[3 * N], out[N];
  static int16_t wide[3][N];
  static float singles[N], pairs[2 * N];
  static double doubles[N];
  static orc_uint64 words[2][6];
  static int32_t numbers[N];
  uint32_t total;
  orc_uint16 short_total;
  for (int at = 0; at < 3 * N; at++) bytes[at] = (uint8_t)(at * at + 7);
  for (int at = 0; at < N; at++) singles[at] = at ? 100.0f / (float)at : 1e-39f;

  sample_init();
  sample_rows(wide[2], -(int)sizeof wide[0], &total, &short_total, bytes, N, -300, N - 2, 3);
  sample_floats(doubles, pairs, singles, 1e30f, -0.1, N);
  sample_fixed(words[0], sizeof words[0], -0x123456789abcdefLL);
  sample_fetches(out, bytes + 3, -3, 90000, N);
  sample_own_backup(numbers, N - 1);
  SHOW(wide), SHOW(total), SHOW(short_total), SHOW(doubles), SHOW(pairs), SHOW(words), SHOW(out);
  SHOW(numbers);
  return 0;
}
