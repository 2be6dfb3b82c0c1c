//! The evaluator's primitives against Rust's own, and the order of reductions.

use kikori_kernel::reduce::{Accumulator, Tree, block_elements};
use kikori_kernel::testing::{Random, edge_values};
use kikori_kernel::*;

macro_rules! integers_match_rust {
    ($($test:ident: $rust:ty, $wide:ty;)*) => {$(
        #[test]
        fn $test() {
            let edges = edge_values(<$rust>::TYPE);
            for (&x, &y) in edges.iter().flat_map(|x| edges.iter().map(move |y| (x, y))) {
                let (a, b): ($rust, $rust) = (x.get().unwrap(), y.get().unwrap());
                let (wide_a, wide_b) = (<$wide>::from(a), <$wide>::from(b));
                let distance = y.bits().min(64) as u32;
                let (quotient, rest) = if b == 0 { (0, a) } else { (a.wrapping_div(b), a.wrapping_rem(b)) };
                let rounded_up = b != 0 && i128::from(rest).signum() == -i128::from(b).signum();
                for (op, expected) in [
                    (Binary::Add, a.wrapping_add(b)),
                    (Binary::Sub, a.wrapping_sub(b)),
                    (Binary::Mul, a.wrapping_mul(b)),
                    (Binary::Div, quotient),
                    (Binary::Rem, rest),
                    (Binary::DivFloor, if rounded_up { quotient - 1 } else { quotient }),
                    (Binary::Mod, if rounded_up { rest + b } else { rest }),
                    (Binary::MulHigh, ((wide_a * wide_b) >> <$rust>::BITS) as $rust),
                    (Binary::AddSat, a.saturating_add(b)),
                    (Binary::SubSat, a.saturating_sub(b)),
                    (Binary::Average, ((wide_a + wide_b + 1) >> 1) as $rust),
                    (Binary::Shl, a.unbounded_shl(distance)),
                    (Binary::Shr, a.unbounded_shr(distance)),
                ] {
                    assert_eq!(op.evaluate(x, y), expected.into(), "{op} {a} {b}");
                }
                assert_eq!(Unary::LeadingZeros.evaluate(x), (a.leading_zeros() as $rust).into());
                assert_eq!(x.convert(Type::F32), (a as f32).into());
            }
            for x in edge_values(Type::F64) {
                assert_eq!(x.convert(<$rust>::TYPE), (x.to_f64() as $rust).into());
            }
        }
    )*};
}

integers_match_rust! {
    signed_bytes_match_rust: i8, i16;
    unsigned_halves_match_rust: u16, u32;
    signed_words_match_rust: i64, i128;
    unsigned_words_match_rust: u64, u128;
}

#[test]
fn flushing_spares_what_only_moves_bits() {
    let denormal = Scalar::from(-1e-40_f32);
    let flushed = |op: Op| op.evaluate_in(Denormals::Flush, Type::F32, |_| denormal);
    assert_eq!(flushed(Op::Binary(Binary::Max, Value(0), Value(0))), (-0_f32).into());
    assert_eq!(flushed(Op::Unary(Unary::Neg, Value(0))), 1e-40_f32.into());
}

fn reduce(combine: Combine, elements: &[f32]) -> Scalar {
    let mut accumulator = Accumulator::new(combine, Type::F32, Denormals::Keep);
    elements.iter().for_each(|&element| accumulator.push(element.into()));
    accumulator.finish()
}

#[test]
fn a_long_sum_is_as_close_as_numpys() {
    assert_eq!(reduce(Combine::Add, &vec![0.1; 1 << 20]), 104_857.62_f32.into());
}

#[test]
fn runs_of_blocks_can_be_reduced_apart() {
    let mut random = Random::new(3);
    let elements: Vec<_> = (0..23_456).map(|_| random.unit() as f32).collect();
    for blocks in [1, 2, 4, 16] {
        let mut tree = Tree::new(Combine::Add, Type::F32, Denormals::Keep);
        let runs = elements.chunks(blocks * block_elements(Type::F32));
        runs.for_each(|run| tree.push(reduce(Combine::Add, run)));
        assert_eq!(tree.total(), reduce(Combine::Add, &elements));
    }
}

#[test]
fn extremes_order_zeros_and_keep_nans() {
    assert_eq!(reduce(Combine::Min, &[0.0, -0.0, 0.0]), (-0_f32).into());
    assert_eq!(reduce(Combine::Max, &[-0.0, 0.0, -0.0]), 0_f32.into());
    assert!(reduce(Combine::Max, &[1.0, -f32::NAN, 2.0]).is_nan());
}
