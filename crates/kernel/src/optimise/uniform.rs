//! Clamping a uniform operand, outside the loop, to the numbers that make a difference.
//!
//! Lengths and widths are 64 bits wide. Clamped, they no longer force that width on the bytes and
//! indices that are compared with them, limited by them or divided by them.

use crate::term::Term;
use crate::{Binary, Compare, Op, Type};

pub fn clamp(op: Op<Term>) -> Option<Term> {
    match op {
        Op::Compare(op, a, b) => compare(op, a, b),
        Op::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
            limit(op, a, b).or_else(|| second_limit(op, a, b))
        }
        Op::Binary(op @ (Binary::Div | Binary::Rem | Binary::DivFloor | Binary::Mod), a, b) => {
            divide(op, a, b)
        }
        _ => None,
    }
}

/// The narrowest type that holds a varying integer, if a uniform one beside it needs more.
fn narrower(small: Term, bound: Term) -> Option<Type> {
    if !small.ty().is_integer() || small.is_uniform() || !bound.is_uniform() {
        return None;
    }
    let types = [Type::U8, Type::I8, Type::I16, Type::U16, Type::I32, Type::U32];
    let ty = types.into_iter().find(|&ty| small.range().fits(ty))?;
    (ty.bytes() < small.ty().bytes() && !bound.range().fits(ty)).then_some(ty)
}

fn compare<'a>(op: Compare, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let on_right = b.is_uniform();
    let (small, bound) = if on_right { (a, b) } else { (b, a) };
    let (min, max) = narrower(small, bound)?.limits();
    let (least, greatest) = small.range().integers();
    let clamped = bound.max(min.max(small.ty().limits().0)).min(max);
    let compare = |small: Term<'a>, bound: Term<'a>| {
        if on_right { small.compare(op, bound) } else { bound.compare(op, small) }
    };
    let near = compare(small, clamped);
    // A bound that was clamped onto a possible value has its verdict made apart.
    let (extreme, edge) =
        if (op == Compare::Lt) == on_right { (greatest, max) } else { (least, min) };
    let verdict = || compare(small.like(extreme), bound);
    Some(match op {
        Compare::Eq => near & clamped.equals(bound),
        Compare::Ne => near | clamped.differs(bound),
        _ if extreme != edge => near,
        Compare::Lt => near | verdict(),
        Compare::Le => near & verdict(),
    })
}

fn limit<'a>(op: Binary, small: Term<'a>, bound: Term<'a>) -> Option<Term<'a>> {
    let ((min, max), (low, high)) = (narrower(small, bound)?.limits(), bound.range().integers());
    let (beyond, extreme) = if op == Binary::Min { (high > max, max) } else { (low < min, min) };
    beyond.then(|| small.binary(op, bound.binary(op, extreme)))
}

/// In `max (min x n) 0`, a negative `n` may as well be 0.
fn second_limit<'a>(op: Binary, limited: Term<'a>, second: Term<'a>) -> Option<Term<'a>> {
    let inner = if op == Binary::Min { Binary::Max } else { Binary::Min };
    let (small, first) = limited.operands_of(inner)?;
    narrower(small, first)?;
    let ((low, high), number) = (first.range().integers(), second.integer()?);
    let crosses = if op == Binary::Min { high > number } else { low < number };
    crosses.then(|| small.binary(inner, first.binary(op, second)).binary(op, second))
}

/// Every divisor of one sign that outweighs the dividend gives the same quotient.
fn divide<'a>(op: Binary, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    narrower(a, b)?;
    let ((least, greatest), (low, high)) = (a.range().integers(), b.range().integers());
    let beyond = greatest.max(-least) + 1;
    if b.constant().is_some() || high.max(-low) <= beyond {
        return None;
    }
    let clamped = b.max(low.max(-beyond)).min(high.min(beyond));
    Some(match op {
        Binary::Mod => a - a.binary(Binary::DivFloor, clamped) * b,
        _ => a.binary(op, clamped),
    })
}
