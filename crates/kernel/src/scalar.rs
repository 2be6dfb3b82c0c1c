//! The types of lanes, and single values of them.

use crate::Element;
use serde::{Deserialize, Serialize};
use std::fmt;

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
    /// Every type.
    pub const ALL: &[Type] = {
        use Type::*;
        &[Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
    };

    /// The integer type of a size in bytes, if there is one.
    pub const fn integer(signed: bool, bytes: usize) -> Option<Type> {
        Some(match (signed, bytes) {
            (true, 1) => Type::I8,
            (true, 2) => Type::I16,
            (true, 4) => Type::I32,
            (true, 8) => Type::I64,
            (false, 1) => Type::U8,
            (false, 2) => Type::U16,
            (false, 4) => Type::U32,
            (false, 8) => Type::U64,
            _ => return None,
        })
    }

    /// The integer type of the same size, signed or not.
    pub const fn with_sign(self, signed: bool) -> Type {
        Type::integer(signed, self.bytes()).expect("every type has an integer's size")
    }

    /// The signed integer type of the same size.
    pub const fn signed(self) -> Type {
        self.with_sign(true)
    }

    /// The unsigned integer type of the same size.
    pub const fn unsigned(self) -> Type {
        self.with_sign(false)
    }

    /// The name that Rust has for it, such as `u8`.
    pub const fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"][self as usize]
    }

    /// The type with a [`Type::name`].
    pub fn from_name(name: &str) -> Option<Type> {
        Type::ALL.iter().copied().find(|ty| ty.name() == name)
    }

    /// The least and the greatest value of an integer type or `Bool`.
    #[inline]
    pub const fn limits(self) -> (i128, i128) {
        match self {
            Type::Bool => (0, 1),
            _ if self.is_signed() => (-1 << (self.bits() - 1), (1 << (self.bits() - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// The size of an array element, in bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    /// The size of an array element.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Type::Bool | Type::I8 | Type::U8 => 1,
            Type::I16 | Type::U16 => 2,
            Type::I32 | Type::U32 | Type::F32 => 4,
            Type::I64 | Type::U64 | Type::F64 => 8,
        }
    }

    /// Whether this is `F32` or `F64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether this is a signed integer type.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// Whether this is an integer type, signed or not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Type::Bool)
    }
}

/// One value of a [`Type`]. Equality is of bits, so NaN equals itself and the zeros differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

    /// Zero, or false.
    #[inline]
    pub const fn zero(ty: Type) -> Self {
        Self { ty, bits: 0 }
    }

    /// A whole number as any type: wrapped to an integer type, rounded to a float.
    #[inline]
    pub fn from_i128(ty: Type, number: i128) -> Self {
        match ty {
            Type::Bool => (number != 0).into(),
            Type::F32 => (number as f32).into(),
            Type::F64 => (number as f64).into(),
            _ => Self::from_bits(ty, number as u64),
        }
    }

    /// A float as any type, by the rules of [`Op::Convert`](crate::Op::Convert).
    #[inline]
    pub fn from_f64(ty: Type, number: f64) -> Self {
        match ty {
            Type::Bool => (number != 0.0).into(),
            Type::F32 => (number as f32).into(),
            Type::F64 => number.into(),
            Type::U64 => (number as u64).into(),
            _ => Self::saturating(ty, (number as i64).into()),
        }
    }

    /// The value of an integer type that is nearest to a number.
    #[inline]
    pub fn saturating(ty: Type, number: i128) -> Self {
        let (least, greatest) = ty.limits();
        Self::from_bits(ty, number.clamp(least, greatest) as u64)
    }

    /// The exact value of an integer or `Bool`. A float is truncated.
    #[inline]
    pub fn to_i128(self) -> i128 {
        if self.ty.is_signed() {
            let spare = 64 - self.ty.bits();
            (((self.bits << spare) as i64) >> spare).into()
        } else if self.ty.is_float() {
            self.to_f64() as i128
        } else {
            self.bits.into()
        }
    }

    /// The low 64 bits of [`Scalar::to_i128`].
    #[inline]
    pub fn to_i64(self) -> i64 {
        self.to_i128() as i64
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.ty {
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            Type::F64 => f64::from_bits(self.bits),
            Type::U64 => self.bits as f64,
            _ => self.to_i64() as f64,
        }
    }

    /// The Rust value, if `T` is its type.
    #[inline]
    pub fn get<T: Element>(self) -> Option<T> {
        (self.ty == T::TYPE).then(|| T::from_representation(self.bits))
    }

    /// Changes type by the rules of [`Op::Convert`](crate::Op::Convert).
    #[inline]
    pub fn convert(self, ty: Type) -> Self {
        if self.ty.is_float() {
            Self::from_f64(ty, self.to_f64())
        } else {
            Self::from_i128(ty, self.to_i128())
        }
    }

    /// Whether this is a float that is not a number.
    pub fn is_nan(self) -> bool {
        self.ty.is_float() && self.to_f64().is_nan()
    }

    /// Whether the two have the same bits, or are NaNs of one type: what back ends must agree on.
    pub fn agrees_with(self, other: Scalar) -> bool {
        self == other || (self.ty == other.ty && self.is_nan() && other.is_nan())
    }

    /// The same value, but that a denormal float becomes the zero of its sign.
    pub fn flushed(self) -> Self {
        let exponent = match self.ty {
            Type::F32 => f32::INFINITY.to_bits().into(),
            Type::F64 => f64::INFINITY.to_bits(),
            _ => return self,
        };
        let sign = 1 << (self.ty.bits() - 1);
        if self.bits & exponent == 0 { Self { bits: self.bits & sign, ..self } } else { self }
    }
}

impl<T: Element> From<T> for Scalar {
    #[inline]
    fn from(value: T) -> Self {
        Self::from_bits(T::TYPE, value.representation())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The number alone; for a float, the shortest text that reads back as it.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ty {
            Type::Bool => (self.bits != 0).fmt(f),
            Type::F32 => fmt::Debug::fmt(&f32::from_bits(self.bits as u32), f),
            Type::F64 => fmt::Debug::fmt(&f64::from_bits(self.bits), f),
            _ => self.to_i128().fmt(f),
        }
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}_{}", self.ty)
    }
}
