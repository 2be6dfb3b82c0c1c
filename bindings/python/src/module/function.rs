//! Calling a compiled function on NumPy's arrays, where they lie.
#![allow(unsafe_code)]

use super::{Program, native, warn};
use crate::operand::{self, Operand};
use crate::{error, numpy::Array, recent::Recent, support};
use kikori::runtime::{Mode, RawArgument, RawArray};
use kikori::{Argument, Executable, Returned, Signature, Slice, Type, Workspace};
use kikori_formula::Dtype;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The elements for which the interpreter's lock is released.
const MANY: usize = 8192;

type Few<T> = SmallVec<[T; 6]>;

/// The element types of the arguments, and the number of rows.
type Variant = (Few<Type>, u32);

/// A function of a module. The Python half derives from it.
#[pyclass(frozen, subclass, module = "kikori._native")]
pub struct Function {
    module: kikori::Module,
    name: String,
    signature: Signature,
    has_rows: bool,
    variants: Mutex<Recent<Variant, Arc<Compiled>, 8>>,
}

struct Compiled {
    function: kikori::Function,
    idle: Mutex<Vec<Workspace>>,
}

/// The arguments of one call, as the function takes them.
struct Call<'py> {
    py: Python<'py>,
    arguments: Few<Argument<'py>>,
    /// They own the memory of the arguments that are arrays.
    arrays: Few<Array<'py>>,
}

/// These locks are taken only under the interpreter's, so a forked child never finds one held.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn flatten<'py>(tuple: &Bound<'py, PyTuple>, flat: &mut Few<Bound<'py, PyAny>>) {
    let mut open = Few::from_iter([tuple.iter()]);
    while let Some(innermost) = open.last_mut() {
        match innermost.next().map(|it| it.cast_into::<PyTuple>()) {
            Some(Ok(inner)) => open.push(inner.iter()),
            Some(Err(other)) => flat.push(other.into_inner()),
            None => drop(open.pop()),
        }
    }
}

#[pymethods]
impl Function {
    #[new]
    fn new(program: &Bound<Program>, name: String) -> PyResult<Self> {
        let module = program.get().0.clone();
        let signature =
            module.signature(&name).map_err(|it| error::of_program(program.py(), it))?;
        let has_rows = module.orc().is_some_and(|orc| {
            orc.functions.iter().any(|it| it.name == name && it.shape.two_dimensional)
        });
        Ok(Self { module, name, signature, has_rows, variants: Mutex::default() })
    }

    /// What it takes and gives.
    #[getter]
    fn signature(&self) -> String {
        self.signature.to_string()
    }

    #[pyo3(signature = (*arguments, out = None, device = None))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        arguments: &Bound<'py, PyTuple>,
        out: Option<&Bound<'py, PyAny>>,
        device: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        match device {
            Some(device) => {
                this.call_method1("on", (device,))?.cast::<Self>()?.get().call(arguments, out)
            }
            None => this.get().call(arguments, out),
        }
    }
}

impl Function {
    fn call<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, mut given) = (arguments.py(), Few::new());
        flatten(arguments, &mut given);
        let (expected, found) = (self.signature.parameters.len(), given.len());
        if expected != found {
            let Self { name, signature, .. } = self;
            return Err(PyTypeError::new_err(format!(
                "{name}{signature} takes {expected} arguments, not {found}"
            )));
        }
        let compiled = self.variant(py, &given)?;
        let signature = compiled.function.signature();
        let (call, outs) = (self.bind(py, signature, &given)?, outputs(signature, out)?);
        let mut results = match compiled.function.executable() {
            Some(executable) => call.run_plan(&compiled, executable, &outs)?,
            None => call.run_machine(&compiled.function)?,
        };
        let arrays = results.iter_mut().zip(&signature.results).filter(|it| it.1.array);
        for ((result, _), out) in arrays.zip(outs).filter(|((result, _), out)| !result.is(out)) {
            support(py, "deliver_vector")?.call1((&*result, &out))?;
            *result = out;
        }
        if results.len() == 1 {
            Ok(results.remove(0))
        } else {
            Ok(PyTuple::new(py, results)?.into_any())
        }
    }

    fn variant(&self, py: Python, given: &[Bound<PyAny>]) -> PyResult<Arc<Compiled>> {
        let (mut elements, mut rows) = (Few::new(), None);
        for (port, object) in self.signature.parameters.iter().zip(given) {
            let matters = port.polymorphic || (self.has_rows && port.array);
            let operand = matters.then(|| Operand::of(object.clone())).transpose()?;
            if let Some(Operand::Array(array)) = &operand
                && let (true, &[count, _, ..]) = (self.has_rows, array.view().shape)
            {
                rows = rows.or(Some(u32::try_from(count)?));
            }
            elements
                .push(operand.filter(|_| port.polymorphic).map_or(port.element, |it| it.lane()));
        }
        let variant = (elements, rows.unwrap_or(1));
        if let Some(compiled) = lock(&self.variants).get(&variant) {
            return Ok(compiled);
        }
        let function = self.module.function_over_rows(&self.name, &variant.0, variant.1);
        let function = function.map_err(|it| error::of_program(py, it))?;
        warn(py, function.warnings())?;
        Ok(lock(&self.variants)
            .insert(variant, Arc::new(Compiled { function, idle: Mutex::default() })))
    }

    fn bind<'py>(
        &self,
        py: Python<'py>,
        signature: &Signature,
        given: &[Bound<'py, PyAny>],
    ) -> PyResult<Call<'py>> {
        let mut call = Call { py, arguments: Few::new(), arrays: Few::new() };
        for (position, (port, object)) in (1..).zip(signature.parameters.iter().zip(given)) {
            let describe = || format!("argument {position} of {}", self.name);
            call.arguments.push(if port.array {
                let array = operand::vector(object, port.element, &describe)?;
                let RawArray { ty, start, len } = array.flat().expect("a vector is flat");
                call.arrays.push(array);
                // SAFETY: the call keeps the array alive.
                unsafe { Slice::from_raw_parts(ty, start, len) }.into()
            } else {
                Operand::of(object.clone())?.scalar(port.element, &describe)?.into()
            });
        }
        Ok(call)
    }
}

/// One for each result that is an array, or none at all.
fn outputs<'py>(
    signature: &Signature,
    out: Option<&Bound<'py, PyAny>>,
) -> PyResult<Few<Bound<'py, PyAny>>> {
    let Some(out) = out else { return Ok(Few::new()) };
    let is_several = out.is_instance_of::<PyTuple>() || out.is_instance_of::<PyList>();
    let outs = if is_several {
        out.try_iter()?.collect::<PyResult<_>>()?
    } else {
        Few::from_iter([out.clone()])
    };
    let (expected, found) =
        (signature.results.iter().filter(|port| port.array).count(), outs.len());
    if expected != found {
        return Err(error::of_program(
            out.py(),
            kikori::runtime::Error::OutputCount { expected, found },
        ));
    }
    Ok(outs)
}

impl<'py> Call<'py> {
    /// A result that is as long as the first array has its shape.
    fn shape(&self, length: usize) -> Few<usize> {
        let first = self.arrays.first().map(|array| array.view().shape);
        Few::from_slice(
            first.filter(|it| it.iter().product::<usize>() == length).unwrap_or(&[length]),
        )
    }

    fn run_plan(
        &self,
        compiled: &Compiled,
        executable: &Executable,
        outs: &[Bound<'py, PyAny>],
    ) -> PyResult<Few<Bound<'py, PyAny>>> {
        let (py, results) = (self.py, &compiled.function.signature().results);
        let mut workspace = lock(&compiled.idle).pop().unwrap_or_else(|| executable.workspace());
        let is_direct = |array: &Array| array.is_writable() && array.flat().is_some();
        let mut outputs = Few::from_iter(
            outs.iter().filter_map(|it| Array::of(it.clone()).ok().filter(is_direct)),
        );
        if outputs.len() < results.iter().filter(|port| port.array).count() {
            let lengths =
                workspace.lengths(&self.arguments).map_err(|it| error::of_program(py, it))?;
            let ports = results.iter().filter(|port| port.array).zip(lengths);
            let new = ports.map(|(port, length)| {
                Array::new(py, Dtype::of(port.element), &self.shape(length), None)
            });
            outputs = new.collect::<PyResult<_>>()?;
        }

        let raw = |argument: &Argument| match *argument {
            Argument::Scalar(scalar) => RawArgument::Scalar(scalar),
            Argument::Array(elements) => RawArgument::Array(elements.into()),
            Argument::Output(_) => unreachable!("arguments are bound as scalars and arrays"),
        };
        let memory = Memory(
            self.arguments.iter().map(raw).collect(),
            outputs.iter().filter_map(Array::flat).collect(),
        );
        let elements: usize =
            self.arrays.iter().chain(&outputs).filter_map(Array::flat).map(|it| it.len).sum();
        workspace.set_threads(crate::get_num_threads());
        let mut run = || memory.run(&mut workspace);
        let outcome = if elements < MANY { run() } else { py.detach(run) };
        lock(&compiled.idle).push(workspace);

        let (mut scalars, mut arrays) =
            (outcome.map_err(|it| error::of_program(py, it))?.into_iter(), outputs.into_iter());
        let next = |port: &kikori::Port| match port.array {
            true => arrays.next().map(|array| Ok(array.object)),
            false => scalars.next().map(|scalar| operand::of_scalar(py, scalar)),
        };
        results.iter().filter_map(next).collect()
    }

    fn run_machine(&self, function: &kikori::Function) -> PyResult<Few<Bound<'py, PyAny>>> {
        let (py, arguments) = (self.py, &self.arguments[..]);
        let results = native::within_run(py, || py.detach(|| function.call(arguments)))?;
        let convert = |result| match result {
            Returned::Scalar(scalar) => operand::of_scalar(py, scalar),
            Returned::Array(array) => {
                Ok(Array::copy_of(py, array.as_slice(), &self.shape(array.len()))?.object)
            }
        };
        results.into_iter().map(convert).collect()
    }
}

/// The arguments and outputs of a call whose arrays are kept alive.
struct Memory(Few<RawArgument>, Few<RawArray>);

// SAFETY: it is used only by the thread that made it, without the interpreter's lock.
unsafe impl Sync for Memory {}

impl Memory {
    fn run(
        &self,
        workspace: &mut Workspace,
    ) -> Result<Few<kikori::Scalar>, kikori::runtime::Error> {
        // SAFETY: the arrays have these lengths, and the outputs are writable. As with NumPy's own
        // functions, keeping other threads off them is the caller's task.
        unsafe { workspace.call_raw(&self.0, &self.1, Mode::Parallel) }.map(Few::from_slice)
    }
}
