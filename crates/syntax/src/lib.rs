//! Haskell text to syntax tree: lexer, layout, parser and fixity.
//!
//! [`parse`] leaves each run of operators flat, because fixities are known only once names are.
//! [`fixity::postfix`] orders such a run afterwards.

mod error;
mod extension;
pub mod fixity;
mod lexer;
mod limit;
mod literal;
mod node;
mod parser;
mod token;
pub mod tree;

pub use node::Node;
pub use parser::{Dialect, parse};

/// A name as the user wrote it, without a qualifier.
pub type Name = std::sync::Arc<str>;
