//! The shared suite and the ORC opcodes: integers exactly, and floats as the manual says.

use crate::harness::{run_all, shared};
use kikori_diagnostic::Sources;
use kikori_gpu::Api;
use kikori_kernel::testing::{Case, Features, Random, Run, Suite};
use kikori_kernel::*;
use kikori_orc::{OPCODES, Opcode};

/// The most that a primitive on floats may be off, in units in the last place.
pub fn primitive_ulps(api: Api) -> f64 {
    if api == Api::OpenCl { 0.0 } else { 2.0 }
}

/// The same for the suite's sums and products, of up to 7,245 positive terms.
pub const REDUCTION_ULPS: f64 = 128.0;

pub fn ulp(x: Scalar) -> f64 {
    let (size, epsilon, least) = match x.ty() {
        Type::F32 => (x.to_f64().abs(), f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (x.to_f64().abs(), f64::EPSILON, f64::MIN_POSITIVE),
    };
    size.max(least).log2().floor().exp2() * epsilon
}

fn is_close(found: Scalar, expected: Scalar, ulps: f64) -> bool {
    found.agrees_with(expected)
        || (expected.ty().is_float()
            && ulps > 0.0
            && (found.to_f64() - expected.to_f64()).abs() <= ulps * ulp(expected))
}

/// What shading languages leave to the driver.
fn is_special(x: Scalar) -> bool {
    x.ty().is_float()
        && (!x.to_f64().is_finite() || x.flushed() != x || x == Scalar::from_f64(x.ty(), -0.0))
}

/// Whether any float that an element of a plain kernel meets is special. A fused multiply-add may
/// be a product and a sum.
fn meets_special(case: &Case, at: usize) -> bool {
    let mut values: Vec<Scalar> = Vec::new();
    case.kernel.instructions.iter().any(|Instruction { ty, node }| {
        values.push(match *node {
            Node::Op(op) => op.evaluate(*ty, |value| values[value.index()]),
            Node::Parameter(id) => case.parameters[id.index()],
            Node::Load(input, _) => {
                case.inputs[input.index()].as_slice().get(at).unwrap_or(Scalar::zero(*ty))
            }
            _ => Scalar::zero(*ty),
        });
        let product = match *node {
            Node::Op(Op::Fma(a, b, _)) => Some(Op::Binary(Binary::Mul, a, b)),
            _ => None,
        };
        let product = product.map(|op| op.evaluate(*ty, |value| values[value.index()]));
        is_special(values[values.len() - 1]) || product.is_some_and(is_special)
    })
}

fn unfused(kernel: &Kernel) -> Kernel {
    kernel.rewrite(&Assumptions::default(), &|_, _, op| {
        if let Op::Fma(a, b, c) = op { Some(a * b + c) } else { None }
    })
}

fn complaint(api: Api, case: &Case, found: &Run) -> Option<String> {
    let (lax, ulps) = (api != Api::OpenCl, primitive_ulps(api));
    let expected = Run::of(&case.kernel, case);
    let (Ok(results), Ok(found_results)) = (&expected.results, &found.results) else {
        return (expected.results != found.results)
            .then(|| format!("{:?}, not {:?}", found.results, expected.results));
    };
    let is_tame = |x: Scalar| !x.ty().is_float() || (1.0..2.0).contains(&x.to_f64());
    let tame = case.kernel.instructions.len() == 1
        && case.inputs.iter().all(|input| input.as_slice().iter().all(is_tame));
    for (k, (&found, &expected)) in found_results.iter().zip(results).enumerate() {
        let reordered = expected.ty().is_float()
            && case
                .kernel
                .reductions
                .get(k)
                .is_some_and(|r| matches!(r.combine, Combine::Add | Combine::Mul));
        // Wild terms may cancel or overflow in one order and not in another.
        let excused = (reordered && !tame)
            || (lax
                && (is_special(expected) || (0..case.length).any(|at| meets_special(case, at))));
        if !is_close(found, expected, if reordered { REDUCTION_ULPS } else { ulps }) && !excused {
            return Some(format!("result {k} is {found:?}, not {expected:?}"));
        }
    }
    let other = lax.then(|| Run::of(&unfused(&case.kernel), case));
    (0..found.outputs.len()).find_map(|output| {
        let element = |run: &Run, at| run.outputs[output].as_slice().get(at).unwrap();
        let at = (0..found.outputs[output].len()).find(|&at| {
            let agrees = |run: &Run| is_close(element(found, at), element(run, at), ulps);
            !(agrees(&expected)
                || other.as_ref().is_some_and(|other| {
                    agrees(other) || is_special(element(other, at)) || meets_special(case, at)
                }))
        })?;
        let inputs: Vec<_> =
            case.inputs.iter().filter_map(|input| input.as_slice().get(at)).collect();
        Some(format!(
            "out{output}[{at}] is {:?}, not {:?}, for {inputs:?}",
            element(found, at),
            element(&expected, at)
        ))
    })
}

/// Only GLSL ES refuses any of these, and then only for `F64` or a scan.
fn check(api: Api, cases: &[Case]) {
    let arrays = match api {
        Api::OpenCl => 100,
        Api::Wgpu => 16,
        Api::Gles2 => 0,
    };
    let complaints =
        cases.iter().zip(run_all(&shared(api), cases, arrays)).filter_map(|(case, run)| {
            let beyond_gles2 = !case.kernel.states.is_empty()
                || case.kernel.values().any(|value| case.kernel.ty(value) == Type::F64);
            let complaint = run
                .map_or((api != Api::Gles2 || !beyond_gles2).then(|| "refused".into()), |run| {
                    complaint(api, case, &run)
                })?;
            Some(format!(
                "{} ({} elements, {:?}, {:?}): {complaint}",
                case.kernel.name, case.length, case.denormals, case.parameters
            ))
        });
    let complaints: Vec<_> = complaints.collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn cases(
    features: Features,
    test: impl FnOnce(&Suite, &mut dyn FnMut(&Case) -> Option<Run>) -> usize,
) -> Vec<Case> {
    let mut cases = Vec::new();
    test(&Suite { features: Features { math: false, ..features } }, &mut |case| {
        cases.push(case.clone());
        None
    });
    cases
}

pub fn primitives(api: Api) {
    check(api, &cases(Features::default(), |suite, back_end| suite.primitives(back_end)));
}

pub fn reductions(api: Api) {
    check(api, &cases(Features::default(), |suite, back_end| suite.reductions(back_end)));
}

/// In a long chain of floats one last bit can change everything, so only OpenCL's kernels have them.
pub fn random_kernels(api: Api) {
    let types =
        Type::ALL.iter().copied().filter(|ty| api == Api::OpenCl || !ty.is_float()).collect();
    let count = std::env::var("KIKORI_RANDOM_KERNELS").map_or(20, |count| count.parse().unwrap());
    check(
        api,
        &cases(Features { types, ..Features::default() }, |suite, back_end| {
            suite.random_kernels(0..count, back_end)
        }),
    );
}

fn orc_case(opcode: &Opcode, random: &mut Random) -> Case {
    let (name, is) = (opcode.name, |stem| opcode.name.starts_with(stem));
    let declare = |at| match opcode.operand_type(at).bytes() {
        size if at == 0 && is("acc") => format!(".accumulator {size} v0\n"),
        size if at < opcode.result_count() => format!(".dest {size} v{at}\n"),
        8 if is("loadp") => format!(".longparam 8 v{at}\n"),
        size if is("loadp") || (at > 1 && (is("sh") || is("loadoff") || is("ldres"))) => {
            format!(".param {size} v{at}\n")
        }
        size => format!(".source {size} v{at}\n"),
    };
    let declarations: String = (0..opcode.operand_count()).map(declare).collect();
    let operands: Vec<_> = (0..opcode.operand_count()).map(|at| format!("v{at}")).collect();
    let mut sources = Sources::default();
    let file = sources.add(
        "opcode.orc",
        &format!(".function {name}\n{declarations}{name} {}\n", operands.join(", ")),
    );
    let kernel = kikori_orc::parse(&sources, file).unwrap().functions[0].kernel().kernel;
    let parameters = kernel
        .parameters
        .iter()
        .map(|&ty| Scalar::from_i128(ty, if is("ldres") { 40_000 } else { 3 }))
        .collect();
    Case { denormals: Denormals::Flush, ..Case::new(kernel, 1001, parameters, random) }
}

pub fn orc_opcodes(api: Api) {
    let mut random = Random::new(1);
    check(api, &OPCODES.iter().map(|opcode| orc_case(opcode, &mut random)).collect::<Vec<_>>());
}
