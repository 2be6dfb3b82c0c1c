//! Sine, cosine and tangent, from `x = k pi + r`, where `k` is whole or half of a whole number.

use super::coefficients::{COT, INVERSE_PI, PI, SIN, TURN};
use super::{Format, Whole, two_to};
use crate::term::Term;
use crate::{Binary, Type, Unary};
use std::f64::consts::{self, FRAC_1_PI};

/// The multiples of pi that an angle is reduced by.
#[derive(Clone, Copy, PartialEq)]
enum Grid {
    /// `n`.
    Whole,
    /// `n - 1/2`.
    Between,
    /// `n / 2`.
    Halves,
}

impl Grid {
    /// The point nearest to `x * factor`, and the sign bit if its `n` is odd.
    fn nearest(self, x: Term, factor: f64) -> (Term, Term) {
        let n = match self {
            Grid::Whole => Whole::nearest(x, factor, 0),
            Grid::Halves => Whole::nearest(x, 2.0 * factor, 0),
            Grid::Between => {
                let shift = Format::of(x).shift();
                let shifted = x.fma(factor, 0.5) + shift;
                Whole { float: shifted - shift - 0.5, bits: shifted.bits() }
            }
        };
        (n.float, n.parity())
    }

    /// What the first result of [`Grid::nearest`] counts, in multiples of pi.
    fn unit(self) -> f64 {
        if self == Grid::Halves { 0.5 } else { 1.0 }
    }
}

pub fn sin(x: Term) -> Term {
    reduced(x, Grid::Whole, |r, odd| SIN.odd_at(r).flip_sign(odd))
}

pub fn cos(x: Term) -> Term {
    reduced(x, Grid::Between, |r, odd| SIN.odd_at(r).flip_sign(odd))
}

/// With `c = r cot r`, the tangent is `r / c`, or `-c / r` a quarter turn on.
pub fn tan(x: Term) -> Term {
    reduced(x, Grid::Halves, |r, odd| {
        let (c, odd) = (COT.at(r * r).fma(r * r, 1.0), odd.differs(0));
        r.unless(odd, -c) / c.unless(odd, r)
    })
}

/// Calls `finish` with the remainder, and with the sign bit if `n` is odd.
fn reduced<'a>(x: Term<'a>, grid: Grid, finish: fn(Term<'a>, Term<'a>) -> Term<'a>) -> Term<'a> {
    let (k, odd) = grid.nearest(x, FRAC_1_PI);
    let r = PI.parts::<3>(x.ty()).into_iter().fold(x, |r, part| k.fma(-part * grid.unit(), r));
    // The tangent magnifies the remainder's error more than the sine does.
    let limit = match (x.ty(), grid) {
        (Type::F32, Grid::Halves) => 13,
        (Type::F32, _) => 20,
        (_, Grid::Halves) => 30,
        _ => 40,
    };
    finish(r, odd).unless_rarely(x.abs().above(two_to(limit)), || {
        let (r, odd) =
            if x.ty() == Type::F32 { reduce_single(x, grid) } else { reduce_double(x, grid) };
        finish(r, odd)
    })
}

/// Sums the exact products with the parts of `1 / (2 pi)`, dropping whole turns as it goes.
fn reduce_single(x: Term, grid: Grid) -> (Term, Term) {
    let x = x.convert(Type::F64);
    let turns = TURN
        .iter()
        .fold(x.like(0.0), |turns, &part| x.fma(part, turns - turns.unary(Unary::Round)));
    let (k, odd) = grid.nearest(turns, 2.0);
    let r = k.fma(-grid.unit() / 2.0, turns) * consts::TAU;
    (r.convert(Type::F32), (odd >> 32).convert(Type::U32))
}

/// Payne and Hanek's method: of the bits of `1 / pi`, only 192 matter to one exponent.
fn reduce_double<'a>(x: Term<'a>, grid: Grid) -> (Term<'a>, Term<'a>) {
    let format = Format::of(x);
    let mantissa = (x.bits() & format.fraction_mask()) | (format.fraction_mask() + 1);
    // The window starts at the bit whose product with the mantissa's lowest has the weight 1.
    let start = (x.abs().bits() >> format.fraction) - (format.max_exponent + format.fraction - 31);
    let mut words: Vec<_> = INVERSE_PI.iter().map(|&word| start.like(word)).collect();
    for step in [8, 4, 2, 1] {
        let skip = (start & (64 * step as u64)).differs(0);
        words =
            words.iter().zip(&words[step..]).map(|(&near, &far)| near.unless(skip, far)).collect();
    }
    let distance = start & 63;
    let [first, second, third] =
        [0, 1, 2].map(|k| (words[k] << distance) | (words[k + 1] >> (64.0 - distance)));

    // `|x| / pi` modulo 2, with 127 bits after the point.
    let carried = mantissa.binary(Binary::MulHigh, third);
    let low = mantissa * second + carried;
    let high = mantissa * first
        + mantissa.binary(Binary::MulHigh, second)
        + low.below(carried).convert(Type::U64);

    let spacing = if grid == Grid::Halves { 62 } else { 63 };
    let half = 1_u64 << (spacing - 1);
    let from_point = if grid == Grid::Between { high + half } else { high };
    let odd = ((from_point + half) >> spacing) << 63;
    let signed = (from_point << (64 - spacing)).convert(Type::I64);

    // Three pieces that floats hold exactly, of which the first two may cancel.
    let piece = |bits: Term<'a>, weight| bits.convert(Type::F64) * two_to(weight - 63);
    let top = piece(signed >> (64 - spacing + 22), 22);
    let middle = piece(((high & 0x3f_ffff) << 22) | (low >> 42), -22);
    let bottom = piece(low & ((1_u64 << 42) - 1), -64);
    let sum = top + middle;
    let rest = (top - sum) + middle + bottom;
    let [pi, pi_low] = PI.parts(Type::F64);
    // The last term makes a NaN of an infinite angle.
    let r = sum.fma(pi, rest.fma(pi, sum * pi_low)) + x * 0.0;
    (if grid == Grid::Between { r } else { r.flip_sign(x.sign_bit()) }, odd)
}
