# A function for each kind of argument that orcc's wrappers take. caller.c calls them.
.init sample_init

.function sample_rows
.flags 2d
.dest 2 wide int16_t
.source 1 narrow uint8_t
.accumulator 4 total uint32_t
.accumulator 2 short_total
.param 2 gain
.temp 2 word
.temp 4 long_word
convubw word, narrow
mullw word, word, gain
addssw wide, wide, word
convuwl long_word, word
accl total, long_word
accw short_total, word

.function sample_floats
.dest 8 doubles double
.dest 8 pairs float
.source 4 singles float
.floatparam 4 gain
.doubleparam 8 bias
.temp 4 scaled
.temp 8 both
mulf scaled, singles, gain
convfd both, scaled
addd doubles, both, bias
mergelq both, scaled, singles
x2 subf pairs, both, 0.5

.function sample_fixed
.flags 2d
.n 5
.m 2
.dest 8 words
.longparam 8 masks
.temp 8 spread
loadpq spread, masks
x4 xorw words, words, spread

.function sample_fetches
.dest 1 out uint8_t
.source 1 bytes uint8_t
.param 4 offset
.param 4 step
.temp 1 a
.temp 1 b
loadoffb a, bytes, offset
loadupib b, bytes
avgub a, a, b
ldreslinb b, bytes, 0x4000, step
xorb out, a, b

.function sample_own_backup
.backup sample_add_one
.dest 4 numbers int32_t
addl numbers, numbers, 1
