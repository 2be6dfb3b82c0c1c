//! Branch-free kernels, and the plans that launch them: where every front end meets every back end.
//!
//! ```
//! use kikori_kernel::{Builder, Denormals, Slice, SliceMut, Type};
//!
//! let mut builder = Builder::new("gain");
//! let (gain, sample) = (builder.parameter(Type::F32), builder.input(Type::F32));
//! let louder = builder.mul(gain, sample);
//! builder.output(louder);
//! let kernel = builder.finish();
//! kernel.verify()?;
//!
//! let mut result = [0_f32; 2];
//! let (inputs, mut outputs) = ([Slice::new(&[1_f32, -2.0])], [SliceMut::new(&mut result)]);
//! kernel.evaluate(2, &[3_f32.into()], &inputs, &mut outputs, Denormals::Keep)?;
//! assert_eq!(result, [3.0, -6.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod arithmetic;
mod array;
mod builder;
mod call;
mod display;
mod element;
mod evaluate;
mod kernel;
mod legalise;
mod math;
mod op;
mod optimise;
pub mod plan;
mod plan_builder;
mod range;
pub mod reduce;
mod rewrite;
mod scalar;
mod schedule;
mod slice;
mod term;
#[cfg(feature = "testing")]
pub mod testing;
mod verify;
mod virtual_arrays;

pub use analysis::Stage;
pub use arithmetic::Denormals;
pub use array::{Array, OutOfMemory};
pub use builder::Builder;
pub use call::{CallError, Extent};
pub use element::Element;
pub use kernel::*;
pub use legalise::{Primitive, Unsupported};
pub use op::*;
pub use plan::{Plan, PlanBuilder};
pub use range::{Assumptions, Range};
pub use rewrite::{Rewriter, Rule};
pub use scalar::{Scalar, Type};
pub use schedule::{Item, Schedule};
pub use slice::{Slice, SliceMut};
pub use term::{IntoTerm, Term};
pub use verify::{KernelError, PlanError};
pub use virtual_arrays::VirtualArrays;
