//! How a command ends when it cannot do its job.

use std::{io, process::ExitCode};

/// The exit status for a wrong command line, as clap gives it.
const USAGE: u8 = 2;

/// Why a command gave up.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The command line is wrong.
    #[error("{0}")]
    Usage(String),
    /// The program cannot be used in the way that was asked for.
    #[error("{0}")]
    Unsuitable(String),
    #[error(transparent)]
    Kikori(#[from] kikori::Error),
    #[error(transparent)]
    Runtime(#[from] kikori::runtime::Error),
    #[error(transparent)]
    File(#[from] kikori_media::Error),
    #[error("cannot {action} {}: {cause}", path.display())]
    Access { action: &'static str, path: std::path::PathBuf, cause: io::Error },
    #[error("{} is damaged: its checksum is wrong; build it again", .0.display())]
    DamagedApplet(std::path::PathBuf),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    /// Tells the user, and gives the exit status.
    pub fn report(self) -> ExitCode {
        match &self {
            // The reader has all that it wants.
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            // These come with their own heading.
            Failure::Kikori(kikori::Error::Program(_)) => tell!("{self}"),
            Failure::Kikori(kikori::Error::UnknownFunction { file, name, .. })
                if name == "main" =>
            {
                tell!("error: {self}\n  to call another: kikori apply {file} FUNCTION ARG...")
            }
            _ => tell!("error: {self}"),
        }
        match self {
            Failure::Usage(_) | Failure::Kikori(kikori::Error::UnknownDevice { .. }) => {
                USAGE.into()
            }
            _ => ExitCode::FAILURE,
        }
    }
}
