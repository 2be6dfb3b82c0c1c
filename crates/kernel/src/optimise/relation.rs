//! Logic on comparisons of the same two values, as Haskell's `compare` leaves it.

use crate::term::Term;
use crate::{Binary, Compare, Op, Type, Unary};

/// A set of the four ways in which two numbers may stand.
type Ways = u8;

const LESS: Ways = 1;
const EQUAL: Ways = 2;
const GREATER: Ways = 4;
const UNORDERED: Ways = 8;
const ANY: Ways = 15;

/// One comparison, or its negation, for the logic of two.
pub fn merge(ty: Type, op: Op<Term>) -> Option<Term> {
    let (Type::Bool, Op::Binary(op @ (Binary::And | Binary::Or), first, second)) = (ty, op) else {
        return None;
    };
    let ((a, b, first), (c, d, second)) = (relation(first)?, relation(second)?);
    let second = match (c, d) {
        _ if (c, d) == (a, b) => second,
        _ if (d, c) == (a, b) => mirrored(second),
        _ => return None,
    };
    let ways = if op == Binary::And { first & second } else { first | second };
    let possible = if a.range().may_be_nan() || b.range().may_be_nan() { ANY } else { !UNORDERED };
    let agrees = |other: Ways| (ways ^ other) & possible & ANY == 0;
    let forms = || {
        Compare::ALL.iter().flat_map(|&op| [(op, a, b, holds(op)), (op, b, a, mirrored(holds(op)))])
    };
    let plain = forms().find(|form| agrees(form.3)).map(|(op, x, y, _)| x.compare(op, y));
    plain.or_else(|| forms().find(|form| agrees(!form.3)).map(|(op, x, y, _)| !x.compare(op, y)))
}

fn holds(op: Compare) -> Ways {
    match op {
        Compare::Eq => EQUAL,
        Compare::Ne => LESS | GREATER | UNORDERED,
        Compare::Lt => LESS,
        Compare::Le => LESS | EQUAL,
    }
}

/// The same, of the numbers in the other order.
fn mirrored(ways: Ways) -> Ways {
    ways & (EQUAL | UNORDERED) | (ways & LESS) << 2 | (ways & GREATER) >> 2
}

/// The numbers that a condition compares, and the ways in which it holds.
fn relation(condition: Term) -> Option<(Term, Term, Ways)> {
    match condition.definition()? {
        Op::Compare(op, a, b) => Some((a, b, holds(op))),
        Op::Unary(Unary::Not, inner) => relation(inner).map(|(a, b, ways)| (a, b, ways ^ ANY)),
        _ => None,
    }
}
