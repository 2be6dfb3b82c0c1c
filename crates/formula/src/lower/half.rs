//! `float16`, which NumPy gives for functions of 8-bit integers. A kernel holds it in an `f32`.

use super::real::copy_sign;
use kikori_kernel::{Term, Type};

const LARGEST: f64 = 65504.0;
const LEAST_NORMAL: f64 = 1.0 / 16384.0;
/// The bits of a fraction that `f32` has beyond those of `float16`.
const SPARE_BITS: u32 = 13;
/// The ratio of the two types' values whose exponent fields are equal.
const REBIAS: f64 = (1_u128 << 112) as f64;

/// Rounds a number of any type to the nearest `float16`, once.
pub fn round(number: Term) -> Term {
    let x = if number.ty() == Type::F64 { number } else { number.convert(Type::F32) };
    let spare_bits = if x.ty() == Type::F64 { 42 } else { SPARE_BITS };
    let size = x.like(2.0 * LARGEST).min(x.abs());
    let binade = (size.bits() & x.like(f64::INFINITY).bits()).bitcast(x.ty());
    // Adding this pushes out just the bits that have no room.
    let shifter = binade.max(LEAST_NORMAL) * (1_u64 << spare_bits);
    let rounded = (size + shifter) - shifter;
    copy_sign(rounded.unless(rounded.above(LARGEST), f64::INFINITY), x).convert(Type::F32)
}

pub fn decode(stored: Term) -> Term {
    let bits = stored.convert(Type::U32);
    let size = bits & 0x7fff;
    let finite = ((size << SPARE_BITS).bitcast(Type::F32) * REBIAS).bits();
    let any = finite.unless(size.at_least(0x7c00), (size << SPARE_BITS) | 0x7f80_0000);
    (any | ((bits & 0x8000) << 16)).bitcast(Type::F32)
}

pub fn encode(rounded: Term) -> Term {
    let size = ((rounded.abs() * (1.0 / REBIAS)).bits() >> SPARE_BITS) & 0x7fff;
    (size | (rounded.sign_bit() >> 16)).convert(Type::U16)
}
