//! The calls that wait for their results.

use crate::{
    error::{Cause, Error, Result, discard, guard},
    function::Function,
    pointer::{self, create, given},
    value::{Storage, Value, kikori_array},
};
use kikori::{
    Argument, Executable, Port, Returned, Scalar, Signature,
    runtime::{self, Mode, RawArgument, RawArray},
    vm,
};
use std::mem::MaybeUninit;

/// All that one thread needs to call a function with no allocation and no lock.
pub struct Workspace {
    inner: kikori::Workspace,
    signature: Signature,
    /// Room for those of one call.
    arguments: Vec<RawArgument>,
    outputs: Vec<RawArray>,
}

/// A number, at the type of its parameter.
#[inline]
pub(crate) fn scalar(position: usize, value: &Value, port: &Port) -> Result<Scalar> {
    let ty = port.element;
    let Some(number) = value.number().filter(|_| !port.array) else {
        return Err(runtime::Error::Argument { position, ty, array: port.array }.into());
    };
    let Some(fitted) = vm::fitted(number, ty) else {
        return Err(Cause::Unfit { position, number, ty });
    };
    Ok(fitted)
}

/// Each value with its position and its parameter, if there are as many as there should be.
#[inline]
pub(crate) fn paired<'a>(
    values: &'a [Value],
    signature: &'a Signature,
) -> Result<impl Iterator<Item = (usize, (&'a Value, &'a Port))>> {
    let (expected, found) = (signature.parameters.len(), values.len());
    if expected != found {
        return Err(runtime::Error::ArgumentCount { expected, found }.into());
    }
    Ok(values.iter().zip(&signature.parameters).enumerate())
}

/// # Safety
/// The contract holds for the values, and their arrays last during `'a`.
unsafe fn borrowed<'a>(
    values: *const Value,
    count: usize,
    signature: &Signature,
) -> Result<Vec<Argument<'a>>> {
    // SAFETY: the caller's promise.
    unsafe {
        let values = paired(pointer::slice(values, count, "arguments")?, signature)?;
        let convert = |(position, (value, port)): (_, (&Value, _))| match value {
            Value::Array(array) => Ok(Argument::Array(array.slice()?)),
            _ => scalar(position, value, port).map(Argument::Scalar),
        };
        values.map(convert).collect()
    }
}

/// # Safety
/// As for [`pointer::slots`].
#[inline]
pub(crate) unsafe fn result_slots<'a>(
    results: *mut Value,
    found: usize,
    expected: usize,
) -> Result<&'a mut [MaybeUninit<Value>]> {
    if expected != found {
        return Err(Cause::ResultCount { expected, found });
    }
    // SAFETY: the caller's promise.
    unsafe { pointer::slots(results, found, "results") }
}

/// A call's arguments, and the slots for its results.
///
/// # Safety
/// As for [`borrowed`] and [`result_slots`].
unsafe fn arguments_and_slots<'a>(
    (values, count): (*const Value, usize),
    (results, result_count): (*mut Value, usize),
    signature: &Signature,
) -> Result<(Vec<Argument<'a>>, &'a mut [MaybeUninit<Value>])> {
    // SAFETY: the caller's promise. The arguments are copied before the results are borrowed.
    unsafe {
        let arguments = borrowed(values, count, signature)?;
        Ok((arguments, result_slots(results, result_count, signature.results.len())?))
    }
}

/// The memory for an array result.
///
/// # Safety
/// The slot has been set to a value that keeps the contract.
#[inline]
unsafe fn output(position: usize, slot: &MaybeUninit<Value>, port: &Port) -> Result<RawArray> {
    // SAFETY: the caller's promise.
    match unsafe { slot.assume_init_ref() } {
        // SAFETY: the caller's promise.
        Value::Array(array) => Ok(unsafe { array.slice() }?.into()),
        _ => Err(Cause::NotOutput { position, ty: port.element }),
    }
}

impl Workspace {
    fn new(executable: &Executable, signature: &Signature) -> Self {
        Self {
            inner: executable.workspace(),
            signature: signature.clone(),
            arguments: Vec::with_capacity(signature.parameters.len()),
            outputs: Vec::with_capacity(signature.results.len()),
        }
    }

    /// # Safety
    /// As for `kikori_call`.
    #[inline]
    unsafe fn call(
        &mut self,
        (values, count): (*const Value, usize),
        (results, result_count): (*mut Value, usize),
        mode: Mode,
    ) -> Result<()> {
        let Self { inner, signature, arguments, outputs } = self;
        arguments.clear();
        outputs.clear();
        // SAFETY: the caller's promise. The arguments are copied before the results are borrowed.
        unsafe {
            let values = pointer::slice(values, count, "arguments")?;
            for (position, (value, port)) in paired(values, signature)? {
                arguments.push(match value {
                    Value::Array(array) => RawArgument::Array(array.slice()?.into()),
                    _ => RawArgument::Scalar(scalar(position, value, port)?),
                });
            }
            let slots = result_slots(results, result_count, signature.results.len())?;
            for (position, port) in signature.results.iter().enumerate().filter(|it| it.1.array) {
                outputs.push(output(position, &slots[position], port)?);
            }
            let scalars = inner.call_raw(arguments, outputs, mode)?;
            let slots = slots.iter_mut().zip(&signature.results).filter(|it| !it.1.array);
            for ((slot, _), &scalar) in slots.zip(scalars) {
                slot.write(scalar.into());
            }
        }
        Ok(())
    }
}

impl Function {
    fn with_workspace<T>(
        &self,
        executable: &Executable,
        work: impl FnOnce(&mut Workspace) -> T,
    ) -> T {
        let spare = self.idle.take();
        let mut workspace =
            spare.unwrap_or_else(|| Workspace::new(executable, self.inner.signature()));
        let outcome = work(&mut workspace);
        self.idle.keep(workspace);
        outcome
    }
}

/// Copies what the VM gave into the caller's memory.
///
/// # Safety
/// The slots of the arrays have been set to values that keep the contract.
unsafe fn deliver(
    returned: &[Returned],
    slots: &mut [MaybeUninit<Value>],
    ports: &[Port],
) -> Result<()> {
    // Outputs are numbered among the arrays alone, as a plan's errors number them.
    let mut position = 0;
    for (place, (returned, slot)) in returned.iter().zip(slots).enumerate() {
        let array = match returned {
            Returned::Array(array) => array.as_slice(),
            Returned::Scalar(scalar) => {
                slot.write((*scalar).into());
                continue;
            }
        };
        // SAFETY: the caller's promise.
        let RawArray { ty, start, len } = unsafe { output(place, slot, &ports[place]) }?;
        if ty != array.ty() {
            let expected = array.ty();
            return Err(runtime::Error::OutputType { position, expected, found: ty }.into());
        }
        if len != array.len() {
            let expected = array.len();
            return Err(runtime::Error::OutputLength { position, expected, found: len }.into());
        }
        // SAFETY: the output has this many bytes, and the array is our own.
        unsafe { start.copy_from_nonoverlapping(array.as_ptr(), array.bytes().len()) };
        position += 1;
    }
    Ok(())
}

/// Calls a function on your memory, on several threads where that pays.
///
/// Set each array among the `results` to memory of the right length, which may be an argument's too.
/// The scalars among them are filled in. After an error the results are unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_call(
    function: Option<&Function>,
    arguments: *const Value,
    count: usize,
    results: *mut Value,
    result_count: usize,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    guard(|| unsafe {
        let function = given(function, "function")?;
        if let Some(executable) = function.inner.executable() {
            return function.with_workspace(executable, |workspace| {
                workspace.call((arguments, count), (results, result_count), Mode::Parallel)
            });
        }
        let signature = function.inner.signature();
        let (arguments, slots) =
            arguments_and_slots((arguments, count), (results, result_count), signature)?;
        deliver(&function.inner.call(&arguments)?, slots, &signature.results)
    })
}

/// Calls a function, and fills in all the `results`. Their arrays last until `*out` is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_call_allocating(
    function: Option<&Function>,
    arguments: *const Value,
    count: usize,
    results: *mut Value,
    result_count: usize,
    out: Option<&mut MaybeUninit<Option<Box<Storage>>>>,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    let call = || unsafe {
        let function = &given(function, "function")?.inner;
        let signature = function.signature();
        let (arguments, slots) =
            arguments_and_slots((arguments, count), (results, result_count), signature)?;
        let returned = function.call(&arguments)?;
        for (slot, returned) in slots.iter_mut().zip(&returned) {
            slot.write(match returned {
                Returned::Scalar(scalar) => (*scalar).into(),
                Returned::Array(array) => array.as_slice().into(),
            });
        }
        let mut storage = Storage::default();
        storage.keep(returned);
        Ok(storage)
    };
    guard(|| create(out, call))
}

/// Sets each array among the `results` to the type and the length that these arguments would give,
/// with null data. No kernel runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_lengths(
    function: Option<&Function>,
    arguments: *const Value,
    count: usize,
    results: *mut Value,
    result_count: usize,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    guard(|| unsafe {
        let function = given(function, "function")?;
        let executable = function.executable("has no lengths before it is called")?;
        let signature = function.inner.signature();
        let (arguments, slots) =
            arguments_and_slots((arguments, count), (results, result_count), signature)?;
        let lengths = function.with_workspace(executable, |it| it.inner.lengths(&arguments))?;
        let arrays = slots.iter_mut().zip(&signature.results).filter(|it| it.1.array);
        for ((slot, port), length) in arrays.zip(lengths) {
            slot.write(kikori_array(port.element.into(), std::ptr::null(), length));
        }
        Ok(())
    })
}

/// Makes a workspace, with room for the temporaries of a call with these arguments, and of any that
/// needs less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_workspace_new(
    function: Option<&Function>,
    arguments: *const Value,
    count: usize,
    out: Option<&mut MaybeUninit<Option<Box<Workspace>>>>,
) -> Option<Box<Error>> {
    let make = || {
        let function = given(function, "function")?;
        let signature = function.inner.signature();
        let mut workspace = Workspace::new(function.executable("has no workspace")?, signature);
        // SAFETY: the contract.
        workspace.inner.reserve(&unsafe { borrowed(arguments, count, signature) }?)?;
        Ok(workspace)
    };
    guard(|| create(out, make))
}

/// As `kikori_call`, on this thread alone. On the CPU a call that succeeds takes no lock and
/// allocates nothing, so it suits an audio thread. An overlap that would need a copy is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_workspace_call(
    workspace: Option<&mut Workspace>,
    arguments: *const Value,
    count: usize,
    results: *mut Value,
    result_count: usize,
) -> Option<Box<Error>> {
    let (arguments, results) = ((arguments, count), (results, result_count));
    // SAFETY: the contract.
    guard(|| unsafe { given(workspace, "workspace")?.call(arguments, results, Mode::Direct) })
}

/// Frees a workspace.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_workspace_free(workspace: Option<Box<Workspace>>) {
    discard(workspace);
}
