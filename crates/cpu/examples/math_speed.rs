//! Prints `FUNCTION TYPE NANOSECONDS` for each elementary function: our half of bench/math.

use kikori_cpu::{Compiled, Options};
use kikori_kernel::{Array, Builder, Math, Math2, Op, Scalar, Type, Value};
use std::{error::Error, time::Instant};

const LENGTH: usize = 2048;

fn nanoseconds(op: Op, ty: Type) -> Result<f64, Box<dyn Error>> {
    // Within every function's domain, but for that of `acosh`.
    let start = if matches!(op, Op::Math(Math::Acosh, _)) { 1.05 } else { 0.05 };
    let argument =
        |k: usize| Scalar::from_f64(ty, start + 0.9 * (k * 797 % LENGTH) as f64 / LENGTH as f64);
    let arrays = [
        Array::from_fn(ty, LENGTH, argument)?,
        Array::from_fn(ty, LENGTH, |k| argument(3 * k + 1))?,
    ];
    let mut builder = Builder::new(op.name());
    let loads = [builder.input(ty), builder.input(ty)];
    let result = builder.op(ty, op.map_operands(|value| loads[value.index()]));
    builder.output(result);
    let compiled = Compiled::new(&builder.finish(), &Options::default())?;

    let mut output = Array::zeroed(ty, LENGTH)?;
    let (inputs, mut outputs) = (arrays.each_ref().map(Array::as_slice), [output.as_mut_slice()]);
    let mut best = f64::INFINITY;
    for _ in 0..200 {
        let start = Instant::now();
        (0..20).try_for_each(|_| compiled.call(LENGTH, &[], &inputs, &mut outputs, &mut []))?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best * 1e9 / (20 * LENGTH) as f64)
}

fn main() -> Result<(), Box<dyn Error>> {
    let one = Math::ALL.iter().map(|&function| Op::Math(function, Value(0)));
    let two = Math2::ALL.iter().map(|&function| Op::Math2(function, Value(0), Value(1)));
    for op in one.chain(two) {
        for ty in [Type::F32, Type::F64] {
            println!("{} {ty} {}", op.name(), nanoseconds(op, ty)?);
        }
    }
    Ok(())
}
