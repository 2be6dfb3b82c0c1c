//! Times what surrounds a kernel's loop: compiling it, calling it, and sharing it between threads.

use kikori_bench::race;
use kikori_cpu::{Compiled, InstructionSet, Options};
use kikori_kernel::{Builder, Kernel, Math, Scalar, Slice, SliceMut, Type};
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

const BUDGET: Duration = Duration::from_millis(120);

/// A kernel of one parameter, one input and one output.
fn kernel(
    ty: Type,
    body: impl Fn(&mut Builder, [kikori_kernel::Value; 2]) -> kikori_kernel::Value,
) -> Kernel {
    let mut builder = Builder::new("bench");
    let operands = [builder.parameter(ty), builder.input(ty)];
    let result = body(&mut builder, operands);
    builder.output(result);
    builder.finish()
}

/// A polynomial of 20 operations.
fn polynomial(ty: Type) -> Kernel {
    kernel(ty, |builder, [first, x]| {
        (2..12).fold(first, |sum, coefficient| {
            let (product, coefficient) =
                (builder.mul(sum, x), builder.constant(Scalar::from_i128(ty, coefficient)));
            builder.add(product, coefficient)
        })
    })
}

fn waveshaper() -> Kernel {
    kernel(Type::F32, |builder, [gain, x]| {
        let louder = builder.mul(gain, x);
        [Math::Sin, Math::Tanh].into_iter().fold(louder, |x, function| builder.math(function, x))
    })
}

fn gain() -> Kernel {
    kernel(Type::F32, |builder, [gain, x]| builder.mul(gain, x))
}

fn compiling() -> Result<(), Box<dyn Error>> {
    let (first, start) = (polynomial(Type::F32), Instant::now());
    Compiled::new(&first, &Options::default())?;
    let first = start.elapsed().as_micros();

    let sets: Vec<_> = InstructionSet::available().collect();
    let names: String = sets.iter().map(|set| format!(" {set} |")).collect();
    println!(
        "Microseconds from a kernel to callable code, and to free it. A process's first takes {first}.\n"
    );
    println!("| Kernel |{names}\n|---|{}", "--:|".repeat(sets.len()));
    let kernels = [
        ("1 operation", gain()),
        ("20 operations on f32", polynomial(Type::F32)),
        ("20 operations on i16", polynomial(Type::I16)),
        ("`tanh (sin (g * x))`", waveshaper()),
    ];
    for (name, kernel) in kernels {
        let times = race(sets.len(), BUDGET, |set| {
            assert!(
                Compiled::new(
                    &kernel,
                    &Options { instruction_set: sets[set], ..Options::default() }
                )
                .is_ok()
            );
        });
        println!(
            "| {name} |{}",
            times.iter().map(|time| format!(" {:.0} |", time / 1e3)).collect::<String>()
        );
    }
    Ok(())
}

/// The nanoseconds of a call on one thread, and of a parallel call that may use two.
fn time_calls(compiled: &Compiled, length: usize) -> Vec<f64> {
    let samples: Vec<_> = (0..length).map(|index| (index % 100) as f32 / 64.0).collect();
    let mut result = vec![0_f32; length];
    let (parameters, inputs, mut outputs) =
        ([1.5_f32.into()], [Slice::new(&samples)], [SliceMut::new(&mut result)]);
    race(2, BUDGET, |parallel| {
        let outcome = match parallel {
            0 => compiled.call(black_box(length), &parameters, &inputs, &mut outputs, &mut []),
            _ => compiled.call_parallel(
                black_box(length),
                &parameters,
                &inputs,
                &mut outputs,
                &mut [],
                2,
            ),
        };
        assert!(outcome.is_ok());
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("## Compiling and calling\n");
    compiling()?;
    println!(
        "\nNanoseconds for a whole checked call: direct, and parallel with two threads allowed. The time"
    );
    println!("for one element is the cost of a call beyond its loop. `gain` is bound by memory.\n");
    println!("| Kernel | Elements | Direct | Two threads | Ratio |\n|---|--:|--:|--:|--:|");
    for (name, kernel) in [("`gain`", gain()), ("`tanh (sin (g * x))`", waveshaper())] {
        let compiled = Compiled::new(&kernel, &Options::default())?;
        for length in [1, 256, 16_384, 131_072, 524_288, 2_000_000, 16_000_000] {
            let times = time_calls(&compiled, length);
            println!(
                "| {name} | {length} | {:.1} | {:.1} | {:.2} |",
                times[0],
                times[1],
                times[0] / times[1]
            );
        }
    }
    Ok(())
}
