//! The lazy machine that runs whatever is not a kernel.
//!
//! A [`Vm`] compiles each global of a Core program to register bytecode when it is first used. Plans
//! are called on the machine's arrays with no copy. The host runs `main`, calls functions on its own
//! [`Value`]s, and registers native procedures, which may call back to any depth.

mod array;
mod bytecode;
mod compile;
mod error;
mod host;
mod image;
mod immediate;
mod liveness;
mod machine;
mod register_set;
mod service;
mod source;
mod types;
mod vm;

pub use array::SharedArray;
pub use error::{Error, ErrorKind};
pub use host::{Handle, Natives, Scope, Value, fitted};
pub use image::BadImage;
pub use machine::Statistics;
pub use service::{Capture, Streams};
pub use vm::{Options, Vm};
