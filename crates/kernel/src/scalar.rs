//! The types of lanes, and single values of them.

use serde::{Deserialize, Serialize};

/// The type of one lane. In memory a `Bool` is one byte, and any byte but 0 is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Type {
    /// The size of an array element.
    pub const fn bytes(self) -> usize {
        match self {
            Type::Bool | Type::I8 | Type::U8 => 1,
            Type::I16 | Type::U16 => 2,
            Type::I32 | Type::U32 | Type::F32 => 4,
            Type::I64 | Type::U64 | Type::F64 => 8,
        }
    }

    /// Whether this is `F32` or `F64`.
    pub const fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether this is a signed integer type.
    pub const fn is_signed(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// Whether this is an integer type, signed or not.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Type::Bool)
    }
}

/// One value of a [`Type`]. Equality is of bits, so NaN equals itself and the zeros differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scalar {
    ty: Type,
    /// Zero above the type's width; 0 or 1 for `Bool`.
    bits: u64,
}

impl Scalar {
    /// The value whose representation is the low bits of `bits`.
    #[inline]
    pub const fn from_bits(ty: Type, bits: u64) -> Self {
        let bits = bits & (u64::MAX >> (64 - 8 * ty.bytes()));
        Self { ty, bits: if matches!(ty, Type::Bool) { (bits != 0) as u64 } else { bits } }
    }

    /// Its type.
    #[inline]
    pub const fn ty(self) -> Type {
        self.ty
    }

    /// Its representation, zero above the type's width.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.bits
    }
}
