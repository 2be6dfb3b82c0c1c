//! The ways of reaching memory, each of which has machine code of its own.

use crate::harness::{check, check_lengths};
use kikori_kernel::testing::{Case, Random};
use kikori_kernel::*;

const SIZES: [Type; 4] = [Type::U8, Type::I16, Type::F32, Type::U64];

/// Too short for a whole step; a few steps; and long enough that the first is shortened to align the rest.
const LENGTHS: [usize; 3] = [3, 256, 1931];

fn at(stride: i64, offset: i64, length: usize) -> Address {
    Address { stride, offset: offset + (length as i64 - 1) * (-stride).max(0), ..Address::ELEMENT }
}

#[test]
fn strided_loads_and_stores() {
    let mut random = Random::new(1);
    for ty in SIZES.into_iter().chain([Type::Bool]) {
        for (stride, length) in
            [-17, -4, -3, -1, 2, 3, 4, 8, 16, 33].into_iter().flat_map(|s| LENGTHS.map(|l| (s, l)))
        {
            let mut builder = Builder::new(format!("stride {stride}"));
            let (input, output, gapped) =
                (builder.add_input(ty), builder.add_output(ty), random.one_in(2));
            for place in
                (0..i64::abs(stride)).filter(|&place| place == 0 || !gapped || place % 3 == 1)
            {
                let offset = if gapped { place } else { stride.abs() - 1 - place };
                let element = builder.load(input, at(stride, offset, length));
                builder.store(output, at(stride, place, length), element);
                if place < 2 {
                    builder.output(element);
                }
            }
            check(&Case::new(builder.finish(), length, Vec::new(), &mut random));
        }
    }
}

#[test]
fn runs_of_shifts_masks_and_merges() {
    let types =
        [Type::U8, Type::U16, Type::U32, Type::U64, Type::I8, Type::I16, Type::I32, Type::I64];
    for seed in 0..150 {
        let (mut random, mut builder) = (Random::new(seed), Builder::new(format!("seed {seed}")));
        let mut values: Vec<_> = (0..2).map(|_| builder.input(random.pick(&types))).collect();
        for _ in 0..3 + random.below(12) {
            let (a, other) = (values[values.len() - 1 - random.below(2)], random.pick(&values));
            let (ty, distance) = (builder.ty(a), 8 * random.below(builder.ty(a).bytes()) as i128);
            values.push(match random.below(6) {
                0 | 1 => builder.convert(random.pick(&types), a),
                2 => builder.binary_with(random.pick(&[Binary::Shl, Binary::Shr]), a, distance),
                3 => builder.binary_with(
                    Binary::And,
                    a,
                    (random.bits() & 0x0101_0101_0101_0101) as i128 * 0xff,
                ),
                _ => {
                    let other = builder.convert(ty, other);
                    let low = builder.binary_with(Binary::And, other, (1 << distance) - 1);
                    let high = builder.binary_with(Binary::Shl, a, distance);
                    builder.binary(random.pick(&[Binary::Or, Binary::Add]), high, low)
                }
            });
        }
        values.iter().rev().take(2).for_each(|&value| _ = builder.output(value));
        check_lengths(&builder.finish(), &[], &[random.pick(&[77, 1700])]);
    }
}

/// Checks a gather from tables that end before, among and after its positions.
fn check_gather(position: impl Fn(&mut Builder) -> Value) {
    let mut random = Random::new(3);
    for ty in SIZES {
        let mut builder = Builder::new("gather");
        let table = builder.add_input(ty);
        let position = position(&mut builder);
        let element = builder.gather(table, position);
        builder.output(element);
        for length in [0, 23, 200, 1500] {
            let mut case = Case::new(builder.kernel().clone(), 700, Vec::new(), &mut random);
            case.inputs[0] = Array::from_fn(ty, length, |_| random.scalar(ty)).unwrap();
            check(&case);
        }
    }
}

#[test]
fn gathers_from_small_tables() {
    for mask in [7, 15, 31, 63, 127, 255] {
        check_gather(|builder| {
            let byte = builder.input(Type::U8);
            let wide = builder.convert(Type::I64, byte);
            builder.binary_with(Binary::And, wide, mask)
        });
    }
}

#[test]
fn gathers_that_follow_the_index() {
    let chains: [&[_]; 8] = [
        &[(Binary::Sub, 3), (Binary::Max, 0), (Binary::Min, 650)],
        &[(Binary::Sub, 70)],
        &[(Binary::Add, 150), (Binary::Rem, 301)],
        &[(Binary::Shr, 1)],
        &[(Binary::Add, 1), (Binary::Shr, 1)],
        &[(Binary::Add, 6), (Binary::Shr, 2)],
        &[(Binary::Mul, 100_000), (Binary::Shr, 16)],
        &[(Binary::Mul, -3), (Binary::Add, 900)],
    ];
    for (chain, ty) in chains.into_iter().flat_map(|chain| [(chain, Type::I32), (chain, Type::I64)])
    {
        check_gather(|builder| {
            let index = builder.index(ty);
            chain
                .iter()
                .fold(index, |position, &(op, number)| builder.binary_with(op, position, number))
        });
    }
}

#[test]
fn values_that_repeat_within_a_step() {
    for (ty, mask) in
        SIZES.into_iter().flat_map(|ty| [1, 3, 5, 31, 127, 255].map(|mask| (ty, mask)))
    {
        let mut builder = Builder::new("channels");
        let (index, sample, bias) =
            (builder.index(Type::I64), builder.input(ty), builder.parameter(ty));
        let (channel, one) =
            (builder.binary_with(Binary::And, index, mask), builder.constant(1_i64));
        let (second, number) =
            (builder.compare(Compare::Eq, channel, one), builder.convert(ty, channel));
        let gain = builder.select(second, bias, number);
        let product = builder.mul(gain, sample);
        let result = builder.select(second, sample, product);
        builder.output(result);
        builder.output(product);
        check_lengths(&builder.finish(), &[Scalar::from_i128(ty, 7)], &[1931]);
    }
}

#[test]
fn bool_inputs_are_any_byte_but_zero() {
    let mut builder = Builder::new("copy");
    let flag = builder.input(Type::Bool);
    builder.output(flag);
    let (kernel, bytes): (_, Vec<u8>) = (builder.finish(), (0..=255).collect());
    for options in crate::harness::targets() {
        let (inputs, mut flags) = ([Slice::from_bytes(Type::Bool, &bytes).unwrap()], [9; 256]);
        let mut outputs = [SliceMut::from_bytes(Type::Bool, &mut flags).unwrap()];
        kikori_cpu::Compiled::new(&kernel, &options)
            .unwrap()
            .call(256, &[], &inputs, &mut outputs, &mut [])
            .unwrap();
        assert!(flags.iter().zip(&bytes).all(|(&flag, &byte)| flag == byte.min(1)), "{options:?}");
    }
}

#[test]
fn hundreds_of_arrays() {
    let mut builder = Builder::new("many");
    let terms: Vec<_> = (0..300).map(|_| builder.input(Type::I16)).collect();
    let sums = terms.iter().fold(terms[0], |sum, &term| builder.add(sum, term));
    terms.iter().step_by(10).for_each(|&term| {
        let difference = builder.sub(sums, term);
        builder.output(difference);
    });
    check_lengths(&builder.finish(), &[], &[150]);
}

#[test]
fn random_kernels_on_long_arrays() {
    let features = testing::Features { addresses: false, folds: false, ..Default::default() };
    for seed in 0..60 {
        let Case { kernel, parameters, .. } = Case::random(seed, &features);
        check_lengths(&kernel, &parameters, &[2600 + seed as usize]);
    }
}
