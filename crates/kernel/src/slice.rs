//! Views of arrays whose element type is known only at run time.
#![allow(unsafe_code)]

use crate::{Element, Scalar, Type};
use std::{fmt, marker::PhantomData, ops::Range, slice};

/// Borrowed elements of one [`Type`], at any alignment.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    ty: Type,
    start: *const u8,
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

/// Mutably borrowed elements of one [`Type`], at any alignment.
///
/// Whoever writes a `Bool` through [`SliceMut::as_mut_ptr`] must write 0 or 1.
pub struct SliceMut<'a> {
    ty: Type,
    start: *mut u8,
    len: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: this is a shared borrow of plain numbers.
unsafe impl Send for Slice<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Slice<'_> {}
// SAFETY: this is an exclusive borrow of plain numbers.
unsafe impl Send for SliceMut<'_> {}
// SAFETY: nothing is written through a shared reference.
unsafe impl Sync for SliceMut<'_> {}

impl<'a> Slice<'a> {
    /// Views a Rust slice.
    #[inline]
    pub fn new<T: Element>(elements: &'a [T]) -> Self {
        let (start, len) = (elements.as_ptr().cast(), elements.len());
        Self { ty: T::TYPE, start, len, borrow: PhantomData }
    }

    /// Views bytes in the machine's order, if they are a whole number of elements.
    pub fn from_bytes(ty: Type, bytes: &'a [u8]) -> Option<Self> {
        let (start, len) = (bytes.as_ptr(), bytes.len() / ty.bytes());
        (len * ty.bytes() == bytes.len()).then_some(Self { ty, start, len, borrow: PhantomData })
    }

    /// Views foreign memory.
    ///
    /// # Safety
    /// `start` is not null, and leads to `len` initialised elements that nothing changes during `'a`.
    #[inline]
    pub unsafe fn from_raw_parts(ty: Type, start: *const u8, len: usize) -> Self {
        Self { ty, start, len, borrow: PhantomData }
    }

    /// The type of the elements.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address of the first element.
    #[inline]
    pub fn as_ptr(&self) -> *const u8 {
        self.start
    }

    /// The bytes, in the machine's order.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        // SAFETY: every constructor is given this many bytes, borrowed for `'a`.
        unsafe { slice::from_raw_parts(self.start, self.len * self.ty.bytes()) }
    }

    /// The Rust slice, if the type is `T`'s, the start is aligned, and each `Bool` is 0 or 1.
    #[inline]
    pub fn typed<T: Element>(&self) -> Option<&'a [T]> {
        let start = self.start.cast::<T>();
        let valid = self.ty == T::TYPE
            && start.is_aligned()
            && (T::TYPE != Type::Bool || self.bytes().iter().all(|&byte| byte <= 1));
        // SAFETY: the bytes were just found to be aligned values of `T`.
        valid.then(|| unsafe { slice::from_raw_parts(start, self.len) })
    }

    /// An element, unless the index is past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Scalar> {
        (index < self.len).then(|| {
            let rest = &self.bytes()[index * self.ty.bytes()..];
            let bits = match self.ty.bytes() {
                1 => rest[0].into(),
                2 => u16::from_ne_bytes(first(rest)).into(),
                4 => u32::from_ne_bytes(first(rest)).into(),
                _ => u64::from_ne_bytes(first(rest)),
            };
            Scalar::from_bits(self.ty, bits)
        })
    }

    /// The elements, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Scalar> + use<'a> {
        let elements = *self;
        (0..self.len).filter_map(move |index| elements.get(index))
    }

    /// Some of the elements. Panics if the range is not within them.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Slice<'a> {
        assert!(range.start <= range.end && range.end <= self.len, "range outside the array");
        let start = self.start.wrapping_add(range.start * self.ty.bytes());
        Slice { start, len: range.len(), ..*self }
    }
}

#[inline]
fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("a whole element")
}

impl<'a> SliceMut<'a> {
    /// Views a Rust slice.
    #[inline]
    pub fn new<T: Element>(elements: &'a mut [T]) -> Self {
        let (start, len) = (elements.as_mut_ptr().cast(), elements.len());
        Self { ty: T::TYPE, start, len, borrow: PhantomData }
    }

    /// Views bytes in the machine's order, if they are a whole number of elements.
    pub fn from_bytes(ty: Type, bytes: &'a mut [u8]) -> Option<Self> {
        let len = Slice::from_bytes(ty, bytes)?.len;
        Some(Self { ty, start: bytes.as_mut_ptr(), len, borrow: PhantomData })
    }

    /// Views foreign memory.
    ///
    /// # Safety
    /// `start` is not null, and leads to `len` writable elements that nothing else uses during
    /// `'a`. None is read before it is initialised.
    #[inline]
    pub unsafe fn from_raw_parts(ty: Type, start: *mut u8, len: usize) -> Self {
        Self { ty, start, len, borrow: PhantomData }
    }

    /// The type of the elements.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address of the first element.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.start
    }

    /// The same elements, to read.
    #[inline]
    pub fn as_slice(&self) -> Slice<'_> {
        Slice { ty: self.ty, start: self.start, len: self.len, borrow: PhantomData }
    }

    /// The same elements, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> SliceMut<'_> {
        SliceMut { ..*self }
    }

    /// Some of the elements. Panics if the range is not within them.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> SliceMut<'a> {
        let part = self.as_slice().slice(range);
        SliceMut { start: part.start.cast_mut(), len: part.len, ..self }
    }

    /// The elements before an index, and the rest. Panics if it is past the length.
    #[inline]
    pub fn split_at(self, index: usize) -> (SliceMut<'a>, SliceMut<'a>) {
        (SliceMut { ..self }.slice(0..index), SliceMut { ..self }.slice(index..self.len))
    }

    /// The Rust slice, on the conditions of [`Slice::typed`].
    #[inline]
    pub fn typed<T: Element>(self) -> Option<&'a mut [T]> {
        self.as_slice().typed::<T>()?;
        // SAFETY: the bytes were just found to be aligned values of `T`, and `self` is given up.
        Some(unsafe { slice::from_raw_parts_mut(self.start.cast(), self.len) })
    }

    /// The bytes in the machine's order, except of `Bool`s, which not every byte may replace.
    pub fn into_bytes(self) -> Option<&'a mut [u8]> {
        let len = self.len * self.ty.bytes();
        // SAFETY: the bytes are borrowed for `'a`, and any value of them is a number.
        (self.ty != Type::Bool).then(|| unsafe { slice::from_raw_parts_mut(self.start, len) })
    }

    /// Replaces an element. Panics if the index is past the end, or the type is another.
    #[inline]
    pub fn set(&mut self, index: usize, value: Scalar) {
        assert!(index < self.len && value.ty() == self.ty, "no such element");
        let (place, bits) = (self.start.wrapping_add(index * self.ty.bytes()), value.bits());
        // SAFETY: the element is within the borrow, and a `Bool` scalar is 0 or 1.
        unsafe {
            match self.ty.bytes() {
                1 => place.write(bits as u8),
                2 => place.cast::<u16>().write_unaligned(bits as u16),
                4 => place.cast::<u32>().write_unaligned(bits as u32),
                _ => place.cast::<u64>().write_unaligned(bits),
            }
        }
    }

    /// Replaces every element. Panics unless the source has the same type and length.
    pub fn copy_from(&mut self, source: Slice) {
        assert!(source.ty == self.ty && source.len == self.len, "the arrays differ in shape");
        if self.ty == Type::Bool {
            source.iter().enumerate().for_each(|(index, value)| self.set(index, value));
        } else {
            // SAFETY: the sizes are equal, and an exclusive borrow overlaps no other.
            unsafe { self.start.copy_from_nonoverlapping(source.start, source.bytes().len()) }
        }
    }
}

impl<'a, T: Element> From<&'a [T]> for Slice<'a> {
    fn from(elements: &'a [T]) -> Self {
        Self::new(elements)
    }
}

impl<'a, T: Element> From<&'a mut [T]> for SliceMut<'a> {
    fn from(elements: &'a mut [T]) -> Self {
        Self::new(elements)
    }
}

/// Equality is that of [`Scalar`]s: of bits.
impl PartialEq for Slice<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Slice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for SliceMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
