//! What can be wrong with a file.

use kikori_diagnostic::counted;
use kikori_kernel::Type;
use std::path::{Path, PathBuf};

/// A file that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What is wrong.
    pub cause: Cause,
}

/// Why a file cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Cause {
    #[error("{0}")]
    System(#[from] std::io::Error),
    #[error("this is not a valid {format} file: {problem}")]
    Broken { format: &'static str, problem: String },
    /// The file may well be valid.
    #[error("kikori does not read this kind of {format} file: {kind}")]
    Unsupported { format: &'static str, kind: String },
    #[error(
        "the file is cut short: its header promises {promised} bytes of samples, and it has {found}"
    )]
    Truncated { promised: u128, found: u64 },
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
    #[error(
        "this is not WAV, FLAC, AIFF, Ogg, MP3, PNG, JPEG or .npy, and its name ends in neither .obj nor .raw"
    )]
    Unrecognised,
    #[error(
        "the name must end in .wav, .png, .jpg, .obj, .npy or .raw, or --format must say which it is"
    )]
    Unwritable,
    #[error("it holds {stored}, which do not fit the function's {wanted}")]
    Narrowing { stored: String, wanted: Type },
    #[error("element {index} is {value}, which is no {wanted}")]
    Element { index: u64, value: String, wanted: Type },
    #[error("{format} holds {holds}, but there are {channels} channels to write")]
    Channels { format: &'static str, holds: &'static str, channels: usize },
    #[error("its channels would differ in length")]
    Ragged,
    #[error(
        "the alpha of {} does not fit a picture of another size; with --include-alpha the function runs on it too",
        .0.display()
    )]
    AlphaSize(PathBuf),
    /// The results cannot take the format's shape.
    #[error("{0}")]
    Shape(String),
    #[error("it is too large: {0}")]
    TooLarge(String),
    #[error(transparent)]
    Runtime(#[from] kikori_runtime::Error),
}

/// How a file that was written may differ from what its user expects.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Warning {
    #[error("{} clipped", counted(*.0 as usize, "sample"))]
    Clipped(u64),
    #[error("NaN in {}, written as {written}", counted(*count as usize, "sample"))]
    NotNumbers { count: u64, written: &'static str },
    #[error("the alpha of {} is left out, since {reason}", picture.display())]
    AlphaLeftOut { picture: PathBuf, reason: &'static str },
    #[error(
        "the mesh has turned or changed shape, but its normals (`vn`) have not, since a function gets only the positions; recompute them, or it will be wrongly lit"
    )]
    StaleNormals,
}

impl Cause {
    pub(crate) fn unsupported(format: &'static str, kind: impl ToString) -> Self {
        Cause::Unsupported { format, kind: kind.to_string() }
    }

    pub(crate) fn broken(format: &'static str, problem: impl ToString) -> Self {
        Cause::Broken { format, problem: problem.to_string() }
    }

    pub(crate) fn of(self, path: &Path) -> Error {
        Error { path: path.into(), cause: self }
    }
}

impl From<kikori_kernel::OutOfMemory> for Cause {
    fn from(error: kikori_kernel::OutOfMemory) -> Self {
        Cause::Runtime(error.into())
    }
}
