//! Running a module's `main`.

use crate::{Error, Module};
use kikori_core::Record;

impl Module {
    /// Runs `main` with the process's standard streams, and gives its exit status. The first of the
    /// `arguments` is the program's name.
    pub fn run(&self, arguments: &[String]) -> Result<i32, Error> {
        let haskell = &self.haskell;
        let (main, mut program) = (haskell.find("main")?, haskell.frontend.program.clone());
        haskell.optimise(&mut program, main, Record::Nothing)?;
        haskell.lower(&mut program, main);
        let status = haskell.machine(program.into()).run_main(main, arguments);
        status.map_err(|error| Error::at(error.diagnostic(), &haskell.sources))
    }
}
