//! Functions of complex numbers. The inverse ones follow Kahan's "Branch cuts for complex elementary
//! functions", so the sign of a zero chooses the side of a cut.

use super::real::{self, copy_sign, is_infinite, math, math2, repeated, sqrt};
use crate::function::Comparison;
use kikori_kernel::{Math, Math2, Term, Type};
use std::f64::consts::{LOG2_E, LOG10_E};

#[derive(Clone, Copy)]
pub struct Complex<'a> {
    pub re: Term<'a>,
    pub im: Term<'a>,
}

fn complex<'a>(re: Term<'a>, im: Term<'a>) -> Complex<'a> {
    Complex { re, im }
}

/// `size * factor`, but 0 if `factor` is, even where `size` has overflowed.
fn scaled<'a>(size: Term<'a>, factor: Term<'a>) -> Term<'a> {
    (size * factor).unless(factor.equals(0), factor.flip_sign(size.sign_bit()))
}

impl<'a> Complex<'a> {
    pub fn map(self, function: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        complex(function(self.re), function(self.im))
    }

    /// The same number in `f64`s, which is what most elementary functions need.
    pub fn widened(self) -> Self {
        self.map(|part| part.convert(Type::F64))
    }

    fn unless(self, condition: Term<'a>, other: Self) -> Self {
        complex(self.re.unless(condition, other.re), self.im.unless(condition, other.im))
    }

    fn real(self, number: f64) -> Self {
        complex(self.re.like(number), self.re.like(0))
    }

    fn is_zero(self) -> Term<'a> {
        self.re.equals(0) & self.im.equals(0)
    }

    /// `function(i * self) / i`.
    fn turned(self, function: impl FnOnce(Self) -> Self) -> Self {
        let result = function(complex(-self.im, self.re));
        complex(result.im, -result.re)
    }

    pub fn abs(self) -> Term<'a> {
        math2(Math2::Hypot, self.re, self.im)
    }

    pub fn sign(self) -> Self {
        let infinite = self.map(is_infinite);
        let axis = self.map(|part| part.like(0).unless(is_infinite(part), real::sign(part)));
        let usual = self.map(|part| part / self.abs()).unless(self.is_zero(), self.real(0.0));
        usual.unless(infinite.re ^ infinite.im, axis)
    }

    pub fn times(self, other: Self) -> Self {
        complex(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }

    /// Smith's division, which does not square the divisor.
    pub fn over(self, other: Self) -> Self {
        let is_wide = other.re.abs().at_least(other.im.abs());
        let (large, small) =
            (is_wide.select(other.re, other.im), is_wide.select(other.im, other.re));
        let ratio = small / large;
        let scale = 1.0 / (large + small * ratio);
        let wide = complex(self.re + self.im * ratio, self.im - self.re * ratio);
        let tall = complex(self.re * ratio + self.im, self.im * ratio - self.re);
        let quotient = tall.unless(is_wide, wide).map(|part| part * scale);
        quotient.unless(other.is_zero(), self.map(|part| part * f64::INFINITY))
    }

    /// NumPy orders by the real part, then by the imaginary one.
    pub fn compare(self, comparison: Comparison, other: Self) -> Term<'a> {
        let by_imaginary = real::compare(comparison, self.im, other.im);
        let by_real = match comparison {
            Comparison::Unequal => return self.re.differs(other.re) | by_imaginary,
            Comparison::Equal => return self.re.equals(other.re) & by_imaginary,
            Comparison::Less | Comparison::AtMost => self.re.below(other.re),
            Comparison::Greater | Comparison::AtLeast => self.re.above(other.re),
        };
        let are_numbers = self.im.equals(self.im) & other.im.equals(other.im);
        (by_real & are_numbers) | (self.re.equals(other.re) & by_imaginary)
    }

    pub fn power(self, exponent: Self) -> Self {
        let constant = exponent.re.float().filter(|_| exponent.im.float() == Some(0.0));
        let power = match constant {
            Some(0.0) => return self.real(1.0),
            Some(0.5) => return self.widened().sqrt(),
            Some(whole) if whole.fract() == 0.0 && whole.abs() < 100.0 => {
                let power = repeated(self, whole.abs() as u64, Self::times);
                if whole < 0.0 { self.real(1.0).over(power) } else { power }.widened()
            }
            _ => exponent.widened().times(self.widened().log()).exp(),
        };
        let of_zero = power.map(|part| part.like(f64::NAN).unless(exponent.re.above(0), 0));
        power.unless(self.is_zero(), of_zero).unless(exponent.is_zero(), power.real(1.0))
    }

    pub fn sqrt(self) -> Self {
        const ROOT_OF_SCALE: f64 = (1_u64 << 54) as f64;
        let Complex { re: x, im: y } = self;
        // Scaled so that the sum neither overflows nor is denormal.
        let largest = x.abs().max(y.abs());
        let scale = |tiny: f64, huge: f64| {
            x.like(1).unless(largest.below(1e-300), tiny).unless(largest.above(1e300), huge)
        };
        let z = self.map(|part| part * scale(ROOT_OF_SCALE * ROOT_OF_SCALE, 0.25));
        let large = sqrt((z.re.abs() + z.abs()) * 0.5) * scale(1.0 / ROOT_OF_SCALE, 2.0);
        let small = (y.abs() / (large + large)).unless(large.equals(0), 0);
        let root = complex(large, small).unless(x.below(0), complex(small, large));
        let root = root.unless(is_infinite(y), complex(y.abs(), y));
        complex(root.re, copy_sign(root.im, y))
    }

    fn exp(self) -> Self {
        let size = math(Math::Exp, self.re);
        complex(size * math(Math::Cos, self.im), scaled(size, math(Math::Sin, self.im)))
    }

    fn log(self) -> Self {
        let (x, y, radius) = (self.re.abs(), self.im.abs(), self.abs());
        let (large, small) = (x.max(y), x.min(y));
        let near_one = math(Math::Log1p, (large - 1).fma(large + 1, small * small)) * 0.5;
        let size = math(Math::Log, radius).unless(radius.above(0.7) & radius.below(1.4), near_one);
        complex(size, math2(Math2::Atan2, self.im, self.re))
    }

    fn sinh(self) -> Self {
        let Complex { re: x, im: y } = self;
        complex(
            math(Math::Sinh, x) * math(Math::Cos, y),
            scaled(math(Math::Cosh, x), math(Math::Sin, y)),
        )
    }

    fn cosh(self) -> Self {
        let Complex { re: x, im: y } = self;
        complex(
            math(Math::Cosh, x) * math(Math::Cos, y),
            scaled(math(Math::Sinh, x), math(Math::Sin, y)),
        )
    }

    fn tanh(self) -> Self {
        let (sinh, tan) = (math(Math::Sinh, self.re), math(Math::Tan, self.im));
        let secant_squared = tan.fma(tan, 1);
        let below = (secant_squared * sinh).fma(sinh, 1);
        let usual = complex(secant_squared * sqrt(sinh.fma(sinh, 1)) * sinh / below, tan / below);
        // Far out, the real part has rounded to 1, and the squares would overflow.
        let far = complex(copy_sign(tan.like(1), self.re), tan / secant_squared / sinh / sinh);
        usual.unless(self.re.abs().above(22), far)
    }

    /// The square roots of `1 - self` and `1 + self`.
    fn roots(self) -> (Self, Self) {
        (complex(1.0 - self.re, -self.im).sqrt(), complex(self.re + 1, self.im).sqrt())
    }

    fn asin(self) -> Self {
        let (a, b) = self.roots();
        let re = math2(Math2::Atan2, self.re, a.re * b.re - a.im * b.im);
        complex(re, math(Math::Asinh, a.re * b.im - a.im * b.re))
    }

    fn acos(self) -> Self {
        let (a, b) = self.roots();
        complex(math2(Math2::Atan2, a.re, b.re) * 2, math(Math::Asinh, b.re * a.im - b.im * a.re))
    }

    fn atanh(self) -> Self {
        // An infinite part gives the same limit as the largest finite one.
        let finite = self.map(|it| it.unless(is_infinite(it), copy_sign(it.like(f64::MAX), it)));
        let (x, y) = (finite.re.abs(), finite.im);
        let distance = math2(Math2::Hypot, 1.0 - x, y);
        let re = math(Math::Log1p, x / distance * 4 / distance) * 0.25;
        let im = math2(Math2::Atan2, y, ((1.0 - x) * (x + 1) - y * y) * 0.5) * 0.5;
        complex(copy_sign(re, self.re), im)
    }

    pub fn math(self, function: Math) -> Self {
        let Complex { re: x, im: y } = self;
        match function {
            Math::Sin => self.turned(Self::sinh),
            Math::Cos => complex(-y, x).cosh(),
            Math::Tan => self.turned(Self::tanh),
            Math::Asin => self.asin(),
            Math::Acos => self.acos(),
            Math::Atan => self.turned(Self::atanh),
            Math::Sinh => self.sinh(),
            Math::Cosh => self.cosh(),
            Math::Tanh => self.tanh(),
            Math::Asinh => self.turned(Self::asin),
            Math::Acosh => {
                let acos = self.acos();
                complex(acos.im.abs(), copy_sign(acos.re, y))
            }
            Math::Atanh => self.atanh(),
            Math::Exp => self.exp(),
            Math::Expm1 => {
                let half = math(Math::Sin, y * 0.5);
                complex(math(Math::Expm1, x) * math(Math::Cos, y) - half * half * 2, self.exp().im)
            }
            Math::Log => self.log(),
            Math::Log2 => self.log().map(|part| part * LOG2_E),
            Math::Log10 => self.log().map(|part| part * LOG10_E),
            Math::Log1p => complex(x + 1, y).log(),
        }
    }
}
