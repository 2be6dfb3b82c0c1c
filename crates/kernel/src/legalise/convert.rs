//! Conversions, in terms of those between `I32` and floats, and those within a kind.

use crate::term::Term;
use crate::{Type, Unary};

const TWO_TO_31: f64 = (1_u64 << 31) as f64;
const TWO_TO_32: f64 = (1_u64 << 32) as f64;
const TWO_TO_51: f64 = (1_u64 << 51) as f64;

/// A whole number below 2^51 in magnitude, added to this, is added to its low bits.
const SHIFT: f64 = 3.0 * TWO_TO_51;

/// Expands the conversion of `a` to another type.
pub fn convert(a: Term, to: Type) -> Option<Term> {
    let from = a.ty();
    match (from, to) {
        (_, Type::Bool) => Some(a.differs(0)),
        (Type::Bool, _) => {
            let one = a.rewriter.constant(crate::Scalar::from_i128(to, 1));
            Some(a.select(one, one.like(0)))
        }
        _ if from.is_integer() && to.is_integer() => by_one_step(a, to),
        (Type::I32, _) | (_, Type::I32) => None,
        _ if from.is_integer() => Some(to_float(a, to)),
        _ if to.is_integer() => Some(to_integer(a, to)),
        _ => None,
    }
}

/// Doubles or halves the size, where more than that is asked.
fn by_one_step(a: Term, to: Type) -> Option<Term> {
    let bytes = a.ty().bytes();
    let next = if to.bytes() > bytes { 2 * bytes } else { bytes / 2 };
    let step =
        Type::integer(a.ty().is_signed(), next).filter(|_| ![bytes, next].contains(&to.bytes()))?;
    Some(a.convert(step).convert(to))
}

fn to_float(a: Term, to: Type) -> Term {
    let (least, greatest) = a.range().integers();
    let small = least.abs().max(greatest) < 1 << 51;
    match (a.ty(), to) {
        _ if a.range().fits(Type::I32) => a.convert(Type::I32).convert(to),
        (Type::U32, Type::F32) => (a >> 16).convert(to) * 65536.0 + (a & 0xffff).convert(to),
        (Type::U32, _) => (a ^ (1_u32 << 31)).convert(Type::I32).convert(to) + TWO_TO_31,
        (_, Type::F32) if small => a.convert(Type::F64).convert(to),
        // Bits that `F64` may lose leave a trace in the lowest that it keeps, so it rounds once.
        (_, Type::F32) => {
            let sticky = (a | ((a & 0x7ff) + 0x7ff)) & !0x7ff;
            let large = (a.abs().convert(Type::U64) >> 53).differs(0);
            a.unless(large, sticky).convert(Type::F64).convert(to)
        }
        _ if small => from_small(a),
        (from, _) => {
            let (low_shift, high_shift) = (2_f64.powi(52), 2_f64.powi(84));
            let offset = if from.is_signed() { 1_u64 << 63 } else { 0 };
            let a = a.convert(Type::U64);
            let high = ((a >> 32) ^ (high_shift.to_bits() | offset >> 32)).bitcast(to);
            let low = ((a & u32::MAX) | low_shift.to_bits()).bitcast(to);
            high - (high_shift + offset as f64 + low_shift) + low
        }
    }
}

fn to_integer(x: Term, to: Type) -> Term {
    let (min, max) = to.limits();
    match to {
        _ if x.range().fits(to) && x.range().fits(Type::I32) => x.convert(Type::I32).convert(to),
        Type::I8 | Type::I16 => x.convert(Type::I32).saturate(to),
        // `max` also turns a NaN into 0.
        Type::U8 | Type::U16 => x.max(0.0).min(max).convert(Type::I32).convert(to),
        Type::U32 => {
            let large = x.at_least(TWO_TO_31);
            let low = x.max(0.0).unless(large, x - TWO_TO_31).convert(Type::I32).convert(to);
            low.unless(large, low | (1_u32 << 31))
        }
        _ if x.ty() == Type::F32 => x.convert(Type::F64).convert(to),
        _ => {
            let x = if to.is_signed() { x } else { x.max(0.0) };
            let whole = x.unary(Unary::Trunc);
            to_small(whole, to).unless_rarely(!x.abs().below(TWO_TO_51), || {
                let high = (whole * TWO_TO_32.recip()).unary(Unary::Floor);
                let joined = (to_small(high, to) << 32) + to_small(whole - high * TWO_TO_32, to);
                joined
                    .unless(x.at_least(max), max)
                    .unless(x.below(min), min)
                    .unless(x.differs(x), 0)
            })
        }
    }
}

/// Converts a whole `F64` below 2^51 in magnitude.
pub fn to_small(whole: Term, to: Type) -> Term {
    (whole + SHIFT).bitcast(to) - SHIFT.to_bits()
}

/// Converts a 64-bit integer below 2^51 in magnitude to `F64`.
pub fn from_small(a: Term) -> Term {
    (a + SHIFT.to_bits()).bitcast(Type::F64) - SHIFT
}
