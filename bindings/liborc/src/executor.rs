//! The structure in which C callers pass their arguments.

use crate::Code;
use std::ffi::c_void;
use std::mem::offset_of;

/// A function that runs a program: machine code behind a [`Code`], or a backup written in C.
pub type Entry = unsafe extern "C" fn(*mut Executor);

/// liborc's `OrcExecutor`. Arrays and parameters are found by their slots in bytecode.
///
/// Callers leave the fields that they do not use uninitialised, so this crate makes no reference
/// to one: it reads single fields through the pointer.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Executor {
    /// Null in calls from wrappers.
    pub program: *mut c_void,
    /// The length of a row.
    pub n: i32,
    counters: [i32; 3],
    /// The dests and the sources; also the code, at [`Executor::CODE`].
    pub arrays: [*mut u8; 64],
    /// The parameters; also each array's stride in bytes, and `m` at [`Executor::ROWS`].
    pub params: [i32; 64],
    /// The results, from the slot [`Executor::FIRST_ACCUMULATOR`] on.
    pub accumulators: [i32; 4],
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Executor>() == 808 && offset_of!(Executor, params) == 536);

impl Executor {
    /// Where `params` has the number of rows.
    pub const ROWS: usize = 12;
    /// Where `arrays` has the address of the [`Code`].
    pub const CODE: usize = 13;
    /// The slot of `accumulators[0]`.
    pub const FIRST_ACCUMULATOR: usize = 12;
    /// How far past a 64-bit parameter's low half `params` has its high half.
    pub const HIGH_HALF: usize = 8;

    /// An executor for this code, with every argument zero.
    pub fn new(code: *const Code) -> Self {
        let mut arrays = [std::ptr::null_mut(); 64];
        arrays[Self::CODE] = code.cast_mut().cast();
        let program = std::ptr::null_mut();
        Self { program, n: 0, counters: [0; 3], arrays, params: [0; 64], accumulators: [0; 4] }
    }

    pub(crate) fn array_offset(slot: usize) -> u32 {
        (offset_of!(Self, arrays) + slot * size_of::<*mut u8>()) as u32
    }

    pub(crate) fn parameter_offset(slot: usize) -> u32 {
        (offset_of!(Self, params) + slot * size_of::<i32>()) as u32
    }

    /// Room for one of sixteen 64-bit values, in a part of `arrays` that no slot reaches.
    pub(crate) fn spare_offset(position: usize) -> u32 {
        Self::array_offset(32) + (position * size_of::<u64>()) as u32
    }
}
