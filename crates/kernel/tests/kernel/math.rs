//! Elementary functions against the platform's, which computes `f32` references in `f64`.

use kikori_kernel::testing::{Case, Random, Run, edge_values};
use kikori_kernel::*;

/// The error in units of the last place of the true value, at the precision of `found`.
fn ulps(found: Scalar, truth: f64) -> f64 {
    let rounded = Scalar::from_f64(found.ty(), truth);
    if !rounded.to_f64().is_finite() || truth == 0.0 {
        return if found.agrees_with(rounded) { 0.0 } else { f64::INFINITY };
    }
    let (epsilon, least) = match found.ty() {
        Type::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    };
    let binade = f64::from_bits(truth.to_bits() & f64::INFINITY.to_bits()).max(least);
    let same_sign = found.to_f64().is_sign_negative() == truth.is_sign_negative();
    if same_sign { (found.to_f64() - truth).abs() / binade / epsilon } else { f64::INFINITY }
}

/// Edge values first, then arguments of every size, and those near 1.
fn arguments(ty: Type, second: bool, random: &mut Random) -> Array {
    let edges = edge_values(ty);
    let argument = |at: usize| match random.below(5) {
        _ if at < edges.len().pow(2) => {
            edges[if second { at / edges.len() } else { at % edges.len() }]
        }
        0 => Scalar::from_bits(ty, random.bits()),
        1 => Scalar::from_f64(ty, 1.0 + random.unit() / 2_f64.powi(random.below(24) as i32)),
        2 => Scalar::from_f64(ty, (200.0 * random.unit()).round()),
        _ => Scalar::from_f64(ty, random.unit() * 2_f64.powi(random.below(16) as i32 - 4)),
    };
    Array::from_fn(ty, 20_000, argument).unwrap()
}

/// Checks an operation on `Value(0)` and `Value(1)`, each an array unless a constant is given.
fn check(op: Op, constants: [Option<f64>; 2]) {
    // The platform's `f64` functions may themselves be off by one.
    for (ty, bound) in [(Type::F32, 3.0), (Type::F64, 4.0)] {
        let mut random = Random::new(7);
        let mut builder = Builder::new(op.name());
        let inputs = [false, true].map(|second| arguments(ty, second, &mut random));
        let loads = [builder.input(ty), builder.input(ty)];
        let constant = |value: Value| constants[value.index()].map(|x| Scalar::from_f64(ty, x));
        let placed =
            op.map_operands(|v| constant(v).map_or(loads[v.index()], |x| builder.constant(x)));
        let result = builder.op(ty, placed);
        builder.output(result);
        let case = Case::new(builder.finish(), inputs[0].len(), Vec::new(), &mut random);
        let case = Case { inputs: inputs.into(), ..case };
        for (at, found) in Run::of(&case.kernel, &case).outputs[0].as_slice().iter().enumerate() {
            let operand =
                |v: Value| constant(v).or(case.inputs[v.index()].as_slice().get(at)).unwrap();
            // Signalling NaNs, for which C defines nothing, are made quiet.
            let wide = |v| if operand(v).is_nan() { f64::NAN } else { operand(v).to_f64() }.into();
            let truth = op.evaluate(Type::F64, wide).to_f64();
            let bound = if matches!(op, Op::Math2(Math2::Fmod, ..)) { 0.0 } else { bound };
            assert!(
                ulps(found, truth) <= bound,
                "{:?} is {found}, not {truth:e}",
                op.map_operands(operand)
            );
        }
    }
}

const POW: Op = Op::Math2(Math2::Pow, Value(0), Value(1));

#[test]
fn functions_of_one_argument() {
    Math::ALL.iter().for_each(|&function| check(Op::Math(function, Value(0)), [None; 2]));
}

#[test]
fn functions_of_two_arguments() {
    Math2::ALL
        .iter()
        .for_each(|&function| check(Op::Math2(function, Value(0), Value(1)), [None; 2]));
}

#[test]
fn powers_with_a_constant_exponent() {
    let whole = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 10.0, -1.0, -2.0, -3.0, -4.0, 63.0, 64.0, 101.0];
    let others =
        [0.5, -0.5, 1.5, 1.0 / 2.2, 2.2, 2.4, -2.5, 2.6, 63.5, 1e-9, f64::INFINITY, f64::NAN];
    whole.into_iter().chain(others).for_each(|exponent| check(POW, [None, Some(exponent)]));
}

#[test]
fn powers_with_a_constant_base() {
    for base in
        [2.0, 10.0, 0.5, 1.0, 1.0001, 1.41, 1e30, 0.0, -0.0, -1.0, -2.0, 1e-40, f64::INFINITY]
    {
        check(POW, [Some(base), None]);
    }
}

/// The value that a kernel gives to an operation on constants.
fn value_of(op: Op<Scalar>, ty: Type) -> Scalar {
    let mut builder = Builder::new(String::new());
    let op = op.map_operands(|scalar| builder.constant(scalar));
    let value = builder.op(ty, op);
    builder.reduce(Combine::Max, value);
    builder.finish().evaluate(1, &[], &[], &mut [], Denormals::Keep).unwrap()[0]
}

#[test]
fn whole_logarithms_are_exact() {
    for (ty, most) in [(Type::F32, 10), (Type::F64, 22)] {
        for exponent in 0..=most {
            for (function, base) in [(Math::Log2, 2_i128), (Math::Log10, 10)] {
                let found =
                    value_of(Op::Math(function, Scalar::from_i128(ty, base.pow(exponent))), ty);
                assert_eq!(found, Scalar::from_i128(ty, exponent.into()), "{function}");
            }
        }
    }
}

#[test]
fn the_hardest_angle_is_reduced() {
    // Of all doubles, this is the nearest to an odd multiple of a right angle.
    let angle = 6_381_956_970_095_103.0 * 2_f64.powi(797);
    let cosine = value_of(Op::Math(Math::Cos, angle.into()), Type::F64);
    assert!(ulps(cosine, -4.687_165_924_254_628e-19) <= 1.0, "{cosine}");
}
