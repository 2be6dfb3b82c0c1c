//! What goes into a call, and what comes out.
#![allow(unsafe_code)]

use kikori_kernel::{Array, Element, Scalar, Slice, SliceMut, Type};
use std::ops::Range;

/// One argument of a call.
#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// A number.
    Scalar(Scalar),
    /// An array that is only read.
    Array(Slice<'a>),
    /// The array at this position among the call's outputs, as it is before the call.
    Output(usize),
}

impl From<Scalar> for Argument<'_> {
    fn from(scalar: Scalar) -> Self {
        Argument::Scalar(scalar)
    }
}

/// Lets plain numbers be given as some kind of argument.
macro_rules! from_numbers {
    ($argument:ident) => {
        $crate::argument::from_numbers!($argument: bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);
    };
    ($argument:ident: $($number:ty)*) => {$(
        impl From<$number> for $argument<'_> {
            fn from(number: $number) -> Self {
                $argument::Scalar(number.into())
            }
        }
    )*};
}

pub(crate) use from_numbers;

from_numbers!(Argument);

impl<'a, T: Element> From<&'a [T]> for Argument<'a> {
    fn from(elements: &'a [T]) -> Self {
        Argument::Array(elements.into())
    }
}

impl<'a> From<Slice<'a>> for Argument<'a> {
    fn from(elements: Slice<'a>) -> Self {
        Argument::Array(elements)
    }
}

/// One result of [`Executable::call`](crate::Executable::call).
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Returned {
    Scalar(Scalar),
    Array(Array),
}

impl Returned {
    /// The elements, if this is an array of `T`.
    pub fn elements<T: Element>(&self) -> Option<&[T]> {
        if let Returned::Array(array) = self { array.typed() } else { None }
    }

    /// The number, if this is a scalar of type `T`.
    pub fn scalar<T: Element>(&self) -> Option<T> {
        if let Returned::Scalar(scalar) = self { scalar.get() } else { None }
    }
}

/// An array of a host that has only pointers. It may have any alignment.
#[derive(Clone, Copy, Debug)]
pub struct RawArray {
    /// The type of the elements.
    pub ty: Type,
    /// The first element. It may be null if there are none.
    pub start: *mut u8,
    /// The number of elements.
    pub len: usize,
}

/// One argument of [`Workspace::call_raw`](crate::Workspace::call_raw).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum RawArgument {
    Scalar(Scalar),
    Array(RawArray),
}

impl RawArray {
    #[inline]
    pub(crate) fn overlaps(self, other: RawArray) -> bool {
        let (a, b) = (self.addresses(), other.addresses());
        a.start.max(b.start) < a.end.min(b.end)
    }

    #[inline]
    fn addresses(self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.len * self.ty.bytes()
    }

    #[inline]
    fn non_null(self) -> *mut u8 {
        if self.len == 0 { std::ptr::dangling_mut() } else { self.start }
    }

    /// # Safety
    /// The elements can be read, and nothing changes them, during `'a`.
    #[inline]
    pub(crate) unsafe fn view<'a>(self) -> Slice<'a> {
        // SAFETY: the caller's promise.
        unsafe { Slice::from_raw_parts(self.ty, self.non_null(), self.len) }
    }

    /// # Safety
    /// The elements can be written, and nothing else uses them, during `'a`.
    #[inline]
    pub(crate) unsafe fn view_mut<'a>(self) -> SliceMut<'a> {
        // SAFETY: the caller's promise.
        unsafe { SliceMut::from_raw_parts(self.ty, self.non_null(), self.len) }
    }
}

impl From<Slice<'_>> for RawArray {
    #[inline]
    fn from(elements: Slice) -> Self {
        Self { ty: elements.ty(), start: elements.as_ptr().cast_mut(), len: elements.len() }
    }
}

impl From<SliceMut<'_>> for RawArray {
    #[inline]
    fn from(mut elements: SliceMut) -> Self {
        Self { ty: elements.ty(), start: elements.as_mut_ptr(), len: elements.len() }
    }
}
