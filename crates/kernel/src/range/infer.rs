//! The range of each operation's result, from those of its operands.

use super::ANY_FLOAT;
use crate::*;

impl Kernel {
    /// The range of each value.
    pub fn ranges(&self, assumptions: &Assumptions) -> Vec<Range> {
        let mut ranges = Vec::with_capacity(self.instructions.len());
        for Instruction { ty, node } in &self.instructions {
            ranges.push(Inference { kernel: self, ranges: &ranges }.node(*ty, node, assumptions));
        }
        ranges
    }
}

/// Finds the range of an instruction from those of the values before it.
pub(crate) struct Inference<'a> {
    pub kernel: &'a Kernel,
    pub ranges: &'a [Range],
}

impl Inference<'_> {
    pub fn node(&self, ty: Type, node: &Node, assumptions: &Assumptions) -> Range {
        let below = |count: i128| Range::wrapped(ty, (0, (count - 1).max(0)));
        match *node {
            Node::Op(op) => self.op(ty, op),
            Node::Index => below(assumptions.max_length.into()),
            Node::Counter(fold) => {
                below(self.kernel.folds[fold.index()].rounds.evaluate(|_| i64::MAX).into())
            }
            _ => Range::of_type(ty),
        }
    }

    fn op(&self, ty: Type, op: Op) -> Range {
        let range = |value: Value| self.ranges[value.index()];
        match op {
            Op::Select(condition, a, b) | Op::SelectRare(condition, a, b) => {
                self.arm(a, condition, true).union(self.arm(b, condition, false))
            }
            Op::Compare(op, a, b) => compare(op, range(a), range(b)),
            Op::Bitcast(a) if ty.is_float() || self.kernel.ty(a).is_float() => Range::of_type(ty),
            _ if ty.is_float() => float(ty, op.map_operands(range)).unwrap_or(ANY_FLOAT),
            _ => integer(ty, op.map_operands(range))
                .map_or(Range::of_type(ty), |b| Range::wrapped(ty, b)),
        }
    }

    /// The range of a value, where a condition is known to hold or not to.
    fn arm(&self, value: Value, condition: Value, holds: bool) -> Range {
        let range = self.ranges[value.index()];
        let Node::Op(Op::Compare(Compare::Lt | Compare::Le, low, high)) =
            *self.kernel.node(condition)
        else {
            return range;
        };
        let other = self.ranges[if value == low { high } else { low }.index()];
        let ordered = (value == low || value == high) && (holds || !other.may_be_nan());
        match if ordered { range.bounded_by(other, (value == low) == holds) } else { return range }
        {
            Range::Float { least, greatest, .. } if holds => {
                Range::Float { least, greatest, nan: false }
            }
            range => range,
        }
    }
}

fn compare(op: Compare, a: Range, b: Range) -> Range {
    fn outcomes<T: PartialOrd>(op: Compare, a: (T, T), b: (T, T)) -> (bool, bool) {
        let (overlap, same) = (a.0 <= b.1 && b.0 <= a.1, a.0 == b.1 && a.1 == b.0);
        match op {
            Compare::Eq => (same, overlap),
            Compare::Ne => (!overlap, !same),
            Compare::Lt => (a.1 < b.0, a.0 < b.1),
            Compare::Le => (a.1 <= b.0, a.0 <= b.1),
        }
    }
    let (always, ever) = match a {
        Range::Integer { .. } => outcomes(op, a.integers(), b.integers()),
        Range::Float { .. } => outcomes(op, a.floats(), b.floats()),
    };
    let nan = a.may_be_nan() || b.may_be_nan();
    let (always, ever) =
        if op == Compare::Ne { (always, ever || nan) } else { (always && !nan, ever) };
    Range::integer((always.into(), ever.into()))
}

/// The extremes of a function that is monotonic in each argument, unless it fails at a corner.
fn corners<T: PartialOrd + Copy>(
    a: (T, T),
    b: (T, T),
    f: impl Fn(T, T) -> Option<T>,
) -> Option<(T, T)> {
    let first = f(a.0, b.0)?;
    let widen = |(low, high): (T, T), x: T| {
        (if x < low { x } else { low }, if x > high { x } else { high })
    };
    Some([f(a.0, b.1)?, f(a.1, b.0)?, f(a.1, b.1)?].into_iter().fold((first, first), widen))
}

/// Bounds on an integer result before it wraps.
fn integer(ty: Type, op: Op<Range>) -> Option<(i128, i128)> {
    let (min, max) = ty.limits();
    let clamp = |(least, greatest): (i128, i128)| (least.clamp(min, max), greatest.clamp(min, max));
    Some(match op {
        Op::Const(scalar) => (scalar.to_i128(), scalar.to_i128()),
        Op::Convert(_) if ty == Type::Bool => return None,
        Op::Convert(a @ Range::Float { nan, .. }) => {
            let (least, greatest) = clamp(a.integers());
            if nan { (least.min(0), greatest.max(0)) } else { (least, greatest) }
        }
        Op::Convert(a) | Op::Bitcast(a) => a.integers(),
        Op::Saturate(a) => clamp(a.integers()),
        Op::Unary(op, Range::Integer { least, greatest }) => match op {
            Unary::Neg => (-greatest, -least),
            Unary::Abs => (least.max(-greatest).max(0), greatest.max(-least)),
            Unary::Not => (min + max - greatest, min + max - least),
            _ => (0, ty.bits().into()),
        },
        Op::Binary(Binary::AddSat, a, b) => {
            clamp(binary(ty, Binary::Add, a.integers(), b.integers())?)
        }
        Op::Binary(Binary::SubSat, a, b) => {
            clamp(binary(ty, Binary::Sub, a.integers(), b.integers())?)
        }
        Op::Binary(op, a, b) => binary(ty, op, a.integers(), b.integers())?,
        _ => return None,
    })
}

/// Whether an integer operation on operands of these ranges never wraps.
pub(crate) fn is_exact(ty: Type, op: Binary, a: Range, b: Range) -> bool {
    binary(ty, op, a.integers(), b.integers()).is_some_and(|bounds| Range::integer(bounds).fits(ty))
}

/// Bounds on the result of an integer operation before it wraps.
fn binary(ty: Type, op: Binary, a: (i128, i128), b: (i128, i128)) -> Option<(i128, i128)> {
    let magnitude = |(least, greatest): (i128, i128)| greatest.max(-least);
    // All ones, up to the highest bit in which either operand may differ from its sign.
    let ones = || (a.1.max(b.1).max(!a.0).max(!b.0) as u128 + 1).next_power_of_two() as i128 - 1;
    let natural = a.0 >= 0 && b.0 >= 0;
    let width = ty.bits().into();
    let distances = if b.0 < 0 { (0, width) } else { (b.0.min(width), b.1.min(width)) };
    Some(match op {
        Binary::Add => (a.0 + b.0, a.1 + b.1),
        Binary::Sub => (a.0 - b.1, a.1 - b.0),
        Binary::Mul => corners(a, b, i128::checked_mul)?,
        Binary::MulHigh => corners(a, b, |a, b| Some(a.checked_mul(b)? >> width))?,
        Binary::Average => ((a.0 + b.0 + 1) >> 1, (a.1 + b.1 + 1) >> 1),
        Binary::Min => (a.0.min(b.0), a.1.min(b.1)),
        Binary::Max => (a.0.max(b.0), a.1.max(b.1)),
        Binary::Div if b.0 > 0 => corners(a, b, i128::checked_div)?,
        Binary::DivFloor if b.0 > 0 => corners(a, b, i128::checked_div_euclid)?,
        Binary::Div | Binary::DivFloor if natural => (0, a.1),
        Binary::Div | Binary::DivFloor => (-magnitude(a), magnitude(a)),
        Binary::Rem | Binary::Mod if natural && b.0 > 0 => (0, a.1.min(b.1 - 1)),
        Binary::Rem if b.0 > 0 => (a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1)),
        Binary::Rem => (a.0.min(0), a.1.max(0)),
        Binary::Mod if b.0 > 0 => (0, b.1 - 1),
        Binary::Mod => (a.0.min(b.0).min(0), a.1.max(b.1).max(0)),
        Binary::And if ty == Type::Bool => (a.0 & b.0, a.1 & b.1),
        Binary::And if natural => (0, a.1.min(b.1)),
        Binary::And if a.0 >= 0 => (0, a.1),
        Binary::And if b.0 >= 0 => (0, b.1),
        Binary::Or if natural => (a.0.max(b.0), ones().min(a.1 + b.1)),
        Binary::Xor if natural => (0, ones()),
        Binary::And | Binary::Or | Binary::Xor => (!ones(), ones()),
        Binary::Shl => corners(a, distances, |a, distance| a.checked_mul(1 << distance))?,
        Binary::Shr => corners(a, distances, |a, distance| Some(a >> distance))?,
        Binary::AddSat | Binary::SubSat => return None,
    })
}

/// Rounding is monotonic, so the rounded results at the bounds are bounds. An `F32` result may be
/// rounded to `f64` first: for these operations that changes nothing.
fn float(ty: Type, op: Op<Range>) -> Option<Range> {
    let mut nan = false;
    op.for_each_operand(|operand| nan |= operand.may_be_nan());
    let spans_zero = |(least, greatest): (f64, f64)| least <= 0.0 && 0.0 <= greatest;
    let unbounded = |(least, greatest): (f64, f64)| least.is_infinite() || greatest.is_infinite();
    let bounds = match op {
        Op::Const(scalar) if !scalar.is_nan() => (scalar.to_f64(), scalar.to_f64()),
        Op::Convert(Range::Integer { least, greatest }) => {
            (Scalar::from_i128(ty, least).to_f64(), Scalar::from_i128(ty, greatest).to_f64())
        }
        Op::Convert(a) => a.floats(),
        Op::Unary(op, Range::Float { least, greatest, .. }) => match op {
            Unary::Neg => (-greatest, -least),
            Unary::Abs => (least.max(-greatest).max(0.0), greatest.max(-least)),
            Unary::Sqrt => {
                nan |= least < 0.0;
                (least.max(0.0).sqrt(), greatest.max(0.0).sqrt())
            }
            _ => (least.floor(), greatest.ceil()),
        },
        Op::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
            let pick = if op == Binary::Min { f64::min } else { f64::max };
            let ((a0, a1), (b0, b1)) = (a.floats(), b.floats());
            let picked = Range::float(ty, (pick(a0, b0), pick(a1, b1)), b.may_be_nan());
            return Some(if a.may_be_nan() { picked.union(b) } else { picked });
        }
        Op::Binary(op, a, b) => {
            let (a, b) = (a.floats(), b.floats());
            let f = match op {
                Binary::Add => |a, b| a + b,
                Binary::Sub => |a, b| a - b,
                Binary::Mul
                    if !(spans_zero(a) && unbounded(b) || spans_zero(b) && unbounded(a)) =>
                {
                    |a, b| a * b
                }
                Binary::Div if !spans_zero(b) => |a: f64, b: f64| a / b,
                _ => return None,
            };
            corners(a, b, |a, b| Some(f(a, b)).filter(|result| !result.is_nan()))?
        }
        Op::Math(..) | Op::Math2(..) => return elementary(ty, op, nan),
        _ => return None,
    };
    Some(Range::float(ty, bounds, nan))
}

/// Bounds on an elementary function, with room for the errors of any implementation.
fn elementary(ty: Type, op: Op<Range>, nan: bool) -> Option<Range> {
    use std::f64::consts::{FRAC_PI_2, PI};
    let tiny = f64::from(f32::MIN_POSITIVE);
    let ((least, greatest), nan) = match op {
        Op::Math(function, x) => {
            let (least, greatest) = x.floats();
            let magnitude = greatest.max(-least);
            match function {
                Math::Sin | Math::Cos => ((-1.0, 1.0), nan || magnitude.is_infinite()),
                Math::Tanh => ((-1.0, 1.0), nan),
                Math::Atan => ((-FRAC_PI_2, FRAC_PI_2), nan),
                Math::Asin | Math::Acos => ((-FRAC_PI_2, PI), nan || magnitude > 1.0),
                Math::Exp => ((0.0, greatest.exp()), nan),
                _ => return None,
            }
        }
        Op::Math2(Math2::Atan2, ..) => ((-PI, PI), nan),
        Op::Math2(Math2::Pow, x, y) => {
            let (least, greatest) = x.floats();
            let magnitudes = (least.max(-greatest).max(0.0), greatest.max(-least));
            let (_, most) = corners(magnitudes, y.floats(), |x, y| Some(x.powf(y)))?;
            // An odd power of -0 has its sign.
            ((if least > 0.0 { 0.0 } else { -most - tiny }, most), nan || least < 0.0)
        }
        _ => return None,
    };
    Some(Range::float(ty, (least * 1.001, greatest * 1.001 + tiny), nan))
}
