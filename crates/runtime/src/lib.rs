//! Runs plans: directly on the caller's memory, block by block, or as jobs on any device.
//!
//! | To | Use |
//! |---|---|
//! | get new arrays | [`Executable::call`] |
//! | write into your own memory, even on an audio thread | [`Workspace::call`] |
//! | work through more data than fits in memory | [`Executable::stream`] |
//! | overlap work, and keep data on a GPU | [`Executable::submit`] |
//!
//! ```
//! use kikori_kernel::{Builder, Plan, SliceMut, Type};
//! use kikori_runtime::{Argument, Executable, Options};
//!
//! let mut builder = Builder::new("gain");
//! let (gain, sample) = (builder.parameter(Type::F32), builder.input(Type::F32));
//! let louder = builder.mul(gain, sample);
//! builder.output(louder);
//! let plan = Plan::elementwise(builder.finish(), Vec::new());
//!
//! let mut workspace = Executable::new(plan.into(), &Options::default())?.workspace();
//! let mut samples = [1_f32, -2.0];
//! let arguments = [Argument::Output(0), 3_f32.into()];
//! workspace.call(&arguments, &mut [SliceMut::new(&mut samples)])?;
//! assert_eq!(samples, [3.0, -6.0]);
//! # Ok::<(), kikori_runtime::Error>(())
//! ```

mod argument;
mod buffer;
mod device;
mod error;
mod event;
mod executable;
mod floats;
mod job;
mod order;
mod remote;
mod script;
mod section;
mod stage;
mod stream;
mod supply;
mod usage;
mod workspace;

pub use argument::{Argument, RawArgument, RawArray, Returned};
pub use buffer::Buffer;
pub use device::{
    Call, Capabilities, Device, Driver, Fault, Findings, Handle, Launched, Transfers,
};
pub use error::Error;
pub use event::{Event, HostEvent, Outcome};
pub use executable::{Executable, Options, VirtualArrays};
pub use job::JobArgument;
pub use stream::{Stream, StreamArgument, Turn};
pub use workspace::{Mode, Workspace};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code that can panic runs under these locks with their data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
