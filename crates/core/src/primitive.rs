//! The operations that the library cannot write in Haskell.
//!
//! The library names one as `foreign import prim "Binary.Add" primAdd :: a -> a -> a`, and that
//! declaration gives its type. Below, `a` and `b` stand for scalar types (`Bool`, `Char` and the
//! machine numbers), which are known at every use; `x` and `y` stand for any type. `Io x` is short
//! for `World -> Done x`. A primitive evaluates its arguments, left to right, but for those of type
//! `x` or `y`.

mod compute;
mod name;
mod properties;

pub use compute::Number;
pub use name::UnknownPrimitive;

use kikori_kernel::{Binary, Compare, Math, Math2, Unary};
use serde::{Deserialize, Serialize};

/// An operation that the library cannot write in Haskell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Primitive {
    /// `a -> a`
    Unary(Unary),
    /// `a -> a -> a`
    Binary(Binary),
    /// `a -> a -> Bool`
    Compare(Compare),
    /// `a -> a -> a -> a`, as [`kikori_kernel::Op::Fma`].
    Fma,
    /// `a -> a`
    Math(Math),
    /// `a -> a -> a`
    Math2(Math2),
    /// `forall a b. a -> b`, as [`kikori_kernel::Op::Convert`].
    Convert,
    /// `forall a b. a -> b`, as [`kikori_kernel::Op::Bitcast`].
    Bitcast,
    /// See [`IntegerOp`].
    Integer(IntegerOp),
    /// See [`TextOp`].
    Text(TextOp),
    /// See [`ArrayOp`].
    Array(ArrayOp),
    /// See [`Effect`].
    Effect(Effect),
    /// `x -> Int`: evaluates a value of a data type, and gives its constructor's tag.
    Tag,
    /// `forall x y. x -> y`: the same value. Vectors of tuples use it to be tuples of vectors.
    Coerce,
    /// `String -> x`: ends the program with this message.
    Raise,
    /// `x -> Bool`: whether a value reaches weak head normal form with a bounded effort and no
    /// error. If not, it can still be evaluated later.
    Speculate,
}

/// Operations on `Integer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IntegerOp {
    /// `Integer -> Integer -> Integer`, for `Add`, `Sub`, `Mul`, `Div`, `Rem`, `DivFloor`, `Mod`,
    /// `And`, `Or`, `Xor`, `Shl` and `Shr`. A zero divisor is treated as in a kernel.
    Binary(Binary),
    /// `Integer -> Integer -> Bool`
    Compare(Compare),
    /// `Integer -> Integer -> Integer`
    Gcd,
    /// `Integer -> Int`: the number of bits in the magnitude.
    BitLength,
    /// `a -> Integer`. A float is truncated.
    FromScalar,
    /// `Integer -> a`. Integers wrap, and floats round to nearest.
    ToScalar,
    /// `Integer -> Integer -> a`: the float nearest to the quotient.
    RatioToFloat,
}

/// Operations on characters, and from numbers to text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextOp {
    /// `Int -> String -> String`: puts decimal digits, after a sign if negative, before a lazy string.
    ShowInt,
    /// `Integer -> String -> String`, likewise.
    ShowInteger,
    /// `a -> String`: the shortest digits that identify a finite float, in the form `1.25e-3` or `1e0`.
    FloatDigits,
    /// `Char -> Int`: the position of its Unicode category in `GeneralCategory`.
    Category,
    /// `Char -> Char`
    ToUpper,
    /// `Char -> Char`
    ToLower,
}

/// Operations on `Array a`, a run of scalars. An array is written only before it is first read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ArrayOp {
    /// `Array a -> Int`
    Length,
    /// `Array a -> Int -> a`. Outside the array it is an error that shows the index and length.
    Index,
    /// As `Index`, where the library promises that the position is inside: a kernel omits the check.
    Peek,
    /// `Int -> Int -> Array a -> Array a`: start and length, with no copy; checked likewise.
    Slice,
    /// `Int -> Io (Array a)`, filled with zeros.
    New,
    /// `Array a -> Int -> a -> Io ()`, checked likewise.
    Write,
    /// `Array a -> Array a -> Io ()`: copies the second over the first, which is as long.
    Copy,
    /// `Int -> x`: ends the program, since a vector would have more elements than this limit.
    TooLong,
}

/// Input, output and mutation. A handle is an `Int`: 0, 1 and 2 are the standard streams.
/// Text is UTF-8, and a failure of the system ends the program with its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effect {
    /// `World`, to start an action from pure code.
    World,
    /// `x -> Io (IORef x)`
    NewRef,
    /// `IORef x -> Io x`
    ReadRef,
    /// `IORef x -> x -> Io ()`
    WriteRef,
    /// `IORef x -> IORef x -> Bool`
    SameRef,
    /// `String -> Int -> Io Int`: a path, and the position of a mode in `IOMode`.
    Open,
    /// `Int -> Io ()`
    Close,
    /// `Int -> String -> Io ()`: writes a lazy string as it is produced.
    Write,
    /// `Int -> Io ()`
    Flush,
    /// `Int -> Int -> Io ()`: a handle, and 0 for no buffering, 1 for lines, 2 for blocks.
    SetBuffering,
    /// `Int -> Int -> Io String`: at most so many characters, ending at the first newline, which
    /// is kept. It is empty only at the end of the input.
    Read,
    /// `Int -> Io Bool`
    AtEnd,
    /// `Io [String]`: the program's name, then its arguments.
    Arguments,
    /// `String -> Io [String]`: an environment variable's value, or nothing.
    Variable,
    /// `Io Int`: the processor time used, in nanoseconds.
    CpuTime,
    /// `Int -> Io x`
    Exit,
}
