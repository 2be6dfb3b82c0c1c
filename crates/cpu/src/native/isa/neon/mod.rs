//! 64-bit Arm's Advanced SIMD.
#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

mod encode;
mod native;
mod select;

pub use encode::encode;
pub use native::Native;

use crate::native::machine::allocate::Registers;
use crate::{InstructionSet, Options};
use kikori_kernel::{Binary, Denormals, Op, Primitive, Type, Unary};

/// Machine code: it takes the record, the first index, the end, and the results.
pub type Entry = unsafe extern "C" fn(*const u8, usize, usize, *mut u64) -> u64;

pub fn vector_bytes(_: InstructionSet) -> usize {
    16
}

/// `x0` keeps the record and `x15` the pool. `x16`, `x17` and `v31` are the encoder's. `v8` to `v15`
/// must be saved.
pub fn registers(_: InstructionSet) -> Registers {
    let vectors = (0..8).chain(16..31).chain(8..16).collect();
    Registers { classes: [(1..15).collect(), vectors, Vec::new()], arguments: [1, 2, 3] }
}

/// Whether [`super::Selection`] has a primitive. The legaliser expands the others.
pub fn supports(options: &Options, primitive: Primitive) -> bool {
    use Type::{Bool, F32, I64, U64};
    use {Binary::*, Unary::*};
    let Primitive { op, ty, operand, .. } = primitive;
    match op {
        Op::Unary(Neg | Abs | Not | Sqrt | Floor | Ceil | Trunc | Round | PopCount, _) => true,
        Op::Binary(Add | Sub | Mul | AddSat | SubSat | And | Or | Xor | Shl | Shr, ..) => true,
        Op::Unary(LeadingZeros, _) | Op::Binary(MulHigh | Average, ..) => ty.bytes() < 8,
        Op::Binary(Div, ..) => ty.is_float(),
        // They are selects, which do not flush.
        Op::Binary(Min | Max, ..) => ty.is_integer() || options.denormals == Denormals::Keep,
        Op::Convert(_) if ty != Bool && operand != Bool && ty.is_float() != operand.is_float() => {
            ty.bytes() >= 4 && operand.bytes() >= 4 && !matches!((operand, ty), (I64 | U64, F32))
        }
        Op::Saturate(_) => ty.bytes() < operand.bytes() && (operand.is_signed() || !ty.is_signed()),
        Op::Unary(..) | Op::Binary(..) | Op::Math(..) | Op::Math2(..) => false,
        _ => true,
    }
}

/// Makes new code visible to instruction fetches.
pub fn publish(code: &[u8]) {
    dynasmrt::cache_control::synchronize_icache(code);
    dynasmrt::cache_control::prepare_for_execution(code);
}
