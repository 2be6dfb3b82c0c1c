//! `kikori run`.

use crate::failure::Failure;
use kikori::Options;
use std::{path::Path, process::ExitCode};

/// Run a Haskell program.
#[derive(clap::Args)]
pub struct Run {
    /// GHC's flags -O and -O0, the module with `main`, then the program's own arguments.
    #[arg(
        value_name = "[FLAG]... FILE.hs [ARG]",
        required = true,
        trailing_var_arg = true,
        allow_hyphen_values = true
    )]
    words: Vec<String>,
}

impl Run {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let (flags, command) =
            self.words.split_at(self.words.iter().take_while(|it| it.starts_with('-')).count());
        let mut options = Options::default();
        for flag in flags {
            match flag.as_str() {
                "-O" | "-O1" | "-O2" => options.optimise = true,
                "-O0" => options.optimise = false,
                _ => return Err(Failure::Usage(format!("unknown flag {flag}"))),
            }
        }
        let file = command.first().ok_or(Failure::Usage("name the file to run".into()))?;
        let status = super::load(Path::new(file), &options)?.run(command)?;
        Ok(ExitCode::from(status as u8))
    }
}
