//! `kikori run`.

use crate::failure::Failure;
use kikori::{Dumps, Main, Options};
use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
    process::{self, ExitCode},
};

/// Run a Haskell program.
#[derive(clap::Args)]
#[command(after_help = "\
Flags, which come before the file:
  -O                    Fire rules and make kernels (the default)
  -O0                   Run the code as written
  -ddump-rule-firings   Name each rule that fires, on standard error
  -ddump-rule-rewrites  The same, with the code before and after
  -ddump-simpl          Show the optimised definitions

Environment:
  KIKORI_STACK_LIMIT, KIKORI_HEAP_LIMIT  The limits on recursion and on live data, in MiB")]
pub struct Run {
    /// Flags, the module with `main`, then the program's own arguments.
    #[arg(
        value_name = "[FLAG]... FILE.hs [ARG]",
        required = true,
        trailing_var_arg = true,
        allow_hyphen_values = true
    )]
    words: Vec<OsString>,
}

impl Run {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let is_flag = |word: &&OsString| word.as_encoded_bytes().starts_with(b"-");
        let (flags, command) = self.words.split_at(self.words.iter().take_while(is_flag).count());
        let (mut options, mut dumps) = (options_from_environment()?, Dumps::default());
        for flag in flags {
            match &*flag.to_string_lossy() {
                "-O" | "-O1" | "-O2" => options.optimise = true,
                "-O0" => options.optimise = false,
                "-ddump-rule-firings" => dumps.firings = true,
                "-ddump-rule-rewrites" => dumps.rewrites = true,
                "-ddump-simpl" => dumps.simplified = true,
                flag => return Err(Failure::Usage(format!("unknown flag {flag}; see --help"))),
            }
        }
        let file = command.first().ok_or(Failure::Usage("name the file to run".into()))?;
        let module = super::load(Path::new(file), &options)?;
        let (main, dump) = module.main_with(dumps)?;
        io::stderr().write_all(dump.as_bytes())?;
        run_to_exit(main, command)
    }
}

/// The default options, with any limits that the environment sets.
pub fn options_from_environment() -> Result<Options, Failure> {
    Options::from_environment().map_err(|error| Failure::Usage(error.to_string()))
}

/// Runs a program on its name and arguments. The process ends without freeing what it holds.
pub fn run_to_exit(mut main: Main, command: &[OsString]) -> Result<ExitCode, Failure> {
    let words: Vec<_> = command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    process::exit(main.run(&words)?)
}
