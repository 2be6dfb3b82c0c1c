//! Scans and reductions that have machine code of their own.

use crate::harness::check_lengths;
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
