//! The elementary functions, in primitives, within 3 ULP.
//!
//! Each is written once for both float types. Its usual path is as short as it can be; special
//! values and extreme arguments go through a rare select. No path uses a hardware estimate or a
//! table, so the bits are the same on every instruction set.

mod coefficients;
mod exponential;
mod geometry;
mod logarithm;
mod power;
mod trigonometric;

use crate::term::Term;
use crate::{Assumptions, Kernel, Math, Math2, Node, Op, Type};

impl Kernel {
    /// An equal kernel with no [`Op::Math`] or [`Op::Math2`]. This defines what they compute.
    pub fn expand_math(&self) -> Kernel {
        self.rewrite(&Assumptions::default(), &|_, _, op| expand(op))
    }

    /// Whether there is an elementary function to expand.
    pub fn has_math(&self) -> bool {
        self.instructions.iter().any(|i| matches!(i.node, Node::Op(Op::Math(..) | Op::Math2(..))))
    }
}

/// The expansion of an operation, if it is an elementary function.
pub(crate) fn expand(op: Op<Term>) -> Option<Term> {
    Some(match op {
        Op::Math(function, x) => match function {
            Math::Sin => trigonometric::sin(x),
            Math::Cos => trigonometric::cos(x),
            Math::Tan => trigonometric::tan(x),
            Math::Asin => geometry::asin(x),
            Math::Acos => geometry::acos(x),
            Math::Atan => geometry::atan(x),
            Math::Sinh => exponential::sinh(x),
            Math::Cosh => exponential::cosh(x),
            Math::Tanh => exponential::tanh(x),
            Math::Asinh => logarithm::asinh(x),
            Math::Acosh => logarithm::acosh(x),
            Math::Atanh => logarithm::atanh(x),
            Math::Exp => exponential::exp(x),
            Math::Expm1 => exponential::expm1(x),
            Math::Log => logarithm::log(x),
            Math::Log2 => logarithm::log2(x),
            Math::Log10 => logarithm::log10(x),
            Math::Log1p => logarithm::log1p(x),
        },
        Op::Math2(function, x, y) => match function {
            Math2::Pow => power::pow(x, y),
            Math2::Atan2 => geometry::atan2(x, y),
            Math2::Hypot => geometry::hypot(x, y),
            Math2::Fmod => geometry::fmod(x, y),
        },
        _ => return None,
    })
}

/// A list of numbers for each float type.
struct Table {
    single: &'static [f32],
    double: &'static [f64],
}

impl Table {
    fn numbers(&self, ty: Type) -> Vec<f64> {
        if ty == Type::F32 {
            self.single.iter().map(|&x| x.into()).collect()
        } else {
            self.double.to_vec()
        }
    }

    /// The first parts of a constant, greatest first.
    fn parts<const N: usize>(&self, ty: Type) -> [f64; N] {
        let numbers = self.numbers(ty);
        std::array::from_fn(|k| numbers[k])
    }

    /// The polynomial at `x`. A long one is two chains, of odd and of even terms, to hide latency.
    fn at<'a>(&self, x: Term<'a>) -> Term<'a> {
        let coefficients: Vec<_> = self.numbers(x.ty()).into_iter().map(|c| x.like(c)).collect();
        if coefficients.len() < 11 {
            return horner(x, coefficients.into_iter());
        }
        let chain = |first| horner(x * x, coefficients[first..].iter().copied().step_by(2));
        horner(x, [coefficients[0], chain(1), chain(2)].into_iter())
    }

    /// `x + x^3 P(x^2)`. It keeps the sign of a zero if P(0) is negative.
    fn odd_at<'a>(&self, x: Term<'a>) -> Term<'a> {
        let square = x * x;
        x.fma(square, 0.0).fma(self.at(square), x)
    }
}

fn horner<'a>(x: Term<'a>, coefficients: impl DoubleEndedIterator<Item = Term<'a>>) -> Term<'a> {
    coefficients.rev().reduce(|sum, coefficient| sum.fma(x, coefficient)).expect("a coefficient")
}

/// The layout of a float type.
#[derive(Clone, Copy)]
struct Format {
    /// The bits after the binary point.
    fraction: i32,
    /// The greatest exponent, which is also the bias.
    max_exponent: i32,
}

impl Format {
    fn of(x: Term) -> Format {
        if x.ty() == Type::F32 {
            Format { fraction: 23, max_exponent: 127 }
        } else {
            Format { fraction: 52, max_exponent: 1023 }
        }
    }

    fn min_normal(self) -> f64 {
        two_to(1 - self.max_exponent)
    }

    fn fraction_mask(self) -> u64 {
        (1 << self.fraction) - 1
    }

    /// Adding this to a number rounds it to a whole one, which is then in the low bits of the sum.
    fn shift(self) -> f64 {
        1.5 * two_to(self.fraction)
    }
}

fn two_to(exponent: i32) -> f64 {
    2_f64.powi(exponent)
}

/// A whole number, found by [`Format::shift`].
#[derive(Clone, Copy)]
struct Whole<'a> {
    float: Term<'a>,
    /// The number, plus a bias, in the low bits.
    bits: Term<'a>,
}

impl<'a> Whole<'a> {
    /// The whole number nearest to `x * factor`.
    fn nearest(x: Term<'a>, factor: impl crate::term::IntoTerm<'a>, bias: i32) -> Self {
        let shift = Format::of(x).shift() + f64::from(bias);
        let shifted = x.fma(factor, shift);
        Whole { float: shifted - shift, bits: shifted.bits() }
    }

    /// The number in the place of a float's exponent.
    fn exponent_bits(self) -> Term<'a> {
        self.bits << Format::of(self.float).fraction
    }

    /// Two to this number, which was found with the bias of exponents.
    fn power(self) -> Term<'a> {
        self.exponent_bits().bitcast(self.float.ty())
    }

    /// The sign bit, if the number is odd.
    fn parity(self) -> Term<'a> {
        self.bits << (self.bits.ty().bits() - 1)
    }
}
