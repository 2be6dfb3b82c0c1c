//! What holds a back end, or a pass, to the reference evaluator.
//!
//! ```
//! use kikori_kernel::testing::{Run, Suite};
//!
//! let back_end = |case: &kikori_kernel::testing::Case| Some(Run::of(&case.kernel, case));
//! Suite::default().random_kernels(0..10, back_end);
//! ```

mod case;
mod generate;
mod random;
mod suite;

pub use case::{Case, Run};
pub use generate::Features;
pub use random::{Random, edge_values};
pub use suite::Suite;
