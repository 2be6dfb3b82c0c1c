//! Source files, spans, and errors as shown to a person.

mod count;
mod diagnostic;
mod nesting;
mod source;
mod suggest;

pub use count::counted;
pub use diagnostic::{Diagnostic, Severity};
pub use nesting::deeper;
pub use source::{FileId, Place, SourceFile, Sources, Span};
pub use suggest::nearest;
