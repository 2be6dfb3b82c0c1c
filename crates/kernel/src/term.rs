//! Values of a kernel under construction, with operators, so that expansions read as formulas.

use crate::rewrite::Rewriter;
use crate::{Binary, Compare, Op, Range, Scalar, Type, Unary, Value};
use std::ops;

/// A value that a [`Rewriter`] has made.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    /// What made it.
    pub rewriter: &'a Rewriter<'a>,
    /// Its place in the new kernel.
    pub value: Value,
    pub(crate) ty: Type,
}

/// A term, or a number that takes the type of the term beside it.
pub trait IntoTerm<'a>: Copy {
    /// The term that it stands for.
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> IntoTerm<'a> for Term<'a> {
    fn beside(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> IntoTerm<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.rewriter.constant(Scalar::from_f64(other.ty, self))
    }
}

macro_rules! whole_numbers {
    ($($rust:ty),*) => {$(
        impl<'a> IntoTerm<'a> for $rust {
            fn beside(self, other: Term<'a>) -> Term<'a> {
                other.rewriter.constant(Scalar::from_i128(other.ty, self.into()))
            }
        }
    )*};
}

whole_numbers!(i32, u32, u64, i128);

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

#[allow(missing_docs, reason = "most methods make the operation that they are named for")]
impl<'a> Term<'a> {
    pub fn ty(self) -> Type {
        self.ty
    }

    pub fn range(self) -> Range {
        self.rewriter.range(self.value)
    }

    pub fn is_uniform(self) -> bool {
        self.rewriter.is_uniform(self.value)
    }

    pub(crate) fn is_index(self) -> bool {
        self.rewriter.is_index(self.value)
    }

    pub fn definition(self) -> Option<Op<Term<'a>>> {
        self.rewriter.definition(self.value)
    }

    /// The operands, if this is the result of `op`.
    pub fn operands_of(self, op: Binary) -> Option<(Term<'a>, Term<'a>)> {
        match self.definition()? {
            Op::Binary(found, a, b) if found == op => Some((a, b)),
            _ => None,
        }
    }

    pub fn constant(self) -> Option<Scalar> {
        let Op::Const(scalar) = self.definition()? else { return None };
        Some(scalar)
    }

    /// The number, if this is a constant integer or `Bool`.
    pub fn integer(self) -> Option<i128> {
        self.constant().filter(|_| !self.ty.is_float()).map(Scalar::to_i128)
    }

    /// The number, if this is a constant float.
    pub fn float(self) -> Option<f64> {
        self.constant().filter(|_| self.ty.is_float()).map(Scalar::to_f64)
    }

    /// A number as a constant of this term's type.
    pub fn like(self, number: impl IntoTerm<'a>) -> Term<'a> {
        number.beside(self)
    }

    pub fn unary(self, op: Unary) -> Term<'a> {
        self.rewriter.op(self.ty, Op::Unary(op, self))
    }

    pub fn binary(self, op: Binary, other: impl IntoTerm<'a>) -> Term<'a> {
        self.rewriter.op(self.ty, Op::Binary(op, self, other.beside(self)))
    }

    pub fn compare(self, op: Compare, other: impl IntoTerm<'a>) -> Term<'a> {
        self.rewriter.op(Type::Bool, Op::Compare(op, self, other.beside(self)))
    }

    pub fn abs(self) -> Term<'a> {
        self.unary(Unary::Abs)
    }

    /// A NaN on either side gives `other`.
    pub fn min(self, other: impl IntoTerm<'a>) -> Term<'a> {
        self.binary(Binary::Min, other)
    }

    /// A NaN on either side gives `other`.
    pub fn max(self, other: impl IntoTerm<'a>) -> Term<'a> {
        self.binary(Binary::Max, other)
    }

    pub fn equals(self, other: impl IntoTerm<'a>) -> Term<'a> {
        self.compare(Compare::Eq, other)
    }

    pub fn differs(self, other: impl IntoTerm<'a>) -> Term<'a> {
        self.compare(Compare::Ne, other)
    }

    pub fn below(self, other: impl IntoTerm<'a>) -> Term<'a> {
        self.compare(Compare::Lt, other)
    }

    pub fn above(self, other: impl IntoTerm<'a>) -> Term<'a> {
        other.beside(self).below(self)
    }

    pub fn at_least(self, other: impl IntoTerm<'a>) -> Term<'a> {
        other.beside(self).compare(Compare::Le, self)
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl IntoTerm<'a>, addend: impl IntoTerm<'a>) -> Term<'a> {
        self.rewriter.op(self.ty, Op::Fma(self, factor.beside(self), addend.beside(self)))
    }

    /// `if self { a } else { b }`.
    pub fn select(self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        self.rewriter.op(a.ty, Op::Select(self, a, b))
    }

    /// This value, but `other` where a condition holds.
    pub fn unless(self, condition: Term<'a>, other: impl IntoTerm<'a>) -> Term<'a> {
        condition.select(other.beside(self), self)
    }

    /// This value, but `rare` where a condition holds, which it seldom does.
    pub fn unless_rarely(self, condition: Term<'a>, rare: impl FnOnce() -> Term<'a>) -> Term<'a> {
        if condition.integer() == Some(0) {
            return self;
        }
        self.rewriter.op(self.ty, Op::SelectRare(condition, rare(), self))
    }

    pub fn convert(self, ty: Type) -> Term<'a> {
        if ty == self.ty { self } else { self.rewriter.op(ty, Op::Convert(self)) }
    }

    pub fn saturate(self, ty: Type) -> Term<'a> {
        self.rewriter.op(ty, Op::Saturate(self))
    }

    pub fn bitcast(self, ty: Type) -> Term<'a> {
        match self.definition() {
            Some(Op::Bitcast(source)) => source.bitcast(ty),
            _ => self.rewriter.op(ty, Op::Bitcast(self)),
        }
    }

    /// The representation, as an unsigned integer.
    pub fn bits(self) -> Term<'a> {
        self.bitcast(self.ty.unsigned())
    }

    /// The sign bit alone, in its place.
    pub fn sign_bit(self) -> Term<'a> {
        self.bits() & (1_u64 << (self.ty.bits() - 1))
    }

    /// This float, negated where the given sign bit is set.
    pub fn flip_sign(self, sign_bit: Term<'a>) -> Term<'a> {
        (self.bits() ^ sign_bit).bitcast(self.ty)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'a, T: IntoTerm<'a>> ops::$name<T> for Term<'a> {
            type Output = Term<'a>;

            fn $method(self, other: T) -> Term<'a> {
                self.binary(Binary::$op, other)
            }
        }

        impl<'a> ops::$name<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                other.like(self).binary(Binary::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr,
}

impl<'a> ops::Neg for Term<'a> {
    type Output = Term<'a>;

    fn neg(self) -> Term<'a> {
        self.unary(Unary::Neg)
    }
}

impl<'a> ops::Not for Term<'a> {
    type Output = Term<'a>;

    fn not(self) -> Term<'a> {
        self.unary(Unary::Not)
    }
}
