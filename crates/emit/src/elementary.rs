//! C's elementary functions of `F32`, from the few that shading languages have.
//!
//! The CPU's expansions would be more accurate, but they rely on a true `fma` and on arithmetic that
//! is never rearranged, and shader compilers promise neither. The built-in functions that are used
//! are `sin`, `cos`, `exp`, `log`, `log2` and `pow`, each only where it is defined.

use kikori_kernel::{Math, Math2, Op, Term, Type, Unary};
use std::f64::consts::{FRAC_PI_2, LN_2, LOG10_2, PI, TAU};

const NAN: f64 = f64::NAN;
const INFINITY: f64 = f64::INFINITY;

/// Whether a dialect without C's functions is left with this one.
pub fn is_built_in(ty: Type, op: Op) -> bool {
    ty == Type::F32
        && matches!(
            op,
            Op::Math(Math::Sin | Math::Cos | Math::Exp | Math::Log | Math::Log2, _)
                | Op::Math2(Math2::Pow, ..)
        )
}

pub fn derive<'a>(ty: Type, op: Op<Term<'a>>) -> Option<Term<'a>> {
    match op {
        Op::Math(function, x) if ty == Type::F32 => Some(unary(function, x)),
        Op::Math2(Math2::Pow, x, y) if ty == Type::F32 => Some(pow(x, y)),
        Op::Math2(Math2::Atan2, y, x) if ty == Type::F32 => Some(atan2(y, x)),
        Op::Math2(Math2::Hypot, x, y) if ty == Type::F32 => {
            let (small, large) = (x.abs().min(y.abs()), y.abs().max(x.abs()));
            let length = (large * sqrt(1.0 + (small / large) * (small / large)))
                .unless(small.equals(0), large);
            let length = length.unless(x.differs(x) | y.differs(y), NAN);
            Some(length.unless(x.abs().equals(INFINITY) | y.abs().equals(INFINITY), INFINITY))
        }
        _ => None,
    }
}

fn unary(function: Math, x: Term) -> Term {
    let a = x.abs();
    let odd = |magnitude| with_sign(magnitude, x);
    match function {
        Math::Sin => sin(x),
        Math::Cos => built_in(Math::Cos, reduced(x)),
        Math::Tan => sin(x) / unary(Math::Cos, x),
        Math::Asin => atan2(x, sqrt((1.0 - x) * (1.0 + x))),
        Math::Acos => atan2(sqrt((1.0 - x) * (1.0 + x)), x),
        Math::Atan => atan2(x, x.like(1)),
        Math::Sinh => {
            odd((0.5 * (expm1(a) + expm1(a) / (expm1(a) + 1.0))).unless(a.above(16), half_exp(a)))
        }
        Math::Cosh => half_exp(a) + 0.25 / half_exp(a),
        Math::Tanh => {
            let t = expm1(2.0 * a.like(10).min(a));
            odd(t / (t + 2.0)).unless(x.differs(x), x)
        }
        Math::Asinh => odd(log1p(a + a * a / (1.0 + sqrt(1.0 + a * a)))
            .unless(a.above(1e4), log(Math::Log, a) + LN_2)),
        Math::Acosh => {
            let near = log1p((x - 1.0) + sqrt((x - 1.0) * (x + 1.0)));
            near.unless(x.above(1e4), log(Math::Log, x) + LN_2).unless(x.below(1), NAN)
        }
        Math::Atanh => odd(0.5 * log1p(2.0 * a / (1.0 - a))),
        Math::Exp => exp(x),
        Math::Expm1 => expm1(x),
        Math::Log | Math::Log2 => log(function, x),
        Math::Log10 => log(Math::Log2, x) * LOG10_2,
        Math::Log1p => log1p(x),
    }
}

fn built_in(function: Math, x: Term) -> Term {
    x.rewriter.op(Type::F32, Op::Math(function, x))
}

fn sqrt(x: Term) -> Term {
    x.unary(Unary::Sqrt)
}

fn is_negative(x: Term) -> Term {
    x.below(0) | (1.0 / x).below(0)
}

fn with_sign<'a>(magnitude: Term<'a>, x: Term<'a>) -> Term<'a> {
    magnitude.unless(x.below(0), -magnitude).unless(x.equals(0), x)
}

fn polynomial<'a>(x: Term<'a>, coefficients: &[f64]) -> Term<'a> {
    let (last, rest) = coefficients.split_last().expect("a coefficient");
    rest.iter().rev().fold(x.like(*last), |sum, &coefficient| sum * x + coefficient)
}

/// The same angle, between -π and π, where the built-in functions are at their best.
fn reduced(x: Term) -> Term {
    // The products with the first two parts are exact, up to 2^13 turns.
    const PARTS: [f64; 3] = [6.28125, 2029.0 / 1048576.0, TAU - 6.28125 - 2029.0 / 1048576.0];
    let turns = (x * (1.0 / TAU) + 0.5).unary(Unary::Floor);
    PARTS.iter().fold(x, |rest, &part| rest - turns * part)
}

/// A GPU's sine has an absolute error, which would swamp a small result.
fn sin(x: Term) -> Term {
    let x = reduced(x);
    let series = x * polynomial(x * x, &[1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]);
    built_in(Math::Sin, x).unless(x.abs().below(0.5), series)
}

fn atan2<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let (small, large) = (x.abs().min(y.abs()), y.abs().max(x.abs()));
    let ratio = (small / large).unless(small.equals(large), 1).unless(small.equals(0), 0);
    // Halving the angle twice brings the ratio below 0.2, where a short series will do.
    let halve = |t: Term<'a>| t / (1.0 + sqrt(1.0 + t * t));
    let t = halve(halve(ratio));
    let angle = 4.0 * t * polynomial(t * t, &[1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0]);
    let angle = angle.unless(y.abs().above(x.abs()), FRAC_PI_2 - angle);
    let angle = angle.unless(is_negative(x), PI - angle);
    angle.unless(is_negative(y), -angle).unless(x.differs(x) | y.differs(y), NAN)
}

fn exp(x: Term) -> Term {
    built_in(Math::Exp, x).unless(x.above(88.722_83), INFINITY).unless(x.differs(x), x)
}

fn half_exp(x: Term) -> Term {
    exp(x - LN_2)
}

fn expm1(x: Term) -> Term {
    let factorials = [1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0, 40320.0];
    (exp(x) - 1.0).unless(x.abs().below(0.5), x * polynomial(x, &factorials.map(f64::recip)))
}

/// The series for `log ((1 + s) / (1 - s))`, for `s` up to 0.15.
fn log_of_ratio(s: Term) -> Term {
    2.0 * s * polynomial(s * s, &[1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0])
}

fn log(function: Math, x: Term) -> Term {
    let near_one =
        log_of_ratio((x - 1.0) / (x + 1.0)) * if function == Math::Log2 { 1.0 / LN_2 } else { 1.0 };
    let usual = built_in(function, x).unless((x - 1.0).abs().below(0.25), near_one);
    usual.unless(x.equals(0), -INFINITY).unless(x.equals(INFINITY), x).unless(!x.at_least(0), NAN)
}

fn log1p(x: Term) -> Term {
    log(Math::Log, 1.0 + x).unless(x.abs().below(0.25), log_of_ratio(x / (2.0 + x)))
}

fn pow<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (a, is_whole) = (x.abs(), |y: Term<'a>| y.unary(Unary::Floor).equals(y));
    let extreme = a.equals(0) | a.equals(INFINITY) | y.abs().equals(INFINITY);
    let limit = a.like(INFINITY).unless(a.above(1) ^ y.above(0), 0);
    let magnitude = x
        .rewriter
        .op(Type::F32, Op::Math2(Math2::Pow, a, y))
        .unless(extreme, limit)
        .unless(a.equals(1), 1);
    let signed = magnitude.unless(is_negative(x) & is_whole(y) & !is_whole(y * 0.5), -magnitude);
    let undefined = x.differs(x) | y.differs(y) | (x.below(0) & x.above(-INFINITY) & !is_whole(y));
    signed.unless(undefined, NAN).unless(y.equals(0) | x.equals(1), 1)
}
