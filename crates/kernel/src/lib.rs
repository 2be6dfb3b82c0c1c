//! Branch-free kernels, and the plans that launch them: where every front end meets every back end.

mod kernel;
mod op;
pub mod plan;
mod scalar;

pub use kernel::*;
pub use op::*;
pub use plan::Plan;
pub use scalar::{Scalar, Type};
