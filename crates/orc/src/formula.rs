//! The opcodes that take more than one primitive.

use kikori_kernel::{Binary, Builder, Scalar, Type, Value};

pub(crate) fn sign(builder: &mut Builder, inputs: &[Value]) -> Value {
    let capped = builder.binary_with(Binary::Min, inputs[0], 1);
    builder.binary_with(Binary::Max, capped, -1)
}

pub(crate) fn divide_by_255(builder: &mut Builder, inputs: &[Value]) -> Value {
    builder.binary_with(Binary::Div, inputs[0], 255)
}

/// The quotient, clamped to 255, which a zero divisor gives too.
pub(crate) fn divide_by_low_byte(builder: &mut Builder, inputs: &[Value]) -> Value {
    let divisor = builder.binary_with(Binary::And, inputs[1], 255);
    let quotient = builder.div(inputs[0], divisor);
    let (zero, most) = (builder.constant(0_u16), builder.constant(255_u16));
    let (undefined, clamped) = (builder.equal(divisor, zero), builder.min(quotient, most));
    builder.select(undefined, most, clamped)
}

pub(crate) fn minimum(builder: &mut Builder, inputs: &[Value]) -> Value {
    first_nan_or(builder, Binary::Min, inputs)
}

pub(crate) fn maximum(builder: &mut Builder, inputs: &[Value]) -> Value {
    first_nan_or(builder, Binary::Max, inputs)
}

/// The primitives already give a NaN in the second operand.
fn first_nan_or(builder: &mut Builder, op: Binary, inputs: &[Value]) -> Value {
    let is_nan = builder.not_equal(inputs[0], inputs[0]);
    let usual = builder.binary(op, inputs[0], inputs[1]);
    builder.select(is_nan, inputs[0], usual)
}

/// Converts to `I32`, taking a NaN to the limit on the side of its sign bit.
pub(crate) fn truncate(builder: &mut Builder, inputs: &[Value]) -> Value {
    let float = builder.ty(inputs[0]);
    let integer = if float == Type::F32 { Type::I32 } else { Type::I64 };
    // As signed integers, positive NaNs lie above every float. `Max` then replaces negative ones.
    let ceiling = Scalar::from_f64(float, 2_f64.powi(31)).bits();
    let bits = builder.bitcast(integer, inputs[0]);
    let capped = builder.binary_with(Binary::Min, bits, ceiling.into());
    let capped = builder.bitcast(float, capped);
    let number = builder.binary_with(Binary::Max, capped, i32::MIN.into());
    builder.convert(Type::I32, number)
}

pub(crate) fn float_or(builder: &mut Builder, inputs: &[Value]) -> Value {
    on_bits(builder, Binary::Or, inputs)
}

pub(crate) fn float_and(builder: &mut Builder, inputs: &[Value]) -> Value {
    on_bits(builder, Binary::And, inputs)
}

fn on_bits(builder: &mut Builder, op: Binary, inputs: &[Value]) -> Value {
    let [a, b] = [0, 1].map(|at| builder.bitcast(Type::U32, inputs[at]));
    let bits = builder.binary(op, a, b);
    builder.bitcast(Type::F32, bits)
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
