//! Times the example pipelines against the same ones fused by hand in C.
//!
//! Usage: `bench-pipelines LIBRARIES LENGTH [PIPELINE...]`, from the repository's root. `LIBRARIES`
//! is a folder with the builds of `fused.c` that `run` makes.
#![allow(unsafe_code)]

use kikori::{Argument, Array, Module, Scalar, Type};
use kikori_bench::{mean, race};
use libloading::Library;
use std::error::Error;
use std::time::Duration;

/// The builds of the C: with the usual flags, then with the widest vectors preferred.
const BUILDS: [&str; 4] = ["gcc", "clang", "gcc-wide", "clang-wide"];

/// The pipelines whose C is built without `-ffast-math`.
const RECURRENCES: [&str; 2] = ["lowPass", "biquad"];

/// Each with its module and its scalars. The C of `fir` takes the number of taps as one.
const PIPELINES: [(&str, &str, &[f32]); 18] = [
    ("Audio", "overdrive", &[12.0]),
    ("Audio", "oscillator", &[0.0, 0.01]),
    ("Audio", "tremolo", &[0.5, 0.01]),
    ("Audio", "widen", &[1.5]),
    ("Audio", "rms", &[]),
    ("Audio", "mix16", &[3000.0]),
    ("Audio", "smooth", &[]),
    ("Audio", "lowPass", &[0.125]),
    ("Audio", "biquad", &[0.2, 0.4, 0.2, -0.37, 0.19, 0.0, 0.0]),
    ("Audio", "fir", &[31.0]),
    ("Vertex", "project", &[0.5, 4.0]),
    ("Vertex", "shade", &[]),
    ("Vertex", "bounds", &[]),
    ("Pixels", "blend", &[]),
    ("Pixels", "yuvToRgb", &[]),
    ("Pixels", "encodeSrgb", &[]),
    ("Pixels", "luma", &[]),
    ("Pixels", "applyCurve", &[]),
];

type Fused = unsafe extern "C" fn(
    usize,
    *const f32,
    *const u8,
    *const u8,
    *const u8,
    *mut u8,
    *mut u8,
    *mut u8,
);

struct Timing {
    /// Nanoseconds a call: kikori's, then each build's.
    times: Vec<f64>,
    /// The bytes of all the arrays.
    bytes: usize,
}

fn noise(ty: Type, length: usize, seed: usize) -> Result<Array, Box<dyn Error>> {
    Ok(Array::from_fn(ty, length, |index| {
        let mixed = ((index + (seed << 32)) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 48;
        if ty.is_float() {
            Scalar::from_f64(ty, (bits as f64 + 0.5) / 32768.0 - 1.0)
        } else {
            Scalar::from_bits(ty, bits)
        }
    })?)
}

fn time(
    module: &str,
    name: &str,
    scalars: &[f32],
    length: usize,
    folder: &str,
) -> Result<Timing, Box<dyn Error>> {
    let function = Module::load(format!("examples/{module}.hs"))?.function(name)?;
    let (ports, mut workspace) =
        (&function.signature().parameters, function.executable().ok_or("no plan")?.workspace());
    let inputs =
        ports.iter().filter(|port| port.array).enumerate().map(|(position, port)| {
            match (name, position) {
                ("fir", 0) => noise(port.element, scalars[0] as usize, position),
                ("applyCurve", 0) => noise(port.element, 256, position),
                ("luma", _) => noise(port.element, 4 * length, position),
                _ => noise(port.element, length, position),
            }
        });
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    let (mut arrays, mut numbers) = (inputs.iter(), scalars.iter());
    let arguments = ports.iter().map(|port| match port.element {
        _ if port.array => arrays.next().map(|array| Argument::Array(array.as_slice())),
        Type::I64 => numbers.next().map(|_| Argument::Scalar((length as i64).into())),
        ty => numbers.next().map(|&number| Argument::Scalar(Scalar::from(number).convert(ty))),
    });
    let arguments = arguments.collect::<Option<Vec<_>>>().ok_or("too few arguments")?;
    let types =
        function.signature().results.iter().filter(|port| port.array).map(|port| port.element);
    let outputs =
        types.zip(workspace.lengths(&arguments)?).map(|(ty, length)| Array::zeroed(ty, length));
    let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let bytes = inputs.iter().chain(&outputs).map(|array| array.as_slice().bytes().len()).sum();

    let mode = if RECURRENCES.contains(&name) { "strict" } else { "fast" };
    // SAFETY: the libraries are builds of `fused.c`, which has no initialisers.
    let libraries =
        BUILDS.map(|build| unsafe { Library::new(format!("{folder}/{build}-{mode}.so")) });
    let libraries = libraries.into_iter().collect::<Result<Vec<_>, _>>()?;
    // SAFETY: each pipeline has this type.
    let peers = libraries
        .iter()
        .map(|library| unsafe { library.get::<Fused>(name.as_bytes()) }.map(|peer| *peer));
    let peers = peers.collect::<Result<Vec<_>, _>>()?;

    // The C writes its scalar results to the first output that the pipeline does not have.
    let mut results = [0_f32; 2];
    let mut targets: Vec<_> = outputs.iter_mut().map(Array::as_mut_slice).collect();
    let [a, b, c] = std::array::from_fn(|at| {
        inputs.get(at).map_or(std::ptr::null(), |array| array.as_slice().as_ptr())
    });
    let spare = results.as_mut_ptr().cast();
    let [x, y, z] =
        std::array::from_fn(|at| targets.get_mut(at).map_or(spare, |array| array.as_mut_ptr()));
    // SAFETY: the arrays are as long as the pipeline needs.
    let peer = |build: usize| unsafe { peers[build](length, scalars.as_ptr(), a, b, c, x, y, z) };

    let mut answers = [Vec::new(), Vec::new()];
    answers[0].extend(workspace.call(&arguments, &mut targets)?);
    answers[0].extend(targets.iter().flat_map(|target| target.as_slice().iter().take(1000)));
    peer(0);
    answers[1].extend(
        results
            .iter()
            .take(function.signature().results.len() - targets.len())
            .map(|&r| Scalar::from(r)),
    );
    answers[1].extend(targets.iter().flat_map(|target| target.as_slice().iter().take(1000)));
    let tolerance = |ty: Type| if ty.is_float() { 1e-2 } else { 1.0 };
    if answers[0]
        .iter()
        .zip(&answers[1])
        .any(|(ours, c)| (ours.to_f64() - c.to_f64()).abs() > tolerance(c.ty()))
    {
        return Err(format!("{name} differs from its C").into());
    }

    let times = race(1 + BUILDS.len(), Duration::from_millis(40), |contender| {
        match contender.checked_sub(1) {
            Some(build) => peer(build),
            None => assert!(workspace.call(&arguments, &mut targets).is_ok()),
        }
    });
    Ok(Timing { times, bytes })
}

/// The bytes a nanosecond that the C library's copy reads and writes.
fn bandwidth() -> f64 {
    let (source, mut target) = (vec![1_u8; 128 << 20], vec![2_u8; 128 << 20]);
    let times = race(1, Duration::from_millis(100), |_| {
        std::hint::black_box(&mut target).copy_from_slice(&source)
    });
    2.0 * source.len() as f64 / times[0]
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, folder, length, chosen @ ..] = &arguments[..] else {
        return Err("too few arguments".into());
    };
    let length: usize = length.parse()?;
    let bandwidth = (length >= 1 << 22).then(bandwidth);
    let (title, rule) =
        if bandwidth.is_some() { (" Share of bandwidth |", "--:|") } else { ("", "") };
    println!(
        "| Pipeline | kikori | C | Ratio | C, wide | Ratio |{title}\n|---|--:|--:|--:|--:|--:|{rule}"
    );
    let mut ratios = [Vec::new(), Vec::new()];
    for (module, name, scalars) in PIPELINES {
        if !chosen.is_empty() && !chosen.iter().any(|wanted| wanted == name) {
            continue;
        }
        let Timing { times, bytes } = time(module, name, scalars, length, folder)?;
        print!("| {name} | {:.4} |", times[0] / length as f64);
        for (builds, ratios) in times[1..].chunks(2).zip(&mut ratios) {
            let best = builds[0].min(builds[1]);
            ratios.push(best / times[0]);
            print!(" {:.4} | {:.2} |", best / length as f64, best / times[0]);
        }
        println!(
            "{}",
            bandwidth.map_or(String::new(), |rate| format!(
                " {:.0}% |",
                100.0 * bytes as f64 / times[0] / rate
            ))
        );
    }
    println!(
        "| **Geometric mean** | | | **{:.2}** | | **{:.2}** |",
        mean(&ratios[0]),
        mean(&ratios[1])
    );
    bandwidth.inspect(|rate| {
        println!("\nThe bandwidth is that of `memcpy`, counting reads and writes: {rate:.1} GB/s.")
    });
    Ok(())
}
