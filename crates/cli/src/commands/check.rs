//! `kikori check`.

use crate::failure::Failure;
use kikori::{Options, Verdict};
use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

/// Type-check a module, and test whether its rules are true.
#[derive(clap::Args)]
pub struct Check {
    /// A Haskell or ORC module.
    file: PathBuf,
}

impl Check {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let module = super::load(&self.file, &Options::default())?;
        let (mut passed, mut refuted, mut untested) = (0, 0, 0);
        let mut out = io::stdout().lock();
        if module.orc().is_some() {
            for name in module.functions() {
                writeln!(out, "{name}: {}", module.signature(&name)?)?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        for rule in module.check() {
            writeln!(out, "{rule}")?;
            match rule.verdict {
                Verdict::Passed { .. } => passed += 1,
                Verdict::Refuted(_) => refuted += 1,
                Verdict::Untested(_) => untested += 1,
            }
        }
        let counts = [(passed, "passed"), (refuted, "refuted"), (untested, "untested")];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, verdict)| format!("{count} {verdict}")).collect();
        let summary = if counts.is_empty() { "no rules".into() } else { counts.join(", ") };
        writeln!(out, "{}: {summary}", self.file.display())?;
        Ok(if refuted == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
