//! What C's pointers lead to. A null one is an error that names the parameter.

use crate::error::{Cause, Result};
use std::{
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
    ptr::NonNull,
};

pub(crate) fn given<T>(pointer: Option<T>, name: &'static str) -> Result<T> {
    // With `ok_or`, each call would make a cause and drop it.
    let Some(pointer) = pointer else { return Err(Cause::Null(name)) };
    Ok(pointer)
}

/// Refuses a count that no memory could hold, such as a negative number that C has converted.
#[inline]
pub(crate) fn check_size(count: usize, size: usize, name: &'static str) -> Result<()> {
    if count.checked_mul(size).is_none_or(|bytes| bytes > isize::MAX as usize) {
        return Err(Cause::TooLong { name, count });
    }
    Ok(())
}

/// The start of `count` things of `size` bytes. It may be null only if there are none.
#[inline]
pub(crate) fn start<T>(
    first: *const T,
    count: usize,
    size: usize,
    name: &'static str,
) -> Result<*mut T> {
    check_size(count, size, name)?;
    let first = if count == 0 { Some(NonNull::dangling()) } else { NonNull::new(first.cast_mut()) };
    Ok(given(first, name)?.as_ptr())
}

/// # Safety
/// `first` is null, or leads to `count` values that nothing changes during `'a`.
#[inline]
pub(crate) unsafe fn slice<'a, T>(
    first: *const T,
    count: usize,
    name: &'static str,
) -> Result<&'a [T]> {
    let first = start(first, count, size_of::<T>(), name)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// # Safety
/// `first` is null, or leads to room for `count` values that nothing else uses during `'a`.
#[inline]
pub(crate) unsafe fn slots<'a, T>(
    first: *mut T,
    count: usize,
    name: &'static str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    let first = start(first, count, size_of::<T>(), name)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), count) })
}

/// # Safety
/// `text` is null, or leads to bytes that end in a zero and that nothing changes during `'a`.
pub(crate) unsafe fn bytes<'a>(text: *const c_char, name: &'static str) -> Result<&'a CStr> {
    let text = given(NonNull::new(text.cast_mut()), name)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { CStr::from_ptr(text.as_ptr()) })
}

/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &'static str) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    unsafe { bytes(text, name) }?.to_str().map_err(|_| Cause::NotText(name))
}

/// Hands C a new object, or null if making it fails.
pub(crate) fn create<T>(
    out: Option<&mut MaybeUninit<Option<Box<T>>>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    let out = given(out, "out")?.write(None);
    *out = Some(Box::new(make()?));
    Ok(())
}

/// The bytes of some text, and a zero.
pub(crate) fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

/// What C wants passed to one of its callbacks.
#[derive(Clone, Copy)]
pub(crate) struct UserData(pub *mut c_void);

// SAFETY: only C looks behind the pointer, and the header says on which threads.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

impl UserData {
    /// A closure that calls this captures the whole, and so can be sent.
    pub(crate) fn get(self) -> *mut c_void {
        self.0
    }
}
