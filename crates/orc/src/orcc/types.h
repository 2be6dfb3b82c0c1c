#include <stdint.h>

#ifndef _ORC_INTEGER_TYPEDEFS_
#define _ORC_INTEGER_TYPEDEFS_
typedef int8_t orc_int8;
typedef int16_t orc_int16;
typedef int32_t orc_int32;
typedef int64_t orc_int64;
typedef uint8_t orc_uint8;
typedef uint16_t orc_uint16;
typedef uint32_t orc_uint32;
typedef uint64_t orc_uint64;
typedef union { int16_t i; int8_t x2[2]; } orc_union16;
typedef union { int32_t i; float f; int16_t x2[2]; int8_t x4[4]; } orc_union32;
typedef union {
  int64_t i; double f; int32_t x2[2]; float x2f[2]; int16_t x4[4]; int8_t x8[8];
} orc_union64;
#define ORC_UINT64_C(x) UINT64_C(x)
#endif

#ifndef ORC_RESTRICT
#define ORC_RESTRICT __restrict
#endif

#ifndef ORC_INTERNAL
#ifdef __GNUC__
#define ORC_INTERNAL __attribute__((visibility("hidden")))
#else
#define ORC_INTERNAL
#endif
#endif
