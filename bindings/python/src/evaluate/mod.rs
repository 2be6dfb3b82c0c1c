//! `evaluate`, `validate` and `re_evaluate`.
//!
//! A repeated call finds everything by comparing with the call before: the formula by the address
//! of its text, and each pass's loops by its operands' types, shapes and strides. It then fills a
//! frame with addresses, and runs the kernel.

mod cache;
mod door;
mod launch;
mod names;
mod pass;

pub use door::add_to;

use crate::{error, numpy::Array, operand::Operand};
use cache::{Entry, Step};
use kikori_formula::{Casting, Number, Order};
use names::Namespaces;
use pyo3::prelude::*;
use smallvec::SmallVec;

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
    let mut slots = SmallVec::<[Operand; 8]>::new();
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
