//! Buffers, and the jobs that use them.

use crate::{
    call::{paired, scalar},
    error::{Cause, Error, Result, discard, guard},
    event::Event,
    function::Function,
    pointer::{self, create, given},
    value::{Elements, Type, Value},
};
use kikori::{
    Array, Port, Slice,
    runtime::{self, JobArgument},
};
use std::{ffi::c_void, mem::MaybeUninit};

/// An array for jobs. Its data stays on the device where the last job left it.
pub struct Buffer(runtime::Buffer);

impl Buffer {
    /// The caller's memory, if it is as long as the buffer.
    ///
    /// # Safety
    /// As for [`Elements::slice`].
    unsafe fn counterpart<'a>(&self, data: *mut c_void, length: usize) -> Result<Slice<'a>> {
        if length != self.0.len() {
            return Err(Cause::BufferLength { expected: self.0.len(), found: length });
        }
        // SAFETY: the caller's promise.
        unsafe { Elements { element: self.0.ty().into(), data, length }.slice() }
    }
}

/// Makes a buffer of `length` zeros.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_buffer_new(
    element: Type,
    length: usize,
    out: Option<&mut MaybeUninit<Option<Box<Buffer>>>>,
) -> Option<Box<Error>> {
    let ty = kikori::Type::from(element);
    let make = || {
        pointer::check_size(length, ty.bytes(), "buffer")?;
        Ok(Buffer(runtime::Buffer::new(ty, length)))
    };
    guard(|| create(out, make))
}

/// Copies in all the elements, without waiting. Jobs that were submitted earlier see the old ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_buffer_write(
    buffer: Option<&Buffer>,
    data: *const c_void,
    length: usize,
) -> Option<Box<Error>> {
    guard(|| {
        let buffer = given(buffer, "buffer")?;
        // SAFETY: the contract.
        let elements = unsafe { buffer.counterpart(data.cast_mut(), length) }?;
        Ok(buffer.0.write(Array::copy_of(elements)?)?)
    })
}

/// Waits for the jobs that write the buffer, and copies out all the elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_buffer_read(
    buffer: Option<&Buffer>,
    data: *mut c_void,
    length: usize,
) -> Option<Box<Error>> {
    // SAFETY: the contract; the two have the same size, and C cannot point into a buffer.
    guard(|| unsafe {
        let buffer = given(buffer, "buffer")?;
        let target = buffer.counterpart(data, length)?.as_ptr().cast_mut();
        Ok(buffer.0.with(|it| target.copy_from_nonoverlapping(it.as_ptr(), it.bytes().len()))?)
    })
}

/// Frees a buffer once its jobs have ended. This does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_buffer_free(buffer: Option<Box<Buffer>>) {
    discard(buffer);
}

/// # Safety
/// A buffer in the value keeps the contract.
unsafe fn job_argument<'a>(position: usize, value: &Value, port: &Port) -> Result<JobArgument<'a>> {
    match *value {
        // SAFETY: the caller's promise.
        Value::Buffer(buffer) => Ok((&given(unsafe { buffer.as_ref() }, "buffer")?.0).into()),
        _ if port.array => Err(Cause::NotBuffer { position, ty: port.element }),
        _ => scalar(position, value, port).map(JobArgument::Scalar),
    }
}

/// Queues a call, and returns at once. The arguments are numbers and buffers, and `outputs` has a
/// buffer for each array among the results.
///
/// The job starts when the events in `after` have happened, and the earlier jobs have ended that
/// write what it uses or use what it writes. `*out` is the event of its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_submit(
    function: Option<&Function>,
    arguments: *const Value,
    count: usize,
    outputs: *const *mut Buffer,
    output_count: usize,
    after: *const *mut Event,
    after_count: usize,
    out: Option<&mut MaybeUninit<Option<Box<Event>>>>,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    let submit = || unsafe {
        let function = given(function, "function")?;
        let executable = function.executable("cannot be a job")?;
        let values = pointer::slice(arguments, count, "arguments")?;
        let arguments = paired(values, function.inner.signature())?
            .map(|(position, (value, port))| job_argument(position, value, port))
            .collect::<Result<Vec<_>>>()?;
        let outputs = (pointer::slice(outputs, output_count, "outputs")?.iter())
            .map(|buffer| Ok(&given(buffer.as_ref(), "outputs")?.0))
            .collect::<Result<Vec<_>>>()?;
        let after = (pointer::slice(after, after_count, "after")?.iter())
            .map(|event| Ok(given(event.as_ref(), "after")?.inner.clone()))
            .collect::<Result<Vec<_>>>()?;
        Ok(executable.submit(&arguments, &outputs, &after).into())
    };
    guard(|| create(out, submit))
}
