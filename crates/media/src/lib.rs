//! Sounds, pictures, meshes and arrays in files, as channels of numbers.
//!
//! Whatever its format, an [`Input`] is interleaved samples that can be read from any place: the
//! file itself where it stores them so, and otherwise what decoding it gives. An [`Output`] takes
//! channels piece by piece, and replaces its file only when it is whole. Kernels convert between
//! the stored samples and a function's numbers.

mod alpha;
mod atomic;
mod convert;
mod description;
mod error;
mod format;
mod input;
mod output;
mod plot;
mod preferences;

pub use alpha::Alpha;
pub use atomic::{Finished, write_whole};
pub use description::{Content, Description, Encoding, Scale};
pub use error::{Cause, Error, Warning};
pub use format::Format;
pub use input::Input;
pub use output::Output;
pub use plot::{Trace, plot};
pub use preferences::Preferences;

/// The name that stands for standard input or output.
pub const PIPE: &str = "-";
