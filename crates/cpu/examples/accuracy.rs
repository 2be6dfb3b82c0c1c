//! `accuracy [STEP [FUNCTION...]]` finds the greatest error of the `f32` elementary functions.
//!
//! It tries every STEP-th of the 2^32 arguments (by default, all), and as many random pairs for the
//! functions of two. The reference is the `f64` function, whose own error is a 2^29th of the one
//! measured: `tools/check_accuracy.py` holds that to mpmath. One kernel makes the arguments,
//! computes both, and keeps the worst.

use kikori_cpu::{Compiled, Options};
use kikori_kernel::{Binary, Builder, Combine, Math, Math2, Op, Scalar, Type, Value};
use std::error::Error;

const BOUND: f32 = 3.0;

/// Where an argument comes from.
#[derive(Clone, Copy)]
enum Argument {
    /// Each bit pattern in turn.
    Every,
    /// At random, with the bit patterns between those of two numbers equally likely.
    Between(f32, f32),
    Constant(f32),
}

fn trials() -> Vec<(String, Op<Argument>)> {
    use Argument::*;
    let any = Between(0.0, -f32::INFINITY);
    let pow = |x, y| Op::Math2(Math2::Pow, x, y);
    let mut trials: Vec<_> =
        Math::ALL.iter().map(|&f| (f.to_string(), Op::Math(f, Every))).collect();
    for &function in Math2::ALL {
        trials.push((function.to_string(), Op::Math2(function, any, any)));
        let near = Op::Math2(function, Between(0.25, 4.0), Between(0.25, 512.0));
        trials.push((format!("{function} of moderate numbers"), near));
    }
    for y in [1.0 / 2.2, 2.5, -2.5, 4.0, -63.0, 63.5] {
        trials.push((format!("pow x {y}"), pow(Every, Constant(y))));
    }
    trials.push(("pow 10 y".into(), pow(Constant(10.0), Every)));
    trials
}

fn argument(builder: &mut Builder, source: Argument, step: u32, seed: i128) -> Value {
    let bits = match source {
        Argument::Constant(x) => return builder.constant(x),
        Argument::Every => {
            let index = builder.index(Type::U32);
            builder.binary_with(Binary::Mul, index, step.into())
        }
        Argument::Between(low, high) => {
            let mut hash = builder.index(Type::U32);
            for factor in [0x9e37_79b1 + 2 * seed, 0x85eb_ca6b, 0xc2b2_ae35] {
                let product = builder.binary_with(Binary::Mul, hash, factor);
                let top = builder.binary_with(Binary::Shr, product, 15);
                hash = builder.xor(product, top);
            }
            let offset =
                builder.binary_with(Binary::MulHigh, hash, (high.to_bits() - low.to_bits()).into());
            builder.binary_with(Binary::Add, offset, low.to_bits().into())
        }
    };
    builder.bitcast(Type::F32, bits)
}

/// The distance in units of the last place. It is 0 for the rounded truth itself or a NaN for a
/// NaN, and a NaN if only one side is.
fn error(builder: &mut Builder, found: Value, truth: Value) -> Value {
    let wide = builder.convert(Type::F64, found);
    let difference = builder.sub(wide, truth);
    let bits = builder.bitcast(Type::U64, truth);
    let binade = builder.binary_with(Binary::And, bits, f64::INFINITY.to_bits().into());
    let (binade, least) =
        (builder.bitcast(Type::F64, binade), builder.float(Type::F64, f32::MIN_POSITIVE.into()));
    let binade = builder.max(binade, least);
    let relative = builder.div(difference, binade);
    let (relative, epsilon) =
        (builder.convert(Type::F32, relative), builder.constant(f32::EPSILON));
    let ulps = builder.div(relative, epsilon);

    let rounded = builder.convert(Type::F32, truth);
    let (found_nan, true_nan) =
        (builder.not_equal(found, found), builder.not_equal(rounded, rounded));
    let (equal, both_nan) = (builder.equal(found, rounded), builder.and(found_nan, true_nan));
    let (right, zero, ulps) =
        (builder.or(equal, both_nan), builder.constant(0_f32), builder.abs(ulps));
    builder.select(right, zero, ulps)
}

/// The greatest error, and the last argument where it occurs.
fn worst(trial: Op<Argument>, step: u32) -> Result<(f32, f32), Box<dyn Error>> {
    let mut builder = Builder::new("accuracy");
    let mut arguments = Vec::new();
    let single = trial.map_operands(|source| {
        arguments.push(argument(&mut builder, source, step, arguments.len() as i128));
        arguments[arguments.len() - 1]
    });
    let double = single.map_operands(|x| builder.convert(Type::F64, x));
    let (found, truth) = (builder.op(Type::F32, single), builder.op(Type::F64, double));
    let ulps = error(&mut builder, found, truth);
    let varying = arguments.into_iter().find(|&x| builder.kernel().constant(x).is_none());
    let [high, low] = [ulps, varying.ok_or("nothing varies")?].map(|float| {
        let bits = builder.bitcast(Type::U32, float);
        builder.convert(Type::U64, bits)
    });
    let high = builder.binary_with(Binary::Shl, high, 32);
    let both = builder.or(high, low);
    builder.reduce(Combine::Max, both);

    let mut result = [Scalar::zero(Type::U64)];
    let length = (u32::MAX / step) as usize + 1;
    Compiled::new(&builder.finish(), &Options::default())?.call(
        length,
        &[],
        &[],
        &mut [],
        &mut result,
    )?;
    Ok((f32::from_bits((result[0].bits() >> 32) as u32), f32::from_bits(result[0].bits() as u32)))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1);
    let step = words.next().map_or(Ok(std::num::NonZeroU32::MIN), |step| step.parse())?;
    let chosen: Vec<_> = words.collect();
    let mut within_bound = true;
    for (name, trial) in trials() {
        if chosen.is_empty() || chosen.iter().any(|word| name.split(' ').next() == Some(word)) {
            let (ulps, at) = worst(trial, step.get())?;
            println!("{name:26} {ulps:.2} ULP at {at:e}");
            within_bound &= ulps <= BOUND;
        }
    }
    if within_bound { Ok(()) } else { Err("an error is over the bound".into()) }
}
