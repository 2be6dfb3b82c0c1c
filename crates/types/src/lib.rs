//! Modules, names, type inference and classes: Haskell syntax to Core.
//!
//! [`Frontend::load`] takes each module through these steps.
//!
//! | Step | From | To |
//! |---|---|---|
//! | `scope`, `declare` | imports and declarations | ids, and what each name means |
//! | `resolve`, `derive` | the syntax tree | `resolved`: a few forms, with ids for names |
//! | `infer` | `resolved` | `typed`: the same with types and dictionaries filled in |
//! | `desugar` | `typed` | Core |

mod declare;
mod derive;
mod desugar;
mod environment;
mod error;
mod frontend;
mod infer;
mod load;
mod resolve;
mod resolved;
mod scope;
mod selector;
mod ty;
mod typed;

pub use frontend::{Frontend, Origin};
pub use load::{Find, Loaded};

/// The most constructors, variables and applications in one type.
const LARGEST_TYPE: u32 = 10_000;
/// The most instances that one constraint may take to solve.
const MOST_INSTANCE_STEPS: u32 = 10_000;
/// The most variables in a pattern binding or a lazy pattern, each of which matches it anew.
const MOST_LAZY_VARIABLES: usize = 500;
/// The largest power of ten in a literal that is kept as an exact fraction.
const LARGEST_EXPONENT: u64 = 20_000;
/// The most errors that are reported for one module.
const MOST_ERRORS: usize = 20;
