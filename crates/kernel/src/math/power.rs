//! `x^y = 2^(y log2 x)`. The greater `y` may be, the more precise the logarithm has to be.

use super::coefficients::{EXP2, LOG2, LOG2_CUBIC, LOG2_LINEAR, LOG2_PRECISE};
use super::exponential::{scale, scale_far};
use super::logarithm::{Split, is_outside, with_special_values};
use super::{Format, Whole, two_to};
use crate::Unary;
use crate::term::Term;
use std::f64::consts::LOG2_E;

/// The greatest `|y|` for which a logarithm of ordinary precision will do.
const SMALL: f64 = 2.5;

/// The greatest `|y|` for which [`extended_log2`] will do.
const MODERATE: f64 = 64.0;

pub fn pow<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let format = Format::of(x);
    let in_range = f64::from(format.max_exponent - 3);
    let (usual, special) = match (x.float(), y.float()) {
        (_, Some(exponent)) if exponent.abs() <= MODERATE => {
            if let Some(product) = plain_product(x, exponent) {
                return product;
            }
            if exponent.fract() == 0.0 {
                whole_power(x, exponent as i32)
            } else {
                fractional_power(x, exponent)
            }
        }
        (Some(base), _) if base >= format.min_normal() && base.is_finite() => {
            let (k, r) = precise_log2(Split::new(x)).normalised().times(y);
            (scale(exp2(r), k), !k.float.abs().below(in_range))
        }
        _ => {
            let (k, r) = extended_log2(Split::new(x)).times(y);
            let extreme = !k.float.abs().below(in_range) | y.abs().above(MODERATE);
            (scale(exp2(r), k), extreme | is_outside(x, format.min_normal(), f64::INFINITY))
        }
    };
    // Silence and black are common, so they get a short way of their own.
    let zero = x.bits().equals(0) & y.above(0.0);
    usual.unless_rarely(special, || x.like(0.0).unless_rarely(special & !zero, || general(x, y)))
}

/// The exponents for which a few products are within the bound on errors.
fn plain_product(x: Term, exponent: f64) -> Option<Term> {
    // Unlike a square root, a power takes -0 to +0 and minus infinity to infinity.
    let root = || x.unary(Unary::Sqrt).abs().unless(x.equals(-f64::INFINITY), f64::INFINITY);
    Some(match exponent {
        0.0 => x.like(1.0),
        1.0 => x,
        2.0 => x * x,
        3.0 => x * x * x,
        -1.0 => 1.0 / x,
        -2.0 => (1.0 / x) / x,
        0.5 => root(),
        -0.5 => 1.0 / root(),
        1.5 => x.abs() * root(),
        4.0 => (x * x) * (x * x),
        _ => return None,
    })
}

/// Squares and multiplies in twice the precision. Also tells where that leaves the range of floats.
fn whole_power<'a>(x: Term<'a>, exponent: i32) -> (Term<'a>, Term<'a>) {
    let product = |a: Term<'a>, b: Term<'a>| Sum { high: a * b, low: a.fma(b, -(a * b)) };
    let count = exponent.unsigned_abs();
    let mut power = product(x, x);
    for bit in (0..count.ilog2()).rev() {
        if count >> bit & 1 == 1 {
            let Sum { high, low } = product(power.high, x);
            power = Sum { high, low: power.low.fma(x, low) };
        }
        if bit > 0 {
            let Sum { high, low } = product(power.high, power.high);
            power = Sum { high, low: (power.high + power.high).fma(power.low, low) };
        }
    }
    let (power, format) = (power.high + power.low, Format::of(x));
    let least = format.min_normal() * two_to(format.fraction + 2);
    (if exponent < 0 { 1.0 / power } else { power }, is_outside(power.abs(), least, least.recip()))
}

/// A power with a constant exponent, and where the base is too extreme for it.
fn fractional_power(x: Term, exponent: f64) -> (Term, Term) {
    let (split, y) = (Split::new(x), x.like(exponent));
    let (k, r) = if exponent.abs() <= SMALL {
        let log = split.log_of_mantissa() * LOG2_E;
        reduce(y, split.exponent, log, split.exponent + log)
    } else {
        extended_log2(split).times(y)
    };
    let limit = (f64::from(Format::of(x).max_exponent - 3) / exponent.abs().max(1.0)) as i32;
    (scale(exp2(r), k), is_outside(x, two_to(-limit), two_to(limit)))
}

/// The unevaluated sum of two floats, of which the second is much the smaller.
#[derive(Clone, Copy)]
struct Sum<'a> {
    high: Term<'a>,
    low: Term<'a>,
}

impl<'a> Sum<'a> {
    /// `a * b + c`, with its rounding error, where `c` is 0 or outweighs the product.
    fn fma(a: Term<'a>, b: f64, c: Term<'a>) -> Self {
        let high = a.fma(b, c);
        Sum { high, low: a.fma(b, c - high) }
    }

    fn normalised(self) -> Self {
        let high = self.high + self.low;
        Sum { high, low: (self.high - high) + self.low }
    }

    /// The product with `y`, as a whole number and a remainder.
    fn times(self, y: Term<'a>) -> (Whole<'a>, Term<'a>) {
        reduce(y, self.high, self.low, self.high + self.low)
    }
}

fn reduce<'a>(y: Term<'a>, high: Term<'a>, low: Term<'a>, sum: Term<'a>) -> (Whole<'a>, Term<'a>) {
    let k = Whole::nearest(y, sum, 0);
    (k, y.fma(low, y.fma(high, -k.float)))
}

fn exp2(r: Term) -> Term {
    EXP2.at(r).fma(r, 1.0)
}

/// `s = (m - 1) / (m + 1)`, of which `log m` is twice the inverse hyperbolic tangent.
fn ratio(mantissa: Term) -> Sum {
    let (f, reciprocal) = (mantissa - 1.0, 1.0 / (mantissa + 1.0));
    let high = f * reciprocal;
    Sum { high, low: (-high).fma(f, high.fma(-2.0, f)) * reciprocal }
}

/// `log2`, with the linear term of the series in twice the precision.
fn extended_log2(split: Split) -> Sum {
    let Sum { high: s, low: s_low } = ratio(split.mantissa);
    let [linear, linear_low] = LOG2_LINEAR.parts(s.ty());
    let (square, Sum { high, low }) = (s * s, Sum::fma(s, linear, split.exponent));
    let low = s_low.fma(square.fma(linear, linear), low);
    Sum { high, low: s.fma(square.fma(LOG2.at(square), linear_low), low) }
}

/// `log2`, with the linear and the cubic term in twice the precision.
fn precise_log2(split: Split) -> Sum {
    let Sum { high: s, low: s_low } = ratio(split.mantissa);
    let [linear, linear_low] = LOG2_LINEAR.parts(s.ty());
    let [cubic, cubic_low] = LOG2_CUBIC.parts(s.ty());
    let (square, cube) = (s * s, s * (s * s));
    let cube_low = s.fma(s.fma(s, -square), s.fma(square, -cube));
    let first = Sum::fma(s, linear, split.exponent);
    let second = Sum::fma(cube, cubic, first.high);
    let slope = square.fma(square, square).fma(linear, linear);
    let low = s.fma(linear_low, cube_low.fma(cubic, s_low.fma(slope, first.low + second.low)));
    Sum { high: second.high, low: cube.fma(square.fma(LOG2_PRECISE.at(square), cubic_low), low) }
}

/// Any power, with C99's special values.
fn general<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let a = x.abs();
    let log = precise_log2(Split::of_any_size(a)).normalised();
    let (k, r) = reduce(y, log.high, log.low, with_special_values(log.high, a));
    let infinite = y.abs().equals(f64::INFINITY);
    let one = y.equals(0.0) | x.equals(1.0) | (a.equals(1.0) & infinite);
    let magnitude = scale_far(exp2(r), k.float).unless(one, 1.0);

    let is_whole = |y: Term<'a>| y.unary(Unary::Round).equals(y);
    let odd = is_whole(y) & !is_whole(y * 0.5);
    let undefined = x.below(0.0) & a.below(f64::INFINITY) & !is_whole(y);
    magnitude.unless(odd, magnitude.flip_sign(x.sign_bit())).unless(undefined, f64::NAN)
}
