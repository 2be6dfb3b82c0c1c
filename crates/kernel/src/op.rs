//! The pure, total operations that kernels and the scalar code of plans share.

use crate::{Scalar, Type};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// The result of an instruction in a kernel, or a scalar register in a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(pub u32);

impl Value {
    /// Its position, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An operation on lanes. Operands have the result's type unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op<V = Value> {
    /// A constant.
    Const(Scalar),
    /// See [`Unary`].
    Unary(Unary, V),
    /// See [`Binary`].
    Binary(Binary, V, V),
    /// Compares two values of one type, giving `Bool`.
    Compare(Compare, V, V),
    /// `a * b + c` on floats, rounded once.
    Fma(V, V, V),
    /// The second operand where the first, a `Bool`, holds; otherwise the third.
    Select(V, V, V),
    /// [`Op::Select`] with a condition that seldom holds. Where it holds in no lane, a back end may
    /// skip the values that only the second operand needs: see [`Item::Rare`](crate::Item::Rare).
    SelectRare(V, V, V),
    /// Changes type as Rust's `as` does: integers wrap; float to integer truncates, saturates and
    /// takes NaN to 0; the rest round to nearest. `Bool` is 0 or 1, and to `Bool` is `!= 0`.
    Convert(V),
    /// Changes integer type, clamping to the new range.
    Saturate(V),
    /// The same bits as another type of the same size. Neither is `Bool`.
    Bitcast(V),
    /// An elementary function of a float. No primitive: it is expanded into the operations above.
    Math(Math, V),
    /// Likewise, of two floats.
    Math2(Math2, V, V),
}

/// Primitives of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
pub enum Unary {
    /// Integers wrap; floats flip the sign bit.
    Neg,
    /// Integers wrap; floats clear the sign bit.
    Abs,
    /// Bitwise on integers, logical on `Bool`.
    Not,
    /// IEEE 754's square root.
    Sqrt,
    /// Rounds a float down to a whole number.
    Floor,
    /// Rounds a float up to a whole number.
    Ceil,
    /// Rounds a float towards zero to a whole number.
    Trunc,
    /// Rounds a float to the nearest whole number, ties to even.
    Round,
    /// The number of set bits.
    PopCount,
    /// The number of clear bits above the highest set one.
    LeadingZeros,
}

/// Primitives of two operands. Integers wrap, and floats follow IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`. Integers truncate, and a zero divisor gives 0.
    Div,
    /// The integer `a - a / b * b`, so that a zero divisor gives `a`.
    Rem,
    /// The integer quotient rounded down; a zero divisor gives 0.
    DivFloor,
    /// The integer `a - DivFloor(a, b) * b`.
    Mod,
    /// The high half of the double-width integer product.
    MulHigh,
    /// The integer sum, clamped.
    AddSat,
    /// The integer difference, clamped.
    SubSat,
    /// The integer `(a + b + 1) >> 1`, without overflow.
    Average,
    /// `if a < b { a } else { b }`: a tie or a NaN gives `b`.
    Min,
    /// `if a > b { a } else { b }`: a tie or a NaN gives `b`.
    Max,
    /// On integers and `Bool`.
    And,
    /// On integers and `Bool`.
    Or,
    /// On integers and `Bool`.
    Xor,
    /// Shifts left by `b`, read as unsigned. The width or more gives 0.
    Shl,
    /// Shifts right by `b`, read as unsigned, filling with the sign of a signed type.
    Shr,
}

/// Comparisons. With a NaN only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[allow(missing_docs)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
}

/// Elementary functions of one argument, as C99 defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[allow(missing_docs)]
pub enum Math {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
}

/// Elementary functions of two arguments, as C99 defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[allow(missing_docs)]
pub enum Math2 {
    Pow,
    Atan2,
    Hypot,
    Fmod,
}

impl<V> Op<V> {
    /// The same operation on other operands, visited left to right.
    #[inline]
    pub fn map_operands<W>(self, mut f: impl FnMut(V) -> W) -> Op<W> {
        match self {
            Op::Const(scalar) => Op::Const(scalar),
            Op::Unary(op, a) => Op::Unary(op, f(a)),
            Op::Binary(op, a, b) => Op::Binary(op, f(a), f(b)),
            Op::Compare(op, a, b) => Op::Compare(op, f(a), f(b)),
            Op::Fma(a, b, c) => Op::Fma(f(a), f(b), f(c)),
            Op::Select(a, b, c) => Op::Select(f(a), f(b), f(c)),
            Op::SelectRare(a, b, c) => Op::SelectRare(f(a), f(b), f(c)),
            Op::Convert(a) => Op::Convert(f(a)),
            Op::Saturate(a) => Op::Saturate(f(a)),
            Op::Bitcast(a) => Op::Bitcast(f(a)),
            Op::Math(function, a) => Op::Math(function, f(a)),
            Op::Math2(function, a, b) => Op::Math2(function, f(a), f(b)),
        }
    }

    /// Visits the operands, left to right.
    #[inline]
    pub fn for_each_operand(self, f: impl FnMut(V)) {
        self.map_operands(f);
    }
}

macro_rules! list_all {
    ($($name:ident)*) => {$(
        impl $name {
            /// Every one of them.
            pub const ALL: &[$name] = <$name>::VARIANTS;
        }
    )*};
}

list_all!(Unary Binary Compare Math Math2);

impl Unary {
    /// Whether the operation is defined on a type.
    pub const fn accepts(self, ty: Type) -> bool {
        match self {
            Unary::Neg | Unary::Abs => !matches!(ty, Type::Bool),
            Unary::Not => !ty.is_float(),
            Unary::Sqrt | Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round => ty.is_float(),
            Unary::PopCount | Unary::LeadingZeros => ty.is_integer(),
        }
    }
}

impl Binary {
    /// Whether the operation is defined on a type.
    pub const fn accepts(self, ty: Type) -> bool {
        use Binary::*;
        match self {
            Add | Sub | Mul | Div | Min | Max => !matches!(ty, Type::Bool),
            And | Or | Xor => !ty.is_float(),
            _ => ty.is_integer(),
        }
    }

    /// Whether swapping the operands keeps the result, NaN payloads aside.
    pub const fn commutes(self, ty: Type) -> bool {
        use Binary::*;
        match self {
            Add | Mul | MulHigh | AddSat | Average | And | Or | Xor => true,
            Min | Max => !ty.is_float(),
            _ => false,
        }
    }
}
