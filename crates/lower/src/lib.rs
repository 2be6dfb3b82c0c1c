//! Core's loops to plans, or the reason why not.
//!
//! Lowering runs an expression on unknown inputs. The evaluator (`eval`) is lazy, as Haskell is,
//! so functions, records, dictionaries and short lists dissolve, and what is left is a `graph` of
//! scalar operations and a few loops. Beside each value it records what forcing it risks
//! (`hazard`), which keeps a fault inside its branch. `plan` then groups the loops into kernels.
//!
//! There are two ways in. [`Entry`] makes one plan of a whole function, for callers outside
//! Haskell. [`lower_globals`] replaces the loops inside any code with plans that the VM calls.

mod entry;
mod eval;
mod graph;
mod hazard;
mod known;
mod loops;
mod plan;
mod reach;
mod refusal;
mod rewrite;
mod shape;
mod splice;

pub use entry::{Entry, Port, Unsupported, Whole};
pub use refusal::{Reason, Refusal};
pub use rewrite::{Left, Lowered, Outcome, lower_globals};
