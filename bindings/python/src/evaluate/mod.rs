//! `evaluate`, `validate` and `re_evaluate`.
//!
//! A repeated call finds everything by comparing with the call before: the formula by the address
//! of its text, and each pass's loops by its operands' types, shapes and strides. It then fills a
//! frame with addresses, and runs the kernel.
//!
//! In the order of a call: [`door`] reads the arguments, [`cache`] finds the formula and [`names`] its
//! operands. For each pass, [`plan`] finds a [`launch`], [`pass`] a place for its result, and [`walk`]
//! runs it.

mod cache;
mod door;
mod hazard;
mod latest;
mod launch;
mod names;
mod pass;
mod plan;
mod walk;

pub use door::add_to;

use crate::{error, numpy::Array, operand::Operand};
use cache::{Entry, Step};
use kikori_formula::{Casting, Number, Order};
use names::Namespaces;
use pyo3::prelude::*;
use smallvec::SmallVec;

/// The values of a formula's variables, then those of its steps so far.
type Slots<'py> = SmallVec<[Operand<'py>; 8]>;

/// What a call asks of the result.
#[derive(Clone, Copy)]
struct Request<'a, 'py> {
    out: Option<&'a Bound<'py, PyAny>>,
    order: Order,
    casting: Casting,
    /// If not, everything is checked and compiled, but no element is written.
    runs: bool,
}

#[inline(always)]
fn number(slots: &[Operand], slot: usize) -> Number {
    match slots[slot] {
        Operand::Number(number) => number,
        Operand::Array(_) => unreachable!("steps are chosen by which variables are numbers"),
    }
}

#[inline(always)]
fn evaluate<'py>(
    py: Python<'py>,
    entry: &Entry,
    namespaces: &Namespaces<'_, 'py>,
    request: &Request<'_, 'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut slots = Slots::new();
    entry.names.look_up(
        py,
        namespaces,
        #[inline(always)]
        |object| {
            // The commonest case is built where it will lie, which saves a stall on moving it.
            match Array::of_exact(object) {
                Ok(array) => slots.push(Operand::Array(array)),
                Err(other) => slots.push(Operand::of(other)?),
            }
            Ok(())
        },
    )?;
    let program = entry.program(&slots)?;
    for step in &program.before {
        let value = match step {
            Step::Number(expression) => Operand::Number(
                expression.evaluate(|slot| number(&slots, slot)).map_err(error::of_formula)?,
            ),
            Step::Pass(pass) => Operand::Array(pass.new_array(
                py,
                &mut slots,
                &Request { order: Order::Keep, ..*request },
            )?),
        };
        slots.push(value);
    }
    match request.out {
        Some(out) => program.last.fill(out, &mut slots, request).map(|()| out.clone()),
        None => Ok(program.last.new_array(py, &mut slots, request)?.object),
    }
}
