//! The exponential and hyperbolic functions, from `x = k ln 2 + r` with `|r| <= ln 2 / 2`.

use super::coefficients::{self, COSH, EXP, EXPM1, SINH, TANH};
use super::{Format, Whole};
use crate::Type;
use crate::term::Term;
use std::f64::consts::{LN_2, LOG2_E};

fn reduce(x: Term, bias: i32) -> (Whole, Term) {
    let k = Whole::nearest(x, LOG2_E, bias);
    let [high, low] = coefficients::LN_2.parts(x.ty());
    (k, k.float.fma(-low, k.float.fma(-high, x)))
}

/// Whether `e^x` and `e^-x` may not both be normal numbers with room to spare.
fn is_extreme(x: Term) -> Term {
    !x.abs().below(f64::from(Format::of(x).max_exponent - 3) * LN_2)
}

/// `near_one * 2^k`, where that is a normal number. The bias of `k` counts as part of it.
pub fn scale<'a>(near_one: Term<'a>, k: Whole<'a>) -> Term<'a> {
    (near_one.bits() + k.exponent_bits()).bitcast(near_one.ty())
}

/// `near_one * 2^k` for any whole `k`. If that is huge or NaN, `near_one` does not matter.
pub fn scale_far<'a>(near_one: Term<'a>, k: Term<'a>) -> Term<'a> {
    let bias = Format::of(k).max_exponent;
    let half = Whole::nearest(k, 0.5, bias);
    let scaled = near_one * half.power() * Whole::nearest(k - half.float, 1.0, bias).power();
    let limit = 1.5 * f64::from(bias);
    scaled.unless(!k.below(limit), k * f64::INFINITY).unless(k.below(-limit), 0.0)
}

fn exp_near_zero(r: Term) -> Term {
    EXP.at(r).fma(r, 1.0)
}

pub fn exp(x: Term) -> Term {
    let (k, r) = reduce(x, 0);
    let near_one = exp_near_zero(r);
    scale(near_one, k).unless_rarely(is_extreme(x), || scale_far(near_one, k.float))
}

pub fn expm1(x: Term) -> Term {
    let format = Format::of(x);
    let (k, r) = reduce(x.like(-40.0).max(x), format.max_exponent);
    let (power, small) = (k.power(), (r * r).fma(EXPM1.at(r), r));
    let usual = (power.fma(small, power - 1.0).bits() | x.sign_bit()).bitcast(x.ty());
    let large = x.above(f64::from(format.max_exponent - 1) * LN_2);
    usual.unless_rarely(large, || scale_far(small + 1.0, k.float))
}

/// The addition formula, with `sinh` and `cosh` of `k ln 2` made from powers of two.
pub fn sinh(x: Term) -> Term {
    let (k, r) = reduce(x.abs(), Format::of(x).max_exponent - 1);
    let rising = k.power();
    let falling = (x.like(0.25).bits() + x.like(1.0).bits() - rising.bits()).bitcast(x.ty());
    let (sinh_k, cosh_k) = (rising - falling, rising + falling);
    let (sinh_r, cosh_r_less_one) = (SINH.odd_at(r), COSH.at(r * r) * (r * r));
    let usual = sinh_k + cosh_k.fma(sinh_r, sinh_k * cosh_r_less_one);
    let far = || scale_far(sinh_r + cosh_r_less_one + 1.0, k.float - 1.0);
    usual.unless_rarely(is_extreme(x), far).flip_sign(x.sign_bit())
}

pub fn cosh(x: Term) -> Term {
    // The bias of -1 halves the exponential.
    let (k, r) = reduce(x.abs(), -1);
    let near_one = EXPM1.at(r).fma(r, 1.0).fma(r, 1.0);
    let half = scale(near_one, k);
    (half + 0.25 / half).unless_rarely(is_extreme(x), || scale_far(near_one, k.float - 1.0))
}

/// The addition formula, with `tanh (k ln 2 / 2) = (2^k - 1) / (2^k + 1)`.
pub fn tanh(x: Term) -> Term {
    let x = x.like(20.0).min(x.like(-20.0).max(x));
    let k = Whole::nearest(x, 2.0 * LOG2_E, Format::of(x).max_exponent);
    let [high, low] = coefficients::LN_2.parts(x.ty());
    let r = k.float.fma(-high / 2.0, x);
    // The nearest `f32` happens to be very near to ln 2.
    let r = if x.ty() == Type::F32 { r } else { k.float.fma(-low / 2.0, r) };
    // Negating the difference keeps the sign of -0.
    let (less, more, small) = (-(1.0 - k.power()), k.power() + 1.0, TANH.odd_at(r));
    more.fma(small, less) / less.fma(small, more)
}
