//! The opcodes that take more than one primitive.

use crate::lower::unsigned;
use kikori_kernel::{Binary, Builder, Scalar, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    /// -1, 0 or 1.
    Sign,
    DivideBy255,
    /// The quotient, clamped to 255, which a zero divisor gives too.
    DivideByLowByte,
    /// `Min` or `Max`, but a NaN in the first operand wins.
    FirstNanOr(Binary),
    /// To `I32`, with a NaN going to the limit on the side of its sign bit.
    Truncate,
    /// A bitwise operation on two `F32`s.
    OnFloatBits(Binary),
}

impl Formula {
    /// A formula of one input ignores `b`.
    pub fn build(self, builder: &mut Builder, a: Value, b: Value) -> Value {
        match self {
            Formula::Sign => {
                let capped = builder.binary_with(Binary::Min, a, 1);
                builder.binary_with(Binary::Max, capped, -1)
            }
            Formula::DivideBy255 => builder.binary_with(Binary::Div, a, 255),
            Formula::DivideByLowByte => {
                let divisor = builder.binary_with(Binary::And, b, 255);
                let quotient = builder.div(a, divisor);
                let (zero, most) = (builder.constant(0_u16), builder.constant(255_u16));
                let (undefined, clamped) =
                    (builder.equal(divisor, zero), builder.min(quotient, most));
                builder.select(undefined, most, clamped)
            }
            Formula::FirstNanOr(op) => {
                let (is_nan, usual) = (builder.not_equal(a, a), builder.binary(op, a, b));
                builder.select(is_nan, a, usual)
            }
            Formula::Truncate => {
                // As signed integers, positive NaNs lie above every float. `Max` replaces the rest.
                let float = builder.ty(a);
                let ceiling = Scalar::from_f64(float, 2_f64.powi(31)).bits();
                let bits = builder.bitcast(unsigned(float.bytes()).signed(), a);
                let capped = builder.binary_with(Binary::Min, bits, ceiling.into());
                let capped = builder.bitcast(float, capped);
                let number = builder.binary_with(Binary::Max, capped, i32::MIN.into());
                builder.convert(Type::I32, number)
            }
            Formula::OnFloatBits(op) => {
                let [a, b] = [a, b].map(|float| builder.bitcast(Type::U32, float));
                let bits = builder.binary(op, a, b);
                builder.bitcast(Type::F32, bits)
            }
        }
    }
}

/// `|a - b|`, of unsigned integers.
pub(crate) fn distance(builder: &mut Builder, a: Value, b: Value) -> Value {
    let (greater, lesser) = (builder.max(a, b), builder.min(a, b));
    builder.sub(greater, lesser)
}

/// `(a * (256 - weight) + b * weight) >> 8`, of `U16` values below 256.
pub(crate) fn blend(builder: &mut Builder, a: Value, b: Value, weight: Value) -> Value {
    // The whole is below 2^16, so it does not matter that its parts wrap.
    let (start, rise) = (builder.binary_with(Binary::Shl, a, 8), builder.sub(b, a));
    let share = builder.mul(rise, weight);
    let scaled = builder.add(start, share);
    builder.binary_with(Binary::Shr, scaled, 8)
}
