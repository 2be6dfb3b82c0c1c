//! The values that C and Haskell exchange, as C lays them out.

use crate::{buffer::Buffer, error::Result, pointer};
use kikori::{Scalar, Slice};
use std::{
    any::Any,
    ffi::{CStr, c_char, c_void},
};

/// The type of a scalar or of an array's elements. Haskell's `Int` is I64, and a `Bool` is a byte.
#[repr(C)]
#[derive(Clone, Copy)]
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

impl From<Type> for kikori::Type {
    #[inline]
    fn from(ty: Type) -> Self {
        kikori::Type::ALL[ty as usize]
    }
}

impl From<kikori::Type> for Type {
    fn from(ty: kikori::Type) -> Self {
        use Type::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64][ty as usize]
    }
}

/// Elements in memory, at any alignment.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Elements {
    pub element: Type,
    /// It is written to only when it is a result of a call.
    pub data: *mut c_void,
    /// In elements.
    pub length: usize,
}

/// UTF-8. What kikori gives also ends in a zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Characters {
    pub data: *const c_char,
    /// In bytes.
    pub length: usize,
}

/// The parts of a tuple or of a list.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Items {
    pub items: *const Value,
    pub count: usize,
}

/// A constructor of a data type, with its fields.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Constructor {
    pub name: *const c_char,
    pub items: *const Value,
    pub count: usize,
}

/// An argument or a result. It owns nothing. All zeros is `()`.
///
/// A number that you give takes the type that is expected, if it fits: an integer any type whose
/// range holds it, a real either float type. Those from `tuple` to `handle` are for native
/// procedures alone.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Value {
    /// A tuple, or `()`.
    Tuple(Items),
    /// A list.
    List(Items),
    /// A `String`.
    Text(Characters),
    /// A value of any other data type.
    Data(Constructor),
    /// A function or an action. It lasts until the native procedure returns.
    Handle(u64),
    /// A `Bool`.
    Boolean(bool),
    /// Any integer but a `Word64`, or a `Char`.
    Integer(i64),
    /// A `Word64`.
    Natural(u64),
    /// A `Double`, or a `Float` exactly.
    Real(f64),
    /// A vector.
    Array(Elements),
    /// A vector, as the argument of a job.
    Buffer(*const Buffer),
}

impl Elements {
    /// # Safety
    /// `data` is null, or leads to that many elements during `'a`.
    #[inline]
    pub(crate) unsafe fn slice<'a>(self) -> Result<Slice<'a>> {
        let ty = kikori::Type::from(self.element);
        let start = pointer::start(self.data.cast::<u8>(), self.length, ty.bytes(), "data")?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Slice::from_raw_parts(ty, start, self.length) })
    }
}

impl Value {
    #[inline]
    pub(crate) fn number(&self) -> Option<Scalar> {
        match *self {
            Value::Boolean(it) => Some(it.into()),
            Value::Integer(it) => Some(it.into()),
            Value::Natural(it) => Some(it.into()),
            Value::Real(it) => Some(it.into()),
            _ => None,
        }
    }
}

impl From<Scalar> for Value {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        match scalar.ty() {
            kikori::Type::Bool => Value::Boolean(scalar.bits() != 0),
            kikori::Type::U64 => Value::Natural(scalar.bits()),
            ty if ty.is_float() => Value::Real(scalar.to_f64()),
            _ => Value::Integer(scalar.to_i64()),
        }
    }
}

impl From<Slice<'_>> for Value {
    fn from(slice: Slice) -> Self {
        kikori_array(slice.ty().into(), slice.as_ptr().cast(), slice.len())
    }
}

/// The memory behind some values.
#[derive(Default)]
pub struct Storage(Vec<Box<dyn Any>>);

impl Storage {
    /// Keeps the owner of memory that stays where it is when the owner moves.
    pub(crate) fn keep(&mut self, owner: impl Any) {
        self.0.push(Box::new(owner));
    }

    pub(crate) fn items<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.keep(items);
        first
    }

    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        self.items(pointer::terminated(text)).cast()
    }
}

/// Frees the arrays that `kikori_call_allocating` gave.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_storage_free(storage: Option<Box<Storage>>) {
    crate::error::discard(storage);
}

/// A `Bool`.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_boolean(truth: bool) -> Value {
    Value::Boolean(truth)
}

/// A whole number.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_integer(number: i64) -> Value {
    Value::Integer(number)
}

/// A whole number that may be 2^63 or more.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_natural(number: u64) -> Value {
    Value::Natural(number)
}

/// A `Float` or a `Double`.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_real(number: f64) -> Value {
    Value::Real(number)
}

/// A vector of `length` elements in your memory.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_array(element: Type, data: *const c_void, length: usize) -> Value {
    Value::Array(Elements { element, data: data.cast_mut(), length })
}

/// A buffer, as the argument of a job.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_in_buffer(buffer: *const Buffer) -> Value {
    Value::Buffer(buffer)
}

/// A `String`, from UTF-8 that ends in a zero. Null is the empty string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_text(text: *const c_char) -> Value {
    // SAFETY: the contract.
    let length = unsafe { pointer::bytes(text, "text") }.map_or(0, CStr::count_bytes);
    Value::Text(Characters { data: text, length })
}

/// A tuple; with no items, `()`.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_tuple(items: *const Value, count: usize) -> Value {
    Value::Tuple(Items { items, count })
}

/// A list.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_list(items: *const Value, count: usize) -> Value {
    Value::List(Items { items, count })
}

/// A constructor, such as "Just", with its fields.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_data(name: *const c_char, items: *const Value, count: usize) -> Value {
    Value::Data(Constructor { name, items, count })
}
