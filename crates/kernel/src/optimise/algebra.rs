//! Identities of arithmetic, logic and conversion.

use crate::term::Term;
use crate::{Binary, Compare, Denormals, Node, Op, Scalar, Type, Unary, range};

pub fn simplify(ty: Type, op: Op<Term>, denormals: Denormals) -> Option<Term> {
    match op {
        Op::Unary(op, a) => unary(op, a, denormals),
        Op::Binary(op, a, b) if op.commutes(ty) && out_of_order(a, b) => Some(b.binary(op, a)),
        Op::Binary(op, a, b) if ty.is_float() => float(op, a, b, denormals),
        Op::Binary(op, a, b) => (b.integer().and_then(|number| with_constant(op, a, number)))
            .or_else(|| integer(op, a, b))
            .or_else(|| reassociate(op, a, b)),
        Op::Compare(op, a, b) => compare(op, a, b),
        Op::Convert(a) => convert(a, ty, denormals),
        Op::Saturate(a) if a.range().fits(ty) => Some(a.convert(ty)),
        Op::Bitcast(a) if ty.is_integer() && a.ty().is_integer() => Some(a.convert(ty)),
        Op::Bitcast(a) => matches!(a.definition()?, Op::Bitcast(_)).then(|| a.bitcast(ty)),
        _ => None,
    }
}

/// Commuting operands have one order, with constants on the right.
fn out_of_order(a: Term, b: Term) -> bool {
    (rank(a), b.value) < (rank(b), a.value)
}

/// 0 for a constant, 1 for another uniform value, and 2 for the rest.
fn rank(term: Term) -> u8 {
    u8::from(term.constant().is_none()) + u8::from(!term.is_uniform())
}

fn unary(op: Unary, a: Term, denormals: Denormals) -> Option<Term> {
    use Unary::*;
    let rounds = |op| matches!(op, Floor | Ceil | Trunc | Round);
    if op == Abs && a.ty().is_integer() && a.range().integers().0 >= 0 {
        return Some(a);
    }
    Some(match (op, a.definition()?) {
        (Neg, Op::Unary(Neg, inner)) | (Not, Op::Unary(Not, inner)) => inner,
        (Abs, Op::Unary(Neg | Abs, inner)) => inner.abs(),
        (Not, Op::Compare(Compare::Eq, x, y)) => x.differs(y),
        (Not, Op::Compare(Compare::Ne, x, y)) => x.equals(y),
        (Not, Op::Compare(op, x, y)) if !x.range().may_be_nan() && !y.range().may_be_nan() => {
            if op == Compare::Lt { x.at_least(y) } else { x.above(y) }
        }
        (_, Op::Unary(inner, _)) if rounds(op) && rounds(inner) => a,
        (_, Op::Convert(inner)) if rounds(op) && !inner.ty().is_float() => a,
        (Neg, Op::Binary(Binary::Mul, x, y)) if denormals == Denormals::Keep => x * -y.float()?,
        _ => return None,
    })
}

fn negated(term: Term) -> Option<Term> {
    let Op::Unary(Unary::Neg, inner) = term.definition()? else { return None };
    Some(inner)
}

fn float<'a>(op: Binary, a: Term<'a>, b: Term<'a>, denormals: Denormals) -> Option<Term<'a>> {
    // To drop an operation is to drop its flushing too.
    let droppable = denormals == Denormals::Keep;
    let never_negative_zero = || {
        !a.range().contains(Scalar::zero(a.ty()))
            || matches!(a.definition(), Some(Op::Convert(whole)) if !whole.ty().is_float())
    };
    let (x, y) = (a.range().floats(), b.range().floats());
    let ordered = droppable && !a.range().may_be_nan() && !b.range().may_be_nan();
    Some(match (op, b.float()) {
        (Binary::Mul | Binary::Div, Some(1.0)) if droppable => a,
        (Binary::Mul | Binary::Div, Some(-1.0)) if droppable => -a,
        (Binary::Add | Binary::Sub, Some(zero @ 0.0)) if droppable => {
            (zero.is_sign_negative() == (op == Binary::Add) || never_negative_zero())
                .then_some(a)?
        }
        (Binary::Div, Some(divisor)) => {
            let is_normal = |x| Scalar::from_f64(a.ty(), x).flushed().to_f64().is_normal();
            let power_of_two = divisor.to_bits() << 12 == 0;
            (power_of_two && is_normal(divisor) && is_normal(divisor.recip()))
                .then(|| a * divisor.recip())?
        }
        (Binary::Mul, Some(factor)) => negated(a)? * -factor,
        (Binary::Add, _) => negated(b).map(|b| a - b).or_else(|| Some(b - negated(a)?))?,
        (Binary::Sub, _) => a + negated(b)?,
        (Binary::Min | Binary::Max, _) if ordered && (x.1 < y.0 || y.1 < x.0) => {
            if (x.1 < y.0) == (op == Binary::Min) { a } else { b }
        }
        _ => return None,
    })
}

/// Rules for integers and `Bool` whose right operand is a number.
fn with_constant(op: Binary, a: Term, number: i128) -> Option<Term> {
    use Binary::*;
    let ty = a.ty();
    let ones = Scalar::from_bits(ty, u64::MAX).to_i128();
    let (least, greatest) = a.range().integers();
    let log = (number > 0 && number.count_ones() == 1).then(|| number.trailing_zeros());
    let is_low_mask = number >= 0 && (number + 1).count_ones() == 1;
    Some(match (op, number) {
        (Add | Sub | Or | Xor | Shl | Shr | AddSat | SubSat, 0) | (Mul | Div | DivFloor, 1) => a,
        (Mul | Div | DivFloor, -1) => -a,
        (And, _) if number == ones || (is_low_mask && least >= 0 && greatest <= number) => a,
        (Or, _) if number == ones => a.like(ones),
        (Xor, _) if number == ones => !a,
        (Sub, _) if ty.is_signed() => a + -number,
        (Mul, _) => a << log?,
        (DivFloor, _) => a >> log?,
        (Div, _) if least >= 0 => a >> log?,
        (Mod, _) if log.is_some() => a & (number - 1),
        (Rem, _) if log.is_some() && least >= 0 => a & (number - 1),
        (Shl | Shr, 0..) => {
            let (inner, distance) = a.operands_of(op)?;
            let total = number + distance.integer().filter(|&distance| distance >= 0)?;
            (total < ty.bits().into()).then(|| inner.binary(op, total))?
        }
        _ => return None,
    })
}

/// Rules for integers and `Bool` that follow from equal operands, or from ranges.
fn integer<'a>(op: Binary, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    use Binary::*;
    let (x, y) = (a.range().integers(), b.range().integers());
    let natural = x.0 >= 0 && y.0 >= 0;
    let never_clamps = |op| range::is_exact(a.ty(), op, a.range(), b.range());
    Some(match op {
        And | Or | Min | Max | Average if a == b => a,
        Sub | SubSat | Xor if a == b => a.like(0),
        Min | Max if x.1 <= y.0 || y.1 <= x.0 => {
            if (x.1 <= y.0) == (op == Min) {
                a
            } else {
                b
            }
        }
        Rem | Mod if natural && x.1 < y.0 => a,
        DivFloor if natural => a / b,
        Mod if natural => a.binary(Rem, b),
        AddSat if never_clamps(Add) => a + b,
        SubSat if never_clamps(Sub) => a - b,
        Sub if x == (0, 0) => -b,
        Add => a - negated(b)?,
        Sub => match a.operands_of(Add) {
            Some((other, same) | (same, other)) if same == b => other,
            _ => a + negated(b)?,
        },
        And | Or | Xor if are_opposite(a, b) => a.like(if op == And { 0 } else { -1 }),
        _ => return None,
    })
}

/// Whether one value is plainly the `Not` of another.
pub fn are_opposite<'a>(a: Term<'a>, b: Term<'a>) -> bool {
    let inverts = |a: Term<'a>, b: Term<'a>| match (a.definition(), b.definition()) {
        (Some(Op::Unary(Unary::Not, x)), _) => x == b,
        (Some(Op::Compare(first, p, q)), Some(Op::Compare(second, r, s))) => {
            match (first, second) {
                (Compare::Eq, Compare::Ne) => (p, q) == (r, s),
                (Compare::Lt, Compare::Le) => (p, q) == (s, r) && !p.ty().is_float(),
                _ => false,
            }
        }
        _ => false,
    };
    inverts(a, b) || inverts(b, a)
}

/// Brings the uniform operands of a chain together, so that they are combined outside the loop.
fn reassociate<'a>(op: Binary, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    use Binary::*;
    let Op::Binary(inner, x, y) = a.definition()? else { return None };
    if rank(x) <= rank(y).max(rank(b)) {
        return None;
    }
    Some(match (inner, op) {
        (Add, Add)
        | (Mul, Mul)
        | (And, And)
        | (Or, Or)
        | (Xor, Xor)
        | (Min, Min)
        | (Max, Max)
        | (Add, Sub) => x.binary(inner, y.binary(op, b)),
        (Sub, Add) => x + (b - y),
        (Sub, Sub) => x - (y + b),
        _ => return None,
    })
}

fn compare<'a>(op: Compare, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let symmetric = matches!(op, Compare::Eq | Compare::Ne);
    if a == b && !a.range().may_be_nan() {
        return Some(a.rewriter.constant(matches!(op, Compare::Eq | Compare::Le).into()));
    }
    if symmetric && out_of_order(a, b) {
        return Some(b.compare(op, a));
    }
    let flag = match a.definition() {
        Some(Op::Convert(flag)) if flag.ty() == Type::Bool => flag,
        _ => Some(a).filter(|a| a.ty() == Type::Bool)?,
    };
    let number = b.integer().filter(|number| symmetric && (0..=1).contains(number))?;
    Some(if (number == 1) == (op == Compare::Eq) { flag } else { !flag })
}

fn convert(a: Term, to: Type, denormals: Denormals) -> Option<Term> {
    let from = a.ty();
    if to == Type::Bool {
        return Some(a.differs(0));
    }
    if from.is_float() && matches!(to, Type::I64 | Type::U64 | Type::U32) {
        let (least, greatest) = a.range().integers();
        if least >= to.limits().0.max(i32::MIN.into()) && greatest <= i32::MAX.into() {
            return Some(a.convert(Type::I32).convert(to));
        }
    }
    if to.is_integer() && a.is_index() && to.bytes() < from.bytes() {
        return Some(a.rewriter.node(to, Node::Index));
    }
    let to_single = (from, to, denormals) == (Type::F64, Type::F32, Denormals::Keep);
    Some(match a.definition()? {
        Op::Convert(source) if !source.ty().is_float() => {
            let (least, greatest) = source.range().integers();
            let exact = if from.is_float() {
                least.abs().max(greatest) <= 1 << 24
            } else {
                source.range().fits(from)
            };
            let truncates = from.is_integer() && to.is_integer() && to.bytes() <= from.bytes();
            // Where an integer would wrap, a float saturates.
            let same_overflow = from.is_integer() || to.is_float() || source.range().fits(to);
            // Every target converts `I32` to floats, so that detour stays.
            let detour = from == Type::I32 && to.is_float();
            (truncates || (exact && same_overflow && !detour)).then(|| source.convert(to))?
        }
        Op::Convert(source) if from == Type::F64 && (to_single || to.is_integer()) => {
            source.convert(to)
        }
        Op::Unary(Unary::Trunc, source) if to.is_integer() => source.convert(to),
        // `F64` has more than twice the precision, so rounding to it first changes nothing.
        Op::Unary(op, x) if to_single => single(x)?.unary(op),
        Op::Binary(op, x, y) if to_single => single(x)?.binary(op, single(y)?),
        _ => return None,
    })
}

/// The `F32` that an `F64` is known to equal.
fn single(term: Term) -> Option<Term> {
    match term.definition()? {
        Op::Convert(source) if source.ty() == Type::F32 => Some(source),
        Op::Const(number) if number.convert(Type::F32).convert(Type::F64) == number => {
            Some(term.convert(Type::F32))
        }
        _ => None,
    }
}
