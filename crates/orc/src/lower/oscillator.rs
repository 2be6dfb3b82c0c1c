//! The argument of `sin(step * i + phase)`, reduced so that its error does not grow with `i`.

use kikori_kernel::{Builder, Type, Unary, Value};
use std::f64::consts::TAU;

/// 1 / 2π, as the sum of two floats.
const TURNS_PER_RADIAN: [f64; 2] = [0.159_154_943_091_895_35, -9.839_338_337_591_243e-18];

/// An angle in [-π, π] that differs from `step * index + phase` by whole turns. All are `F64`.
///
/// Angles are counted in turns, each as the sum of two floats. The whole turns of the larger
/// drop out exactly, so what is left has the error of a number below 1.
pub(super) fn angle(builder: &mut Builder, step: Value, index: Value, phase: Value) -> Value {
    let turns_per_radian = TURNS_PER_RADIAN.map(|part| builder.constant(part));
    let step = fraction_of_product(builder, turns_per_radian, step);
    let [phase, phase_rest] = fraction_of_product(builder, turns_per_radian, phase);
    let phase = builder.add(phase, phase_rest);
    let [swept, swept_rest] = fraction_of_product(builder, step, index);
    let rest = builder.add(swept_rest, phase);
    let turns = builder.add(swept, rest);
    let (turns, tau) = (fraction(builder, turns), builder.float(Type::F64, TAU));
    builder.mul(turns, tau)
}

/// `(large + small) * factor`, less a whole number.
fn fraction_of_product(
    builder: &mut Builder,
    [large, small]: [Value; 2],
    factor: Value,
) -> [Value; 2] {
    let product = builder.mul(large, factor);
    let negated = builder.neg(product);
    let rounding = builder.fma(large, factor, negated);
    [fraction(builder, product), builder.fma(small, factor, rounding)]
}

fn fraction(builder: &mut Builder, number: Value) -> Value {
    let whole = builder.unary(Unary::Round, number);
    builder.sub(number, whole)
}
