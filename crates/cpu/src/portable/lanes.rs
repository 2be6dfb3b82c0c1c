//! A precompiled loop for each operation at each type, which Rust's compiler vectorises.
#![allow(unsafe_code)]

use kikori_kernel::{Binary, Compare, Op, Type, Unary};
use std::slice;

/// Computes a number of lanes at the first address from those at the others.
///
/// # Safety
/// Each address that the operation uses is aligned, and has that many lanes of its type. The output
/// overlaps no operand.
pub type Lanes = unsafe fn(*mut u8, [*const u8; 3], usize);

/// The [`Lanes`] of a closure of one to three lanes.
macro_rules! lanes {
    (|$($operand:ident: $ty:ty),*| -> $result:ty { $body:expr }) => {{
        #[inline(never)]
        fn each(output: &mut [$result], $($operand: &[$ty]),*) {
            $(let $operand = &$operand[..output.len()];)*
            for (lane, result) in output.iter_mut().enumerate() {
                $(let $operand = $operand[lane];)*
                *result = $body;
            }
        }
        Some((|output, [$($operand,)* ..], count| {
            // SAFETY: the contract of `Lanes`.
            unsafe { each(slice::from_raw_parts_mut(output.cast(), count), $(slice::from_raw_parts($operand.cast(), count)),*) }
        }) as Lanes)
    }};
}

/// Evaluates an expression with an alias for the Rust type of the lanes, or gives `None`.
macro_rules! at {
    (integer $ty:expr, $alias:ident => $body:expr) => {
        at!($ty, $alias => $body, Bool u8, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64)
    };
    (float $ty:expr, $alias:ident => $body:expr) => {
        at!($ty, $alias => $body, F32 f32, F64 f64)
    };
    (any $ty:expr, $alias:ident => $body:expr) => {
        if $ty.is_float() { at!(float $ty, $alias => $body) } else { at!(integer $ty, $alias => $body) }
    };
    (size $ty:expr, $alias:ident => $body:expr) => {
        at!($ty.unsigned(), $alias => $body, U8 u8, U16 u16, U32 u32, U64 u64)
    };
    ($ty:expr, $alias:ident => $body:expr, $($variant:ident $rust:ty),*) => {
        match $ty {
            $(Type::$variant => {
                type $alias = $rust;
                $body
            })*
            _ => None,
        }
    };
}

/// The loop for an operation, unless it is so rare that the reference evaluator will do.
/// A `Bool` lane is a byte, 0 or 1.
#[allow(clippy::unnecessary_fallible_conversions, reason = "one line serves every pair of types")]
pub fn select(op: Op, ty: Type, operand: Type) -> Option<Lanes> {
    match op {
        Op::Unary(op, _) => unary(op, ty),
        Op::Binary(op, ..) if ty.is_float() => float_binary(op, ty),
        Op::Binary(op, ..) => integer_binary(op, ty),
        Op::Compare(op, ..) => at!(any operand, T => match op {
            Compare::Eq => lanes!(|a: T, b: T| -> u8 { (a == b).into() }),
            Compare::Ne => lanes!(|a: T, b: T| -> u8 { (a != b).into() }),
            Compare::Lt => lanes!(|a: T, b: T| -> u8 { (a < b).into() }),
            Compare::Le => lanes!(|a: T, b: T| -> u8 { (a <= b).into() }),
        }),
        Op::Fma(..) => at!(float ty, T => lanes!(|a: T, b: T, c: T| -> T { a.mul_add(b, c) })),
        Op::Select(..) | Op::SelectRare(..) => {
            at!(size ty, T => lanes!(|condition: u8, a: T, b: T| -> T { if condition == 0 { b } else { a } }))
        }
        Op::Convert(_) if ty == Type::Bool => {
            at!(any operand, T => lanes!(|a: T| -> u8 { (a != T::default()).into() }))
        }
        Op::Convert(_) => {
            at!(any operand, From => at!(any ty, T => lanes!(|a: From| -> T { a as T })))
        }
        Op::Saturate(_) => {
            at!(integer operand, From => at!(integer ty, T => lanes!(|a: From| -> T {
                T::try_from(a).unwrap_or(if a > 0 { T::MAX } else { T::MIN })
            })))
        }
        Op::Bitcast(_) => at!(size ty, T => lanes!(|a: T| -> T { a })),
        Op::Const(_) | Op::Math(..) | Op::Math2(..) => None,
    }
}

/// The loop that makes zeros of denormals, if the type is a float.
pub fn flush(ty: Type) -> Option<Lanes> {
    at!(float ty, T => lanes!(|a: T| -> T { if a.is_subnormal() { T::copysign(0.0, a) } else { a } }))
}

fn unary(op: Unary, ty: Type) -> Option<Lanes> {
    match op {
        Unary::Not if ty == Type::Bool => lanes!(|a: u8| -> u8 { a ^ 1 }),
        Unary::Not => at!(size ty, T => lanes!(|a: T| -> T { !a })),
        Unary::Neg if ty.is_integer() => {
            at!(size ty, T => lanes!(|a: T| -> T { a.wrapping_neg() }))
        }
        Unary::Abs if ty.is_integer() => {
            at!(integer ty, T => lanes!(|a: T| -> T { a.abs_diff(0) as T }))
        }
        Unary::PopCount => at!(size ty, T => lanes!(|a: T| -> T { a.count_ones() as T })),
        Unary::LeadingZeros => at!(size ty, T => lanes!(|a: T| -> T { a.leading_zeros() as T })),
        Unary::Neg => at!(float ty, T => lanes!(|a: T| -> T { -a })),
        Unary::Abs => at!(float ty, T => lanes!(|a: T| -> T { a.abs() })),
        Unary::Sqrt => at!(float ty, T => lanes!(|a: T| -> T { a.sqrt() })),
        Unary::Floor => at!(float ty, T => lanes!(|a: T| -> T { a.floor() })),
        Unary::Ceil => at!(float ty, T => lanes!(|a: T| -> T { a.ceil() })),
        Unary::Trunc => at!(float ty, T => lanes!(|a: T| -> T { a.trunc() })),
        Unary::Round => at!(float ty, T => lanes!(|a: T| -> T { a.round_ties_even() })),
    }
}

fn float_binary(op: Binary, ty: Type) -> Option<Lanes> {
    at!(float ty, T => match op {
        Binary::Add => lanes!(|a: T, b: T| -> T { a + b }),
        Binary::Sub => lanes!(|a: T, b: T| -> T { a - b }),
        Binary::Mul => lanes!(|a: T, b: T| -> T { a * b }),
        Binary::Div => lanes!(|a: T, b: T| -> T { a / b }),
        Binary::Min => lanes!(|a: T, b: T| -> T { if a < b { a } else { b } }),
        Binary::Max => lanes!(|a: T, b: T| -> T { if a > b { a } else { b } }),
        _ => None,
    })
}

fn integer_binary(op: Binary, ty: Type) -> Option<Lanes> {
    at!(integer ty, T => match op {
        Binary::Add => lanes!(|a: T, b: T| -> T { a.wrapping_add(b) }),
        Binary::Sub => lanes!(|a: T, b: T| -> T { a.wrapping_sub(b) }),
        Binary::Mul => lanes!(|a: T, b: T| -> T { a.wrapping_mul(b) }),
        Binary::MulHigh if T::BITS <= 16 => lanes!(|a: T, b: T| -> T {
            (a as i32).wrapping_mul(b as i32).unbounded_shr(T::BITS) as T
        }),
        Binary::MulHigh => lanes!(|a: T, b: T| -> T { (i128::from(a).wrapping_mul(b.into()) >> T::BITS) as T }),
        Binary::AddSat => lanes!(|a: T, b: T| -> T { a.saturating_add(b) }),
        Binary::SubSat => lanes!(|a: T, b: T| -> T { a.saturating_sub(b) }),
        Binary::Average => lanes!(|a: T, b: T| -> T { (a | b).wrapping_sub((a ^ b) >> 1) }),
        Binary::Min => lanes!(|a: T, b: T| -> T { a.min(b) }),
        Binary::Max => lanes!(|a: T, b: T| -> T { a.max(b) }),
        Binary::And => lanes!(|a: T, b: T| -> T { a & b }),
        Binary::Or => lanes!(|a: T, b: T| -> T { a | b }),
        Binary::Xor => lanes!(|a: T, b: T| -> T { a ^ b }),
        Binary::Shl => lanes!(|a: T, b: T| -> T { a.unbounded_shl((b as u64).min(64) as u32) }),
        Binary::Shr => lanes!(|a: T, b: T| -> T { a.unbounded_shr((b as u64).min(64) as u32) }),
        Binary::Div | Binary::Rem | Binary::DivFloor | Binary::Mod => None,
    })
}
