//! Typed Core, the small language that every Haskell program becomes, and its optimiser.

pub mod builtin;
mod check;
mod expr;
mod graph;
mod lazy;
mod optimise;
mod primitive;
mod print;
mod program;
mod rule;
mod substitute;
mod traverse;
mod ty;
mod typing;

pub use check::{CheckError, Fault, check_global, check_module};
pub use expr::*;
pub use graph::components;
pub use lazy::Lazy;
pub use optimise::*;
pub use primitive::*;
pub use print::Shown;
pub use program::*;
pub use rule::*;
pub use ty::*;

/// A name as the user wrote it, without a qualifier.
pub type Name = std::sync::Arc<str>;
