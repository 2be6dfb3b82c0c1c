//! `tabulate FUNCTION TYPE` applies an elementary function, as kernels compute it, to the raw
//! floats on standard input. For two arguments, the second array follows the first.

use kikori_kernel::*;
use std::error::Error;
use std::io::{Read, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, ty] = &arguments[..] else { return Err("usage: tabulate FUNCTION TYPE".into()) };
    let ty = Type::from_name(ty).filter(|ty| ty.is_float()).ok_or("the type is f32 or f64")?;
    let op = (Math::ALL.iter().map(|&function| Op::Math(function, Value(0))))
        .chain(Math2::ALL.iter().map(|&function| Op::Math2(function, Value(0), Value(1))))
        .find(|op| op.name() == *name)
        .ok_or("no such function")?;
    let mut builder = Builder::new(name);
    let op = op.map_operands(|_| builder.input(ty));
    let result = builder.op(ty, op);
    builder.output(result);
    let kernel = builder.finish();

    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let numbers = Slice::from_bytes(ty, &bytes).ok_or("the input ends within a number")?;
    let length = numbers.len() / kernel.inputs.len();
    let inputs: Vec<_> =
        (0..kernel.inputs.len()).map(|k| numbers.slice(k * length..(k + 1) * length)).collect();
    let mut results = Array::zeroed(ty, length)?;
    kernel.evaluate(length, &[], &inputs, &mut [results.as_mut_slice()], Denormals::Keep)?;
    Ok(std::io::stdout().write_all(results.as_slice().bytes())?)
}
