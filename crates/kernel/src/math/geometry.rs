//! Angles from ratios, lengths from sides, and exact remainders.

use super::coefficients::{ASIN, ATAN};
use super::logarithm::is_outside;
use super::{Format, two_to};
use crate::Unary;
use crate::term::Term;
use std::f64::consts::{FRAC_PI_2, PI};

/// For `a` up to 1/2, its arcsine. Above, where the second result holds, half of its arccosine.
fn half_angle(a: Term) -> (Term, Term) {
    let folded = a.fma(-0.5, 0.5);
    let (square, sine) = ((a * a).min(folded), a.min(folded.unary(Unary::Sqrt)));
    ((sine * square).fma(ASIN.at(square), sine), a.above(0.5))
}

pub fn asin(x: Term) -> Term {
    let (angle, large) = half_angle(x.abs());
    angle.unless(large, angle.fma(-2.0, FRAC_PI_2)).flip_sign(x.sign_bit())
}

pub fn acos(x: Term) -> Term {
    let (angle, large) = half_angle(x.abs());
    let angle = angle.flip_sign(x.sign_bit());
    (FRAC_PI_2 - angle).unless(large, angle.fma(2.0, x.like(0.0).unless(x.below(0.0), PI)))
}

/// The angle of a slope, given that or its reciprocal, whichever is at most 1.
fn first_quadrant<'a>(ratio: Term<'a>, steep: Term<'a>) -> Term<'a> {
    let angle = ATAN.odd_at(ratio);
    angle.unless(steep, FRAC_PI_2 - angle)
}

pub fn atan(x: Term) -> Term {
    let a = x.abs();
    first_quadrant(a.min(1.0 / a), a.above(1.0)).flip_sign(x.sign_bit())
}

pub fn atan2<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let (rise, run) = (y.abs(), x.abs());
    // Each of the two hands on a NaN in its second operand.
    let ratio = run.min(rise) / rise.max(run);
    let ratio =
        ratio.unless_rarely(ratio.differs(ratio), || ratio.unless(rise.equals(run), rise.min(1.0)));
    let angle = first_quadrant(ratio, rise.above(run));
    angle.unless(x.bitcast(x.ty().signed()).below(0), PI - angle).flip_sign(y.sign_bit())
}

pub fn hypot<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let format = Format::of(x);
    let squares = |x: Term<'a>, y: Term<'a>| x.fma(x, y * y);
    let least = format.min_normal() * two_to(format.fraction + 2);
    let sum = squares(x, y);
    sum.unary(Unary::Sqrt).unless_rarely(is_outside(sum, least, f64::INFINITY), || {
        let far = two_to(format.max_exponent * 3 / 4);
        let scale = |small: f64| x.like(small.recip()).unless(sum.below(1.0), small);
        let length =
            squares(x * scale(far), y * scale(far)).unary(Unary::Sqrt) * scale(far.recip());
        length.unless(x.abs().equals(f64::INFINITY) | y.abs().equals(f64::INFINITY), f64::INFINITY)
    })
}

/// The remainder, where every whole number up to the quotient is a float. Rounding can make the
/// quotient one too great, but the product is not rounded, and what is left is exact.
fn remainder<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let rest = (-(a / b).unary(Unary::Trunc)).fma(b, a);
    rest.unless(rest.below(0.0), rest + b)
}

pub fn fmod<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (a, b, format) = (x.abs(), y.abs(), Format::of(x));
    let hard = !(a / b).below(two_to(format.fraction)) | b.equals(f64::INFINITY);
    let long_division = || {
        let normal = b.unless(b.below(format.min_normal()), b * two_to(format.fraction));
        let mantissa =
            ((normal.bits() & format.fraction_mask()) | a.like(1.0).bits()).bitcast(a.ty());
        // Each round divides by `b` times a power of two, and takes off this many bits or more.
        let digits = format.fraction - 2;
        let rounds = (2 * format.max_exponent + format.fraction) / digits + 2;
        let rest = a.rewriter.fold(rounds.into(), a, |rest| {
            let magnitude = (rest.bits() & !format.fraction_mask()).bitcast(a.ty());
            remainder(rest, (magnitude * two_to(-digits) * mantissa).max(b))
        });
        rest.unless(a.below(b), a).unless(!b.above(0.0), f64::NAN)
    };
    remainder(a, b).unless_rarely(hard, long_division).flip_sign(x.sign_bit())
}
