//! Each operation in terms of simpler ones.

use super::{convert, divide};
use crate::term::Term;
use crate::{Binary, Compare, Op, Type, Unary, math};

/// An expansion of an operation with a result of type `ty`, if it has one.
pub fn expand(ty: Type, op: Op<Term>) -> Option<Term> {
    match op {
        Op::Unary(op, a) if ty.is_float() => float_unary(op, a),
        Op::Unary(op, a) => integer_unary(op, a),
        Op::Binary(Binary::Min, a, b) => Some(select_operand(a.below(b), a, b)),
        Op::Binary(Binary::Max, a, b) => Some(select_operand(a.above(b), a, b)),
        Op::Binary(op, a, b) if ty.is_integer() => integer_binary(op, a, b),
        Op::Compare(op, a, b) => compare(op, a, b),
        Op::SelectRare(condition, a, b) => Some(condition.select(a, b)),
        Op::Convert(a) => convert::convert(a, ty),
        Op::Saturate(a) => {
            let ((least, greatest), (min, max)) = (a.range().integers(), ty.limits());
            let a = if least < min { a.max(min) } else { a };
            Some(if greatest > max { a.min(max) } else { a }.convert(ty))
        }
        Op::Bitcast(a) if ty.is_integer() && a.ty().is_integer() => Some(a.convert(ty)),
        _ => math::expand(op),
    }
}

/// Unlike a select, a float `Min` or `Max` flushes denormals; so does a product with 1.
fn select_operand<'a>(condition: Term<'a>, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let chosen = condition.select(a, b);
    if a.ty().is_float() { chosen * 1.0 } else { chosen }
}

fn float_unary(op: Unary, x: Term) -> Option<Term> {
    let sign = 1_u64 << (x.ty().bits() - 1);
    Some(match op {
        Unary::Neg => (x.bits() ^ sign).bitcast(x.ty()),
        Unary::Abs => (x.bits() & (sign - 1)).bitcast(x.ty()),
        Unary::Round => {
            // From here up, every float is a whole number.
            let whole = if x.ty() == Type::F32 { 2_f64.powi(23) } else { 2_f64.powi(52) };
            let magnitude = x.abs();
            magnitude
                .unless(magnitude.below(whole), magnitude + whole - whole)
                .flip_sign(x.sign_bit())
        }
        Unary::Floor => {
            let nearest = x.unary(Unary::Round);
            nearest.unless(nearest.above(x), nearest - 1.0)
        }
        Unary::Ceil => -(-x).unary(Unary::Floor),
        Unary::Trunc => x.abs().unary(Unary::Floor).flip_sign(x.sign_bit()),
        _ => return None,
    })
}

fn integer_unary(op: Unary, a: Term) -> Option<Term> {
    let ty = a.ty();
    let halvings = || (0..ty.bits().ilog2()).map(|level| 1_u32 << level);
    Some(match op {
        Unary::Neg => a.like(0) - a,
        Unary::Not => a ^ -1,
        Unary::Abs if ty.is_signed() => a.unless(a.below(0), -a),
        Unary::Abs => a,
        Unary::PopCount => {
            let a = a.convert(ty.unsigned());
            let pairs = a - ((a >> 1) & 0x5555_5555_5555_5555_u64);
            let nibbles =
                (pairs & 0x3333_3333_3333_3333_u64) + ((pairs >> 2) & 0x3333_3333_3333_3333_u64);
            let bytes = (nibbles + (nibbles >> 4)) & 0x0f0f_0f0f_0f0f_0f0f_u64;
            (halvings().skip(3).fold(bytes, |sum, distance| sum + (sum >> distance)) & 0x7f)
                .convert(ty)
        }
        Unary::LeadingZeros => {
            let smeared =
                halvings().fold(a.convert(ty.unsigned()), |a, distance| a | (a >> distance));
            (!smeared).unary(Unary::PopCount).convert(ty)
        }
        _ => return None,
    })
}

fn compare<'a>(op: Compare, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let ty = a.ty();
    Some(match op {
        Compare::Ne => !a.equals(b),
        Compare::Eq if ty == Type::Bool => !(a ^ b),
        Compare::Lt if ty == Type::Bool => !a & b,
        Compare::Le if ty.is_float() => a.below(b) | a.equals(b),
        Compare::Le => !b.below(a),
        Compare::Lt if ty.is_integer() && !ty.is_signed() => other_sign(a).below(other_sign(b)),
        _ => return None,
    })
}

/// Maps an integer type onto that of the other sign, keeping the order.
fn other_sign(a: Term) -> Term {
    (a ^ (1_u64 << (a.ty().bits() - 1))).convert(a.ty().with_sign(!a.ty().is_signed()))
}

fn wider(ty: Type) -> Option<Type> {
    Type::integer(ty.is_signed(), 2 * ty.bytes())
}

fn integer_binary<'a>(op: Binary, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let ty = a.ty();
    let (min, max) = ty.limits();
    // The limit that a signed sum or difference passes, if it passes one.
    let limit = || a.like(max).unless(a.below(0), min);
    Some(match op {
        Binary::Div | Binary::Rem | Binary::DivFloor | Binary::Mod => divide::divide(op, a, b),
        Binary::Mul if ty.bytes() == 8 => {
            multiply_64(a.convert(Type::U64), b.convert(Type::U64)).convert(ty)
        }
        Binary::Mul => (a.convert(wider(ty)?) * b.convert(wider(ty)?)).convert(ty),
        Binary::MulHigh => multiply_high(a, b)?,
        Binary::AddSat if ty.is_signed() => {
            (a + b).unless(((a ^ (a + b)) & (b ^ (a + b))).below(0), limit())
        }
        Binary::SubSat if ty.is_signed() => {
            (a - b).unless(((a ^ b) & (a ^ (a - b))).below(0), limit())
        }
        Binary::AddSat => a.min(!b) + b,
        Binary::SubSat => a.max(b) - b,
        Binary::Average => (a | b) - ((a ^ b) >> 1),
        Binary::Shl | Binary::Shr => shift(op, a, b)?,
        _ => return None,
    })
}

/// The low and the high 32 bits, each as a `U64`. A half that is known to be 0 is the constant.
fn halves(a: Term) -> (Term, Term) {
    (if a.range().fits(Type::U32) { a } else { a & u32::MAX }, a >> 32)
}

fn multiply_64<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let ((a0, a1), (b0, b1)) = (halves(a), halves(b));
    match (a1.integer() == Some(0), b1.integer() == Some(0)) {
        (true, true) => {
            let (a, b) = (a.convert(Type::U32), b.convert(Type::U32));
            (a * b).convert(Type::U64) | (a.binary(Binary::MulHigh, b).convert(Type::U64) << 32)
        }
        (true, false) => a0 * b0 + ((a0 * b1) << 32),
        (false, true) => a0 * b0 + ((a1 * b0) << 32),
        (false, false) => a0 * b0 + ((a0 * b1 + a1 * b0) << 32),
    }
}

fn multiply_high<'a>(a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let ty = a.ty();
    Some(match ty {
        // Read as unsigned, a negative factor is too great by 2^bits.
        Type::I32 | Type::I64 => {
            let unsigned =
                a.convert(ty.unsigned()).binary(Binary::MulHigh, b.convert(ty.unsigned()));
            let excess = |a: Term<'a>, b: Term<'a>| a.like(0).unless(a.below(0), b);
            unsigned.convert(ty) - excess(a, b) - excess(b, a)
        }
        Type::U64 => {
            let ((a0, a1), (b0, b1)) = (halves(a), halves(b));
            let (middle, carry) = halves(a1 * b0 + ((a0 * b0) >> 32));
            a1 * b1 + carry + ((a0 * b1 + middle) >> 32)
        }
        _ => ((a.convert(wider(ty)?) * b.convert(wider(ty)?)) >> ty.bits()).convert(ty),
    })
}

fn shift<'a>(op: Binary, a: Term<'a>, distance: Term<'a>) -> Option<Term<'a>> {
    let (ty, unsigned) = (a.ty(), a.ty().unsigned());
    let logical = |a: Term<'a>| (a.convert(unsigned) >> distance.convert(unsigned)).convert(ty);
    Some(match (op, ty, distance.integer()) {
        (Binary::Shl, _, Some(1)) => a + a,
        (Binary::Shr, Type::I64, _) if a.range().fits(unsigned) => logical(a),
        (Binary::Shr, Type::I64, _) => {
            let sign = a.like(0).unless(a.below(0), -1);
            logical(a ^ sign) ^ sign
        }
        _ => {
            let wide = wider(ty)?;
            a.convert(wide).binary(op, distance.convert(unsigned).convert(wide)).convert(ty)
        }
    })
}
