//! What the optimiser makes of the arithmetic that people write.

use Binary::*;
use Type::*;
use kikori_kernel::testing::{Case, Random, Run};
use kikori_kernel::*;

/// Builds a kernel of one output, and checks that optimising it keeps its meaning.
fn optimised(body: impl FnOnce(&mut Builder) -> Value) -> Kernel {
    let mut builder = Builder::new("subject");
    let result = body(&mut builder);
    builder.output(result);
    let (kernel, mut random) = (builder.finish(), Random::new(5));
    let parameters = kernel.parameters.iter().map(|&ty| random.scalar(ty)).collect();
    let case = Case::new(kernel, 1000, parameters, &mut random);
    let kernel =
        case.kernel.optimise(&Assumptions { max_length: i32::MAX as u64, ..Default::default() });
    case.check(&Run::of(&kernel, &case));
    kernel
}

/// The operations left in the loop, but for rare arms and changes of sign.
fn work(body: impl FnOnce(&mut Builder) -> Value) -> String {
    let kernel = optimised(body);
    let describe = |item: &Item| {
        let (Item::Value(value) | Item::Rare { select: value, .. }) = *item else { return None };
        let ty = kernel.ty(value);
        match *kernel.node(value) {
            Node::Op(Op::Convert(a))
                if ty.is_integer() && kernel.ty(a) == ty.with_sign(!ty.is_signed()) =>
            {
                None
            }
            Node::Op(op) => Some(format!("{}.{ty}", op.name())),
            _ => None,
        }
    };
    kernel.schedule().element.iter().filter_map(describe).collect::<Vec<_>>().join(" ")
}

/// An input as Haskell's `Int`.
fn wide(b: &mut Builder, ty: Type) -> Value {
    let input = b.input(ty);
    b.convert(I64, input)
}

fn chain(b: &mut Builder, start: Value, steps: &[(Binary, i128)], ty: Type) -> Value {
    let result = steps.iter().fold(start, |value, &(op, number)| b.binary_with(op, value, number));
    b.convert(ty, result)
}

/// The work for an operation on two widened inputs, then some with constants, then narrowing.
fn widened(ty: Type, op: Binary, steps: &[(Binary, i128)]) -> String {
    work(|b| {
        let (x, y) = (wide(b, ty), wide(b, ty));
        let result = b.binary(op, x, y);
        chain(b, result, steps, ty)
    })
}

#[test]
fn wide_arithmetic_becomes_narrow_instructions() {
    assert_eq!(widened(U8, Add, &[]), "add.u8");
    assert_eq!(widened(U8, Add, &[(Min, 255)]), "add_sat.u8");
    assert_eq!(widened(U8, Sub, &[(Max, 0)]), "sub_sat.u8");
    assert_eq!(widened(I16, Add, &[(Min, 32767), (Max, -32768)]), "add_sat.i16");
    assert_eq!(widened(U8, Add, &[(Add, 1), (DivFloor, 2)]), "average.u8");
    assert_eq!(widened(I16, Mul, &[(Shr, 16)]), "mul_high.i16");
    assert_eq!(
        widened(U8, Mul, &[(DivFloor, 255)]),
        "convert.u16 convert.u16 mul.u16 mul_high.u16 shr.u16 convert.u8"
    );
    assert_eq!(
        widened(I16, Mul, &[(Shr, 11), (Max, -32768), (Min, 32767)]),
        "convert.i32 convert.i32 mul.i32 shr.i32 saturate.i16"
    );
}

#[test]
fn a_short_index_takes_32_bits() {
    let sawtooth = |b: &mut Builder| {
        let index = b.index(I64);
        chain(b, index, &[(Mod, 100)], F32)
    };
    assert_eq!(work(sawtooth), "mul_high.u32 shr.u32 mul.i32 sub.i32 convert.f32");
}

#[test]
fn nested_conditions_become_a_clamp() {
    let clamp = |b: &mut Builder| {
        let (x, low, high) = (b.input(F32), b.constant(-1_f32), b.constant(1_f32));
        let (under, over) = (b.less(x, low), b.less(high, x));
        let capped = b.select(over, high, x);
        b.select(under, low, capped)
    };
    assert_eq!(work(clamp), "min.f32 max.f32");
}

#[test]
fn floats_are_rewritten_only_where_that_is_exact() {
    let with = |op, number| {
        work(|b| {
            let (x, constant) = (b.input(F64), b.float(F64, number));
            b.binary(op, x, constant)
        })
    };
    assert_eq!([with(Div, 4.0), with(Div, 3.0)], ["mul.f64", "div.f64"]);
    assert_eq!([with(Sub, 0.0), with(Add, 0.0)], ["", "add.f64"]);
    assert_eq!([with(Mul, 1.0), with(Mul, 0.0)], ["", "mul.f64"]);
}

#[test]
fn uniform_terms_leave_the_loop() {
    let sum = |b: &mut Builder| {
        let (x, p, q) = (b.input(I32), b.parameter(I32), b.parameter(I32));
        let partial = b.add(p, x);
        b.sub(partial, q)
    };
    assert_eq!(work(sum), "add.i32");
}

#[test]
fn an_impossible_fault_is_constant() {
    let kernel = optimised(|b| {
        let (position, length) = (wide(b, U8), b.constant(256_i64));
        let outside = b.less_or_equal(length, position);
        b.fault(outside);
        position
    });
    assert_eq!(kernel.constant(kernel.faults[0]), Some(false.into()));
}

#[test]
fn a_guarded_power_has_no_special_cases() {
    let kernel = optimised(|b| {
        let (sample, scale) = (b.input(U16), b.constant(1.0 / 65535_f32));
        let (x, toe, gamma) = (b.convert(F32, sample), b.constant(0.003_f32), b.constant(0.4_f32));
        let x = b.mul(x, scale);
        let (dark, curve) = (b.less_or_equal(x, toe), b.math2(Math2::Pow, x, gamma));
        let encoded = b.select(dark, x, curve);
        let whole = b.convert(I64, encoded);
        b.convert(U8, whole)
    });
    let listing = kernel.expand_math().to_string();
    assert!(!listing.contains("rare") && !listing.contains("i64"), "{listing}");
}

#[test]
fn rounding_seldom_needs_64_bits() {
    let rounded = |b: &mut Builder| {
        let whole = wide(b, F32);
        b.convert(I32, whole)
    };
    assert_eq!(work(rounded), "max.f32 min.f32 convert.i32 ne.bool select_rare.i32");
}

#[test]
fn division_by_any_constant_is_a_product() {
    let mut random = Random::new(9);
    for &ty in Type::ALL.iter().filter(|ty| ty.is_integer()) {
        for _ in 0..150 {
            let (divisor, mask) = (random.scalar(ty).to_i128(), (1 << (1 + random.below(80))) - 1);
            let op = random.pick(&[Div, Rem, DivFloor, Mod]);
            let left = work(|b| {
                let x = b.input(ty);
                chain(b, x, &[(And, mask), (op, divisor)], ty)
            });
            assert!(!["div", "rem", "mod"].iter().any(|name| left.contains(name)), "{left}");
        }
    }
}

#[test]
fn a_byte_is_compared_with_a_length_as_a_byte() {
    let check = |b: &mut Builder| {
        let (position, length) = (wide(b, U8), b.parameter(I64));
        b.less_or_equal(length, position)
    };
    assert_eq!(work(check), "le.bool and.bool");
}

#[test]
fn an_index_is_limited_and_divided_by_a_width_in_32_bits() {
    let with_width = |op, steps| {
        work(|b| {
            let (index, width) = (b.index(I64), b.parameter(I64));
            let result = b.binary(op, index, width);
            chain(b, result, steps, F32)
        })
    };
    assert_eq!(with_width(Min, &[(Max, 0)]), "min.i32 convert.f32");
    assert_eq!(with_width(DivFloor, &[]), "div_floor.i32 convert.f32");
}
