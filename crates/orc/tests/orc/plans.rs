//! Functions as plans: their types, their lengths, and virtual arrays.

use crate::function;
use kikori_kernel::{Array, Denormals, Element, Node, Op, Scalar, Slice, SliceMut, Type};
use kikori_orc::Planned;
use kikori_runtime::{Argument, Executable, Options, Returned};

fn run(planned: Planned, arguments: &[Argument]) -> Result<Vec<Returned>, String> {
    let options = Options { flush_denormals: true, ..Options::default() };
    let executable = Executable::new(planned.plan.into(), &options).unwrap();
    executable.call(arguments).map_err(|error| error.to_string())
}

/// The first result of a function with one row.
fn first<T: Element>(lines: &str, arguments: &[Argument]) -> Vec<T> {
    elements(&run(function(lines).plan(1, |_| None), arguments).unwrap()[0])
}

fn elements<T: Element>(result: &Returned) -> Vec<T> {
    let Returned::Array(array) = result else { panic!("{result:?} is no array") };
    Array::typed(array).unwrap().to_vec()
}

fn array<T: Element>(elements: &[T]) -> Argument<'_> {
    Argument::Array(Slice::new(elements))
}

fn scalar(number: impl Into<Scalar>) -> Argument<'static> {
    Argument::Scalar(number.into())
}

/// The types of the arguments, then of the results.
fn types(lines: &str, offered: Option<Type>) -> String {
    let plan = function(lines).plan(1, |v| offered.filter(|_| v.name == "s")).plan;
    let types = plan.arguments.iter().chain(&plan.results).map(|&operand| plan.ty(operand).name());
    types.collect::<Vec<_>>().join(" ")
}

#[test]
fn types_come_from_declarations_then_opcodes_then_data() {
    let (i16, f32) = (Some(Type::I16), Some(Type::F32));
    assert_eq!(types(".dest 8 d gfloat;.source 8 s lv_32fc_t;swaplq d, s", i16), "f32 f32");
    assert_eq!(types(".dest 4 d;.source 4 s;.param 4 p;mulf d, s, p", i16), "f32 f32 f32");
    assert_eq!(types(".dest 8 d;.source 4 s;.temp 4 t;loadl t, s;convfd d, t", None), "f32 f64");
    assert_eq!(types(".dest 2 d;.source 2 s;.param 2 p;addw d, s, p", None), "u16 i32 u16");
    assert_eq!(types(".dest 2 d;.source 2 s;addw d, s, 1", i16), "i16 i16");
    assert_eq!(types(".dest 4 d;.source 4 s;x2 addssw d, s, 1", None), "i16 i16");
    assert_eq!(types(".dest 2 d;.source 2 s;x2 addusb d, s, 1", i16), "i16 i16");
    assert_eq!(types(".dest 4 d;.source 4 s;swapl d, s", f32), "f32 f32");
    assert_eq!(types(".dest 1 d;.source 2 s;convsuswb d, s", None), "i16 u8");
    assert_eq!(types(".accumulator 4 a int;.source 4 s;accl a, s", Some(Type::I32)), "i32 i32");
}

#[test]
fn arguments_are_sources_then_read_dests_then_parameters() {
    let lines = ".param 1 p;.dest 1 d;.accumulator 4 a;.source 1 s;.dest 1 kept;\
                 accsadubl a, d, s;addb d, s, p";
    let planned = function(lines).plan(1, |_| None);
    let names = planned.arguments.iter().chain(&planned.results).map(|port| &*port.name);
    assert_eq!(names.collect::<Vec<_>>(), ["s", "d", "kept", "p", "d", "kept", "a"]);
    let arguments = [array(&[1_u8, 9]), array(&[4_u8, 4]), array(&[7_u8, 8]), scalar(-1)];
    let results = run(planned, &arguments).unwrap();
    assert_eq!([elements::<u8>(&results[0]), elements(&results[1])], [[0, 8], [7, 8]]);
    assert!(matches!(results[2], Returned::Scalar(sum) if sum.bits() == 8));
}

#[test]
fn an_element_may_be_several_numbers() {
    let swap = ".dest 4 d uint8_t;.source 4 s uint8_t;swapl d, s";
    assert_eq!(first::<u8>(swap, &[array(&[1_u8, 2, 3, 4, 5, 6, 7, 8])]), [4, 3, 2, 1, 8, 7, 6, 5]);
    let mask = ".dest 4 d uint8_t;.source 4 s uint8_t;orl d, s, 0xff000010";
    assert_eq!(first::<u8>(mask, &[array(&[1_u8; 8])]), [17, 1, 1, 255, 17, 1, 1, 255]);
    let refusal = run(function(swap).plan(1, |_| None), &[array(&[0_u8; 6])]).unwrap_err();
    assert!(refusal.contains("`s` is no multiple of 4"), "{refusal}");
}

#[test]
fn fetches_set_the_length_and_read_zeros_outside() {
    let source = array(&[10_u8, 20, 40]);
    let fetch = |line: &str| first::<u8>(&format!(".dest 1 d;.source 1 s;{line}"), &[source]);
    assert_eq!(fetch("loadoffb d, s, -1"), [0, 10, 20]);
    assert_eq!(fetch("loadupdb d, s"), [10, 10, 20, 20, 40, 40]);
    assert_eq!(fetch("loadupib d, s"), [10, 15, 20, 30, 40, 20]);
    assert_eq!(fetch("ldresnearb d, s, 0, 0x18000"), [10, 20]);
    assert_eq!(fetch("ldreslinb d, s, 0x4000, 0xc000"), [12, 20, 35, 20]);
}

#[test]
fn positions_start_afresh_in_each_row() {
    let lines = ".flags 2d;.dest 1 d;.source 1 s;.virtual 1 i index;.temp 1 t;loadoffb t, s, 1;addb d, t, i";
    let results = run(function(lines).plan(2, |_| None), &[array(&[10_u8, 20, 30, 40, 50, 60])]);
    assert_eq!(elements::<u8>(&results.unwrap()[0]), [20, 31, 2, 50, 61, 2]);
}

#[test]
fn lengths_that_disagree_are_refused() {
    let planned = |lines| function(lines).plan(1, |_| None);
    let (two, three) = (array(&[0_u8; 2]), array(&[0_u8; 3]));
    let refusal = run(planned(".dest 1 d;.source 1 a;.source 1 b;addb d, a, b"), &[two, three]);
    assert!(refusal.unwrap_err().contains("`b` does not have the number of elements that `a` has"));
    let refusal = run(planned(".n 2;.dest 1 d;.source 1 a;copyb d, a"), &[three]);
    assert!(refusal.unwrap_err().contains("`.n 2`"));
    let refusal = run(planned(".dest 1 d;copyb d, 1"), &[scalar(-1_i64)]);
    assert!(refusal.unwrap_err().contains("negative"));
}

#[test]
fn oscillators_take_constants_and_parameters() {
    let lines = ".dest 8 d;.floatparam 4 phase;.virtual 8 wave cos 0.1 phase;copyq d, wave";
    let wave = first::<f64>(lines, &[scalar(2_f32), scalar(100_i64)]);
    assert_eq!(wave.len(), 100);
    for (i, sample) in wave.into_iter().enumerate() {
        assert!((sample - (0.1 * i as f64 + 2.0).cos()).abs() < 4e-15, "{i}: {sample}");
    }
}

/// The expected values are from 60-digit arithmetic.
#[test]
fn the_phase_is_accurate_after_days_of_audio() {
    for (size, tolerance) in [(4, 3e-7), (8, 1e-15)] {
        let lines = format!(
            ".dest 8 d;.virtual {size} wave sin 2.7489 0.5;{} d, wave",
            if size == 4 { "convfd" } else { "copyq" }
        );
        for (index, expected) in [
            (172_800_000, -0.7490163067472763),
            (2_000_000_001, -0.8004409456340861),
            (1_000_000_000_007, 0.2900918472868531),
        ] {
            // Element 0 of a kernel whose index is replaced by a constant.
            let mut kernel = function(&lines).kernel().kernel;
            let counter = kernel.instructions.iter_mut().find(|made| made.node == Node::Index);
            counter.unwrap().node = Node::Op(Op::Const(Scalar::from_i128(Type::I64, index)));
            let mut bits = [0_u64];
            kernel
                .evaluate(1, &[], &[], &mut [SliceMut::new(&mut bits)], Denormals::Flush)
                .unwrap();
            assert!((f64::from_bits(bits[0]) - expected).abs() < tolerance, "{size} {index}");
        }
    }
}
