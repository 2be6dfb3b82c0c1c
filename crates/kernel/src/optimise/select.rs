//! Selects that are really logic, minima, maxima or magnitudes.

use super::algebra::are_opposite;
use crate::term::Term;
use crate::{Binary, Compare, Denormals, Op, Scalar, Type, Unary};

pub fn simplify(op: Op<Term>, denormals: Denormals) -> Option<Term> {
    match op {
        Op::Select(condition, a, b) => {
            logic(condition, a, b).or_else(|| ordering(condition, a, b, denormals))
        }
        // The tags of data types are selects of constants, which are then compared with constants.
        Op::Compare(op, a, b) if b.constant().is_some() => into_tag(a, |a| a.compare(op, b)),
        Op::Compare(op, a, b) if a.constant().is_some() => into_tag(b, |b| a.compare(op, b)),
        _ => None,
    }
}

/// Applies a function to the arms of a short chain of selects among constants.
fn into_tag<'a>(tag: Term<'a>, f: impl Fn(Term<'a>) -> Term<'a>) -> Option<Term<'a>> {
    fn is_tag(term: Term, depth: u32) -> bool {
        match term.definition() {
            Some(Op::Select(_, a, b)) => depth > 0 && is_tag(a, depth - 1) && is_tag(b, depth - 1),
            other => matches!(other, Some(Op::Const(_))),
        }
    }
    let Op::Select(condition, a, b) = tag.definition()? else { return None };
    is_tag(tag, 3).then(|| condition.select(f(a), f(b)))
}

fn logic<'a>(condition: Term<'a>, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let known = |arm: Term<'a>| arm.integer().filter(|_| arm.ty() == Type::Bool);
    Some(match (condition.definition(), a.definition(), b.definition()) {
        (Some(Op::Unary(Unary::Not, inverse)), ..) => inverse.select(b, a),
        (_, Some(Op::Select(same, a, _)), _) if same == condition => condition.select(a, b),
        (.., Some(Op::Select(same, _, b))) if same == condition => condition.select(a, b),
        _ if a == condition || known(a) == Some(1) => condition | b,
        _ if b == condition || known(b) == Some(0) => condition & a,
        _ if known(a) == Some(0) => !condition & b,
        _ if known(b) == Some(1) => !condition | a,
        _ if a.ty() == Type::Bool && are_opposite(a, b) => condition ^ b,
        // Counting.
        _ if (a.integer(), b.integer()) == (Some(1), Some(0)) => condition.convert(a.ty()),
        _ if (a.integer(), b.integer()) == (Some(0), Some(1)) => (!condition).convert(a.ty()),
        (_, Some(Op::Convert(p)), Some(Op::Convert(q))) if [p.ty(), q.ty()] == [Type::Bool; 2] => {
            condition.select(p, q).convert(a.ty())
        }
        _ => return None,
    })
}

/// Selects whose condition orders the arms.
fn ordering<'a>(
    condition: Term<'a>,
    a: Term<'a>,
    b: Term<'a>,
    denormals: Denormals,
) -> Option<Term<'a>> {
    let Op::Compare(op @ (Compare::Lt | Compare::Le), low, high) = condition.definition()? else {
        return None;
    };
    let ty = a.ty();
    if ty != low.ty() || ty == Type::Bool || (ty.is_float() && denormals == Denormals::Flush) {
        return None;
    }
    // A tie matters only between zeros of different signs.
    let never_zero = |term: Term| !term.range().contains(Scalar::zero(ty));
    let ties_agree = op == Compare::Lt || ty.is_integer() || never_zero(low) || never_zero(high);
    let negates =
        |a: Term<'a>, b| matches!(a.definition(), Some(Op::Unary(Unary::Neg, x)) if x == b);
    Some(match (a, b) {
        _ if (a, b) == (low, high) && ties_agree => a.min(b),
        _ if (a, b) == (high, low) && ties_agree => a.max(b),
        _ if high.integer() == Some(0) && b == low && negates(a, b) && ty.is_signed() => b.abs(),
        _ if low.integer() == Some(0) && a == high && negates(b, a) && ty.is_signed() => a.abs(),
        // In `if x < 0 then 0 else min x 9`, the condition may as well test the minimum.
        _ if a == high && limits(b, Binary::Min, low, a) => b.compare(op, high).select(a, b),
        _ if a == low && limits(b, Binary::Max, high, a) => low.compare(op, b).select(a, b),
        _ => return None,
    })
}

/// Whether `limited` is `x` held below (`Min`) or above (`Max`) a constant that lies beyond `near`.
fn limits<'a>(limited: Term<'a>, op: Binary, x: Term<'a>, near: Term<'a>) -> bool {
    let (Some((first, second)), Some(near)) = (limited.operands_of(op), near.constant()) else {
        return false;
    };
    let far = if first == x { second.constant() } else { first.constant().filter(|_| second == x) };
    far.is_some_and(|far| {
        if op == Binary::Min {
            Compare::Lt.evaluate(near, far)
        } else {
            Compare::Lt.evaluate(far, near)
        }
    })
}
