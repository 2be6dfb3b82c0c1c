//! How a run can end other than with a value.

use kikori_diagnostic::{Diagnostic, Span};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed run. The machine remains usable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{kind}")]
pub struct Error {
    /// The cause.
    pub kind: ErrorKind,
    /// The nearest place in the user's code, if there is one.
    pub span: Span,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[allow(missing_docs)]
pub enum ErrorKind {
    /// A call of `error`, a failed match, or the like.
    #[error("{0}")]
    Raised(String),
    #[error("index out of bounds ({index},{length})")]
    Index { index: i64, length: usize },
    #[error("invalid slice ({start},{count},{length})")]
    Slice { start: i64, count: i64, length: usize },
    #[error("a vector would have more than {limit} elements")]
    TooLong { limit: i64 },
    #[error("<<loop>>: this value needs itself")]
    Loop,
    #[error("stack overflow: the recursion needs more than {}", size(*.limit))]
    StackOverflow { limit: usize },
    #[error("heap exhausted: the live data needs more than {}", size(*.limit))]
    HeapExhausted { limit: usize },
    #[error("out of memory: the system refused {}", size(*.bytes))]
    OutOfMemory { bytes: usize },
    #[error("the evaluation ran out of fuel")]
    OutOfFuel,
    #[error("{what} nest more than {limit} deep")]
    TooDeep { what: &'static str, limit: usize },
    #[error("this definition has more than {limit} values in use at once")]
    TooWide { limit: usize },
    /// A file or stream could not be used.
    #[error("{subject}: {cause}")]
    Io { subject: String, cause: String },
    /// The program asked to end, or its output was closed.
    #[error("the program exited with status {0}")]
    Exit(i32),
    #[error("no native procedure named `{0}` is registered")]
    UnknownNative(String),
    /// What a native procedure reported.
    #[error("{0}")]
    Native(String),
    #[error("the native procedure `{name}` panicked: {message}")]
    Panicked { name: String, message: String },
    /// The host gave or asked for a value of another type.
    #[error("expected {expected}, found {found}")]
    Mismatch { expected: String, found: String },
    #[error("a handle was used after the call that it belongs to had ended")]
    StaleHandle,
    /// The program is not well typed.
    #[error("internal error: a value was used at the wrong type")]
    IllTyped,
}

fn size(bytes: usize) -> String {
    if bytes < 1 << 20 { format!("{bytes} bytes") } else { format!("{} MiB", bytes >> 20) }
}

impl ErrorKind {
    /// Whether a limit was reached, which says nothing of the value being evaluated.
    pub(crate) fn is_limit(&self) -> bool {
        use ErrorKind::*;
        matches!(
            self,
            StackOverflow { .. }
                | HeapExhausted { .. }
                | OutOfMemory { .. }
                | OutOfFuel
                | TooDeep { .. }
        )
    }

    /// Whether the same evaluation is certain to fail in the same way again.
    pub(crate) fn is_certain(&self) -> bool {
        use ErrorKind::*;
        matches!(
            self,
            Raised(_)
                | Index { .. }
                | Slice { .. }
                | TooLong { .. }
                | Loop
                | TooWide { .. }
                | IllTyped
        )
    }
}

impl Error {
    /// An error for a native procedure to report.
    pub fn native(message: impl ToString) -> Self {
        ErrorKind::Native(message.to_string()).into()
    }

    /// The error as it is shown to a person.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::error(self.span, &self.kind)
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, span: Span::NONE }
    }
}

impl From<kikori_kernel::OutOfMemory> for Error {
    fn from(refused: kikori_kernel::OutOfMemory) -> Self {
        ErrorKind::OutOfMemory { bytes: refused.len.saturating_mul(refused.ty.bytes()) }.into()
    }
}
