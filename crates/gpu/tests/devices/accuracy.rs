//! The elementary functions of `F32`, against the platform's in `F64`.

use crate::harness::{run_all, shared};
use crate::suite::ulp;
use kikori_gpu::Api;
use kikori_kernel::testing::{Case, Random};
use kikori_kernel::*;

const SAMPLES: usize = 20_000;

/// Functions, the magnitudes at which their arguments are sampled, and their bounds in ULP on OpenCL
/// and on the other devices. For `sin` and `cos` on the others, the unit is that of 1.
pub const BOUNDS: &[(&str, [f64; 2], [f64; 2])] = &[
    ("sin cos", [1e-20, 1e4], [4.0, 4.0]),
    ("tan", [1e-20, 1.5], [5.0, 16.0]),
    ("asin acos atan atan2", [1e-15, 1e15], [6.0, 8.0]),
    ("exp expm1 sinh cosh", [1e-20, 80.0], [4.0, 128.0]),
    ("tanh", [1e-20, 1e20], [5.0, 8.0]),
    ("log log2 log10 log1p asinh acosh atanh", [1e-18, 1e18], [5.0, 16.0]),
    ("pow", [0.01, 10.0], [16.0, 128.0]),
    ("hypot", [1e-30, 1e30], [4.0, 4.0]),
    ("fmod", [1e-15, 1e15], [0.0, 0.0]),
];

pub fn operations() -> impl Iterator<Item = Op> {
    let (a, b) = (Value(0), Value(1));
    Math::ALL
        .iter()
        .map(move |&f| Op::Math(f, a))
        .chain(Math2::ALL.iter().map(move |&f| Op::Math2(f, a, b)))
}

pub fn kernel(ty: Type, op: Op) -> Kernel {
    let mut builder = Builder::new(op.name());
    let operands = [builder.input(ty), builder.input(ty)];
    let result = builder.op(ty, op.map_operands(|value| operands[value.index()]));
    builder.output(result);
    builder.finish()
}

pub fn elementary_functions(api: Api) {
    let bounds = |op: Op| {
        BOUNDS.iter().find(|(names, ..)| names.split(' ').any(|name| name == op.name())).unwrap()
    };
    let mut random = Random::new(1);
    let case = |op| {
        let [least, most] = bounds(op).1;
        let mut case = Case::new(kernel(Type::F32, op), SAMPLES, Vec::new(), &mut random);
        for (input, every) in case.inputs.iter_mut().zip([1, 8]) {
            let special = [0.0, -0.0, 1.0, -1.0, 3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            let sample = |at: usize| {
                let size = match random.unit().abs() {
                    unit if at.is_multiple_of(2) => least * (most / least).powf(unit),
                    unit => unit * most.min(4.0),
                };
                let usual = if random.one_in(2) { size } else { -size };
                Scalar::from_f64(Type::F32, if at < 64 { special[at / every % 8] } else { usual })
            };
            *input = Array::from_fn(Type::F32, SAMPLES, sample).unwrap();
        }
        case
    };
    let cases: Vec<_> = operations().map(case).collect();
    let mut complaints = Vec::new();
    for ((op, case), run) in operations().zip(&cases).zip(run_all(
        &shared(api),
        &cases,
        if api == Api::OpenCl { 100 } else { 0 },
    )) {
        let Some(run) = run else {
            assert_eq!(op.name(), "fmod", "no other function is refused");
            continue;
        };
        let argument = |value: Value, at| {
            case.inputs[value.index()].as_slice().get(at).unwrap().convert(Type::F64)
        };
        let error = |(at, found): (usize, Scalar)| {
            let exact = op.evaluate(Type::F64, |value| argument(value, at));
            let rounded = exact.convert(Type::F32);
            let absolute = api != Api::OpenCl && matches!(op, Op::Math(Math::Sin | Math::Cos, _));
            let unit = ulp(if absolute { 1_f32.into() } else { rounded });
            let same = found.agrees_with(rounded)
                || found.flushed().to_f64() == rounded.flushed().to_f64();
            (if same { 0.0 } else { ((found.to_f64() - exact.to_f64()) / unit).abs() }, at, found)
        };
        let (worst, at, found) = run.outputs[0]
            .as_slice()
            .iter()
            .enumerate()
            .map(error)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        let report = format!(
            "{}: {worst:.1} ULP, {found} for {} and {}",
            op.name(),
            argument(Value(0), at),
            argument(Value(1), at)
        );
        println!("{report}");
        if worst.is_nan() || worst > bounds(op).2[usize::from(api != Api::OpenCl)] {
            complaints.push(report);
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
