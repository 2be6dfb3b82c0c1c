//! The processor's rounding, trapping and flushing modes, which belong to a thread.
#![allow(unsafe_code)]

use kikori_kernel::{Binary, Denormals, Kernel, Node, Op, Unary};

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// MXCSR with every exception masked, rounding to nearest.
    pub const IEEE: u64 = 0x1f80;
    /// Its flush-to-zero and denormals-are-zero bits.
    pub const FLUSH: u64 = 0x8040;
    /// Its bits that are modes, not sticky flags.
    pub const MODES: u64 = 0xffc0;

    #[inline]
    pub fn read() -> u64 {
        let mut bits = 0_u32;
        // SAFETY: this writes only `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits.into()
    }

    #[inline]
    pub fn write(bits: u64) {
        // SAFETY: no reserved bit is set, and `FloatMode` restores the register.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// FPCR with no traps, rounding to nearest.
    pub const IEEE: u64 = 0;
    /// Its flush-to-zero bit.
    pub const FLUSH: u64 = 1 << 24;
    pub const MODES: u64 = u64::MAX;

    #[inline]
    pub fn read() -> u64 {
        let bits;
        // SAFETY: this writes only `bits`.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub fn write(bits: u64) {
        // SAFETY: no reserved bit is set, and `FloatMode` restores the register.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub const IEEE: u64 = 0;
    pub const FLUSH: u64 = 0;
    pub const MODES: u64 = 0;

    pub fn read() -> u64 {
        IEEE
    }

    pub fn write(_: u64) {}
}

/// Whether the mode matters to a kernel. The legaliser may divide integers, and count their bits, in floats.
pub fn is_affected(kernel: &Kernel) -> bool {
    use Binary::{Div, DivFloor, Mod, Rem};
    kernel.instructions.iter().any(|instruction| {
        let in_floats = matches!(
            instruction.node,
            Node::Op(
                Op::Binary(Div | Rem | DivFloor | Mod, ..) | Op::Unary(Unary::LeadingZeros, _)
            )
        );
        instruction.ty.is_float() || in_floats
    })
}

/// Keeps this thread in a mode until it is dropped.
pub struct FloatMode {
    /// What to restore, if anything was changed.
    previous: Option<u64>,
}

impl FloatMode {
    /// Enters a mode. `None` leaves the thread as it is.
    #[inline]
    pub fn enter(denormals: Option<Denormals>) -> Self {
        let previous = denormals.and_then(|denormals| {
            let flush = if denormals == Denormals::Flush { register::FLUSH } else { 0 };
            let (previous, wanted) = (register::read(), register::IEEE | flush);
            (previous & register::MODES != wanted).then(|| {
                register::write(previous & !register::MODES | wanted);
                previous
            })
        });
        Self { previous }
    }
}

impl Drop for FloatMode {
    #[inline]
    fn drop(&mut self) {
        if let Some(previous) = self.previous {
            register::write(previous);
        }
    }
}
