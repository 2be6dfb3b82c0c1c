precision highp float;

// The texel that is being written.
varying vec2 texel;

// Infinity and NaN, which the language cannot write.
uniform vec2 specials;

// The remainder by a power of two. `mod` is a difference of large terms, which a compiler may add to
// their neighbours first, and so round.
float low(float a, float m) { return fract(a / m) * m; }

vec4 low(vec4 a, float m) { return fract(a / m) * m; }

// An integer of 8 or 16 bits is a float. A wider one is 64 bits in a vec4, 16 in each component, the
// lowest first. All sums and products stay below 2^24, so they are exact.
vec4 carry(vec4 a) {
    a.y += floor(a.x / 65536.0);
    a.z += floor(a.y / 65536.0);
    a.w += floor(a.z / 65536.0);
    return low(a, 65536.0);
}

float as_u8(float a) { return low(a, 256.0); }

float as_i8(float a) { return low(a + 128.0, 256.0) - 128.0; }

float as_u16(float a) { return low(a, 65536.0); }

float as_i16(float a) { return low(a + 32768.0, 65536.0) - 32768.0; }

vec4 as_u32(vec4 a) { return vec4(a.xy, 0.0, 0.0); }

vec4 as_i32(vec4 a) { return vec4(a.xy, vec2(a.y >= 32768.0 ? 65535.0 : 0.0)); }

vec4 widen(float a) { return carry(vec4(a, 0.0, 0.0, 0.0)); }

float power_of_two(float n) { return floor(exp2(n) + 0.5); }

float multiply(float a, float b) {
    return low(a * low(b, 256.0), 65536.0) + low(a * floor(b / 256.0), 256.0) * 256.0;
}

vec4 multiply_limb(vec4 higher, vec4 a, float b) {
    return carry(vec4(0.0, higher.xyz) + carry(a * low(b, 256.0)) + carry(carry(a * floor(b / 256.0)) * 256.0));
}

vec4 multiply_wide(vec4 a, vec4 b) {
    return multiply_limb(multiply_limb(multiply_limb(multiply_limb(vec4(0.0), a, b.w), a, b.z), a, b.y), a, b.x);
}

// Negative, zero or positive, as a - b is.
float order(vec4 a, vec4 b) { return dot(sign(a - b), vec4(1.0, 2.0, 4.0, 8.0)); }

float order_signed(vec4 a, vec4 b) { return order(vec4(a.xyz, as_i16(a.w)), vec4(b.xyz, as_i16(b.w))); }

vec4 magnitude(vec4 a) { return a.w >= 32768.0 ? carry(-a) : a; }

float divide(float a, float b) { return sign(a * b) * floor((abs(a) + 0.5) / abs(b)); }

vec4 divide_wide(vec4 a, vec4 b) {
    vec4 rest = vec4(0.0);
    for (int k = 0; k < 64; k++) {
        bool overflows = rest.w >= 32768.0;
        rest = carry(rest * 2.0 + vec4(floor(a.w / 32768.0), 0.0, 0.0, 0.0));
        float fits = overflows || order(rest, b) >= 0.0 ? 1.0 : 0.0;
        rest = carry(rest - fits * b);
        a = carry(a * 2.0 + vec4(fits, 0.0, 0.0, 0.0));
    }
    return a;
}

vec4 divide_signed(vec4 a, vec4 b) {
    vec4 quotient = divide_wide(magnitude(a), magnitude(b));
    return (a.w >= 32768.0) != (b.w >= 32768.0) ? carry(-quotient) : quotient;
}

vec4 common_bits(vec4 a, vec4 b) {
    vec4 bits = vec4(0.0);
    float bit = 1.0;
    for (int k = 0; k < 16; k++) {
        bits += bit * low(floor(a / bit), 2.0) * low(floor(b / bit), 2.0);
        bit *= 2.0;
    }
    return bits;
}

float common_bits_narrow(float a, float b) { return common_bits(vec4(a), vec4(b)).x; }

vec4 shift_left(vec4 a, float n) {
    if (n >= 32.0) a = vec4(0.0, 0.0, a.xy);
    if (low(n, 32.0) >= 16.0) a = vec4(0.0, a.xyz);
    float kept = power_of_two(16.0 - low(n, 16.0));
    return low(a, kept) * (65536.0 / kept) + floor(vec4(0.0, a.xyz) / kept);
}

vec4 shift_right(vec4 a, float n, float fill) {
    if (n >= 32.0) a = vec4(a.zw, fill, fill);
    if (low(n, 32.0) >= 16.0) a = vec4(a.yzw, fill);
    float lost = power_of_two(low(n, 16.0));
    return floor(a / lost) + low(vec4(a.yzw, fill), lost) * (65536.0 / lost);
}

float float_of_wide(vec4 a) { return (a.w * 65536.0 + a.z) * 4294967296.0 + (a.y * 65536.0 + a.x); }

float float_of_signed(vec4 a) { return (a.w >= 32768.0 ? -1.0 : 1.0) * float_of_wide(magnitude(a)); }

vec4 wide_of_float(float x) {
    return carry(sign(x) * low(floor(abs(x) / vec4(1.0, 65536.0, 4294967296.0, 281474976710656.0)), 65536.0));
}

float truncate(float x) { return x < 0.0 ? ceil(x) : floor(x); }

float round_to_even(float x) {
    float below = floor(x);
    float part = x - below;
    return part > 0.5 || (part == 0.5 && low(below, 2.0) == 1.0) ? ceil(x) : below;
}

// Exponents are applied and found one bit at a time, since exp2 and log2 are not exact.
vec2 scale_up(vec2 x, float n, float factor) { return x.y >= n ? vec2(x.x * factor, x.y - n) : x; }

vec2 scale_down(vec2 x, float n, float factor) { return x.x >= factor ? vec2(x.x / factor, x.y + n) : x; }

float float_of_bits(vec4 bits) {
    float exponent = floor(low(bits.y, 32768.0) / 128.0);
    float fraction = (low(bits.y, 128.0) * 65536.0 + bits.x) / 8388608.0;
    vec2 x = exponent >= 127.0 ? vec2(1.0, exponent - 127.0) : vec2(1.17549435e-38, exponent - 1.0);
    x = scale_up(scale_up(scale_up(x, 64.0, 18446744073709551616.0), 32.0, 4294967296.0), 16.0, 65536.0);
    x = scale_up(scale_up(scale_up(scale_up(x, 8.0, 256.0), 4.0, 16.0), 2.0, 4.0), 1.0, 2.0);
    float size = exponent == 0.0 ? 0.0 : x.x * (1.0 + fraction);
    if (exponent == 255.0) size = fraction == 0.0 ? specials.x : specials.y;
    return bits.y >= 32768.0 ? -size : size;
}

vec4 bits_of_float(float value) {
    float size = abs(value);
    vec2 x = size >= 1.0 ? vec2(size, 127.0) : vec2(size * 8.507059173e37, 1.0);
    x = scale_down(scale_down(scale_down(x, 64.0, 18446744073709551616.0), 32.0, 4294967296.0), 16.0, 65536.0);
    x = scale_down(scale_down(scale_down(scale_down(x, 8.0, 256.0), 4.0, 16.0), 2.0, 4.0), 1.0, 2.0);
    float fraction = (x.x - 1.0) * 8388608.0;
    vec2 bits = vec2(low(fraction, 65536.0), x.y * 128.0 + floor(fraction / 65536.0));
    if (size < 1.17549435e-38) bits = vec2(0.0);
    if (size > 3.4028234e38) bits = vec2(0.0, 32640.0);
    if (size != size) bits = vec2(0.0, 32704.0);
    return vec4(bits.x, bits.y + (value < 0.0 || 1.0 / value < 0.0 ? 32768.0 : 0.0), 0.0, 0.0);
}

// An array is its bytes, four to a texel, in rows of ROW_TEXELS.
vec4 fetch(sampler2D array, vec2 size, float at) {
    return floor(texture2D(array, (vec2(low(at, ROW_TEXELS), floor(at / ROW_TEXELS)) + 0.5) / size) * 255.0 + 0.5);
}

vec2 halves(vec4 bytes) { return bytes.xz + bytes.yw * 256.0; }

float load_8(sampler2D array, vec2 size, float at) {
    return dot(fetch(array, size, floor(at / 4.0)), vec4(equal(vec4(low(at, 4.0)), vec4(0.0, 1.0, 2.0, 3.0))));
}

float load_16(sampler2D array, vec2 size, float at) {
    vec2 both = halves(fetch(array, size, floor(at / 2.0)));
    return low(at, 2.0) == 0.0 ? both.x : both.y;
}

vec4 load_32(sampler2D array, vec2 size, float at) { return vec4(halves(fetch(array, size, at)), 0.0, 0.0); }

vec4 load_64(sampler2D array, vec2 size, float at) {
    return vec4(halves(fetch(array, size, 2.0 * at)), halves(fetch(array, size, 2.0 * at + 1.0)));
}

vec4 colour(vec2 both) {
    return vec4(low(both.x, 256.0), floor(both.x / 256.0), low(both.y, 256.0), floor(both.y / 256.0)) / 255.0;
}
