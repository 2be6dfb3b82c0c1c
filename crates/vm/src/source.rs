//! Where a machine gets the code of a global.

use crate::{
    bytecode::Unit,
    compile::{Definitions, compile},
    error::Result,
};
use kikori_core::{GlobalId, Program};
use std::sync::Arc;

pub(crate) struct Source {
    pub program: Arc<Program>,
    as_written: bool,
    /// The globals before this one are the library's.
    first_of_user: GlobalId,
}

impl Source {
    pub fn new(program: Arc<Program>, as_written: bool) -> Self {
        let globals = &program.globals;
        let module = globals.iter().find(|global| !global.span.is_none()).map(|it| it.module);
        let first = globals.iter().position(|global| Some(global.module) == module);
        Self { first_of_user: GlobalId(first.unwrap_or(0) as u32), program, as_written }
    }

    pub fn arity(&self, global: GlobalId) -> usize {
        Definitions { program: &self.program, as_written: self.as_written }.arity(global)
    }

    pub fn unit(&self, global: GlobalId) -> Result<Unit> {
        compile(&self.program, self.as_written, global)
    }

    /// Whether a global is the user's, or was generated for the user's code.
    pub fn is_users(&self, global: GlobalId) -> bool {
        global >= self.first_of_user
    }
}
