//! Integer division by a constant, as a multiplication.

use crate::term::Term;
use crate::{Binary, Op, Type};

pub fn by_constant<'a>(op: Op<Term<'a>>) -> Option<Term<'a>> {
    let Op::Binary(op, a, b) = op else { return None };
    let divisor = b.integer()?;
    let ty = a.ty();
    let (least, greatest) = a.range().integers();
    // The quotient of a number that is known to be from 0 to `most`, once it is read as unsigned.
    let quotient = |a: Term<'a>, most: i128| {
        natural(a.convert(ty.unsigned()), most as u128, divisor.unsigned_abs()).convert(ty)
    };
    Some(match op {
        Binary::Div | Binary::DivFloor if divisor == 0 => b,
        Binary::Rem => a - a / b * b,
        Binary::Mod => a - a.binary(Binary::DivFloor, b) * b,
        Binary::Div if divisor > 0 && least >= 0 => quotient(a, greatest),
        Binary::Div => {
            let magnitude = quotient(a.abs(), greatest.max(-least));
            magnitude.unless(if divisor > 0 { a.below(0) } else { a.above(0) }, -magnitude)
        }
        // For a negative `a`, the floor of `a / d` is `!(!a / d)`.
        Binary::DivFloor if divisor > 0 => {
            let sign = a >> (ty.bits() - 1);
            quotient(a ^ sign, greatest.max(!least)) ^ sign
        }
        // For a positive `a`, the floor of `a / -d` is `!((a - 1) / d)`.
        Binary::DivFloor => {
            let magnitude = quotient((-a).unless(a.above(0), a - 1), greatest.max(-least));
            magnitude.unless(a.above(0), !magnitude)
        }
        _ => return None,
    })
}

/// The quotient of an unsigned `a` that is at most `most` (Granlund and Montgomery, 1994).
fn natural(a: Term, most: u128, divisor: u128) -> Term {
    let (ty, bits) = (a.ty(), a.ty().bits());
    if divisor.is_power_of_two() {
        return a >> divisor.ilog2();
    }
    if ty == Type::U8 {
        return natural(a.convert(Type::U16), most, divisor).convert(ty);
    }
    // `a * factor >> shift` is the quotient while the factor's excess adds less than 1 / divisor.
    let factor = |shift: u32| {
        let factor = (1_u128 << shift).div_ceil(divisor);
        ((factor * divisor - (1 << shift)) * most < 1 << shift).then_some(factor)
    };
    let log = divisor.ilog2();
    // Only at 16 bits is the high half of a product as cheap as the low half.
    let low_shifts = if bits > 16 { log..bits } else { 0..0 };
    for shift in low_shifts.take_while(|&shift| (most << shift) / divisor < 1 << bits) {
        if let Some(factor) = factor(shift).filter(|factor| factor * most < 1 << bits) {
            return (a * factor as u64) >> shift;
        }
    }
    for shift in 0..=log {
        if let Some(factor) = factor(bits + shift).filter(|&factor| factor < 1 << bits) {
            return a.binary(Binary::MulHigh, factor as u64) >> shift;
        }
    }
    // The factor needs one bit more than the type has: multiply by the rest, and add `a`.
    let rest = (((2 << log) - divisor) << bits) / divisor + 1;
    let high = a.binary(Binary::MulHigh, rest as u64);
    (((a - high) >> 1) + high) >> log
}
