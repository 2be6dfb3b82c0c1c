//! `kikori explain`.

use crate::failure::Failure;
use kikori::Options;
use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

/// Show the rules that fire in each function, and the kernels that it becomes.
#[derive(clap::Args)]
pub struct Explain {
    /// A Haskell or ORC module.
    file: PathBuf,
    /// The functions to explain; by default, all.
    #[arg(value_name = "FUNCTION")]
    functions: Vec<String>,
    /// Print JSON: an object for one named function, otherwise a list of them.
    #[arg(long)]
    json: bool,
    /// Exit with 1 unless each function is free of temporaries and of loops left to the VM.
    #[arg(long)]
    require_fusion: bool,
}

impl Explain {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let module = super::load(&self.file, &Options::default())?;
        let names =
            if self.functions.is_empty() { module.functions() } else { self.functions.clone() };
        let explanations =
            names.iter().map(|name| module.explain(name)).collect::<Result<Vec<_>, _>>()?;
        let mut out = io::stdout().lock();
        if self.json {
            let written = match self.functions.len() {
                1 => serde_json::to_writer_pretty(&mut out, &explanations[0]),
                _ => serde_json::to_writer_pretty(&mut out, &explanations),
            };
            written.map_err(io::Error::from)?;
            writeln!(out)?;
        } else {
            explanations.iter().try_for_each(|explanation| write!(out, "{explanation}"))?;
        }
        let unfused: Vec<_> =
            explanations.iter().filter(|it| !it.is_fused()).map(|it| &*it.function).collect();
        if self.require_fusion && !unfused.is_empty() {
            return Err(Failure::Unsuitable(format!("not fully fused: {}", unfused.join(", "))));
        }
        Ok(ExitCode::SUCCESS)
    }
}
