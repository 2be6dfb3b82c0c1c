//! Scans, reductions and sums that have machine code of their own.

use crate::harness::{check, check_lengths};
use kikori_kernel::testing::{Case, Random};
use kikori_kernel::*;

#[test]
fn running_totals_of_integers() {
    for (&combine, ty) in Combine::ALL
        .iter()
        .flat_map(|combine| [Type::I8, Type::U16, Type::I64].map(|ty| (combine, ty)))
    {
        let mut builder = Builder::new("running");
        let (initial, element, one) =
            (builder.add_parameter(ty), builder.input(ty), builder.integer(ty, 1));
        let odd = builder.binary(Binary::Or, element, one);
        for (op, element) in [(combine.binary(), odd), (Binary::Add, one)] {
            let (state, before) = builder.begin_state(initial);
            let after = builder.binary(op, element, before);
            builder.end_state(state, after);
            let wide = builder.convert(Type::F32, after);
            builder.output(before);
            builder.output(wide);
        }
        check_lengths(&builder.finish(), &[Scalar::from_i128(ty, 5)], &[203]);
    }
}

#[test]
fn sums_of_bytes_and_counts() {
    for ty in [Type::I8, Type::I16, Type::U32, Type::I64] {
        let mut builder = Builder::new("count");
        let (byte, sample, zero) =
            (builder.input(Type::U8), builder.input(Type::F64), builder.constant(0_f64));
        for narrow in [byte, builder.compare(Compare::Lt, zero, sample)] {
            let wide = builder.convert(ty, narrow);
            builder.reduce(Combine::Add, wide);
        }
        check_lengths(&builder.finish(), &[], &[5, 2003]);
    }
}

#[test]
fn sums_of_both_floats_share_a_loop() {
    let mut builder = Builder::new("sums");
    let (bytes, gapped) = (builder.input(Type::U8), builder.add_input(Type::I16));
    let words = builder.load(gapped, Address { stride: 3, ..Address::ELEMENT });
    for (ty, value) in [(Type::F32, bytes), (Type::F64, words), (Type::F32, words)] {
        let (float, third) = (builder.convert(ty, value), builder.float(ty, 0.333));
        let term = builder.mul(float, third);
        builder.reduce(Combine::Add, term);
    }
    builder.reduce(Combine::Max, words);
    check_lengths(&builder.finish(), &[], &[511, 512, 513, 1536, 2048, 7000]);
}
#[test]
fn extremes_of_floats_with_zeros_and_nans() {
    let mut builder = Builder::new("bounds");
    let sample = builder.input(Type::F32);
    [Combine::Min, Combine::Max].into_iter().for_each(|combine| builder.reduce(combine, sample));
    let (kernel, samples) =
        (builder.finish(), [0.0, -0.0, 1e-45, -2.0, 3.0, f32::NAN, -f32::NAN, f32::NEG_INFINITY]);
    for (a, b) in samples.into_iter().flat_map(|a| samples.map(|b| (a, b))) {
        let mut case = Case::new(kernel.clone(), 70, Vec::new(), &mut Random::new(0));
        case.inputs[0] =
            Array::from_fn(Type::F32, 70, |index| if index == 37 { a } else { b }.into()).unwrap();
        check(&case);
    }
}

#[test]
fn sums_of_small_integers_times_constants() {
    for seed in 0..60 {
        let (mut random, mut builder) = (Random::new(seed), Builder::new(format!("seed {seed}")));
        let inputs = [Type::U8, Type::U8, Type::I16, random.pick(&[Type::I8, Type::U16])]
            .map(|ty| builder.input(ty));
        for _ in 0..2 {
            let mut sum = builder.integer(Type::I32, random.below(300) as i128);
            for &input in &inputs[..2 + random.below(3)] {
                let wide = builder
                    .convert(random.pick(&[Type::I8, Type::I16, Type::I32, Type::I32]), input);
                let centred = builder.binary_with(Binary::Sub, wide, random.pick(&[0, 16, 128]));
                let centred = builder.convert(Type::I32, centred);
                let term = builder.binary_with(
                    Binary::Mul,
                    centred,
                    random.pick(&[1, 4, 298, -100, -32768, 32768]),
                );
                sum = builder.binary(random.pick(&[Binary::Add, Binary::Sub]), sum, term);
            }
            builder.output(sum);
        }
        check_lengths(&builder.finish(), &[], &[150]);
    }
}
