//! Logarithms and the inverse hyperbolic functions, from `x = 2^e m` with `m` near 1.

use super::coefficients::{ATANH, LOG, LOG10_2};
use super::{Format, two_to};
use crate::term::Term;
use crate::{Scalar, Type, Unary};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

/// `2^exponent * mantissa`, where the mantissa is from `sqrt(1/2)` to `sqrt 2`.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    pub exponent: Term<'a>,
    pub mantissa: Term<'a>,
    /// The exponent in the place of a float's, and the bits of the bias that it has there.
    field: (Term<'a>, u64),
}

impl<'a> Split<'a> {
    /// Splits a positive normal number.
    pub fn new(x: Term<'a>) -> Self {
        let (ty, format) = (x.ty(), Format::of(x));
        let bits_of = |number| Scalar::from_f64(ty, number).bits();
        let least = bits_of(FRAC_1_SQRT_2);
        // Without a conversion from 64 bits, the exponent is made positive and read as low bits.
        let (offset, bias, exponent) = if ty == Type::F32 {
            let offset = x.bits() - least;
            (offset, 0, (offset.convert(Type::I32) >> format.fraction).convert(ty))
        } else {
            let offset = x.bits() + (bits_of(1.0) - least);
            let shifted = ((offset >> format.fraction) | bits_of(format.shift())).bitcast(ty);
            (offset, bits_of(1.0), shifted - (format.shift() + f64::from(format.max_exponent)))
        };
        let mantissa = ((offset & format.fraction_mask()) + least).bitcast(ty);
        Split { exponent, mantissa, field: (offset & !format.fraction_mask(), bias) }
    }

    /// Splits a positive number that may be denormal.
    pub fn of_any_size(x: Term<'a>) -> Self {
        let format = Format::of(x);
        let tiny = x.below(format.min_normal());
        let split = Split::new(x.unless(tiny, x * two_to(format.fraction)));
        Split { exponent: split.exponent.unless(tiny, split.exponent - format.fraction), ..split }
    }

    /// `2^-exponent`, for a moderate number.
    fn inverse_power(self) -> Term<'a> {
        let (ty, (field, bias)) = (self.mantissa.ty(), self.field);
        (field.like(Scalar::from_f64(ty, 1.0).bits() + bias) - field).bitcast(ty)
    }

    pub fn log_of_mantissa(self) -> Term<'a> {
        log1p_near_zero(self.mantissa - 1.0, self.mantissa + 1.0)
    }
}

/// `log (1 + f) = 2 atanh s` for `s = f / (2 + f)`, arranged so that the errors of `s` hardly count.
fn log1p_near_zero<'a>(f: Term<'a>, f_plus_two: Term<'a>) -> Term<'a> {
    let s = f / f_plus_two;
    s.fma((s * s).fma(LOG.at(s * s), -f), f)
}

/// Whether a number is outside `least..limit`, or NaN, in one comparison. Both are positive.
pub fn is_outside(x: Term, least: f64, limit: f64) -> Term {
    let (low, high) = x.range().floats();
    if !x.range().may_be_nan() && low >= least && high < limit {
        return x.rewriter.constant(false.into());
    }
    let [least, limit] = [least, limit].map(|bound| Scalar::from_f64(x.ty(), bound).bits());
    // The bounds are moved to the bottom of the signed numbers, which every target can compare.
    let bottom = 1_u64 << (x.ty().bits() - 1);
    (x.bitcast(x.ty().signed()) + (bottom - least)).above(bottom + (limit - least) - 1)
}

/// Gives the logarithm of a number that is not positive and finite, in place of `log`.
pub fn with_special_values<'a>(log: Term<'a>, x: Term<'a>) -> Term<'a> {
    log.unless(!x.below(f64::INFINITY), x)
        .unless(x.below(0.0), f64::NAN)
        .unless(x.equals(0.0), -f64::INFINITY)
}

/// `combine` takes the exponent and the natural logarithm of the mantissa.
fn logarithm<'a>(x: Term<'a>, combine: fn(Term<'a>, Term<'a>) -> Term<'a>) -> Term<'a> {
    let of = |split: Split<'a>| combine(split.exponent, split.log_of_mantissa());
    let special = is_outside(x, Format::of(x).min_normal(), f64::INFINITY);
    of(Split::new(x)).unless_rarely(special, || with_special_values(of(Split::of_any_size(x)), x))
}

pub fn log(x: Term) -> Term {
    logarithm(x, |exponent, log| exponent.fma(LN_2, log))
}

pub fn log2(x: Term) -> Term {
    logarithm(x, |exponent, log| log.fma(LOG2_E, exponent))
}

/// The low part of `log10 2` makes the powers of ten come out whole.
pub fn log10(x: Term) -> Term {
    logarithm(x, |exponent, log| {
        let [high, low] = LOG10_2.parts(log.ty());
        exponent.fma(high, log.fma(LOG10_E, exponent * low))
    })
}

/// `log (1 + x)` for `x` above -1 and not huge. The sum only chooses the exponent.
fn moderate_log1p(x: Term) -> Term {
    let split = Split::new(x + 1.0);
    let scale = split.inverse_power();
    let f = x.fma(scale, scale - 1.0);
    split.exponent.fma(LN_2, log1p_near_zero(f, x.fma(scale, scale + 1.0)))
}

/// From here up, adding 1 changes nothing, and a square may soon overflow.
const HUGE: f64 = (1_u64 << 60) as f64;

/// `log (2^doublings * x)` for a huge `x`, and for special values.
fn huge_log(x: Term, doublings: i32) -> Term {
    let split = Split::new(x);
    with_special_values((split.exponent + doublings).fma(LN_2, split.log_of_mantissa()), x)
}

pub fn log1p(x: Term) -> Term {
    let usual = (moderate_log1p(x).bits() | x.sign_bit()).bitcast(x.ty());
    usual.unless_rarely(is_outside(x + 1.0, HUGE.recip(), HUGE), || huge_log(x + 1.0, 0))
}

pub fn asinh(x: Term) -> Term {
    let a = x.abs();
    let usual = moderate_log1p(a.fma(a / (a.fma(a, 1.0).unary(Unary::Sqrt) + 1.0), a));
    usual.unless_rarely(!a.below(HUGE), || huge_log(a, 1)).flip_sign(x.sign_bit())
}

pub fn acosh(x: Term) -> Term {
    let usual = moderate_log1p((x - 1.0) + x.fma(x, -1.0).unary(Unary::Sqrt));
    usual.unless_rarely(is_outside(x, 1.0, HUGE), || huge_log(x, 1).unless(x.below(1.0), f64::NAN))
}

/// The subtraction formula, with `tanh (e ln 2 / 2) = (1 - 2^-e) / (1 + 2^-e)`.
pub fn atanh(x: Term) -> Term {
    let a = x.abs();
    // Subtracting bits divides, roughly. The constant centres the error.
    let ratio = (a + 1.0).bits() - (1.0 - a).bits() + x.like(0.957).bits();
    let split = Split::new(ratio.bitcast(x.ty()));
    let (less, more) = (split.inverse_power() - 1.0, split.inverse_power() + 1.0);
    let usual = split.exponent.fma(LN_2 / 2.0, ATANH.odd_at(a.fma(more, less) / a.fma(less, more)));
    // Nearer to 1, `more` is inexact.
    let extreme = !a.below(1.0 - two_to(3 - Format::of(x).fraction));
    usual.unless_rarely(extreme, || log((a + 1.0) / (1.0 - a)) * 0.5).flip_sign(x.sign_bit())
}
