//! The subcommands, one to a file.

mod apply;
mod build;
mod check;
mod completions;
mod devices;
mod emit;
mod explain;
mod orcc;
pub mod run;

pub use apply::shield;

use crate::failure::Failure;
use kikori::{Module, Options};
use std::{path::Path, process::ExitCode};

#[derive(clap::Subcommand)]
pub enum Command {
    Apply(apply::Apply),
    Run(run::Run),
    Explain(explain::Explain),
    Check(check::Check),
    Emit(emit::Emit),
    Orcc(orcc::Orcc),
    Devices(devices::Devices),
    Completions(completions::Completions),
    Build(build::Build),
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Command::Apply(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Completions(command) => command.run(),
            Command::Orcc(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Emit(command) => command.run(),
            Command::Build(command) => command.run(),
            Command::Devices(command) => command.run(),
        }
    }
}

/// Loads a module, and shows its warnings.
fn load(file: &Path, options: &Options) -> Result<Module, Failure> {
    let module = Module::load_with(file, options)?;
    module.warnings().iter().for_each(|warning| tell!("{warning}"));
    Ok(module)
}
