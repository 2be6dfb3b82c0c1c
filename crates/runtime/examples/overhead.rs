//! Times what the runtime adds to a kernel's loop.
#![allow(unsafe_code)]

use kikori_cpu::{Layout, Routine};
use kikori_kernel::plan::{Failure, Launch};
use kikori_kernel::*;
use kikori_runtime::{Buffer, Executable, Options};
use std::hint::black_box;
use std::time::Instant;

const LEN: usize = 16;

/// `a * gain + b` over the shorter of two arrays, with a dozen scalar steps as lowering leaves them.
fn plan() -> Plan {
    let mut kernel = Builder::new("mix");
    let (gain, a, b) =
        (kernel.parameter(Type::F32), kernel.input(Type::F32), kernel.input(Type::F32));
    let scaled = kernel.mul(a, gain);
    let sum = kernel.add(scaled, b);
    kernel.output(sum);

    let mut plan = PlanBuilder::new("mix");
    let (gain, inputs) =
        (plan.scalar_argument(Type::F32), [(); 2].map(|()| plan.array_argument(Type::F32)));
    let ([a, b], zero) = (inputs.map(|input| plan.length(input)), plan.constant(0_i64));
    let shorter = plan.compute(Type::I64, Op::Binary(Binary::Min, a, b));
    let length = plan.compute(Type::I64, Op::Binary(Binary::Max, shorter, zero));
    for bound in [a, b] {
        let outside = plan.compute(Type::Bool, Op::Compare(Compare::Lt, bound, length));
        plan.fail(outside, Failure::new("index out of bounds"));
    }
    let square = plan.compute(Type::F32, Op::Binary(Binary::Mul, gain, gain));
    let output = plan.allocate(Type::F32, length);
    plan.finish_with(Launch::new(
        kernel.finish(),
        length,
        vec![square],
        inputs.into(),
        vec![output],
    ))
}

/// The best of several rounds, in nanoseconds for each of `count` turns.
fn time(count: usize, mut turn: impl FnMut(usize)) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..count).for_each(&mut turn);
        start.elapsed().as_secs_f64() * 1e9 / count as f64
    };
    (0..9).map(round).fold(f64::MAX, f64::min)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (a, b, mut sums) = ([1_f32; LEN], [2_f32; LEN], [0_f32; LEN]);
    let executable = Executable::new(plan().into(), &Options::default())?;
    let kernel = &executable.plan().launches().next().ok_or("a launch")?.kernel;
    let routine = Routine::new(kernel, &Default::default(), Layout::words(kernel))?;
    let record = [
        0,
        a.as_ptr().expose_provenance(),
        b.as_ptr().expose_provenance(),
        sums.as_mut_ptr().expose_provenance(),
        LEN,
        LEN,
    ];

    let bare = time(200_000, |_| {
        // SAFETY: the record has the routine's layout, and it has no results.
        unsafe { routine.call(black_box(&record).as_ptr().cast(), LEN, std::ptr::null_mut()) }
            .unwrap()
    });

    let (mut workspace, longer) = (executable.workspace(), [2_f32; LEN + 1]);
    let [steady, tuned, resized] = [(0, 0), (1, 0), (0, 1)].map(|(gain, length)| {
        time(200_000, |turn| {
            let arguments = [
                ((turn & gain) as f32).into(),
                a[..].into(),
                longer[..LEN + (turn & length)].into(),
            ];
            workspace
                .call(black_box(&arguments), black_box(&mut [SliceMut::new(&mut sums)]))
                .unwrap();
        })
    });
    let allocating =
        time(50_000, |_| drop(executable.call(&[1_f32.into(), a[..].into(), b[..].into()])));

    let (a, b, sums) = (Buffer::from(&a[..]), Buffer::from(&b[..]), Buffer::new(Type::F32, LEN));
    let submit = || executable.submit(&[1_f32.into(), (&a).into(), (&b).into()], &[&sums], &[]);
    let chained = time(20_000, |turn| {
        let event = submit();
        if turn % 1000 == 999 {
            event.wait().unwrap();
        }
    });
    let awaited = time(5_000, |_| drop(submit().wait()));

    println!("| A call on {LEN} elements | Nanoseconds | Beyond the loop |\n|---|--:|--:|");
    for (name, time) in [
        ("the kernel alone, unchecked", bare),
        ("direct, with the last call's scalars and lengths", steady),
        ("direct, with a new float", tuned),
        ("direct, with a new length", resized),
        ("allocating its result, without a workspace", allocating),
        ("as a job in a chain of 1,000", chained),
        ("as a job that is waited for", awaited),
    ] {
        println!("| {name} | {time:.0} | {:.0} |", time - bare);
    }
    Ok(())
}
