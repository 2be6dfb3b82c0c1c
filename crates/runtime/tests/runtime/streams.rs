//! Plans that run block by block.

use crate::plans::{self, compile, signal};
use crate::simulated;
use kikori_kernel::{Plan, Scalar, Slice};
use kikori_runtime::*;

#[derive(Default)]
struct Streamed {
    output: Vec<f32>,
    scalars: Vec<Scalar>,
    rewinds: usize,
    /// How much had been fed when the first output came, and the size of the largest piece of output.
    latency: usize,
    largest: usize,
}

fn stream(
    executable: &Executable,
    xs: &[f32],
    scalars: &[Scalar],
    piece: usize,
    rewinds: bool,
) -> Result<Streamed, Error> {
    let fed = StreamArgument::Fed { len: xs.len(), rewinds };
    let arguments: Vec<_> =
        [fed].into_iter().chain(scalars.iter().copied().map(StreamArgument::Scalar)).collect();
    let (mut stream, mut fed, mut found) = (executable.stream(&arguments)?, 0, Streamed::default());
    loop {
        match stream.advance()? {
            Turn::Feed(position) => {
                let end = xs.len().min(fed + piece);
                assert!(end > fed);
                stream.feed(position, Slice::new(&xs[std::mem::replace(&mut fed, end)..end]))?;
            }
            Turn::Rewind(_) => (fed, found.rewinds) = (0, found.rewinds + 1),
            Turn::Output => {
                if found.output.is_empty() {
                    found.latency = fed;
                }
                found.largest = found.largest.max(stream.output(0).len());
                found.output.extend(stream.output(0).iter().map(|y| y.get::<f32>().unwrap()));
            }
            Turn::Done(scalars) => {
                assert_eq!(stream.lengths(), Some(&[found.output.len()][..]));
                return Ok(Streamed { scalars, ..found });
            }
        }
    }
}

fn positive(len: usize) -> Vec<f32> {
    signal(len).iter().map(|x| x + 1.5).collect()
}

fn agrees_with_one_call(
    executable: &Executable,
    scalars: &[Scalar],
    len: usize,
    piece: usize,
    rewinds: bool,
) {
    let xs = positive(len);
    let arguments: Vec<_> = [Slice::new(&xs).into()]
        .into_iter()
        .chain(scalars.iter().copied().map(Argument::Scalar))
        .collect();
    let streamed = stream(executable, &xs, scalars, piece, rewinds).unwrap();
    let mut scalars = streamed.scalars.iter();
    for result in executable.call(&arguments).unwrap() {
        match result {
            Returned::Scalar(scalar) => assert_eq!(scalars.next(), Some(&scalar), "{executable:?}"),
            Returned::Array(array) => {
                assert!(array.as_slice() == Slice::new(&streamed.output), "{executable:?}")
            }
        }
    }
    assert!(rewinds || streamed.rewinds == 0);
}

#[test]
fn a_stream_gives_the_bits_of_one_call() {
    for (plan, scalars) in plans::of_one_signal() {
        let executable = compile(plan.clone(), &Device::cpu());
        for (len, piece) in [(2, 1), (1 << 16, 1 << 16), (400_001, 999), (400_001, 400_001)] {
            agrees_with_one_call(&executable, &scalars, len, piece, true);
            agrees_with_one_call(&executable, &scalars, len, piece, false);
        }
        agrees_with_one_call(
            &compile(plan, &simulated::device(1 << 20, false)),
            &scalars,
            5000,
            999,
            true,
        );
    }
}

#[test]
fn ordered_work_is_not_held_whole() {
    let xs = positive(1_000_000);
    let run = |plan: Plan, scalars: &[Scalar]| {
        stream(&compile(plan, &Device::cpu()), &xs, scalars, 1000, true).unwrap()
    };
    let twice = run(plans::twice(false), &[]);
    assert_eq!(twice.rewinds, 1);
    for streamed in [run(plans::fir(), &[]), run(plans::ramp_filter(), &[0_f32.into()]), twice] {
        assert!(streamed.latency < 100_000 && streamed.largest < 100_000);
    }
}

#[test]
fn a_fault_counts_from_the_start_of_the_stream() {
    let mut xs = positive(200_000);
    xs[150_000] = 0.0;
    let outcome = stream(&compile(plans::reciprocal(), &Device::cpu()), &xs, &[], 4096, false);
    assert!(matches!(outcome, Err(Error::Failed { index: Some(150_000), .. })));
}

#[test]
fn too_much_food_is_refused() {
    let mut stream = compile(plans::fir(), &Device::cpu())
        .stream(&[StreamArgument::Fed { len: 3, rewinds: false }])
        .unwrap();
    assert_eq!(stream.feed(0, Slice::new(&signal(4))), Err(Error::Overfed(0)));
}
