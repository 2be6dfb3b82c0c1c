//! Values that pass between the host and Haskell, in either direction.

mod call;
mod natives;
mod read;
mod scope;
mod value;
mod write;

pub use natives::Natives;
pub(crate) use scope::Handles;
pub use scope::{Handle, Scope};
pub use value::{Value, fitted};

use crate::{Error, ErrorKind, Vm};
use kikori_core::Type;

/// The deepest [`Value`], which dropping or comparing walks recursively.
const DEEPEST_VALUE: usize = 2_000;

fn check_depth(depth: usize) -> Result<usize, Error> {
    if depth == DEEPEST_VALUE {
        return Err(
            ErrorKind::TooDeep { what: "the parts of a value", limit: DEEPEST_VALUE }.into()
        );
    }
    Ok(depth + 1)
}

impl Vm {
    fn describe(&self, ty: &Type) -> String {
        format!("a value of type {}", self.program().show_type(ty))
    }
}

fn mismatch(expected: impl Into<String>, found: impl Into<String>) -> Error {
    ErrorKind::Mismatch { expected: expected.into(), found: found.into() }.into()
}
