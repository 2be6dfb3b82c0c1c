//! The results of the primitives on numbers, for the optimiser and the machine alike.

use super::{IntegerOp, Primitive};
use crate::{Expr, ExprKind, Literal, Type, builtin};
use kikori_kernel::{Binary, Compare, Op, Scalar, Type as Lane, Value};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use std::borrow::Cow;

/// An argument or the result of a primitive on numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number<'a> {
    /// A `Bool`, a `Char` or a machine number.
    Scalar(Scalar),
    /// An `Integer`.
    Integer(Cow<'a, BigInt>),
}

/// The largest `Integer` that folding makes, in bits, so that it never takes long.
const LARGEST_FOLDED: u64 = 1 << 12;

impl Primitive {
    /// The result of a saturated call, of type `result`, if the arguments are all constants.
    pub fn fold(self, result: &Type, arguments: &[Expr]) -> Option<ExprKind> {
        let arguments: Vec<Number> = arguments.iter().map(constant).collect::<Option<_>>()?;
        if self.result_bits(&arguments) > LARGEST_FOLDED {
            return None;
        }
        Some(match self.compute(result.lane(), &arguments)? {
            Number::Integer(integer) => ExprKind::Literal(Literal::Integer(integer.into_owned())),
            Number::Scalar(scalar) => match scalar.get() {
                Some(true) => ExprKind::Con(builtin::TRUE),
                Some(false) => ExprKind::Con(builtin::FALSE),
                None => ExprKind::Literal(Literal::Scalar(result.head()?, scalar)),
            },
        })
    }

    /// About how many bits the result has, where that may be far more than in any argument.
    pub fn result_bits(self, arguments: &[Number]) -> u64 {
        let (Primitive::Integer(IntegerOp::Binary(op)), [Number::Integer(a), Number::Integer(b)]) =
            (self, arguments)
        else {
            return 0;
        };
        match op {
            Binary::Mul => a.bits() + b.bits(),
            Binary::Shl if !a.is_zero() => a.bits().saturating_add(shift_count(b)),
            _ => 0,
        }
    }

    /// The result of a primitive on numbers, given its lane where it is a scalar. There is none
    /// for another primitive, or for arguments of the wrong kind. See [`Primitive::result_bits`]
    /// before computing on untrusted numbers.
    pub fn compute(self, result: Option<Lane>, arguments: &[Number]) -> Option<Number<'static>> {
        use Number::Scalar as S;
        Some(S(match (self, arguments) {
            (Primitive::Unary(op), [S(a)]) => op.evaluate(*a),
            (Primitive::Binary(op), [S(a), S(b)]) => op.evaluate(*a, *b),
            (Primitive::Compare(op), [S(a), S(b)]) => op.evaluate(*a, *b).into(),
            (Primitive::Fma, [S(a), S(b), S(c)]) => {
                let op = Op::Fma(Value(0), Value(1), Value(2));
                op.evaluate(a.ty(), |operand| [*a, *b, *c][operand.index()])
            }
            (Primitive::Math(function), [S(a)]) => function.evaluate(*a),
            (Primitive::Math2(function), [S(a), S(b)]) => function.evaluate(*a, *b),
            (Primitive::Convert, [S(a)]) => a.convert(result?),
            (Primitive::Bitcast, [S(a)]) => Scalar::from_bits(result?, a.bits()),
            (Primitive::Integer(op), _) => return op.compute(result, arguments),
            _ => return None,
        }))
    }
}

fn constant(expr: &Expr) -> Option<Number<'_>> {
    Some(match &*expr.kind {
        ExprKind::Literal(Literal::Scalar(_, scalar)) => Number::Scalar(*scalar),
        ExprKind::Literal(Literal::Integer(integer)) => Number::Integer(Cow::Borrowed(integer)),
        ExprKind::Con(builtin::TRUE) => Number::Scalar(true.into()),
        ExprKind::Con(builtin::FALSE) => Number::Scalar(false.into()),
        _ => return None,
    })
}

impl IntegerOp {
    fn compute(self, result: Option<Lane>, arguments: &[Number]) -> Option<Number<'static>> {
        use Number::{Integer as I, Scalar as S};
        Some(match (self, arguments) {
            (IntegerOp::Binary(op), [I(a), I(b)]) => I(Cow::Owned(binary(op, a, b)?)),
            (IntegerOp::Compare(op), [I(a), I(b)]) => S(Scalar::from(match op {
                Compare::Eq => a == b,
                Compare::Ne => a != b,
                Compare::Lt => a < b,
                Compare::Le => a <= b,
            })),
            (IntegerOp::Gcd, [I(a), I(b)]) => I(Cow::Owned(gcd(a, b))),
            (IntegerOp::BitLength, [I(a)]) => S((a.bits() as i64).into()),
            (IntegerOp::FromScalar, [S(a)]) => I(Cow::Owned(from_scalar(*a))),
            (IntegerOp::ToScalar, [I(a)]) => S(to_scalar(a, result?)),
            (IntegerOp::RatioToFloat, [I(a), I(b)]) => S(ratio_to_float(a, b, result?)),
            _ => return None,
        })
    }
}

/// A negative count is read as unsigned, as in a kernel: it is beyond any width.
fn shift_count(count: &BigInt) -> u64 {
    count.to_u64().unwrap_or(u64::MAX)
}

fn binary(op: Binary, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    Some(match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div | Binary::DivFloor if b.is_zero() => BigInt::ZERO,
        Binary::Rem | Binary::Mod if b.is_zero() => a.clone(),
        Binary::Div => a / b,
        Binary::Rem => a % b,
        Binary::DivFloor => a.div_floor(b),
        Binary::Mod => a.mod_floor(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl if a.is_zero() => BigInt::ZERO,
        Binary::Shl => a << shift_count(b),
        Binary::Shr => a >> shift_count(b).min(a.bits()),
        _ => return None,
    })
}

/// Euclid's steps until both fit a word: the binary algorithm alone is slow on unequal sizes.
fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (a.magnitude().clone(), b.magnitude().clone());
    while !b.is_zero() {
        if let (Some(a), Some(b)) = (a.to_u64(), b.to_u64()) {
            return a.gcd(&b).into();
        }
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a.into()
}

/// As in GHC, the fields of an infinity or a NaN are read as if they were those of a number.
fn from_scalar(scalar: Scalar) -> BigInt {
    if !scalar.ty().is_float() {
        return scalar.to_i128().into();
    }
    let number = scalar.to_f64();
    BigInt::from_f64(number).unwrap_or_else(|| {
        let (precision, greatest_exponent) = float_format(scalar.ty());
        let unit = 1u64 << (precision - 1);
        let magnitude =
            BigInt::from(scalar.bits() % unit + unit) << (greatest_exponent + 2 - precision);
        if number.is_sign_negative() { -magnitude } else { magnitude }
    })
}

fn to_scalar(integer: &BigInt, ty: Lane) -> Scalar {
    match integer.to_i128() {
        Some(small) => Scalar::from_i128(ty, small),
        None if ty.is_float() => ratio_to_float(integer, &BigInt::from(1), ty),
        None => {
            let low = integer.iter_u64_digits().next().unwrap_or(0);
            Scalar::from_bits(ty, if integer.is_negative() { low.wrapping_neg() } else { low })
        }
    }
}

/// The bits of the significand, the hidden one included, and the greatest exponent.
fn float_format(ty: Lane) -> (i64, i64) {
    if ty == Lane::F32 { (24, 127) } else { (53, 1023) }
}

fn ratio_to_float(numerator: &BigInt, denominator: &BigInt, ty: Lane) -> Scalar {
    if numerator.is_zero() || denominator.is_zero() {
        let sign = |integer: &BigInt| integer.signum().to_f64().unwrap_or(0.0);
        return Scalar::from_f64(ty, sign(numerator) / sign(denominator).abs());
    }
    let negative = numerator.is_negative() != denominator.is_negative();
    let magnitude = nearest_float(numerator.magnitude(), denominator.magnitude(), ty);
    Scalar::from_bits(ty, magnitude | u64::from(negative) << (ty.bits() - 1))
}

/// The bits of the float nearest to a positive quotient, ties to even.
fn nearest_float(numerator: &BigUint, denominator: &BigUint, ty: Lane) -> u64 {
    let (precision, greatest) = float_format(ty);
    let divided_by_power = |exponent: i64| match u64::try_from(exponent) {
        Ok(places) => (numerator.clone(), denominator << places),
        Err(_) => (numerator << exponent.unsigned_abs(), denominator.clone()),
    };
    let estimate = numerator.bits() as i64 - denominator.bits() as i64;
    let (above, below) = divided_by_power(estimate);
    let exponent = (estimate - i64::from(above < below)).max(1 - greatest);
    if exponent > greatest {
        return ((2 * greatest + 1) as u64) << (precision - 1);
    }
    let (above, below) = divided_by_power(exponent - (precision - 1));
    let (quotient, remainder) = above.div_rem(&below);
    let significand = quotient.iter_u64_digits().next().unwrap_or(0);
    let round_up = (remainder << 1u8, significand % 2) > (below, 0);
    // The hidden bit and a carry out of the significand both add into the exponent's field.
    (((exponent + greatest - 1) as u64) << (precision - 1)) + significand + u64::from(round_up)
}

#[cfg(test)]
mod tests {
    use super::*;
    use kikori_diagnostic::Span;

    fn power(base: u8, exponent: u32) -> BigInt {
        BigInt::from(base).pow(exponent)
    }

    #[test]
    fn ratios_round_as_decimal_text_does() {
        let digits =
            [1u64, 5, 17, 24703282292062328, 9007199254740993, 17976931348623159, 16777217];
        for (digits, exponent) in digits.iter().flat_map(|d| (-345..320).map(move |e| (d, e))) {
            let numerator = -(digits * power(10, i32::max(exponent, 0) as u32));
            let denominator = power(10, i32::max(-exponent, 0) as u32);
            let text = format!("-{digits}e{exponent}");
            let nearest = |ty| ratio_to_float(&numerator, &denominator, ty);
            assert_eq!(nearest(Lane::F64), text.parse::<f64>().unwrap().into(), "{text}");
            assert_eq!(nearest(Lane::F32), text.parse::<f32>().unwrap().into(), "{text}");
        }
    }

    #[test]
    fn conversions_wrap_and_truncate() {
        assert_eq!(to_scalar(&-(power(2, 200) + 3u8), Lane::I8), Scalar::from(-3i8));
        assert_eq!(from_scalar((-2.9f64).into()), BigInt::from(-2));
        assert_eq!(from_scalar(f32::INFINITY.into()), power(2, 128));
        assert_eq!(gcd(&-power(6, 50), &power(10, 40)), power(2, 40));
    }

    #[test]
    fn folds_all_but_huge_results() {
        let literal = |n: i64| Expr::new(ExprKind::Literal(Literal::Integer(n.into())), Span::NONE);
        let shift = |count| {
            let primitive = Primitive::Integer(IntegerOp::Binary(Binary::Shl));
            primitive.fold(&Type::Con(builtin::INTEGER), &[literal(1), literal(count)])
        };
        assert!(
            matches!(shift(70), Some(ExprKind::Literal(Literal::Integer(n))) if n == power(2, 70))
        );
        assert!(shift(1 << 40).is_none());
    }
}
