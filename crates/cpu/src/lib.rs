//! Kernels as SIMD machine code, and running them.
//!
//! ```
//! use kikori_cpu::{Compiled, Options};
//! use kikori_kernel::{Builder, Slice, SliceMut, Type};
//!
//! let mut builder = Builder::new("gain");
//! let (gain, sample) = (builder.parameter(Type::F32), builder.input(Type::F32));
//! let louder = builder.mul(gain, sample);
//! builder.output(louder);
//! let gain = Compiled::new(&builder.finish(), &Options::default())?;
//!
//! let mut result = [0_f32; 2];
//! let (inputs, mut outputs) = ([Slice::new(&[1_f32, -2.0])], [SliceMut::new(&mut result)]);
//! gain.call(2, &[3_f32.into()], &inputs, &mut outputs, &mut [])?;
//! assert_eq!(result, [3.0, -6.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Compiled`] checks each call. [`Routine`], which it wraps, checks nothing, and reads its
//! arguments from a record of the caller's own [`Layout`].

mod compiled;
mod cost;
mod engine;
mod float_mode;
mod layout;
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "foreign.rs")]
mod native;
mod options;
mod portable;
mod routine;
mod stages;
mod threads;

pub use compiled::{Compiled, Input};
pub use layout::{Layout, TableLength};
pub use options::{CompileError, InstructionSet, Options};
pub use routine::{Fault, Routine, Rows};
pub use threads::{available_threads, map as map_on_threads};
