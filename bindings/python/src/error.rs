//! Errors as the exceptions that Python and NumPy raise in like cases.

use crate::support;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::*;
use pyo3::prelude::*;

/// An exception that the Python half makes.
fn made_by<'py>(py: Python<'py>, maker: &str, arguments: impl PyCallArgs<'py>) -> PyErr {
    match support(py, maker).and_then(|maker| maker.call1(arguments)) {
        Ok(exception) => PyErr::from_value(exception),
        Err(error) => error,
    }
}

#[cold]
pub fn of_text(py: Python, text: &str, error: kikori_formula::Error) -> PyErr {
    match error {
        kikori_formula::Error::Syntax { message, offset } => {
            made_by(py, "syntax_error", (message, text, text[..offset].chars().count()))
        }
        error => of_formula(error),
    }
}

#[cold]
pub fn of_formula(error: kikori_formula::Error) -> PyErr {
    use kikori_formula::Error::*;
    let message = error.to_string();
    match error {
        Strings | Ambiguous { .. } | UnknownFunction { .. } | Arity { .. } | Undefined { .. } => {
            PyTypeError::new_err(message)
        }
        OutOfBounds { .. } | TooLarge(_) => PyOverflowError::new_err(message),
        ZeroDivision => PyZeroDivisionError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

#[cold]
pub fn of_program(py: Python, error: impl Into<kikori::Error>) -> PyErr {
    use kikori::{Error::*, runtime::Error::*};
    let error = error.into();
    let message = error.to_string();
    match error {
        UnknownFunction { .. } => PyAttributeError::new_err(message),
        Call(ArgumentCount { .. } | Argument { .. } | OutputCount { .. } | OutputType { .. }) => {
            PyTypeError::new_err(message)
        }
        UnknownDevice { .. } | Call(OutputLength { .. } | OutputsOverlap(..)) => {
            PyValueError::new_err(message)
        }
        Call(OutOfMemory(_)) => PyMemoryError::new_err(message),
        _ => made_by(py, "Error", (message,)),
    }
}
