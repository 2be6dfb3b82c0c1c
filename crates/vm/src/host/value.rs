//! A Haskell value as the host holds it.

use crate::{Handle, SharedArray};
use kikori_core::ConId;
use kikori_kernel::{Element, Scalar, Slice, Type};
use num_bigint::BigInt;

/// An argument or a result. Newtypes are transparent, and a vector of tuples is a tuple of arrays.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    /// A `Bool` or a machine number; a `Char` is a `u32`.
    Scalar(Scalar),
    /// A number from a host that does not know the type: it takes the one that is expected, as
    /// [`fitted`] allows, or is an `Integer`. The machine never gives one.
    Number(Scalar),
    /// An `Integer`.
    Integer(BigInt),
    /// A `String`.
    String(String),
    /// A vector.
    Array(SharedArray),
    /// A vector that the host lends. [`Vm::call`](crate::Vm::call) copies it only if the program
    /// keeps or returns it; anywhere else it is copied.
    Slice(Slice<'a>),
    /// A tuple, or `()`.
    Tuple(Vec<Value<'a>>),
    /// A list.
    List(Vec<Value<'a>>),
    /// A value of any other data type.
    Constructor(ConId, Vec<Value<'a>>),
    /// A value that stays in the machine: a function, an action, or one that was not read.
    Handle(Handle),
}

impl Value<'_> {
    /// `()`.
    pub const UNIT: Self = Value::Tuple(Vec::new());

    /// The Rust value of a scalar, if `T` is its type.
    pub fn get<T: Element>(&self) -> Option<T> {
        match self {
            Value::Scalar(scalar) => scalar.get(),
            _ => None,
        }
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Value::Scalar(scalar) => format!("a scalar of type {}", scalar.ty()),
            Value::Number(number) => number.to_string(),
            Value::Integer(_) => "an Integer".into(),
            Value::String(_) => "a string".into(),
            Value::Array(array) => format!("an array of {}", array.ty()),
            Value::Slice(slice) => format!("an array of {}", slice.ty()),
            Value::Tuple(parts) => format!("a tuple of {}", parts.len()),
            Value::List(_) => "a list".into(),
            Value::Constructor(_, fields) => format!("a constructor with {} fields", fields.len()),
            Value::Handle(_) => "a handle".into(),
        }
    }
}

/// A number at another type. An integer fits those whose range holds it, any number is rounded to a
/// float, and a `Bool` stays one.
#[inline]
pub fn fitted(number: Scalar, ty: Type) -> Option<Scalar> {
    let fits = match number.ty() {
        own if own == ty => return Some(number),
        Type::Bool => false,
        own if own.is_integer() && ty.is_integer() => {
            let (least, greatest) = ty.limits();
            (least..=greatest).contains(&number.to_i128())
        }
        _ => ty.is_float(),
    };
    fits.then(|| number.convert(ty))
}

impl<T: Element> From<T> for Value<'_> {
    fn from(scalar: T) -> Self {
        Value::Scalar(scalar.into())
    }
}

impl From<Handle> for Value<'_> {
    fn from(handle: Handle) -> Self {
        Value::Handle(handle)
    }
}
