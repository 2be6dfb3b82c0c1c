//! `kikori emit`.

use crate::failure::Failure;
use kikori::{Executable, Options};
use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

/// Print the kernels of a function.
#[derive(clap::Args)]
pub struct Emit {
    /// The language to print them in.
    #[arg(long)]
    target: Target,
    /// A Haskell or ORC module.
    file: PathBuf,
    /// A function of it.
    function: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// The plan and its kernels, as every back end receives them.
    Kernel,
    /// The machine code for this processor.
    Asm,
}

impl Emit {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let options = Options::default();
        let explanation = super::load(&self.file, &options)?.explain(&self.function)?;
        if explanation.plans.is_empty() || !explanation.unlowered.is_empty() {
            eprint!("{explanation}");
        }
        if explanation.plans.is_empty() {
            return Err(Failure::Unsuitable(format!("`{}` has no kernel", self.function)));
        }
        let mut out = io::stdout().lock();
        for plan in explanation.plans {
            match self.target {
                Target::Kernel => write!(out, "{plan}")?,
                Target::Asm => {
                    write!(out, "{}", Executable::new(plan, &options.runtime)?.assembly()?)?
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
