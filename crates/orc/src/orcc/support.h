#ifndef DISABLE_ORC
#include <orc/orc.h>
#endif
#include <stddef.h>

#define _ORC_FLOAT_BITS(x) (((orc_union32) { .f = (x) }).i)
#define _ORC_DOUBLE_BITS(x) (((orc_union64) { .f = (x) }).i)
#define _ORC_FLOAT(x) (((orc_union32) { .i = (x) }).f)
#define _ORC_DOUBLE(x) (((orc_union64) { .i = (int64_t) (x) }).f)
