//! Owned arrays whose element type is known only at run time.
#![allow(unsafe_code)]

use crate::{Element, Scalar, Slice, SliceMut, Type};
use std::alloc::{self, Layout};
use std::{fmt, ptr::NonNull};

/// There is no memory for an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not enough memory for {len} elements of type {ty}")]
#[allow(missing_docs)]
pub struct OutOfMemory {
    pub ty: Type,
    pub len: usize,
}

/// Elements of one [`Type`], aligned to [`Array::ALIGNMENT`].
pub struct Array {
    ty: Type,
    len: usize,
    allocation: NonNull<u8>,
}

// SAFETY: an array owns its plain numbers.
unsafe impl Send for Array {}
// SAFETY: nothing is written through a shared reference.
unsafe impl Sync for Array {}

impl Array {
    /// A cache line, and the widest vector.
    pub const ALIGNMENT: usize = 64;

    /// An array of zeros.
    pub fn zeroed(ty: Type, len: usize) -> Result<Self, OutOfMemory> {
        Self::allocate(ty, len, alloc::alloc_zeroed)
    }

    /// An array for a kernel to fill.
    ///
    /// # Safety
    /// No element is read before it is written.
    pub unsafe fn uninitialised(ty: Type, len: usize) -> Result<Self, OutOfMemory> {
        Self::allocate(ty, len, alloc::alloc)
    }

    /// A copy of borrowed elements.
    pub fn copy_of(elements: Slice) -> Result<Self, OutOfMemory> {
        let mut array = Self::allocate(elements.ty(), elements.len(), alloc::alloc)?;
        array.as_mut_slice().copy_from(elements);
        Ok(array)
    }

    /// An array of a function's values at each index. Panics if one has another type.
    pub fn from_fn(
        ty: Type,
        len: usize,
        mut element: impl FnMut(usize) -> Scalar,
    ) -> Result<Self, OutOfMemory> {
        let mut array = Self::allocate(ty, len, alloc::alloc)?;
        let mut elements = array.as_mut_slice();
        (0..len).for_each(|index| elements.set(index, element(index)));
        Ok(array)
    }

    fn allocate(
        ty: Type,
        len: usize,
        allocator: unsafe fn(Layout) -> *mut u8,
    ) -> Result<Self, OutOfMemory> {
        // SAFETY: the layout is never empty.
        let allocate = |layout| NonNull::new(unsafe { allocator(layout) });
        let allocation = Self::layout(ty, len).and_then(allocate).ok_or(OutOfMemory { ty, len })?;
        Ok(Self { ty, len, allocation })
    }

    /// Asks for slack, not alignment: then the system hands out large zeroed arrays untouched.
    fn layout(ty: Type, len: usize) -> Option<Layout> {
        Layout::array::<u8>(len.checked_mul(ty.bytes())?.checked_add(Self::ALIGNMENT)?).ok()
    }

    #[inline]
    fn start(&self) -> *mut u8 {
        self.allocation.as_ptr().map_addr(|address| address.next_multiple_of(Self::ALIGNMENT))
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

    /// The elements, to read.
    #[inline]
    pub fn as_slice(&self) -> Slice<'_> {
        // SAFETY: the allocation holds `len` elements after the slack.
        unsafe { Slice::from_raw_parts(self.ty, self.start(), self.len) }
    }

    /// The elements, to write.
    #[inline]
    pub fn as_mut_slice(&mut self) -> SliceMut<'_> {
        // SAFETY: as for `as_slice`, and `self` is borrowed exclusively.
        unsafe { SliceMut::from_raw_parts(self.ty, self.start(), self.len) }
    }

    /// The Rust slice, if the type is `T`'s.
    pub fn typed<T: Element>(&self) -> Option<&[T]> {
        self.as_slice().typed()
    }

    /// The mutable Rust slice, if the type is `T`'s.
    pub fn typed_mut<T: Element>(&mut self) -> Option<&mut [T]> {
        self.as_mut_slice().typed()
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        let layout = Self::layout(self.ty, self.len).expect("it was allocated");
        // SAFETY: this is the pointer and the layout of the allocation.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), layout) }
    }
}

/// Panics where [`Array::copy_of`] fails.
impl<T: Element> From<&[T]> for Array {
    fn from(elements: &[T]) -> Self {
        Self::copy_of(elements.into()).expect("memory for a copy")
    }
}

/// Panics where [`Array::copy_of`] fails.
impl Clone for Array {
    fn clone(&self) -> Self {
        Self::copy_of(self.as_slice()).expect("memory for a copy")
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        self.as_slice() == other.as_slice()
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
