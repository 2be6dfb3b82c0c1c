//! The examples, from Haskell, against the CPU.

use crate::harness::shared;
use kikori::{Module, Options};
use kikori_gpu::Api;
use kikori_kernel::testing::Random;
use kikori_kernel::{Array, Scalar, Type};
use kikori_runtime::{Argument, Error, Returned};

const LEN: usize = 10_007;

/// A function, and the lengths of those of its first arrays that are not `LEN` long.
type Example = (&'static str, &'static [usize]);

const EXAMPLES: [(&str, &[Example]); 3] = [
    (
        "Audio",
        &[
            ("gain", &[]),
            ("overdrive", &[]),
            ("oscillator", &[]),
            ("tremolo", &[]),
            ("widen", &[]),
            ("rms", &[]),
            ("mix16", &[]),
            ("smooth", &[]),
            ("lowPass", &[]),
            ("biquad", &[]),
            ("fir", &[31]),
        ],
    ),
    ("Vertex", &[("project", &[]), ("shade", &[]), ("bounds", &[])]),
    (
        "Pixels",
        &[
            ("blend", &[]),
            ("yuvToRgb", &[]),
            ("encodeSrgb", &[]),
            ("luma", &[]),
            ("applyCurve", &[256]),
        ],
    ),
];

fn elements(result: &Returned) -> Vec<Scalar> {
    match result {
        Returned::Scalar(scalar) => vec![*scalar],
        Returned::Array(array) => array.as_slice().iter().collect(),
    }
}

pub fn example_pipelines(api: Api) {
    let (mut options, device, mut random) = (Options::default(), shared(api), Random::new(1));
    options.runtime.device = device.clone();
    for (file, functions) in EXAMPLES {
        let path = format!("{}/../../examples/{file}.hs", env!("CARGO_MANIFEST_DIR"));
        let [on_cpu, on_device] = [&Options::default(), &options]
            .map(|options| Module::load_with(&path, options).unwrap());
        for &(name, lengths) in functions {
            let function = match on_device.function(name) {
                Err(kikori::Error::Call(Error::Unsupported { what, .. }))
                    if api == Api::Gles2 && what == "a scan" =>
                {
                    continue;
                }
                function => function.unwrap(),
            };
            assert!(function.plan().is_some());
            let ports = &function.signature().parameters;
            let mut sample = |ty: Type| {
                if ty.is_float() {
                    Scalar::from_f64(ty, random.unit() / 2.0 + 0.6)
                } else {
                    random.scalar(ty)
                }
            };
            let lengths = lengths.iter().copied().chain(std::iter::repeat(LEN));
            let arrays = ports.iter().filter(|port| port.array).zip(lengths);
            let arrays: Vec<_> = arrays
                .map(|(port, len)| {
                    Array::from_fn(port.element, len, |_| sample(port.element)).unwrap()
                })
                .collect();
            let mut arrays = arrays.iter();
            let argument = |port: &kikori::Port| match port.element {
                _ if port.array => arrays.next().unwrap().as_slice().into(),
                Type::F32 if name == "project" => Argument::from(7_f32),
                Type::F32 => 0.3_f32.into(),
                ty => Scalar::from_i128(ty, LEN as i128).into(),
            };
            let arguments: Vec<_> = ports.iter().map(argument).collect();
            let [found, expected] = [function, on_cpu.function(name).unwrap()]
                .map(|function| function.call(&arguments).unwrap());
            for (found, expected) in found.iter().map(elements).zip(expected.iter().map(elements)) {
                assert_eq!(found.len(), expected.len(), "{name}");
                for (found, expected) in found.into_iter().zip(expected) {
                    // A byte that is rounded from a float may fall either way.
                    let bound = if expected.ty().is_float() {
                        1e-5 * expected.to_f64().abs().max(1.0)
                    } else {
                        f64::from(name == "encodeSrgb")
                    };
                    assert!(
                        (found.to_f64() - expected.to_f64()).abs() <= bound,
                        "{name}: {found}, not {expected}"
                    );
                }
            }
        }
    }
}
