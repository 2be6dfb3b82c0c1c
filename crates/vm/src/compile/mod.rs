//! Core to bytecode, one global at a time: erase types, generate instructions, assign registers.

mod allocate;
mod builder;
mod call;
mod choose;
mod erase;
mod generate;
mod scalar;
mod speculate;
mod term;

use crate::{bytecode::Unit, error::Result};
use kikori_core::{GlobalId, Program};

pub(crate) use erase::Definitions;

/// Compiles a global, which is a function or a thunk as [`Definitions::arity`] says.
pub(crate) fn compile(program: &Program, as_written: bool, global: GlobalId) -> Result<Unit> {
    let (terms, root) = erase::erase(Definitions { program, as_written }, global);
    generate::generate(program, &terms, root)
}
