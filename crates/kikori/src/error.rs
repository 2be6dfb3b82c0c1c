//! What can go wrong, in the words that a person is shown.

use kikori_diagnostic::{Diagnostic, Place, Sources};
use std::{ffi::OsString, fmt, io, path::PathBuf};

/// A message about the user's source, with the source line under it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The cause, in one line.
    pub message: String,
    /// Where it is.
    pub place: Option<Place>,
    rendered: String,
}

impl Report {
    pub(crate) fn new(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        Self {
            message: diagnostic.message.clone(),
            place: sources.place(diagnostic.span),
            rendered: diagnostic.render(sources),
        }
    }

    /// An error of the VM, which may have places but no text.
    pub(crate) fn of_run(error: &kikori_vm::Error, vm: &kikori_vm::Vm) -> Self {
        Self { message: error.to_string(), place: vm.place(error), rendered: vm.render(error) }
    }

    pub(crate) fn each(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Self> {
        diagnostics.iter().map(|diagnostic| Self::new(diagnostic, sources)).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

/// Why a module was not loaded, or a function not called.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// The source is wrong, or the program failed on the VM.
    #[error("{}", Vec::from_iter(.0.iter().map(Report::to_string)).join("\n\n"))]
    Program(Vec<Report>),
    #[error("{file} has no function `{name}`{}", hint(name, available))]
    UnknownFunction { file: String, name: String, available: Vec<String> },
    #[error("there is no device `{name}`{}", hint(name, available))]
    UnknownDevice { name: String, available: Vec<String> },
    #[error("{variable} must be a number of MiB, not {text:?}")]
    Limit { variable: &'static str, text: OsString },
    #[error(transparent)]
    Image(#[from] kikori_vm::BadImage),
    #[error("{file} is an ORC file, and this needs a Haskell module")]
    NotHaskell { file: String },
    #[error("`{function}` cannot be written in ORC: {refusal}")]
    NotOrc { function: String, refusal: kikori_orc::Refusal },
    /// The call was wrong, or the plan failed.
    #[error(transparent)]
    Call(#[from] kikori_runtime::Error),
}

impl Error {
    pub(crate) fn at(diagnostic: Diagnostic, sources: &Sources) -> Self {
        Error::Program(vec![Report::new(&diagnostic, sources)])
    }
}

fn hint(name: &str, available: &[String]) -> String {
    const MOST_LISTED: usize = 20;
    // Another first letter makes another word: `gpu` is no slip for `cpu`.
    let initial = |name: &str| name.chars().next().map(|it| it.to_ascii_lowercase());
    let alike = available.iter().map(String::as_str).filter(|it| initial(it) == initial(name));
    match kikori_diagnostic::nearest(name, alike) {
        // No other function will do for `main`, however alike their names are.
        _ if name == "main" => String::new(),
        Some(near) => format!("; did you mean `{near}`?"),
        None if (1..=MOST_LISTED).contains(&available.len()) => {
            format!("; choose from {}", available.join(", "))
        }
        None => String::new(),
    }
}
