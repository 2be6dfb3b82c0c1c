//! Python callables as native procedures, and Haskell functions as Python callables.
//!
//! A thread may be in several runs of the VM, each started by a procedure of the run before, and a
//! run in several procedures. A Haskell function is called through the innermost procedure of its own run.
#![allow(unsafe_code)]

use crate::operand::{self, Operand};
use crate::{error, numpy::Array};
use kikori::vm::{self, Handle, Scope, Value};
use kikori_core::{Type, builtin};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::types::{PyInt, PyList, PyTuple};
use pyo3::{IntoPyObjectExt, prelude::*};
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
struct Run {
    /// The calls of procedures that have not returned, each with a number of its own.
    calls: Vec<(u64, *mut Scope<'static>)>,
    /// What a procedure raised, on its way out through the VM.
    raised: Option<PyErr>,
}

thread_local! {
    static RUNS: RefCell<Vec<Run>> = const { RefCell::new(Vec::new()) };
}

fn with_innermost<T>(action: impl FnOnce(&mut Run) -> T) -> T {
    RUNS.with_borrow_mut(|runs| action(runs.last_mut().expect("the VM is entered within a run")))
}

/// Enters a VM. An exception of a procedure comes out as itself.
pub fn within_run<T>(py: Python, enter: impl FnOnce() -> Result<T, kikori::Error>) -> PyResult<T> {
    resume(Vec::new(), enter)
        .map_err(|(raised, it)| raised.unwrap_or_else(|| error::of_program(py, it)))
}

fn resume<T, E>(
    calls: Vec<(u64, *mut Scope<'static>)>,
    enter: impl FnOnce() -> Result<T, E>,
) -> Result<T, (Option<PyErr>, E)> {
    RUNS.with_borrow_mut(|runs| runs.push(Run { calls, raised: None }));
    let outcome = enter();
    let run = RUNS.with_borrow_mut(Vec::pop);
    outcome.map_err(|error| (run.and_then(|run| run.raised), error))
}

pub fn register(module: &kikori::Module, name: &str, procedure: Py<PyAny>) {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let described = format!("the result of {name}");
    module.natives().register(name, move |scope| {
        let arguments = (0..scope.arity()).map(|position| scope.read(scope.argument(position)?));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let (call, result) = (CALLS.fetch_add(1, Ordering::Relaxed), scope.result_type().cloned());
        Python::attach(|py| {
            with_innermost(|run| run.calls.push((call, std::ptr::from_mut(scope).cast())));
            let returned = tuple(py, arguments, call).and_then(|it| procedure.bind(py).call1(it));
            with_innermost(|run| run.calls.pop());
            let result = result.expect("a procedure has a type");
            returned.and_then(|it| to_haskell(&it, &result, scope, &described)).map_err(|raised| {
                let error = vm::Error::native(&raised);
                drop(with_innermost(|run| run.raised.replace(raised)));
                error
            })
        })
    });
}

/// A Haskell function or action. It can be called until the procedure that was given it returns.
#[pyclass(frozen, module = "kikori._native")]
struct Closure {
    handle: Handle,
    call: u64,
}

impl Closure {
    /// The calls of its run, as the latest entry to that has them.
    fn calls(&self) -> PyResult<Vec<(u64, *mut Scope<'static>)>> {
        let has = |run: &&Run| run.calls.iter().any(|it| it.0 == self.call);
        let calls = RUNS.with_borrow(|runs| runs.iter().rfind(has).map(|run| run.calls.clone()));
        let message = "a Haskell function can be used only during the native call that received it, and on its thread";
        calls.ok_or_else(|| PyRuntimeError::new_err(message))
    }
}

#[pymethods]
impl Closure {
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, calls) = (arguments.py(), self.calls()?);
        let (call, scope) = calls[calls.len() - 1];
        let failed =
            |it: vm::Error| error::of_program(py, kikori::runtime::Error::Host(it.to_string()));
        // SAFETY: the innermost procedure of a run is waiting for Python, and does not use its scope.
        let mut ty = unsafe { &*scope }.type_of(self.handle).map_err(failed)?.clone();
        let mut values = Vec::new();
        for argument in arguments {
            // SAFETY: as above.
            let inner = unsafe { &*scope }.unwrapped(&ty);
            let (parameter, result) = inner
                .as_function()
                .ok_or_else(|| PyTypeError::new_err("too many arguments for a Haskell function"))?;
            // SAFETY: as above.
            values.push(to_haskell(
                &argument,
                parameter,
                unsafe { &*scope },
                "the argument of a Haskell function",
            )?);
            ty = result.clone();
        }
        // SAFETY: as above.
        let outcome = resume(calls, || unsafe { &mut *scope }.call(self.handle, &values));
        to_python(py, outcome.map_err(|(raised, it)| raised.unwrap_or_else(|| failed(it)))?, call)
    }
}

fn tuple<'py>(py: Python<'py>, values: Vec<Value>, call: u64) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(
        py,
        values.into_iter().map(|it| to_python(py, it, call)).collect::<PyResult<Vec<_>>>()?,
    )
}

fn to_python<'py>(py: Python<'py>, value: Value, call: u64) -> PyResult<Bound<'py, PyAny>> {
    let array =
        |elements: kikori::Slice| Ok(Array::copy_of(py, elements, &[elements.len()])?.object);
    match value {
        Value::Scalar(scalar) | Value::Number(scalar) => operand::of_scalar(py, scalar),
        Value::Integer(integer) => py.get_type::<PyInt>().call1((integer.to_str_radix(16), 16)),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(shared) => array(shared.as_slice()),
        Value::Slice(elements) => array(elements),
        Value::Tuple(parts) if parts.is_empty() => Ok(py.None().into_bound(py)),
        Value::Tuple(parts) => Ok(tuple(py, parts, call)?.into_any()),
        Value::List(elements) => Ok(PyList::new(py, tuple(py, elements, call)?)?.into_any()),
        Value::Handle(handle) => Closure { handle, call }.into_bound_py_any(py),
        Value::Constructor(..) => {
            Err(PyTypeError::new_err("a value of a Haskell `data` type cannot pass to Python"))
        }
    }
}

fn to_haskell(
    object: &Bound<PyAny>,
    ty: &Type,
    scope: &Scope,
    described: &str,
) -> PyResult<Value<'static>> {
    let (ty, describe) = (scope.unwrapped(ty), || described.to_owned());
    if let Some(lane) = ty.lane() {
        return Operand::of(object.clone())?.scalar(lane, &describe).map(Value::Scalar);
    }
    if let Ok(closure) = object.cast::<Closure>() {
        return closure.get().calls().map(|_| closure.get().handle.into());
    }
    let wrong = || {
        PyTypeError::new_err(format!(
            "{described} cannot be made a Haskell `{}`",
            scope.program().show_type(&ty)
        ))
    };
    let (constructor, parameters) = ty.as_constructor().ok_or_else(wrong)?;
    let convert = |object: PyResult<Bound<PyAny>>, ty| to_haskell(&object?, ty, scope, described);
    Ok(match (constructor, &parameters[..]) {
        (builtin::INTEGER, _) => Value::Integer(
            object.call_method0("__index__")?.to_string().parse().map_err(|_| wrong())?,
        ),
        (builtin::LIST, [Type::Con(builtin::CHAR)]) => Value::String(object.extract()?),
        (builtin::LIST, [element]) => {
            Value::List(object.try_iter()?.map(|it| convert(it, element)).collect::<PyResult<_>>()?)
        }
        (builtin::ARRAY, [element]) => {
            let array = operand::vector(object, element.lane().ok_or_else(wrong)?, &describe)?;
            let raw = array.flat().expect("a vector is flat");
            // SAFETY: the array is alive, and has these elements.
            let copy = kikori::Array::copy_of(unsafe {
                kikori::Slice::from_raw_parts(raw.ty, raw.start, raw.len)
            });
            Value::Array(
                copy.map_err(|it| {
                    error::of_program(object.py(), kikori::runtime::Error::from(it))
                })?
                .into(),
            )
        }
        _ => match builtin::tuple_size(constructor) {
            Some(0) => Value::UNIT,
            Some(size) if object.len()? == size => Value::Tuple(
                object
                    .try_iter()?
                    .zip(&parameters)
                    .map(|(it, ty)| convert(it, ty))
                    .collect::<PyResult<_>>()?,
            ),
            _ => return Err(wrong()),
        },
    })
}
