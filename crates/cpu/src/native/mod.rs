//! Machine code for the processor that this runs on.
//!
//! [`lower`] turns a kernel into instructions, which an instruction set of [`isa`] selects.
//! [`machine`] orders them and gives them registers, and [`isa`] encodes them.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod debugger;
mod isa;
mod lower;
mod machine;

use crate::engine::Variant;
use crate::{Fault, Layout, Options};
use kikori_kernel::Kernel;
use lower::{FAULT_BITS, Job};
use machine::Assembly;
use memmap2::{Mmap, MmapOptions};
use std::ops::Range;

/// A kernel's code, in pages that were made executable when they stopped being writable.
pub struct MachineCode {
    entry: isa::Entry,
    #[cfg(target_os = "linux")]
    _symbol: debugger::Symbol,
    _pages: Mmap,
}

fn assemble(
    kernel: &Kernel,
    options: &Options,
    layout: &Layout,
    variant: Variant,
    listing: bool,
) -> Option<Assembly> {
    let (set, kernel) = (
        options.instruction_set,
        &kernel.legalise(|primitive| isa::supports(options, primitive)).ok()?,
    );
    let ranges = &kernel.ranges(&variant.assumptions(options.denormals));
    let (streaming, rows) = (variant.streams(), matches!(variant, Variant::Rows { .. }));
    let short = variant != Variant::Long;
    let code = lower::lower(Job { kernel, ranges, layout, set, streaming, short, rows });
    machine::assemble(code, options, listing)
        .filter(|_| kernel.faults.len() < (1 << FAULT_BITS) - 1)
}

/// The text of the code that [`MachineCode::new`] makes.
pub fn listing(kernel: &Kernel, options: &Options, layout: &Layout) -> Option<String> {
    assemble(kernel, options, layout, Variant::Usual, true)?.listing
}

impl MachineCode {
    /// Translates an optimised kernel, unless it is enormous or executable memory is refused.
    pub fn new(
        kernel: &Kernel,
        options: &Options,
        layout: &Layout,
        variant: Variant,
    ) -> Option<Self> {
        let Assembly { bytes, entry, .. } = assemble(kernel, options, layout, variant, false)?;
        let mut pages = MmapOptions::new().len(bytes.len()).populate().map_anon().ok()?;
        pages.copy_from_slice(&bytes);
        let pages = pages.make_exec().ok()?;
        let code = &pages[entry..];
        isa::publish(code);
        Some(Self {
            // SAFETY: the code is a function of this type, and is kept as long as the pointer.
            entry: unsafe { std::mem::transmute::<*const u8, isa::Entry>(code.as_ptr()) },
            #[cfg(target_os = "linux")]
            _symbol: debugger::Symbol::new(&kernel.name, code),
            _pages: pages,
        })
    }

    /// # Safety
    /// As for [`crate::engine::Engine::run`].
    #[inline]
    pub unsafe fn run(
        &self,
        record: *const u8,
        range: Range<usize>,
        results: *mut u64,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        match unsafe { (self.entry)(record, range.start, range.end, results) } as usize {
            0 => Ok(()),
            status => {
                Err(Fault { index: status >> FAULT_BITS, fault: status % (1 << FAULT_BITS) - 1 })
            }
        }
    }
}
