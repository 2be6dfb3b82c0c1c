//! AVX2 and AVX-512.

mod encode;
mod fuse;
mod native;
mod permute;
mod select;
mod table;

pub use encode::encode;
pub use native::Native;

use crate::native::machine::allocate::Registers;
use crate::{InstructionSet, Options};
use kikori_kernel::{Binary, Op, Primitive, Type, Unary};

/// Machine code: it takes the record, the first index, the end, and the results.
pub type Entry = unsafe extern "sysv64" fn(*const u8, usize, usize, *mut u64) -> u64;

pub fn vector_bytes(set: InstructionSet) -> usize {
    if set == InstructionSet::Avx512 { 64 } else { 32 }
}

/// `rdi` keeps the record, `rbp` and `rsp` the frame. `k0` cannot mask an instruction.
pub fn registers(set: InstructionSet) -> Registers {
    let vectors = if set == InstructionSet::Avx512 { 32 } else { 16 };
    Registers {
        classes: [
            vec![6, 2, 1, 0, 8, 9, 10, 11, 3, 12, 13, 14, 15],
            (0..vectors).collect(),
            (1..8).collect(),
        ],
        arguments: [6, 2, 1],
    }
}

/// Whether [`super::Selection`] has a primitive. The legaliser expands the others.
pub fn supports(options: &Options, primitive: Primitive) -> bool {
    use Type::{Bool, F32, F64, I16, I32, I64, U32, U64};
    use {Binary::*, Unary::*};
    let Primitive { op, ty, operand, .. } = primitive;
    let (wide, size) = (options.instruction_set == InstructionSet::Avx512, ty.bytes());
    match op {
        Op::Unary(Neg | Not | Sqrt | Floor | Ceil | Trunc | Round, _) => true,
        Op::Unary(LeadingZeros, _) => wide && size >= 4,
        Op::Unary(Abs, _) => wide || ty != I64,
        Op::Binary(op, ..) => match op {
            Add | Sub | Mul | Min | Max | And | Or | Xor => true,
            Div => ty.is_float(),
            MulHigh => size == 2 || size == 4,
            AddSat | SubSat => size <= 2,
            Average => size <= 2 && !ty.is_signed(),
            Shr if ty == I64 && !wide => false,
            Shl | Shr => primitive.constant.is_some() || size >= if wide { 2 } else { 4 },
            _ => false,
        },
        Op::Convert(_) if ty != Bool && operand != Bool && ty.is_float() != operand.is_float() => {
            match (operand, ty) {
                (I32, _) | (_, I32) => true,
                (U32 | I64 | U64, _) | (F32, U32) | (F32 | F64, I64 | U64) => wide,
                _ => false,
            }
        }
        Op::Saturate(_) => matches!(operand, I16 | I32) && size < operand.bytes(),
        Op::Unary(..) | Op::Math(..) | Op::Math2(..) => false,
        _ => true,
    }
}

/// Makes new code visible to instruction fetches, as on x86 it is already.
pub fn publish(_: &[u8]) {}
