//! Calling a compiled function on NumPy's arrays, where they lie.
#![allow(unsafe_code)]

use super::{Program, native, warn};
use crate::operand::{self, Operand};
use crate::{error, numpy::Array, recent::Recent, support};
use kikori::runtime::{Mode, RawArgument, RawArray};
use kikori::{Argument, Executable, Returned, Signature, Slice, Spares, Type, Workspace};
use kikori_formula::Dtype;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// The elements for which the interpreter's lock is released.
const MANY: usize = 8192;

/// Moving or collecting one costs as much as a short kernel, so they are filled in place.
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
    /// The variant of a function that can have no other.
    only: OnceLock<Arc<Compiled>>,
}

struct Compiled {
    function: kikori::Function,
    /// Boxed, since each call moves one out and back.
    idle: Spares<Box<Room>>,
}

/// What a call of a plan needs, and the next can use again.
struct Room {
    workspace: Workspace,
    arguments: Vec<RawArgument>,
    outputs: Vec<RawArray>,
    scalars: Vec<kikori::Scalar>,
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
    let (mut innermost, mut open) = (tuple.iter(), Vec::new());
    loop {
        match innermost.next().map(|it| it.cast_into::<PyTuple>()) {
            Some(Ok(inner)) => open.push(std::mem::replace(&mut innermost, inner.iter())),
            Some(Err(other)) => flat.push(other.into_inner()),
            None => match open.pop() {
                Some(outer) => innermost = outer,
                None => return,
            },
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
        Ok(Self {
            module,
            name,
            signature,
            has_rows,
            variants: Mutex::default(),
            only: OnceLock::new(),
        })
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
        let mut chosen = None;
        let compiled = match self.only.get() {
            Some(only) => only,
            None => chosen.insert(self.variant(py, &given)?),
        };
        let signature = compiled.function.signature();
        let mut call = Call { py, arguments: Few::new(), arrays: Few::new() };
        let (mut outs, mut results) = (Few::new(), Few::new());
        call.bind(&self.name, signature, &given)?;
        outputs(signature, out, &mut outs)?;
        match compiled.function.executable() {
            Some(executable) => call.run_plan(compiled, executable, &outs, &mut results)?,
            None => call.run_machine(&compiled.function, &mut results)?,
        }
        let arrays = results.iter_mut().zip(&signature.results).filter(|it| it.1.array);
        for ((result, _), out) in arrays.zip(&outs).filter(|((result, _), out)| !result.is(out)) {
            support(py, "deliver_vector")?.call1((&*result, out))?;
            *result = out.clone();
        }
        match &results[..] {
            [only] => Ok(only.clone()),
            several => Ok(PyTuple::new(py, several)?.into_any()),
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
        let compiled = Arc::new(Compiled { function, idle: Spares::default() });
        if !self.has_rows && !self.signature.parameters.iter().any(|port| port.polymorphic) {
            self.only.get_or_init(|| compiled.clone());
        }
        Ok(lock(&self.variants).insert(variant, compiled))
    }
}

/// One for each result that is an array, or none at all.
fn outputs<'py>(
    signature: &Signature,
    out: Option<&Bound<'py, PyAny>>,
    outs: &mut Few<Bound<'py, PyAny>>,
) -> PyResult<()> {
    let Some(out) = out else { return Ok(()) };
    match (out.cast::<PyTuple>(), out.cast::<PyList>()) {
        (Ok(tuple), _) => tuple.iter().for_each(|it| outs.push(it)),
        (_, Ok(list)) => list.iter().for_each(|it| outs.push(it)),
        _ => outs.push(out.clone()),
    }
    let (expected, found) =
        (signature.results.iter().filter(|port| port.array).count(), outs.len());
    if expected != found {
        return Err(error::of_program(
            out.py(),
            kikori::runtime::Error::OutputCount { expected, found },
        ));
    }
    Ok(())
}

impl<'py> Call<'py> {
    fn bind(
        &mut self,
        name: &str,
        signature: &Signature,
        given: &[Bound<'py, PyAny>],
    ) -> PyResult<()> {
        for (position, (port, object)) in (1..).zip(signature.parameters.iter().zip(given)) {
            let describe = || format!("argument {position} of {name}");
            self.arguments.push(if port.array {
                let array = operand::vector(object, port.element, &describe)?;
                let RawArray { ty, start, len } = array.flat().expect("a vector is flat");
                self.arrays.push(array);
                // SAFETY: the call keeps the array alive.
                unsafe { Slice::from_raw_parts(ty, start, len) }.into()
            } else {
                Operand::of(object.clone())?.scalar(port.element, &describe)?.into()
            });
        }
        Ok(())
    }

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
        results: &mut Few<Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        let (py, ports) = (self.py, &compiled.function.signature().results);
        let spare = compiled.idle.take();
        let mut room = spare.unwrap_or_else(|| Box::new(Room::new(executable)));
        room.arguments.clear();
        room.outputs.clear();
        room.arguments.extend(self.arguments.iter().map(|argument| match *argument {
            Argument::Scalar(scalar) => RawArgument::Scalar(scalar),
            Argument::Array(elements) => RawArgument::Array(elements.into()),
            Argument::Output(_) => unreachable!("arguments are bound as scalars and arrays"),
        }));
        let direct =
            |out: &Bound<PyAny>| Array::of(out.clone()).ok().filter(Array::is_writable)?.flat();
        room.outputs.extend(outs.iter().filter_map(direct));
        let (mut made, mut arrays) = (Few::new(), outs);
        if room.outputs.len() < ports.iter().filter(|port| port.array).count() {
            room.outputs.clear();
            let shapes = room.workspace.shapes(&self.arguments);
            for (ty, length) in shapes.map_err(|it| error::of_program(py, it))? {
                let array = Array::new(py, Dtype::of(ty), &self.shape(length), None)?;
                room.outputs.extend(array.flat());
                made.push(array.object);
            }
            arrays = &made;
        }

        room.workspace.set_threads(crate::get_num_threads());
        let outcome = if room.elements() < MANY { room.run() } else { py.detach(|| room.run()) };
        outcome.map_err(|it| error::of_program(py, it))?;
        let (mut scalars, mut arrays) = (room.scalars.iter(), arrays.iter());
        for port in ports {
            results.push(match port.array {
                true => arrays.next().expect("one for each").clone(),
                false => operand::of_scalar(py, *scalars.next().expect("one for each"))?,
            });
        }
        compiled.idle.keep(room);
        Ok(())
    }

    fn run_machine(
        &self,
        function: &kikori::Function,
        results: &mut Few<Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        let (py, arguments) = (self.py, &self.arguments[..]);
        for result in native::within_run(py, || py.detach(|| function.call(arguments)))? {
            results.push(match result {
                Returned::Scalar(scalar) => operand::of_scalar(py, scalar)?,
                Returned::Array(array) => {
                    Array::copy_of(py, array.as_slice(), &self.shape(array.len()))?.object
                }
            });
        }
        Ok(())
    }
}

// SAFETY: its addresses are used only by the call that put them there, which keeps their arrays alive.
unsafe impl Send for Room {}

impl Room {
    fn new(executable: &Executable) -> Self {
        let (arguments, outputs, scalars) = Default::default();
        Self { workspace: executable.workspace(), arguments, outputs, scalars }
    }

    fn elements(&self) -> usize {
        let inputs = self.arguments.iter().filter_map(|argument| match argument {
            RawArgument::Array(array) => Some(array),
            RawArgument::Scalar(_) => None,
        });
        inputs.chain(&self.outputs).map(|array| array.len).sum()
    }

    fn run(&mut self) -> Result<(), kikori::runtime::Error> {
        // SAFETY: the arrays have these lengths, and the outputs are writable. As with NumPy's own
        // functions, keeping other threads off them is the caller's task.
        let scalars =
            unsafe { self.workspace.call_raw(&self.arguments, &self.outputs, Mode::Parallel) }?;
        self.scalars.clear();
        self.scalars.extend(scalars);
        Ok(())
    }
}
