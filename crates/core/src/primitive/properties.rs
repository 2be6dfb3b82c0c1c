//! What the optimiser and the machine may assume of each primitive.

use super::{ArrayOp, Effect, IntegerOp, Primitive, TextOp};
use kikori_kernel::Binary;

impl Primitive {
    /// One letter for each value argument: `s` if it is evaluated, `l` if it stays lazy, and `w`
    /// for the `World` of an action.
    const fn signature(self) -> &'static [u8] {
        use {ArrayOp as A, Effect as E, IntegerOp as I, Primitive as P, TextOp as T};
        match self {
            P::Unary(_) | P::Math(_) | P::Convert | P::Bitcast | P::Tag | P::Raise => b"s",
            P::Binary(_) | P::Compare(_) | P::Math2(_) => b"ss",
            P::Coerce | P::Speculate => b"l",
            P::Integer(I::Binary(_) | I::Compare(_) | I::Gcd | I::RatioToFloat) => b"ss",
            P::Integer(I::BitLength | I::FromScalar | I::ToScalar) => b"s",
            P::Text(T::ShowInt | T::ShowInteger) => b"sl",
            P::Text(T::FloatDigits | T::Category | T::ToUpper | T::ToLower) => b"s",
            P::Array(A::Length | A::TooLong) => b"s",
            P::Array(A::Index | A::Peek) | P::Effect(E::SameRef) => b"ss",
            P::Fma | P::Array(A::Slice) => b"sss",
            P::Array(A::Write) => b"sssw",
            P::Effect(E::World) => b"",
            P::Effect(E::Arguments | E::CpuTime) => b"w",
            P::Effect(E::NewRef) => b"lw",
            P::Effect(E::WriteRef) => b"slw",
            P::Array(A::New)
            | P::Effect(E::ReadRef | E::Close | E::Flush | E::AtEnd | E::Variable | E::Exit) => {
                b"sw"
            }
            P::Array(A::Copy) | P::Effect(E::Open | E::Write | E::SetBuffering | E::Read) => b"ssw",
        }
    }

    /// The number of value arguments, the `World` of an action included.
    pub const fn arity(self) -> usize {
        self.signature().len()
    }

    /// Whether a saturated call starts by evaluating this argument to weak head normal form.
    pub fn evaluates(self, argument: usize) -> bool {
        self.signature().get(argument) == Some(&b's')
    }

    /// Whether its last argument is the `World`, so that a call is never shared, moved or dropped.
    pub fn is_action(self) -> bool {
        self.signature().last() == Some(&b'w')
    }

    /// Whether every saturated call ends the program with an error.
    pub fn fails(self) -> bool {
        matches!(self, Primitive::Raise | Primitive::Array(ArrayOp::TooLong))
    }

    /// Whether a saturated call on evaluated arguments has no effect and always gives a value.
    /// `Coerce` and `Speculate` are not total: they run an argument that the caller left lazy.
    pub fn is_total(self) -> bool {
        !self.is_action()
            && !self.fails()
            && !matches!(
                self,
                Primitive::Coerce
                    | Primitive::Speculate
                    | Primitive::Integer(IntegerOp::Binary(Binary::Shl))
                    | Primitive::Array(ArrayOp::Index | ArrayOp::Peek | ArrayOp::Slice)
            )
    }

    /// Whether it is total and takes a few instructions, so that a call on evaluated arguments is
    /// better made at once than suspended.
    pub fn is_cheap(self) -> bool {
        self.is_total()
            && !matches!(
                self,
                Primitive::Math(_)
                    | Primitive::Math2(_)
                    | Primitive::Text(_)
                    | Primitive::Integer(
                        IntegerOp::Binary(_) | IntegerOp::Gcd | IntegerOp::RatioToFloat
                    )
            )
    }
}
