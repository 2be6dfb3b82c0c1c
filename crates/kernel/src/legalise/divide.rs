//! Integer division, by way of floats.

use super::convert::{from_small, to_small};
use crate::term::Term;
use crate::{Binary, Type, Unary};

/// The bits of a dividend that leave `F32`, and `F64`, enough to spare for an exact quotient.
const SINGLE_BITS: u32 = 20;
const DOUBLE_BITS: u32 = 49;

/// Expands `Div`, `Rem`, `DivFloor` or `Mod`.
pub fn divide<'a>(op: Binary, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let (ty, (least, greatest)) = (a.ty(), a.range().integers());
    let magnitude = greatest.max(-least);
    let floors = op == Binary::DivFloor && ty.is_signed();
    let through = |float| quotient(a.convert(float), b, floors);
    match op {
        Binary::Rem => a - a / b * b,
        Binary::Mod => a - a.binary(Binary::DivFloor, b) * b,
        _ if magnitude < 1 << SINGLE_BITS => through(Type::F32).convert(Type::I32).convert(ty),
        _ if magnitude < 1 << 31 => through(Type::F64).convert(Type::I32).convert(ty),
        // The least number divided by -1 must wrap, where a conversion saturates.
        _ if ty == Type::I32 => through(Type::F64).convert(ty).unless(b.equals(-1), -a),
        _ if ty == Type::U32 => through(Type::F64).convert(ty),
        _ => {
            let large = a.abs().convert(Type::U64).above(1_u64 << DOUBLE_BITS);
            to_small(quotient(from_small(a), b, floors), ty)
                .unless_rarely(large, || long(a, b, floors))
        }
    }
}

/// The whole quotient, as a float, of a dividend that is a float with bits to spare.
fn quotient<'a>(a: Term<'a>, b: Term<'a>, floors: bool) -> Term<'a> {
    let divisor = b.convert(a.ty());
    let divisor = divisor.unless(divisor.equals(0.0), f64::INFINITY);
    let ratio = if b.is_uniform() {
        // Half a step towards the next quotient outweighs the errors of a reciprocal. The clamp
        // changes nothing, but shows the range of the product.
        let half = a.like(0.5).unless(if floors { divisor } else { a }.below(0.0), -0.5);
        (a + half) * (1.0 / divisor).max(-1.0).min(1.0)
    } else {
        a / divisor
    };
    ratio.unary(if floors { Unary::Floor } else { Unary::Trunc })
}

/// The quotient of any 64-bit numbers.
fn long<'a>(a: Term<'a>, b: Term<'a>, floors: bool) -> Term<'a> {
    let [dividend, divisor] = [a, b].map(|number| number.abs().convert(Type::U64));
    // Each estimate is too low, by a 2^48th at most and the fraction that is dropped.
    let reciprocal = (1.0 - 2_f64.powi(-50)) / divisor.convert(Type::F64);
    let estimate = |rest: Term<'a>| (rest.convert(Type::F64) * reciprocal).convert(Type::U64);
    let first = estimate(dividend);
    let second = first + estimate(dividend - first * divisor);
    let rest = dividend - second * divisor;
    let magnitude = second.unless(rest.at_least(divisor), second + 1).convert(a.ty());
    let negative = if floors {
        (-magnitude).unless(rest.differs(0) & rest.differs(divisor), !magnitude)
    } else {
        -magnitude
    };
    magnitude.unless((a ^ b).below(0), negative).unless(b.equals(0), 0)
}
