//! The subcommands, one to a file.

mod emit;
mod explain;
mod run;

use crate::failure::Failure;
use kikori::{Module, Options};
use std::{path::Path, process::ExitCode};

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Run),
    Explain(explain::Explain),
    Emit(emit::Emit),
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Command::Run(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Emit(command) => command.run(),
        }
    }
}

/// Loads a module, and shows its warnings.
fn load(file: &Path, options: &Options) -> Result<Module, Failure> {
    let module = Module::load_with(file, options)?;
    module.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    Ok(module)
}
