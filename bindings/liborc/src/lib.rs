//! liborc's binary interface: the sixteen symbols that GStreamer, PulseAudio and VOLK import.
//!
//! A wrapper that `orcc` wrote makes a [`Program`] from its bytecode, compiles it, takes the
//! [`Code`], and from then on calls the code's first field with an [`Executor`].
#![allow(unsafe_code)]

mod code;
mod executor;
mod program;
mod support;
mod target;

pub use code::{Code, CodeError};
pub use executor::{Entry, Executor};
pub use program::*;
pub use support::*;
pub use target::*;
