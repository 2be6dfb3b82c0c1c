//! Integer division, by way of floats.

use crate::term::Term;
use crate::{Binary, Type};

/// Expands `Div`, `Rem`, `DivFloor` or `Mod`.
pub fn divide<'a>(op: Binary, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    match op {
        Binary::Rem => a - a / b * b,
        Binary::Mod => a - a.binary(Binary::DivFloor, b) * b,
        Binary::DivFloor if a.ty().is_signed() => {
            let rest = a - a / b * b;
            (a / b).unless(rest.differs(0) & (rest ^ b).below(0) & b.differs(0), a / b - 1)
        }
        Binary::DivFloor => a / b,
        _ => truncated(a, b.unless(b.equals(0), 1)).unless(b.equals(0), 0),
    }
}

/// The quotient, where the divisor is not 0. A float with more bits than the dividend has is never
/// rounded up to the next whole number.
fn truncated<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let ty = a.ty();
    let through =
        |float, integer| (a.convert(float) / b.convert(float)).convert(integer).convert(ty);
    match ty {
        Type::I64 => {
            let magnitude = |a: Term<'a>| a.abs().convert(Type::U64);
            let quotient = unsigned_64(magnitude(a), magnitude(b)).convert(ty);
            quotient.unless((a ^ b).below(0), -quotient)
        }
        Type::U64 => unsigned_64(a, b),
        Type::U32 => through(Type::F64, ty),
        // The least number divided by -1 must wrap, where a conversion would saturate.
        Type::I32 => through(Type::F64, ty).unless(b.equals(-1), -a),
        _ => through(Type::F32, Type::I32),
    }
}

fn unsigned_64<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let small = (1_u64 << 51) - 1;
    // Adding 2^52 to a smaller whole number puts it in the low bits.
    let shift = 2_f64.powi(52);
    let to_float = |a: Term<'a>| (a | shift.to_bits()).bitcast(Type::F64) - shift;
    let quotient = (to_float(a) / to_float(b)).unary(crate::Unary::Trunc);
    ((quotient + shift).bits() & small).unless_rarely(((a | b) >> 51).differs(0), || {
        // Each estimate is too low, by a 2^48th at most and the fraction that is dropped.
        let reciprocal = (1.0 - 2_f64.powi(-50)) / b.convert(Type::F64);
        let estimate = |a: Term<'a>| (a.convert(Type::F64) * reciprocal).convert(Type::U64);
        let first = estimate(a);
        let second = first + estimate(a - first * b);
        second.unless((a - second * b).at_least(b), second + 1)
    })
}
