//! The native half of the Python package: `evaluate`, and calls of Haskell and ORC functions.
//!
//! What is not on the path of a repeated call is written in Python, in `kikori/`.

mod error;
mod evaluate;
mod module;
mod numpy;
mod operand;
mod recent;

use pyo3::{exceptions::PyValueError, prelude::*};
use std::sync::atomic::{AtomicUsize, Ordering};

static THREADS: AtomicUsize = AtomicUsize::new(1);

/// The most threads that a call uses.
#[pyfunction]
#[inline]
fn get_num_threads() -> usize {
    THREADS.load(Ordering::Relaxed)
}

/// Sets the most threads that a call uses, and returns the former number.
#[pyfunction]
fn set_num_threads(nthreads: isize) -> PyResult<usize> {
    if nthreads < 1 {
        return Err(PyValueError::new_err("the number of threads must be at least 1"));
    }
    Ok(THREADS.swap(nthreads as usize, Ordering::Relaxed))
}

/// A function or class of the package's Python half.
fn support<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("kikori._support")?.getattr(name)
}

// The caches of `evaluate` have no locks but the interpreter's.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    THREADS.store(kikori_cpu::available_threads(), Ordering::Relaxed);
    numpy::initialise(module.py())?;
    evaluate::add_to(module)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(get_num_threads, module)?)?;
    module.add_function(wrap_pyfunction!(set_num_threads, module)?)?;
    module.add_class::<module::Program>()?;
    module.add_class::<module::Function>()
}
