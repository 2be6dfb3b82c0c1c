//! Each function: the type in which NumPy computes it, and what it is in each kind of type.

use super::complex::Complex;
use super::real::{self, math, math2};
use super::{Lowering, Typed, Value};
use crate::function::{Comparison, Function, Operator};
use crate::{Dtype, Error, Kind, Number};
use kikori_kernel::{Binary, Math, Math2, Term, Unary};

/// The type in which values meet. Only the kinds of Python numbers count.
pub fn common(values: &[Value]) -> Dtype {
    let (mut typed, mut weak) = (None::<Dtype>, Dtype::Bool);
    for value in values {
        match value {
            Value::Typed(it) => {
                typed = Some(typed.map_or(it.dtype, |so_far| so_far.promote(it.dtype)))
            }
            Value::Weak(number, _) => weak = weak.promote(number.dtype()),
        }
    }
    match (typed, values) {
        (Some(dtype), _) => dtype.beside_number(weak),
        (None, [Value::Weak(Number::Integer(alone), _)]) if *alone > i64::MAX.into() => Dtype::U64,
        (None, _) => weak,
    }
}

/// The type to which a function converts its arguments.
fn argument_type(function: Function, arguments: &[Value]) -> Dtype {
    use {self::Operator::*, Function::*};
    let common = common(arguments);
    // Each argument finds its own float, so `int8` and `uint8` meet in `float16`.
    let float = |argument: &Value| match argument {
        Value::Typed(typed) => typed.dtype.inexact(),
        Value::Weak(..) => common.inexact(),
    };
    match function {
        Cast(dtype) => dtype,
        Math(_) | Sqrt | SignBit | Arctan2 | Hypot | NextAfter | CopySign => {
            arguments.iter().map(float).fold(Dtype::F16, Dtype::promote)
        }
        Operator(Divide) | Complex if !common.is_inexact() => Dtype::F64,
        Round if common == Dtype::Bool => Dtype::F16,
        Operator(Power) if is_squared_truth(arguments) => Dtype::I8,
        Operator(FloorDivide | Modulo | Power | ShiftLeft | ShiftRight) | Fmod | Conjugate => {
            if common == Dtype::Bool {
                Dtype::I8
            } else {
                common
            }
        }
        _ => common,
    }
}

/// NumPy turns `** 2` into `square`, whose type for `bool` is not that of `power`.
fn is_squared_truth(arguments: &[Value]) -> bool {
    matches!(
        arguments,
        [Value::Typed(Typed { dtype: Dtype::Bool, .. }), Value::Weak(Number::Integer(2), _)]
    )
}

impl<'a> Lowering<'a> {
    pub(super) fn apply(
        &mut self,
        function: Function,
        arguments: &[Value<'a>],
    ) -> Result<Typed<'a>, Error> {
        let dtype = argument_type(function, arguments);
        let (first, mut last) = (arguments[0], arguments[arguments.len() - 1]);
        match (function, last) {
            (Function::Where, _) => {
                let (condition, dtype) =
                    (self.wrap(first, Dtype::Bool).re, common(&arguments[1..]));
                return Ok(self.wrap(arguments[1], dtype).when(condition, self.wrap(last, dtype)));
            }
            (Function::Operator(Operator::Compare(comparison)), _) => {
                if let Some(truth) = self.compare_across_types(comparison, first, last, dtype) {
                    return Ok(Typed::truth(truth));
                }
            }
            (Function::Operator(Operator::Power), Value::Weak(number, _))
                if number.usual_exponent().is_some() =>
            {
                last = Value::Weak(number, None);
            }
            _ => {}
        }
        let (a, b) = (self.convert(first, dtype)?, self.convert(last, dtype)?);
        if function == Function::Operator(Operator::Power) && dtype.kind() == Kind::Signed {
            self.rewriter.fault(b.re.below(0));
        }
        let result = on_any(function, a, b).or_else(|| match dtype.kind() {
            Kind::Bool => on_truths(function, a.re, b.re).map(Typed::truth),
            Kind::Signed | Kind::Unsigned => {
                on_integers(function, a.re, b.re).map(|it| Typed::real(dtype, it))
            }
            Kind::Float => on_floats(function, a, b),
            Kind::Complex => on_complex(function, a, b),
        });
        result.ok_or_else(|| Error::Undefined { function: function.name(), operand: dtype.name() })
    }

    /// Compares integers exactly where their common type does not hold both.
    fn compare_across_types(
        &self,
        comparison: Comparison,
        a: Value<'a>,
        b: Value<'a>,
        dtype: Dtype,
    ) -> Option<Term<'a>> {
        let given =
            |a: i128, b: i128| self.rewriter.constant(comparison.holds(Some(a.cmp(&b))).into());
        let unsigned = |it: Typed<'a>| it.cast(Dtype::U64).re;
        match (a, b) {
            (Value::Weak(it, _), Value::Typed(other)) if it.check(other.dtype).is_err() => {
                Some(given(it.integer()?, 0))
            }
            (Value::Typed(other), Value::Weak(it, _)) if it.check(other.dtype).is_err() => {
                Some(given(0, it.integer()?))
            }
            (Value::Typed(a), Value::Typed(b))
                if a.dtype.is_integer() && b.dtype.is_integer() && dtype.is_inexact() =>
            {
                let usual = real::compare(comparison, unsigned(a), unsigned(b));
                Some(usual.unless(a.re.below(0), given(-1, 0)).unless(b.re.below(0), given(0, -1)))
            }
            _ => None,
        }
    }
}

/// The functions that are alike for several kinds. Here and below, `b` is `a` if there is one argument.
fn on_any<'a>(function: Function, a: Typed<'a>, b: Typed<'a>) -> Option<Typed<'a>> {
    use {self::Operator::*, Function::*};
    let (dtype, x) = (a.dtype, a.re);
    Some(match function {
        Cast(_) | Copy => a,
        OnesLike => Typed::real(dtype, x.like(1)),
        Operator(Real) => Typed::real(dtype.real(), x),
        Operator(Imaginary) => Typed::real(dtype.real(), a.as_complex().im),
        Operator(Positive) if dtype != Dtype::Bool => a,
        Operator(Negate) if dtype != Dtype::Bool => a.map(|part| -part),
        Operator(Compare(it)) if !dtype.is_complex() => Typed::truth(real::compare(it, x, b.re)),
        Conjugate if !dtype.is_complex() => a,
        Floor | Ceil | Trunc | Round if !dtype.is_inexact() => a,
        Round => a.map(|part| part.unary(Unary::Round)),
        IsNan | IsInf | IsFinite if !dtype.is_inexact() => {
            Typed::truth(x.rewriter.constant((function == IsFinite).into()))
        }
        IsNan => Typed::truth(a.is_nan()),
        IsInf => Typed::truth(a.any(real::is_infinite)),
        IsFinite => Typed::truth(!a.any(|part| !part.abs().below(f64::INFINITY))),
        _ => return None,
    })
}

fn on_truths<'a>(function: Function, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    use {self::Operator::*, Function::*};
    Some(match function {
        Operator(Add | Or) | Maximum => a | b,
        Operator(Multiply | And) | Minimum => a & b,
        Operator(Xor) => a ^ b,
        Operator(Invert) => !a,
        Abs => a,
        _ => return None,
    })
}

/// What integers and floats share.
fn on_numbers<'a>(function: Function, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    use {self::Operator::*, Function::*};
    Some(match function {
        Operator(Add) => a + b,
        Operator(Subtract) => a - b,
        Operator(Multiply) => a * b,
        Abs => a.abs(),
        Sign => real::sign(a),
        Maximum => real::extreme(Binary::Max, a, b),
        Minimum => real::extreme(Binary::Min, a, b),
        _ => return None,
    })
}

fn on_integers<'a>(function: Function, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    use {self::Operator::*, Function::*};
    Some(match function {
        Operator(FloorDivide) => a.binary(Binary::DivFloor, b),
        Operator(Modulo) => real::integer_remainder(Binary::Mod, a, b),
        Fmod => real::integer_remainder(Binary::Rem, a, b),
        Operator(Power) => real::integer_power(a, b),
        Operator(ShiftLeft) => a << b,
        Operator(ShiftRight) => a >> b,
        Operator(And) => a & b,
        Operator(Or) => a | b,
        Operator(Xor) => a ^ b,
        Operator(Invert) => !a,
        _ => return on_numbers(function, a, b),
    })
}

fn on_floats<'a>(function: Function, first: Typed<'a>, second: Typed<'a>) -> Option<Typed<'a>> {
    use {self::Operator::*, Function::*};
    let (dtype, a, b) = (first.dtype, first.re, second.re);
    let result = match function {
        SignBit => return Some(Typed::truth(a.sign_bit().differs(0))),
        NextAfter => return Some(real::next_after(first, second)),
        Complex => return Some(Typed::complex(dtype.promote(Dtype::C64), a, b)),
        Operator(Divide) => a / b,
        Operator(FloorDivide) => real::divide_floor(a, b).0,
        Operator(Modulo) => real::divide_floor(a, b).1,
        Operator(Power) => real::float_power(a, b),
        Math(function) => math(function, a),
        Sqrt => real::sqrt(a),
        Floor => a.unary(Unary::Floor),
        Ceil => a.unary(Unary::Ceil),
        Trunc => a.unary(Unary::Trunc),
        Fmod => math2(Math2::Fmod, a, b),
        Arctan2 => math2(Math2::Atan2, a, b),
        Hypot => math2(Math2::Hypot, a, b),
        CopySign => real::copy_sign(a, b),
        _ => on_numbers(function, a, b)?,
    };
    Some(Typed::real(dtype, result))
}

fn on_complex<'a>(function: Function, first: Typed<'a>, second: Typed<'a>) -> Option<Typed<'a>> {
    use Operator::*;
    let (dtype, a, b) = (first.dtype, first.as_complex(), second.as_complex());
    let extreme = |order| Some(first.when(first.is_nan() | a.compare(order, b), second));
    let result = match function {
        Function::Operator(Compare(comparison)) => {
            return Some(Typed::truth(a.compare(comparison, b)));
        }
        Function::Abs => return Some(Typed::real(dtype.real(), a.abs())),
        Function::Maximum => return extreme(Comparison::AtLeast),
        Function::Minimum => return extreme(Comparison::AtMost),
        Function::Operator(Add) => Complex { re: a.re + b.re, im: a.im + b.im },
        Function::Operator(Subtract) => Complex { re: a.re - b.re, im: a.im - b.im },
        Function::Operator(Multiply) => a.times(b),
        Function::Operator(Divide) => a.over(b),
        Function::Operator(Power) => a.power(b),
        Function::Conjugate => Complex { re: a.re, im: -a.im },
        Function::Sign => a.sign(),
        Function::Sqrt => a.widened().sqrt(),
        // These are products of real functions, which lose nothing by being computed in `f32`.
        Function::Math(
            function @ (Math::Exp | Math::Sin | Math::Cos | Math::Sinh | Math::Cosh),
        ) => a.math(function),
        Function::Math(function) => a.widened().math(function),
        _ => return None,
    };
    Some(Typed::complex(dtype, result.re, result.im))
}
