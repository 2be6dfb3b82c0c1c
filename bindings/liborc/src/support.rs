//! The small services that wrappers and their callers import.

use crate::Executor;
use std::ffi::c_int;

/// Callers lock it in one call and unlock it in another, which a Rust guard cannot span.
static mut ONCE_MUTEX: libc::pthread_mutex_t = libc::PTHREAD_MUTEX_INITIALIZER;

/// Does nothing: there is no state to set up.
#[unsafe(no_mangle)]
pub extern "C" fn orc_init() {}

/// Takes the lock under which wrappers compile on first use.
#[unsafe(no_mangle)]
pub extern "C" fn orc_once_mutex_lock() {
    // SAFETY: the mutex is initialised, never moves, and is touched only through pthreads.
    unsafe { libc::pthread_mutex_lock(&raw mut ONCE_MUTEX) };
}

/// Releases that lock.
///
/// # Safety
/// This thread holds it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orc_once_mutex_unlock() {
    // SAFETY: as above, and the caller's promise.
    unsafe { libc::pthread_mutex_unlock(&raw mut ONCE_MUTEX) };
}

/// The sum that the last call left in the accumulator with this slot, or -1 if it is none's.
///
/// # Safety
/// The executor has run a function that has this accumulator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orc_executor_get_accumulator(
    executor: *const Executor,
    slot: c_int,
) -> c_int {
    match (slot as usize).wrapping_sub(Executor::FIRST_ACCUMULATOR) {
        // SAFETY: the caller's promise.
        at @ 0..4 => unsafe { (*executor).accumulators[at] },
        _ => -1,
    }
}

/// Sets `n` bytes to the low byte of `value`.
///
/// # Safety
/// They are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orc_memset(dest: *mut u8, value: c_int, n: c_int) {
    if n > 0 {
        // SAFETY: the caller's promise.
        unsafe { dest.write_bytes(value as u8, n as usize) };
    }
}
