//! One translation of a kernel: to machine code, or for the portable back end.
#![allow(unsafe_code)]

use crate::native::MachineCode;
use crate::portable::Program;
use crate::{Fault, InstructionSet, Layout, Options};
use kikori_kernel::{Assumptions, Denormals, Kernel};
use std::ops::Range;

/// The calls that a translation is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// Indices and positions are below [`Variant::SHORT`], so they and their neighbours fit in 32 bits.
    Usual,
    /// Likewise, but the arrays are larger than the cache.
    Streaming,
    /// Any index, and streaming.
    Long,
    /// Short rows with no scan. Machine code takes the address of a [`crate::Rows`] for the results'.
    Rows { streaming: bool },
}

impl Variant {
    pub const SHORT: usize = 1 << 30;

    pub fn streams(self) -> bool {
        !matches!(self, Self::Usual | Self::Rows { streaming: false })
    }

    pub fn assumptions(self, denormals: Denormals) -> Assumptions {
        let any = Assumptions { denormals, ..Assumptions::default() };
        if self == Self::Long { any } else { Assumptions { max_length: Self::SHORT as u64, ..any } }
    }

    /// The kernel that is translated.
    pub fn prepare(self, kernel: &Kernel, denormals: Denormals) -> Kernel {
        kernel.optimise(&self.assumptions(denormals))
    }
}

pub enum Engine {
    Native(MachineCode),
    Portable(Box<Program>),
}

impl Engine {
    /// Translates a kernel that [`Variant::prepare`] has given.
    pub fn new(kernel: &Kernel, options: &Options, layout: &Layout, variant: Variant) -> Self {
        let wanted = options.instruction_set != InstructionSet::Portable;
        let native = wanted.then(|| MachineCode::new(kernel, options, layout, variant)).flatten();
        native.map_or_else(
            || Self::Portable(Box::new(Program::new(kernel, options.denormals, layout))),
            Self::Native,
        )
    }

    /// Runs a range that is not empty, in the thread's float mode. Scans start from the states that
    /// are among the results.
    ///
    /// # Safety
    /// As for [`crate::Routine::call_range`]; and the range suits the variant.
    #[inline]
    pub unsafe fn run(
        &self,
        record: *const u8,
        range: Range<usize>,
        results: *mut u64,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Native(code) => code.run(record, range, results),
                Self::Portable(program) => program.run(record, range, results),
            }
        }
    }
}
