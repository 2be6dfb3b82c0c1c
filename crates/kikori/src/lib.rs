//! A fusing compiler for audio, vertex and pixel pipelines.
//!
//! Load a Haskell module, take a function from it, and call that on your own slices. Its stages
//! have become one pass over memory, in SIMD code for this processor.
//!
//! ```
//! use kikori::{Module, Slice};
//!
//! let audio = Module::load("../../examples/Audio.hs")?;
//! let overdrive = audio.function("overdrive")?;
//!
//! let dry = [0.0_f32, 0.25, -0.5];
//! let results = overdrive.call(&[12.0_f32.into(), Slice::new(&dry).into()])?;
//! let wet: &[f32] = results[0].elements().expect("overdrive gives a vector of floats");
//!
//! let drive = 10_f32.powf(12.0 / 20.0);
//! assert!((wet[1] - (0.3 * dry[1] + 0.6 * (drive * dry[1]).tanh())).abs() < 1e-6);
//! # Ok::<(), kikori::Error>(())
//! ```
//!
//! To write into memory of your own with no allocation or lock, as an audio thread must, take a
//! [`Workspace`] from the function's [`Executable`].

mod check;
mod device;
mod error;
mod explain;
mod function;
mod haskell;
mod module;
mod options;
mod orc;
mod rules;
mod run;
mod signature;
mod spare;
mod specialise;

pub use check::CheckedRule;
pub use device::{device, device_names};
pub use error::{Error, Report};
pub use explain::{Explanation, Pass, Unlowered};
pub use function::Function;
pub use kikori_diagnostic::Place;
pub use kikori_emit as emit;
pub use kikori_kernel::{Array, Element, OutOfMemory, Plan, Scalar, Slice, SliceMut, Type};
pub use kikori_refute::{self as refute, Verdict};
pub use kikori_runtime::{self as runtime, Argument, Executable, Returned, Workspace};
pub use kikori_runtime::{Buffer, Device, Event, HostEvent, JobArgument};
pub use kikori_vm as vm;
pub use module::Module;
pub use options::Options;
pub use rules::{FiredRule, NearMiss};
pub use run::{Dumps, Main};
pub use signature::{Port, Signature};
pub use spare::Spares;
