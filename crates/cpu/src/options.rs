//! What a kernel is compiled for.

use kikori_kernel::{Denormals, KernelError};
use std::fmt;

/// A kind of code that kernels become. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstructionSet {
    /// No machine code: precompiled loops, one for each operation, run over blocks of elements.
    Portable,
    /// x86-64 with AVX2 and FMA.
    Avx2,
    /// x86-64 with AVX-512 F, BW, CD, DQ, VL and VBMI: Ice Lake, Zen 4 and later.
    Avx512,
    /// 64-bit Arm.
    Neon,
}

impl InstructionSet {
    /// Those that this processor runs, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable]
            .into_iter()
            .filter(|set| set.is_available())
    }

    /// The fastest that this processor runs.
    pub fn detect() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// Whether this processor runs it.
    pub fn is_available(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        use std::is_x86_feature_detected as has;
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => has!("avx2") && has!("fma"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                has!("avx512vbmi2") && has!("avx512cd") && has!("avx512dq") && has!("avx512vl")
            }
            _ => self == Self::Neon && cfg!(target_arch = "aarch64"),
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            Self::Neon => "NEON",
        })
    }
}

/// How to compile. The default is the fastest instruction set, with IEEE 754's denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// Where executable memory is refused, [`InstructionSet::Portable`] stands in for any other.
    pub instruction_set: InstructionSet,
    /// A call sets this mode on every thread that it uses, and restores the one that it found.
    pub denormals: Denormals,
    /// For tests: leaves the allocator so few registers that nearly every kernel spills.
    pub scarce_registers: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            instruction_set: InstructionSet::detect(),
            denormals: Denormals::Keep,
            scarce_registers: false,
        }
    }
}

/// Why a kernel was not compiled.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum CompileError {
    #[error("the kernel is malformed: {0}")]
    Kernel(#[from] KernelError),
    #[error("this processor cannot run {0} code")]
    Unavailable(InstructionSet),
    #[error("the layout differs from the kernel in its number of parameters or arrays")]
    Layout,
}
