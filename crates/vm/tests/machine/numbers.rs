//! Every instruction on numbers agrees with the kernels' reference evaluator.

use crate::Loaded;
use kikori_core::{Number, Primitive};
use kikori_kernel::{Scalar, Type as Lane};
use kikori_types::Origin;
use kikori_vm::{Options, Value};
use num_bigint::BigInt;
use std::{borrow::Cow, fmt::Write};

/// A Haskell type, and its lane unless it is `Integer`.
type Numeric = (&'static str, Option<Lane>);

const INTEGER: Numeric = ("Integer", None);
const BOOL: Numeric = ("Bool", Some(Lane::Bool));
const WHOLE: [Numeric; 6] = [
    ("Int", Some(Lane::I64)),
    ("Word", Some(Lane::U64)),
    ("Int8", Some(Lane::I8)),
    ("Int32", Some(Lane::I32)),
    ("Word8", Some(Lane::U8)),
    ("Word32", Some(Lane::U32)),
];
const FLOATS: [Numeric; 2] = [("Float", Some(Lane::F32)), ("Double", Some(Lane::F64))];
const CONSTANTS: [i128; 4] = [0, 1, 7, 100];

fn samples(lane: Option<Lane>) -> Vec<Number<'static>> {
    let edges = [7, 31, 32, 62, 63, 64, 100].map(|bits| 1i128 << bits);
    let whole = edges.into_iter().flat_map(|edge| [edge - 1, edge, -edge, -edge - 1]);
    let mut samples: Vec<_> =
        whole.chain([0, 1, -1, 7, -7, 63, 64, 100]).map(|n| number(n, lane)).collect();
    if let Some(lane) = lane.filter(|lane| lane.is_float()) {
        let floats = [0.1, -0.0, -2.5, 1e-40, 1e-310, -1e300, f64::INFINITY, f64::NAN];
        samples.extend(floats.map(|float| Number::Scalar(Scalar::from_f64(lane, float))));
    }
    samples
}

fn number(whole: i128, lane: Option<Lane>) -> Number<'static> {
    match lane {
        Some(lane) => Number::Scalar(Scalar::from_i128(lane, whole)),
        None => Number::Integer(Cow::Owned(BigInt::from(whole))),
    }
}

fn value(number: &Number) -> Value<'static> {
    match number {
        Number::Scalar(scalar) if scalar.is_nan() => {
            Value::Scalar(Scalar::from_f64(scalar.ty(), f64::NAN))
        }
        Number::Scalar(scalar) => Value::Scalar(*scalar),
        Number::Integer(integer) => Value::Integer(integer.clone().into_owned()),
    }
}

/// Each primitive at each type: its name, its operands' type and its result's.
fn operations() -> Vec<(String, Numeric, Numeric)> {
    let mut operations = Vec::new();
    let mut add = |family: &str, names: &str, types: &[Numeric], result: Option<Numeric>| {
        for (name, &ty) in names.split(' ').flat_map(|name| types.iter().map(move |ty| (name, ty)))
        {
            operations.push((format!("{family}{name}"), ty, result.unwrap_or(ty)));
        }
    };
    let machine = [&WHOLE[..], &FLOATS].concat();
    add("Binary.", "Add Sub Mul Div Min Max", &machine, None);
    add("Binary.", "Rem DivFloor Mod And Or Xor Shl Shr", &WHOLE, None);
    add("Unary.", "Neg Abs", &machine, None);
    add("Unary.", "Not PopCount", &WHOLE, None);
    add("Unary.", "Sqrt Floor", &FLOATS, None);
    add("Compare.", "Eq Ne Lt Le", &machine, Some(BOOL));
    add("Integer.Binary.", "Add Sub Mul Div Rem DivFloor Mod And Or Xor Shr", &[INTEGER], None);
    add("Integer.Compare.", "Eq Ne Lt Le", &[INTEGER], Some(BOOL));
    add("Integer.", "FromScalar", &machine, Some(INTEGER));
    for &target in &machine {
        add("", "Convert", &machine, Some(target));
        add("Integer.", "ToScalar", &[INTEGER], Some(target));
    }
    operations
}

#[test]
fn instructions_agree_with_the_reference() {
    let operations = operations();
    let mut text = String::from("module Numbers where\nimport Kikori.Builtin\n");
    for (index, (name, (ty, _), (result, _))) in operations.iter().enumerate() {
        let arity = name.parse::<Primitive>().unwrap().arity();
        let parameters = format!("{ty} -> ").repeat(arity);
        writeln!(text, "foreign import prim \"{name}\" p{index} :: {parameters}{result}").unwrap();
        for constant in CONSTANTS.iter().filter(|_| arity == 2) {
            writeln!(
                text,
                "c{index}_{constant} x = (p{index} x {constant}, p{index} {constant} x)"
            )
            .unwrap();
        }
    }
    let mut loaded = Loaded::new(&text, Origin::Library, false, Options::default());
    for (index, (name, (ty, lane), (_, result))) in operations.iter().enumerate() {
        let primitive: Primitive = name.parse().unwrap();
        let expected = |numbers: &[Number]| value(&primitive.compute(*result, numbers).unwrap());
        let canonical = |found| match found {
            Value::Scalar(scalar) => value(&Number::Scalar(scalar)),
            other => other,
        };
        let (function, samples) = (loaded.global(&format!("p{index}")), samples(*lane));
        for pair in samples.iter().flat_map(|a| samples.iter().map(move |b| [a.clone(), b.clone()]))
        {
            let numbers = &pair[..primitive.arity()];
            let arguments: Vec<_> = numbers.iter().map(value).collect();
            let found = canonical(loaded.vm.call(function, &arguments).unwrap());
            assert_eq!(found, expected(numbers), "{name} at {ty} of {numbers:?}");
        }
        for constant in CONSTANTS.into_iter().filter(|_| primitive.arity() == 2) {
            let (function, constant) =
                (loaded.global(&format!("c{index}_{constant}")), number(constant, *lane));
            for sample in &samples {
                let Ok(Value::Tuple(found)) = loaded.vm.call(function, &[value(sample)]) else {
                    panic!()
                };
                let orders =
                    [[sample.clone(), constant.clone()], [constant.clone(), sample.clone()]];
                for (found, numbers) in found.into_iter().zip(orders) {
                    assert_eq!(
                        canonical(found),
                        expected(&numbers),
                        "{name} at {ty} of {numbers:?}"
                    );
                }
            }
        }
    }
}
