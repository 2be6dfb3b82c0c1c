//! One translation of a kernel: to machine code, or for the portable back end.
#![allow(unsafe_code)]

use crate::portable::Program;
use crate::{Fault, InstructionSet, Layout, Options};
use kikori_kernel::Kernel;
use std::ops::Range;

pub enum Engine {
    Portable(Program),
}

impl Engine {
    pub fn new(kernel: &Kernel, options: &Options, layout: &Layout) -> Self {
        Self::Portable(Program::new(kernel, options.denormals, layout))
    }

    pub fn instruction_set(&self) -> InstructionSet {
        InstructionSet::Portable
    }

    /// Runs a range that is not empty, in the thread's float mode.
    ///
    /// # Safety
    /// As for [`crate::Routine::call_range`].
    #[inline]
    pub unsafe fn run(
        &self,
        record: *const u8,
        range: Range<usize>,
        results: *mut u64,
    ) -> Result<(), Fault> {
        match self {
            // SAFETY: the caller's promise.
            Self::Portable(program) => unsafe { program.run(record, range, results) },
        }
    }
}
