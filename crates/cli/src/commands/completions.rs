//! `kikori completions`.

use crate::{Cli, failure::Failure};
use clap::CommandFactory;
use std::{io::Write, process::ExitCode};

/// Print a script that makes a shell complete kikori's commands and options.
#[derive(clap::Args)]
pub struct Completions {
    /// The shell.
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "kikori", &mut script);
        std::io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
