//! Every pass keeps the meaning of every kernel.

use crate::seeds;
use kikori_kernel::testing::{Case, Run, Suite};
use kikori_kernel::*;

fn assumptions(case: &Case) -> Assumptions {
    let max_length = [case.length as u64, i32::MAX as u64, i64::MAX as u64][case.length % 3];
    Assumptions { denormals: case.denormals, max_length }
}

/// Runs the whole suite on the kernels that a pass makes.
fn keeps_meaning(pass: impl Fn(&Case) -> Kernel) {
    let back_end = |case: &Case| {
        let kernel = pass(case);
        assert_eq!(kernel.verify(), Ok(()), "{}", case.kernel);
        Some(Run::of(&kernel, case))
    };
    Suite::default().primitives(back_end);
    Suite::default().random_kernels(seeds(), back_end);
}

/// A target with little more than adders, shifters and 32-bit multipliers.
fn bare(primitive: Primitive) -> bool {
    use Binary::*;
    let Primitive { op, ty, operand, ranges, .. } = primitive;
    match op {
        Op::Unary(op, _) => op == Unary::Sqrt,
        Op::Binary(Add | Sub | And | Or | Xor, ..) => true,
        Op::Binary(Mul | Div, ..) if ty.is_float() => true,
        Op::Binary(Mul, ..) => {
            ty.bytes() == 4 || ty.bytes() == 8 && ranges.iter().all(|r| r.fits(Type::U32))
        }
        Op::Binary(op @ (Shl | Shr), ..) => ty.bytes() >= 4 && (op, ty) != (Shr, Type::I64),
        Op::Compare(Compare::Eq, ..) => operand != Type::Bool,
        Op::Compare(Compare::Lt, ..) => operand.is_signed() || operand.is_float(),
        Op::Convert(_) if ty.is_integer() && operand.is_integer() => {
            ty.bytes().ilog2().abs_diff(operand.bytes().ilog2()) <= 1
        }
        Op::Convert(_) => [ty, operand].iter().all(|&ty| ty.is_float() || ty == Type::I32),
        Op::Bitcast(_) => ty.is_float() || operand.is_float(),
        Op::Fma(..) | Op::Select(..) => true,
        _ => false,
    }
}

#[test]
fn optimising_keeps_meaning() {
    keeps_meaning(|case| case.kernel.optimise(&assumptions(case)));
}

#[test]
fn legalising_keeps_meaning() {
    keeps_meaning(|case| case.kernel.legalise(bare).unwrap());
}

#[test]
fn legalising_names_what_it_cannot_expand() {
    let mut builder = Builder::new("quotient");
    let (a, b) = (builder.input(Type::I16), builder.input(Type::I16));
    let quotient = builder.div(a, b);
    builder.output(quotient);
    let error = builder.finish().legalise(|p| !p.ty.is_float() && bare(p)).unwrap_err();
    assert_eq!(error.to_string(), "there is no operation `div` on i16");
}

#[test]
fn values_stay_within_their_ranges() {
    for seed in seeds() {
        let Case { mut kernel, length, parameters, denormals, .. } =
            Case::random(seed, &Default::default());
        let (first, folds) = (kernel.outputs.len(), kernel.enclosing_folds());
        let watched: Vec<_> =
            kernel.values().filter(|value| folds[value.index()].is_none()).collect();
        for &value in &watched {
            let output = OutputId(kernel.outputs.len() as u32);
            kernel.outputs.push(kernel.ty(value));
            kernel.stores.push(Store { output, address: Address::ELEMENT, value });
        }
        kernel.faults.clear();
        let case = Case {
            denormals,
            ..Case::new(kernel, length, parameters, &mut testing::Random::new(seed))
        };
        let (ranges, uniform) = (case.kernel.ranges(&assumptions(&case)), case.kernel.uniform());
        for (value, array) in watched.iter().zip(&Run::of(&case.kernel, &case).outputs[first..]) {
            let (range, elements) = (ranges[value.index()], array.as_slice());
            for found in elements.iter() {
                assert!(
                    range.contains(found),
                    "{value} is {found}, outside {range:?}\n{}",
                    case.kernel
                );
                assert!(
                    !uniform[value.index()] || Some(found) == elements.get(0),
                    "{value}\n{}",
                    case.kernel
                );
            }
        }
    }
}

#[test]
fn virtual_arrays_keep_meaning() {
    let back_end = |case: &Case| {
        let parts = case.kernel.materialise_virtual_arrays(|i| i.node == Node::Index)?;
        assert_eq!(parts.supplier.verify(), Ok(()));
        let supply = Case::new(
            parts.supplier,
            case.length,
            case.parameters.clone(),
            &mut testing::Random::new(0),
        );
        let inputs = [
            case.inputs.clone(),
            Run::of(&supply.kernel, &Case { denormals: case.denormals, ..supply.clone() }).outputs,
        ]
        .concat();
        assert!(
            parts.consumer.instructions.iter().all(|i| i.node != Node::Index),
            "{}",
            case.kernel
        );
        Some(Run::of(&parts.consumer, &Case { inputs, ..case.clone() }))
    };
    let without_any = Suite::default().random_kernels(seeds(), back_end);
    assert!(without_any < seeds().count() * 3 / 4);
}

#[test]
fn legalised_division_is_exact_around_multiples() {
    let mut random = testing::Random::new(11);
    for _ in seeds().step_by(4) {
        let ty = random.pick(&[Type::I16, Type::U16, Type::I32, Type::U32, Type::I64, Type::U64]);
        let (divisor, shift) = (random.scalar(ty), random.below(ty.bits() as usize) as i128);
        let mut builder = Builder::new("quotients");
        let (dividend, uniform, varying) =
            (builder.input(ty), builder.parameter(ty), builder.input(ty));
        let dividend = builder.binary_with(Binary::Shr, dividend, shift);
        for (op, by) in [Binary::Div, Binary::DivFloor]
            .into_iter()
            .flat_map(|op| [(op, uniform), (op, varying)])
        {
            let quotient = builder.binary(op, dividend, by);
            builder.output(quotient);
        }
        let near_multiple = |at| {
            let any = random.scalar(ty).to_i128() >> shift;
            let multiple = any - any.checked_rem(divisor.to_i128()).unwrap_or(0);
            Scalar::from_i128(ty, (multiple + at as i128 % 3 - 1) << shift)
        };
        let inputs = [Array::from_fn(ty, 60, near_multiple), Array::from_fn(ty, 60, |_| divisor)];
        let case = Case::new(builder.finish(), 60, vec![divisor], &mut random);
        let case = Case { inputs: inputs.map(Result::unwrap).into(), ..case };
        case.check(&Run::of(&case.kernel.legalise(bare).unwrap(), &case));
    }
}
