//! Errors as values, and the guard that makes one of a panic.

use crate::pointer;
use kikori::{Scalar, Type, runtime, vm};
use std::{
    ffi::c_char,
    panic::{AssertUnwindSafe, catch_unwind},
};

pub(crate) type Result<T> = std::result::Result<T, Cause>;

/// Positions count from 0, and messages show them from 1.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Kikori(#[from] kikori::Error),
    #[error(transparent)]
    Runtime(#[from] runtime::Error),
    #[error(transparent)]
    Machine(#[from] vm::Error),
    #[error("`{0}` is a null pointer")]
    Null(&'static str),
    #[error("`{0}` is not UTF-8")]
    NotText(&'static str),
    #[error("`{name}` cannot have {count} elements")]
    TooLong { name: &'static str, count: usize },
    #[error("argument {} is {number}, which does not fit the type {ty}", position + 1)]
    Unfit { position: usize, number: Scalar, ty: Type },
    #[error("argument {} of a job must be a buffer of type {ty}", position + 1)]
    NotBuffer { position: usize, ty: Type },
    #[error("there are {expected} results, but there is room for {found}")]
    ResultCount { expected: usize, found: usize },
    #[error("result {} must be set to an array of type {ty}, to be written to", position + 1)]
    NotOutput { position: usize, ty: Type },
    #[error("`{function}` runs on the VM, so it {consequence}; `kikori explain` says why")]
    NoPlan { function: String, consequence: &'static str },
    #[error("the buffer has {expected} elements, not {found}")]
    BufferLength { expected: usize, found: usize },
    #[error("this event is a job's, or has been fired or failed already")]
    NotOurs,
    #[error("this scope is waiting for a call; use that of the innermost native procedure")]
    ScopeBusy,
    #[error("only a handle can be called")]
    NotCallable,
    #[error("a buffer can be given only to a job")]
    StrayBuffer,
    #[error("there is no constructor named `{0}`")]
    UnknownConstructor(String),
    #[error("an Integer needs more than 64 bits")]
    HugeInteger,
    #[error("the parts of a value nest more than {0} deep")]
    TooDeep(usize),
    #[error("internal error: {0}")]
    Panicked(String),
}

impl From<kikori::OutOfMemory> for Cause {
    fn from(refused: kikori::OutOfMemory) -> Self {
        Cause::Runtime(refused.into())
    }
}

/// Why something failed.
pub struct Error {
    cause: Cause,
    message: Vec<u8>,
}

impl Error {
    #[cold]
    pub(crate) fn new(cause: Cause) -> Box<Self> {
        Box::new(Self { message: pointer::terminated(&describe(&cause)), cause })
    }

    /// The VM's own errors go back as they came, with their place or their exit status.
    pub(crate) fn for_machine(self) -> vm::Error {
        match self.cause {
            Cause::Machine(error) => error,
            cause => vm::Error::native(describe(&cause)),
        }
    }
}

/// The message, without the heading that only those about source code have.
pub(crate) fn describe(cause: &Cause) -> String {
    let text = cause.to_string();
    match (cause, text.strip_prefix("error: ")) {
        (Cause::Kikori(kikori::Error::Program(_)), Some(rest)) => rest.to_owned(),
        _ => text,
    }
}

#[inline]
pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        Err(Cause::Panicked(text.unwrap_or("a panic").to_owned()))
    })
}

/// Runs the body of a C function. Success allocates nothing.
#[inline]
pub(crate) fn guard(work: impl FnOnce() -> Result<()>) -> Option<Box<Error>> {
    catch(work).err().map(Error::new)
}

/// Frees an object. There is nobody to tell of a panic but the hook, which has shown it.
pub(crate) fn discard<T>(object: T) {
    let _ = catch_unwind(AssertUnwindSafe(|| drop(object)));
}

/// An error for a native procedure to return. The message is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_error_new(message: *const c_char) -> Box<Error> {
    // SAFETY: the contract.
    Error::new(match unsafe { pointer::bytes(message, "message") } {
        Ok(message) => vm::Error::native(message.to_string_lossy()).into(),
        Err(cause) => cause,
    })
}

/// The cause, and then any place and source line. It lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"no error".as_ptr(), |error| error.message.as_ptr().cast())
}

/// Frees an error.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_error_free(error: Option<Box<Error>>) {
    discard(error);
}

#[test]
fn a_panic_becomes_an_error() {
    let error = guard(|| panic!("{} too many", 3)).expect("an error");
    assert_eq!(error.message, b"internal error: 3 too many\0");
}
