//! Why a loop is left to the VM.

use kikori_core::Name;
use kikori_diagnostic::{Diagnostic, Span};

/// A loop that cannot become a kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    /// The user's code that stands in the way.
    pub span: Span,
    /// What is wrong with it.
    pub reason: Reason,
}

impl Refusal {
    /// The warning that tells a person.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::warning(self.span, "this loop runs on the VM, one element at a time")
            .note(&self.reason)
    }
}

/// What stands in a kernel's way, and what to change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Reason {
    #[error(
        "it recurses until the data says stop; count the rounds by one, up to a bound that is the \
         same for every element"
    )]
    Recursion,
    #[error("it is too large once unrolled; keep long lists of constants in a vector")]
    TooLarge,
    #[error("it computes with Integer, which has no fixed size; give the value a type such as Int")]
    Integer,
    #[error("it works on text or has an effect; do that outside the loop")]
    Effect,
    #[error(
        "`{name} :: {ty}` is not known until the program runs, and a kernel cannot hold it; pass \
         numbers, vectors or records of them, or let the caller that knows it inline this function"
    )]
    Unknown { name: Name, ty: String },
    #[error("a kernel cannot give a value of type `{0}`; give numbers, vectors or tuples of them")]
    Result(String),
    #[error("its state has no fixed size; keep numbers in it, or tuples and records of them")]
    State,
    #[error("an inner loop's length differs from element to element; make it the same for all")]
    InnerLength,
    #[error("each element builds a vector of its own and reads it at random; build it outside")]
    InnerVector,
    #[error("each element runs a loop over those before it; read a fixed number of them")]
    InnerRecall,
    #[error("the length of a vector depends on the result of another loop")]
    LateLength,
    #[error("it may fail, and whether it is needed is not known before it runs; force it first")]
    Doubtful,
    #[error("it is a lazy fold whose steps may fail; use the strict fold")]
    LazyFold,
    #[error("it uses lists or recursion, and no loop of Data.Vector.Unboxed; use those")]
    List,
    #[error("it calls a native procedure; do that outside the loop")]
    Native,
    #[error("it always fails")]
    Fails,
    /// The library's own reason, for an operation such as `unfoldr`.
    #[error("{0}")]
    Library(String),
    /// A plan would do more work than the VM, which is lazy and slices without copying.
    #[error("its results are not all made by one loop; give each a loop of its own")]
    NoGain,
}
