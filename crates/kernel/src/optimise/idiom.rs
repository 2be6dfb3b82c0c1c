//! Wide arithmetic that spells out one narrow instruction: saturation, averages, high products.

use crate::term::Term;
use crate::{Binary, Compare, Node, Op, Type, range};

pub fn recognise(ty: Type, op: Op<Term>) -> Option<Term> {
    match op {
        Op::Convert(a) if ty.is_integer() && a.ty().is_integer() => saturation(a, ty),
        Op::Saturate(a) => saturating(a, ty),
        Op::Binary(op @ (Binary::Min | Binary::Max), a, b) => clamped_float(op, a, b),
        Op::Binary(Binary::Shr, a, distance) => {
            let distance = distance.integer()?;
            if distance == 1 { average(a) } else { high_product(a, distance) }
        }
        _ => None,
    }
}

/// A conversion of a value that is clamped to the limits of the new type.
fn saturation(clamped: Term, ty: Type) -> Option<Term> {
    if ty.bytes() >= clamped.ty().bytes() || !clamped.range().fits(ty) {
        return None;
    }
    without_clamp(clamped, ty).map(|inner| inner.saturate(ty))
}

/// Takes off the `Min`s and `Max`es that saturating to `ty` makes needless, if there are any.
fn without_clamp<'a>(term: Term<'a>, ty: Type) -> Option<Term<'a>> {
    let (min, max) = ty.limits();
    let peel = |term: &Term<'a>| match term.definition()? {
        Op::Binary(Binary::Min, inner, limit) if limit.integer()? >= max => Some(inner),
        Op::Binary(Binary::Max, inner, limit) if limit.integer()? <= min => Some(inner),
        _ => None,
    };
    std::iter::successors(peel(&term), peel).last()
}

fn saturating(wide: Term, ty: Type) -> Option<Term> {
    if let Some(inner) = without_clamp(wide, ty) {
        return Some(inner.saturate(ty));
    }
    Some(match wide.definition()? {
        Op::Convert(x) if x.ty().is_integer() && x.range().fits(wide.ty()) => x.saturate(ty),
        Op::Convert(x)
            if x.ty().is_float() && wide.ty() == Type::I64 && ty.limits().1 <= i32::MAX.into() =>
        {
            x.convert(Type::I32).saturate(ty)
        }
        Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) if is_exact(op, a, b) => {
            let (op, b) = match (op, b.integer()) {
                (Binary::Add, Some(number @ ..0)) if !ty.is_signed() && a.range().fits(ty) => (
                    Binary::SubSat,
                    Some(b.like(-number)).filter(|b| b.integer() == Some(-number))?,
                ),
                (Binary::Add, _) => (Binary::AddSat, b),
                _ => (Binary::SubSat, b),
            };
            let (a, b) = both_from(a, b, ty)?;
            a.binary(op, b)
        }
        _ => return None,
    })
}

/// A float that is converted and then clamped to 32 bits can be converted to 32 bits.
fn clamped_float<'a>(op: Binary, a: Term<'a>, limit: Term<'a>) -> Option<Term<'a>> {
    let other = if op == Binary::Min { Binary::Max } else { Binary::Min };
    let (whole, other_limit) = a.operands_of(other).filter(|_| a.ty() == Type::I64)?;
    let Op::Convert(x) = whole.definition()? else { return None };
    (x.ty().is_float() && limit.range().fits(Type::I32) && other_limit.range().fits(Type::I32))
        .then(|| {
            x.convert(Type::I32).convert(Type::I64).binary(other, other_limit).binary(op, limit)
        })
}

/// `(a + b + 1) >> 1`, given the sum.
fn average(sum: Term) -> Option<Term> {
    let exact_sum = |term: Term<'_>| {
        term.operands_of(Binary::Add).is_some_and(|(a, b)| is_exact(Binary::Add, a, b))
    };
    let (left, right) = sum.operands_of(Binary::Add)?;
    let (a, b) = [(left, right), (right, left)].into_iter().find_map(|(inner, last)| {
        let (a, b) =
            inner.operands_of(Binary::Add).filter(|_| exact_sum(sum) && exact_sum(inner))?;
        if last.integer() == Some(1) {
            Some((a, b))
        } else {
            (b.integer() == Some(1)).then_some((a, last))
        }
    })?;
    let mut narrower = [Type::U8, Type::U16].into_iter().filter(|ty| ty.bytes() < sum.ty().bytes());
    let (a, b) = narrower.find_map(|ty| both_from(a, b, ty))?;
    Some(a.binary(Binary::Average, b).convert(sum.ty()))
}

/// `(a * b) >> distance`, where the low half of a product of 16-bit numbers is dropped.
fn high_product(product: Term, distance: i128) -> Option<Term> {
    let (a, b) = product.operands_of(Binary::Mul)?;
    if !(16..32).contains(&distance) || product.ty().bytes() <= 2 || !is_exact(Binary::Mul, a, b) {
        return None;
    }
    let (a, b) = both_from(a, b, Type::I16).or_else(|| both_from(a, b, Type::U16))?;
    Some((a.binary(Binary::MulHigh, b) >> (distance - 16)).convert(product.ty()))
}

fn is_exact(op: Binary, a: Term, b: Term) -> bool {
    range::is_exact(a.ty(), op, a.range(), b.range())
}

/// Two values as a narrower type, if they have been widened from it or are free to narrow.
fn both_from<'a>(a: Term<'a>, b: Term<'a>, ty: Type) -> Option<(Term<'a>, Term<'a>)> {
    let was_narrow = |term: Term| {
        let widened =
            matches!(term.definition(), Some(Op::Convert(x)) if x.ty().bytes() <= ty.bytes());
        term.range().fits(ty) && (widened || term.is_uniform())
    };
    (was_narrow(a) && was_narrow(b)).then(|| (a.convert(ty), b.convert(ty)))
}

/// `x < 0 || n <= x`, as a check of a position has it, is one comparison without signs.
pub fn outside(op: Op<Term>) -> Option<Term> {
    let Op::Binary(Binary::Or, a, b) = op else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(below, above)| {
        let (Op::Compare(Compare::Lt, x, zero), Op::Compare(Compare::Le, limit, same)) =
            (below.definition()?, above.definition()?)
        else {
            return None;
        };
        let unsigned = x.ty().unsigned();
        (x == same && x.ty().is_signed() && zero.integer() == Some(0) && limit.is_uniform())
            .then(|| x.convert(unsigned).at_least(limit.max(0).convert(unsigned)))
    })
}

/// The low bits of a float converted to 64 bits, which it seldom needs. Haskell rounds so.
pub fn wrapped_float(ty: Type, op: Op<Term>) -> Option<Term> {
    let Op::Convert(whole) = op else { return None };
    let Op::Convert(x) = whole.definition()? else { return None };
    if !(x.ty().is_float() && whole.ty() == Type::I64 && ty.is_integer() && ty.bytes() <= 4)
        || x.is_uniform()
    {
        return None;
    }
    let limit = f64::from(i32::MAX - 127);
    let clamped = x.max(-limit).min(limit);
    let exact = || x.rewriter.node(ty, Node::Op(Op::Convert(whole.value)));
    Some(clamped.convert(Type::I32).convert(ty).unless_rarely(clamped.differs(x), exact))
}
