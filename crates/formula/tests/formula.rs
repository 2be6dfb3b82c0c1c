//! Parsing, typing and loop nests. The Python package's tests hold the values to NumPy's.

use kikori_formula::{
    Dtype, Error, Formula, Mode, Nest, Number, Operand, Order, Pass, Step, Tactic, View,
};
use kikori_kernel::{Denormals, Slice, SliceMut};

fn pass(text: &str, operands: &[Operand]) -> Result<Pass, Error> {
    let is_number = Vec::from_iter(operands.iter().map(|it| matches!(it, Operand::Number(_))));
    match Formula::parse(text)?.steps(&is_number)?.pop() {
        Some(Step::Pass(pass)) => Ok(pass),
        _ => panic!("the last step is no pass"),
    }
}

fn vector(dtype: Dtype) -> Operand<'static> {
    Operand::Array(View { dtype, shape: &[1], strides: &[0] })
}

fn doubles<'a>(shape: &'a [usize], strides: &'a [isize]) -> Operand<'a> {
    Operand::Array(View { dtype: Dtype::F64, shape, strides })
}

fn nest(text: &str, operands: &[Operand]) -> Nest {
    Nest::new(&pass(text, operands).unwrap(), operands, None, Order::Keep, false).unwrap()
}

fn dtype(text: &str, operands: &[Operand]) -> Result<Dtype, Error> {
    let lowered = pass(text, operands)?.lower(operands, &nest(text, operands).form)?.unwrap();
    lowered.kernel.verify().unwrap();
    Ok(lowered.dtype)
}

#[test]
fn precedence_is_pythons() {
    for (bare, bracketed) in [
        ("-a ** -b ** c", "-(a ** (-(b ** c)))"),
        ("a - b - c * d // e", "(a - b) - ((c * d) // e)"),
        ("a < b | c ^ d & e << f + g", "a < (b | (c ^ (d & (e << (f + g)))))"),
        ("~a.real * 1.e-1", "(~real(a)) * 0.1"),
    ] {
        assert_eq!(Formula::parse(bare).unwrap(), Formula::parse(bracketed).unwrap());
    }
}

#[test]
fn a_syntax_error_has_its_place() {
    for (text, place) in [("().__class__", 1), ("é + 1x", 5), ("f(a", 3), ("sum(a, b)", 7)] {
        assert!(
            matches!(Formula::parse(text), Err(Error::Syntax { offset, .. }) if offset == place)
        );
    }
    assert!(Formula::parse(&"-(".repeat(1_000_000)).is_err());
}

#[test]
fn types_are_numpys() {
    use Dtype::*;
    for (text, a, b, expected) in [
        ("a + b", I8, U8, I16),
        ("a + b", I64, U64, F64),
        ("a * b * 0.5", I16, F32, F32),
        ("a * b", I32, C64, C128),
        ("a / b", U8, U8, F64),
        ("a // b", Bool, Bool, I8),
        ("hypot(a, b)", I8, U8, F16),
        ("sum(a * b)", U8, Bool, U64),
        ("abs(a * 1j + b)", F32, F16, F32),
    ] {
        assert_eq!(dtype(text, &[vector(a), vector(b)]), Ok(expected), "{text}");
    }
    let too_large = [vector(U8), Operand::Number(Number::Integer(256))];
    assert!(matches!(dtype("a + n", &too_large), Err(Error::OutOfBounds { .. })));
    assert_eq!(dtype("a < n", &too_large), Ok(Bool));
}

#[test]
fn numbers_and_reductions_are_steps_of_their_own() {
    let formula = Formula::parse("(a - min(a)) * (1 - t) / (2 * 3 + min(a))").unwrap();
    let steps = formula.steps(&[false, true]).unwrap();
    assert!(matches!(steps[..], [Step::Pass(_), Step::Number(_), Step::Pass(_)]));
}

/// The mode, the values of an element, the kernel's length, the loops around it, and the tactic.
fn walk(text: &str, operands: &[Operand]) -> (Mode, usize, usize, usize, Tactic) {
    let Nest { form, length, outer, tactic, .. } = nest(text, operands);
    pass(text, operands).unwrap().lower(operands, &form).unwrap().unwrap().kernel.verify().unwrap();
    (form.mode, form.within.iter().map(|axis| axis.length).product(), length, outer.len(), tactic)
}

#[test]
fn a_kernel_gets_the_longest_run_of_memory() {
    use {Mode::*, Tactic::*};
    let (matrix, transposed) = (doubles(&[50, 40], &[320, 8]), doubles(&[50, 40], &[8, 400]));
    let (row, centre) = (doubles(&[40], &[8]), doubles(&[3], &[8]));
    let (points, cloud) = (doubles(&[100, 3], &[24, 8]), doubles(&[5000, 3], &[24, 8]));
    assert_eq!(walk("-a", &[transposed]), (Store, 1, 2000, 0, Rows));
    assert_eq!(nest("-a", &[transposed]).strides, [1, 50]);
    assert_eq!(walk("a + b", &[matrix, row]), (Store, 1, 40, 1, Rows));
    assert_eq!(walk("a + b", &[matrix, transposed]), (Store, 1, 40, 1, Tiles));
    assert_eq!(walk("a + b", &[points, centre]), (Store, 3, 100, 0, Rows));
    assert_eq!(walk("a + b", &[cloud, centre]), (Store, 1, 3, 1, Joined(256)));
    assert_eq!(walk("sum(a, 0)", &[matrix]), (Accumulate, 1, 40, 0, Folded(50)));
    assert_eq!(walk("sum(a, 1)", &[matrix]), (Total, 1, 40, 1, Rows));
    assert_eq!(walk("sum(a, 0)", &[points]), (Total, 3, 100, 0, Rows));
    assert_eq!(walk("sum(a, 1)", &[points]), (Store, 3, 100, 0, Rows));
    assert_eq!(walk("sum(a, 0)", &[doubles(&[3, 100], &[800, 8])]), (Store, 3, 100, 0, Rows));
    assert_eq!(walk("sum(a, 1)", &[doubles(&[99, 4, 3], &[96, 24, 8])]), (Store, 12, 99, 0, Rows));
}

#[test]
fn what_is_broadcast_is_computed_once() {
    let hoisted = |text, rows| {
        let shape = [rows, 40];
        let operands = [doubles(&shape, &[320, 8]), doubles(&[40], &[8])];
        pass(text, &operands).unwrap().hoist(&operands, 2).map_or(0, |(passes, _)| passes.len())
    };
    assert_eq!(hoisted("a * exp(b + 1) + sqrt(b)", 1000), 2);
    assert_eq!(hoisted("a * exp(b + 1) + sqrt(b)", 4), 0);
    assert_eq!(hoisted("exp(a + b) * sin(1)", 1000), 0);
}

#[test]
fn a_remainder_has_the_sign_of_its_divisor() {
    let (text, operands) = ("a % -2 + a // -2 * 10", [doubles(&[3], &[8])]);
    let lowered = pass(text, &operands).unwrap().lower(&operands, &nest(text, &operands).form);
    let (inputs, mut result) = ([Slice::new(&[5.5, -5.5, 4.0])], [0_f64; 3]);
    let kernel = lowered.unwrap().unwrap().kernel;
    kernel.evaluate(3, &[], &inputs, &mut [SliceMut::new(&mut result)], Denormals::Keep).unwrap();
    assert_eq!(result, [-30.5, 18.5, -20.0]);
}
