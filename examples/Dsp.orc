# A sine wave at half of full scale. `step` is 2 * pi * frequency / sample rate.
.function tone
.dest 4 samples float
.doubleparam 8 step
.virtual 4 wave sin step
mulf samples, wave, 0.5

# Ring modulation.
.function ring
.dest 4 wet float
.source 4 dry float
.doubleparam 8 step
.virtual 4 carrier sin step
mulf wet, dry, carrier

# Multiplies the colours of RGBA pixels by level / 255.
.function dim
.dest 4 darker uint8_t
.source 4 pixels uint8_t
.param 2 level
.temp 8 wide
.temp 4 narrow
.temp 4 alpha
x4 convubw wide, pixels
x4 mullw wide, wide, level
x4 div255w wide, wide
x4 convwb narrow, wide
andl narrow, narrow, 0x00ffffff
andl alpha, pixels, 0xff000000
orl darker, narrow, alpha

# The sum of absolute differences.
.function distance
.accumulator 4 total
.source 1 a
.source 1 b
accsadubl total, a, b
