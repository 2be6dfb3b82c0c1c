//! Typed Core, the small language that every Haskell program becomes, and its optimiser.

pub mod builtin;
mod expr;
mod lazy;
mod primitive;
mod program;
mod rule;
mod ty;

pub use expr::*;
pub use lazy::Lazy;
pub use primitive::*;
pub use program::*;
pub use rule::*;
pub use ty::*;

/// A name as the user wrote it, without a qualifier.
pub type Name = std::sync::Arc<str>;
