//! Why a call or a job gave no results.

use kikori_kernel::plan::Failure;
use kikori_kernel::{OutOfMemory, PlanError, Type};
use std::sync::Arc;

/// Why a call or a job gave no results. Positions count from 0, and messages show them from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    /// The program itself failed; in a loop, `index` is the lowest element that did.
    #[error("{failure}{}", index.map_or(String::new(), |index| format!(" (at element {index})")))]
    Failed { failure: Arc<Failure>, index: Option<u64> },
    #[error("the function takes {expected} arguments, but was given {found}")]
    ArgumentCount { expected: usize, found: usize },
    #[error("argument {} must be {} of type {ty}", position + 1, if *array { "an array" } else { "a scalar" })]
    Argument { position: usize, ty: Type, array: bool },
    #[error("the function writes {expected} arrays, but was given {found}")]
    OutputCount { expected: usize, found: usize },
    #[error("output {} must have type {expected}, not {found}", position + 1)]
    OutputType { position: usize, expected: Type, found: Type },
    #[error("output {} must have {expected} elements, not {found}", position + 1)]
    OutputLength { position: usize, expected: usize, found: usize },
    #[error("output {} overlaps argument {}, which is still needed after it would be overwritten", output + 1, argument + 1)]
    Overlap { output: usize, argument: usize },
    #[error("outputs {} and {} overlap", .0 + 1, .1 + 1)]
    OutputsOverlap(usize, usize),
    #[error("argument {} was given more elements than it was said to have", .0 + 1)]
    Overfed(usize),
    #[error("an array or a loop would have the negative length {0}")]
    NegativeLength(i64),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("kernel {0:?} would reach outside one of its arrays")]
    OutOfBounds(String),
    #[error("the plan is not valid: {0}")]
    Invalid(#[from] PlanError),
    /// The device lacks an operation, a type or room.
    #[error("the {device} device cannot do {what}")]
    Unsupported { device: &'static str, what: String },
    /// There is no driver for the device, or none that will do.
    #[error("the {device} device is not available: {reason}")]
    Unavailable { device: &'static str, reason: String },
    #[error("the {device} device failed: {message}")]
    Driver { device: &'static str, message: String },
    /// A job that wrote an argument failed, or an event that was waited for. This holds the first cause.
    #[error("something that this depends on failed: {0}")]
    Dependency(Arc<Error>),
    /// See [`HostEvent::fail`](crate::HostEvent::fail).
    #[error("{0}")]
    Host(String),
    #[error("an event was dropped without being fired")]
    Dropped,
}

impl Error {
    /// The error of whatever depended on something that ended with this one.
    pub(crate) fn passed_on(&self) -> Error {
        match self {
            Error::Dependency(_) => self.clone(),
            cause => Error::Dependency(Arc::new(cause.clone())),
        }
    }
}
