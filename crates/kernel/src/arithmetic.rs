//! The meaning of each operation, on single values.

use crate::{Binary, Compare, Math, Math2, Op, Scalar, Type, Unary, Value};

/// What float arithmetic does with numbers too small to be normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Denormals {
    /// IEEE 754's gradual underflow.
    #[default]
    Keep,
    /// Denormal operands and results are zeros of the same sign, but for the operations that only
    /// move bits: `Neg`, `Abs`, selects, bitcasts, loads and stores.
    Flush,
}

impl Op {
    /// The result, of type `ty`, of a well-typed operation. Elementary functions are the platform's.
    #[inline]
    pub fn evaluate(self, ty: Type, operand: impl Fn(Value) -> Scalar) -> Scalar {
        match self {
            Op::Const(scalar) => scalar,
            Op::Unary(op, a) => op.evaluate(operand(a)),
            Op::Binary(op, a, b) => op.evaluate(operand(a), operand(b)),
            Op::Compare(op, a, b) => op.evaluate(operand(a), operand(b)).into(),
            Op::Fma(a, b, c) if ty == Type::F32 => {
                single(operand(a)).mul_add(single(operand(b)), single(operand(c))).into()
            }
            Op::Fma(a, b, c) => {
                double(operand(a)).mul_add(double(operand(b)), double(operand(c))).into()
            }
            Op::Select(condition, a, b) | Op::SelectRare(condition, a, b) => {
                operand(if operand(condition).bits() != 0 { a } else { b })
            }
            Op::Convert(a) => operand(a).convert(ty),
            Op::Saturate(a) => Scalar::saturating(ty, operand(a).to_i128()),
            Op::Bitcast(a) => Scalar::from_bits(ty, operand(a).bits()),
            Op::Math(function, a) => function.evaluate(operand(a)),
            Op::Math2(function, a, b) => function.evaluate(operand(a), operand(b)),
        }
    }

    /// [`Op::evaluate`], in either mode.
    pub fn evaluate_in(
        self,
        denormals: Denormals,
        ty: Type,
        operand: impl Fn(Value) -> Scalar,
    ) -> Scalar {
        let moves_bits = matches!(
            self,
            Op::Const(_)
                | Op::Unary(Unary::Neg | Unary::Abs, _)
                | Op::Select(..)
                | Op::SelectRare(..)
                | Op::Bitcast(_)
        );
        if denormals == Denormals::Keep || moves_bits {
            self.evaluate(ty, operand)
        } else {
            self.evaluate(ty, |value| operand(value).flushed()).flushed()
        }
    }
}

#[inline]
fn single(scalar: Scalar) -> f32 {
    f32::from_bits(scalar.bits() as u32)
}

#[inline]
fn double(scalar: Scalar) -> f64 {
    f64::from_bits(scalar.bits())
}

/// Runs one expression at whichever float type the operands have.
macro_rules! on_floats {
    ($first:ident $(, $other:ident)* => $body:expr) => {
        if $first.ty() == Type::F32 {
            let ($first, $($other),*) = (single($first), $(single($other)),*);
            Scalar::from($body)
        } else {
            let ($first, $($other),*) = (double($first), $(double($other)),*);
            Scalar::from($body)
        }
    };
}

impl Unary {
    /// The result for an operand of a type that the operation accepts.
    #[inline]
    pub fn evaluate(self, a: Scalar) -> Scalar {
        let ty = a.ty();
        let integer = |bits| Scalar::from_bits(ty, bits);
        match self {
            Unary::Neg if ty.is_float() => on_floats!(a => -a),
            Unary::Abs if ty.is_float() => on_floats!(a => a.abs()),
            Unary::Neg => integer(a.bits().wrapping_neg()),
            Unary::Abs => integer(a.to_i128().unsigned_abs() as u64),
            Unary::Not if ty == Type::Bool => integer(a.bits() ^ 1),
            Unary::Not => integer(!a.bits()),
            Unary::Sqrt => on_floats!(a => a.sqrt()),
            Unary::Floor => on_floats!(a => a.floor()),
            Unary::Ceil => on_floats!(a => a.ceil()),
            Unary::Trunc => on_floats!(a => a.trunc()),
            Unary::Round => on_floats!(a => a.round_ties_even()),
            Unary::PopCount => integer(a.bits().count_ones().into()),
            Unary::LeadingZeros => integer((a.bits().leading_zeros() + ty.bits() - 64).into()),
        }
    }
}

impl Binary {
    /// The result for operands of one type, which the operation accepts.
    #[inline]
    pub fn evaluate(self, a: Scalar, b: Scalar) -> Scalar {
        let ty = a.ty();
        if ty.is_float() {
            return match self {
                Binary::Add => on_floats!(a, b => a + b),
                Binary::Sub => on_floats!(a, b => a - b),
                Binary::Mul => on_floats!(a, b => a * b),
                Binary::Div => on_floats!(a, b => a / b),
                Binary::Min => on_floats!(a, b => if a < b { a } else { b }),
                Binary::Max => on_floats!(a, b => if a > b { a } else { b }),
                _ => unreachable!("{self:?} is not defined on floats"),
            };
        }
        let distance = b.bits().min(ty.bits().into());
        let (a, b) = (a.to_i128(), b.to_i128());
        let (least, greatest) = ty.limits();
        let quotient = || a.checked_div(b).unwrap_or(0);
        let floor = || {
            let quotient = quotient();
            quotient - i128::from(b != 0 && (a < 0) != (b < 0) && quotient * b != a)
        };
        let exact = match self {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a.wrapping_mul(b),
            Binary::Div => quotient(),
            Binary::Rem => a - quotient() * b,
            Binary::DivFloor => floor(),
            Binary::Mod => a - floor() * b,
            Binary::MulHigh => a.wrapping_mul(b) >> ty.bits(),
            Binary::AddSat => (a + b).clamp(least, greatest),
            Binary::SubSat => (a - b).clamp(least, greatest),
            Binary::Average => (a + b + 1) >> 1,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a << distance,
            Binary::Shr => a >> distance,
        };
        Scalar::from_bits(ty, exact as u64)
    }
}

impl Compare {
    /// The result for operands of one type.
    #[inline]
    pub fn evaluate(self, a: Scalar, b: Scalar) -> bool {
        if a.ty().is_float() {
            self.holds(a.to_f64(), b.to_f64())
        } else {
            self.holds(a.to_i128(), b.to_i128())
        }
    }

    #[inline]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Compare::Eq => a == b,
            Compare::Ne => a != b,
            Compare::Lt => a < b,
            Compare::Le => a <= b,
        }
    }
}

/// The C library's functions that Rust's `std` replaces with looser formulas.
#[allow(unsafe_code)]
mod c {
    // SAFETY: these are C99's signatures, and the functions take any argument.
    unsafe extern "C" {
        pub safe fn asinh(x: f64) -> f64;
        pub safe fn acosh(x: f64) -> f64;
        pub safe fn atanh(x: f64) -> f64;
        pub safe fn asinhf(x: f32) -> f32;
        pub safe fn acoshf(x: f32) -> f32;
        pub safe fn atanhf(x: f32) -> f32;
    }
}

impl Math {
    /// The platform's value for a float.
    pub fn evaluate(self, x: Scalar) -> Scalar {
        let from_c = |f32: extern "C" fn(f32) -> f32, f64: extern "C" fn(f64) -> f64| {
            if x.ty() == Type::F32 { f32(single(x)).into() } else { f64(double(x)).into() }
        };
        match self {
            Math::Sin => on_floats!(x => x.sin()),
            Math::Cos => on_floats!(x => x.cos()),
            Math::Tan => on_floats!(x => x.tan()),
            Math::Asin => on_floats!(x => x.asin()),
            Math::Acos => on_floats!(x => x.acos()),
            Math::Atan => on_floats!(x => x.atan()),
            Math::Sinh => on_floats!(x => x.sinh()),
            Math::Cosh => on_floats!(x => x.cosh()),
            Math::Tanh => on_floats!(x => x.tanh()),
            Math::Asinh => from_c(c::asinhf, c::asinh),
            Math::Acosh => from_c(c::acoshf, c::acosh),
            Math::Atanh => from_c(c::atanhf, c::atanh),
            Math::Exp => on_floats!(x => x.exp()),
            Math::Expm1 => on_floats!(x => x.exp_m1()),
            Math::Log => on_floats!(x => x.ln()),
            Math::Log2 => on_floats!(x => x.log2()),
            Math::Log10 => on_floats!(x => x.log10()),
            Math::Log1p => on_floats!(x => x.ln_1p()),
        }
    }
}

impl Math2 {
    /// The platform's value for two floats of one type.
    pub fn evaluate(self, x: Scalar, y: Scalar) -> Scalar {
        match self {
            Math2::Pow => on_floats!(x, y => x.powf(y)),
            Math2::Atan2 => on_floats!(x, y => x.atan2(y)),
            Math2::Hypot => on_floats!(x, y => x.hypot(y)),
            Math2::Fmod => on_floats!(x, y => x % y),
        }
    }
}
