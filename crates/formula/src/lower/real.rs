//! NumPy's functions of real numbers, where they differ from the kernel's operations.

use super::typed::Typed;
use crate::{Dtype, function::Comparison};
use kikori_kernel::{Binary, Math, Math2, Op, Term, Unary};

/// Exponents of integers seldom have more bits.
const USUAL_EXPONENT_BITS: u32 = 6;

pub fn math(function: Math, x: Term) -> Term {
    x.rewriter.op(x.ty(), Op::Math(function, x))
}

pub fn math2<'a>(function: Math2, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    a.rewriter.op(a.ty(), Op::Math2(function, a, b))
}

pub fn sqrt(x: Term) -> Term {
    x.unary(Unary::Sqrt)
}

pub fn copy_sign<'a>(size: Term<'a>, sign: Term<'a>) -> Term<'a> {
    size.abs().flip_sign(sign.sign_bit())
}

pub fn is_infinite(x: Term) -> Term {
    x.abs().equals(f64::INFINITY)
}

pub fn compare<'a>(comparison: Comparison, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    match comparison {
        Comparison::Equal => a.equals(b),
        Comparison::Unequal => a.differs(b),
        Comparison::Less => a.below(b),
        Comparison::AtMost => b.at_least(a),
        Comparison::Greater => a.above(b),
        Comparison::AtLeast => a.at_least(b),
    }
}

pub fn sign(x: Term) -> Term {
    if x.ty().is_float() {
        x.unless(x.above(0), 1).unless(x.below(0), -1).unless(x.equals(0), 0)
    } else if x.ty().is_signed() {
        x.min(1).max(-1)
    } else {
        x.min(1)
    }
}

/// `Min` or `Max`, with a NaN on either side as the result.
pub fn extreme<'a>(which: Binary, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    if !a.ty().is_float() {
        a.binary(which, b)
    } else if b.float().is_some_and(|constant| !constant.is_nan()) {
        b.binary(which, a)
    } else {
        a.binary(which, b).unless(a.differs(a), a)
    }
}

/// `Rem` or `Mod` of integers, with 0 for a divisor of 0.
pub fn integer_remainder<'a>(which: Binary, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    a.binary(which, b).unless(b.equals(0), 0)
}

/// The quotient of floats, rounded down, and the remainder, which has the sign of the divisor.
pub fn divide_floor<'a>(a: Term<'a>, b: Term<'a>) -> (Term<'a>, Term<'a>) {
    let rest = math2(Math2::Fmod, a, b);
    let is_past = rest.differs(0) & (rest.below(0) ^ b.below(0));
    let remainder = rest.unless(is_past, rest + b).unless(rest.equals(0), copy_sign(b.like(0), b));
    // This is a whole number, but for its rounding error.
    let towards_zero = (a - rest) / b;
    let nearly = towards_zero.unless(is_past, towards_zero - 1);
    let floor = nearly.unary(Unary::Floor);
    let quotient = floor.unless((nearly - floor).above(0.5), floor + 1);
    let quotient = quotient.unless(nearly.equals(0), copy_sign(a.like(0), a / b));
    (quotient.unless(b.equals(0), a / b), remainder)
}

/// A power with a whole exponent above 0, by squaring.
pub fn repeated<T: Copy>(base: T, exponent: u64, times: impl Fn(T, T) -> T) -> T {
    (0..exponent.ilog2()).rev().fold(base, |power, bit| {
        let square = times(power, power);
        if exponent >> bit & 1 == 1 { times(square, base) } else { square }
    })
}

pub fn integer_power<'a>(base: Term<'a>, exponent: Term<'a>) -> Term<'a> {
    match exponent.integer() {
        Some(..=0) => return base.like(1),
        Some(constant) => return repeated(base, constant as u64, |a, b| a * b),
        None => {}
    }
    let bits = exponent.bits();
    let step = |(power, square): (Term<'a>, Term<'a>), bit: u32| {
        (power.unless((bits & (1_u64 << bit)).differs(0), power * square), square * square)
    };
    let usual = (0..USUAL_EXPONENT_BITS).fold((base.like(1), base), step);
    let all = || (USUAL_EXPONENT_BITS..base.ty().bits()).fold(usual, step).0;
    usual.0.unless_rarely((bits >> USUAL_EXPONENT_BITS).differs(0), all)
}

pub fn float_power<'a>(base: Term<'a>, exponent: Term<'a>) -> Term<'a> {
    match exponent.float() {
        Some(-1.0) => 1.0 / base,
        Some(0.0) => base.like(1),
        Some(0.5) => sqrt(base),
        Some(1.0) => base,
        Some(2.0) => base * base,
        _ => math2(Math2::Pow, base, exponent),
    }
}

pub fn next_after<'a>(from: Typed<'a>, towards: Typed<'a>) -> Typed<'a> {
    let bits_of = |it: Typed<'a>| it.stored().next().expect("there is a real part").bits();
    let (a, b, bits) = (from.re, towards.re, bits_of(from));
    let moved = (a.below(b) ^ a.below(0)).select(bits + 1, bits - 1);
    let moved = moved.unless(a.equals(0), bits_of(towards).sign_bit() | 1);
    let next = Typed::from_stored(from.dtype, |_| moved.bitcast(from.dtype.stored()));
    // Of two zeros C gives the second, and NumPy's own code for `float16` the first.
    let stays = if from.dtype == Dtype::F16 { from.is_nan() | a.equals(b) } else { from.is_nan() };
    from.when(stays, towards.when(towards.is_nan() | a.equals(b), next))
}
