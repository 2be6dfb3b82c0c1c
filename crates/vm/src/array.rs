//! Arrays that the machine, plans and the host share without copying.
#![allow(unsafe_code)]

use crate::error::Result;
use kikori_kernel::{Array, Element, Scalar, Slice, SliceMut, Type as Lane};
use std::{
    collections::VecDeque,
    fmt,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// Some consecutive elements of a buffer that any number of arrays may share. Cloning is cheap.
#[derive(Clone)]
pub struct SharedArray {
    /// Valid for as long as `storage` is.
    elements: Slice<'static>,
    storage: Arc<Storage>,
}

enum Storage {
    /// Made by one machine, which may write it until another thread could see it.
    Own { buffer: Array, is_private: AtomicBool },
    /// Kept alive by the host's object.
    Foreign { _owner: Arc<dyn Send + Sync>, bytes: usize },
    /// Borrowed for one call, at the end of which the machine replaces every such array.
    Lent,
}

impl SharedArray {
    /// Shares the elements of a `Vec`, an `Arc<[T]>` or the like.
    pub fn new<T: Element>(owner: impl AsRef<[T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(owner);
        // SAFETY: the owner is never moved or borrowed again, so this borrow of it may last.
        unsafe { Self::from_foreign((*owner).as_ref().into(), owner.clone()) }
    }

    /// Shares memory that some object keeps alive, such as a NumPy array.
    ///
    /// # Safety
    /// The elements stay valid, and nothing changes them, until `owner` is dropped.
    pub unsafe fn from_foreign(elements: Slice, owner: Arc<dyn Send + Sync>) -> Self {
        let storage = Storage::Foreign { _owner: owner, bytes: elements.bytes().len() };
        // SAFETY: the caller's promise.
        unsafe { Self::kept_by(elements, storage) }
    }

    /// # Safety
    /// No array that shares the result is read after the borrow has ended.
    pub(crate) unsafe fn lent(elements: Slice) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::kept_by(elements, Storage::Lent) }
    }

    unsafe fn kept_by(elements: Slice, storage: Storage) -> Self {
        // SAFETY: the caller has valid elements for as long as the storage is used.
        let elements =
            unsafe { Slice::from_raw_parts(elements.ty(), elements.as_ptr(), elements.len()) };
        Self { elements, storage: Arc::new(storage) }
    }

    /// An array that the machine may still write.
    pub(crate) fn own(buffer: Array) -> Self {
        // SAFETY: an `Array` does not move its elements, and the storage keeps it.
        let elements =
            unsafe { Slice::from_raw_parts(buffer.ty(), buffer.as_slice().as_ptr(), buffer.len()) };
        Self { elements, storage: Arc::new(Storage::Own { buffer, is_private: true.into() }) }
    }

    pub(crate) fn empty(ty: Lane) -> Self {
        let elements = Slice::from_bytes(ty, &[]).expect("no bytes are no elements");
        Self { elements, storage: Arc::new(Storage::Foreign { _owner: Arc::new(()), bytes: 0 }) }
    }

    /// The elements.
    #[inline(always)]
    pub fn as_slice(&self) -> Slice<'_> {
        self.elements
    }

    /// The type of the elements.
    #[inline(always)]
    pub fn ty(&self) -> Lane {
        self.elements.ty()
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// Some of the elements, if they are all there.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        (range.start <= range.end && range.end <= self.len())
            .then(|| Self { elements: self.elements.slice(range), storage: self.storage.clone() })
    }

    /// The same elements, for the host to keep.
    pub(crate) fn export(&self) -> Result<Self> {
        match &*self.storage {
            Storage::Own { is_private, .. } => is_private.store(false, Relaxed),
            Storage::Foreign { .. } => {}
            Storage::Lent => return Ok(Array::copy_of(self.elements)?.into()),
        }
        Ok(self.clone())
    }

    #[inline(always)]
    fn is_private(&self) -> bool {
        matches!(&*self.storage, Storage::Own { is_private, .. } if is_private.load(Relaxed))
    }

    /// Replaces an element, if there is one and it may be written.
    #[inline(always)]
    pub(crate) fn set(&self, index: usize, value: Scalar) -> bool {
        let is_allowed = index < self.len() && self.is_private();
        if is_allowed {
            let start = self.elements.as_ptr().cast_mut();
            // SAFETY: only this machine sees the buffer, and it borrows no elements meanwhile.
            unsafe { SliceMut::from_raw_parts(self.ty(), start, self.len()) }.set(index, value);
        }
        is_allowed
    }

    /// Replaces every element, if the source is alike and this may be written.
    pub(crate) fn copy_from(&self, source: &Self) -> bool {
        let is_allowed =
            (source.ty(), source.len()) == (self.ty(), self.len()) && self.is_private();
        if is_allowed {
            let (start, bytes) =
                (self.elements.as_ptr().cast_mut(), self.len() * self.ty().bytes());
            // SAFETY: as for `set`. The two have one size, and may overlap.
            unsafe { start.copy_from(source.elements.as_ptr(), bytes) }
        }
        is_allowed
    }

    pub(crate) fn is_lent(&self) -> bool {
        matches!(*self.storage, Storage::Lent)
    }

    pub(crate) fn is_foreign(&self) -> bool {
        !matches!(*self.storage, Storage::Own { .. })
    }

    /// The size of the buffer, divided among the arrays that share it.
    pub(crate) fn share_of_bytes(&self) -> usize {
        let bytes = match &*self.storage {
            Storage::Own { buffer, .. } => size_of_array(buffer),
            Storage::Foreign { bytes, .. } => *bytes,
            Storage::Lent => 0,
        };
        bytes / Arc::strong_count(&self.storage)
    }
}

impl From<Array> for SharedArray {
    fn from(buffer: Array) -> Self {
        let owner = Arc::new(buffer);
        // SAFETY: the buffer is never moved or written again.
        unsafe { Self::from_foreign(owner.as_slice(), owner.clone()) }
    }
}

impl PartialEq for SharedArray {
    fn eq(&self, other: &Self) -> bool {
        self.elements == other.elements
    }
}

impl fmt::Debug for SharedArray {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.elements.fmt(f)
    }
}

fn size_of_array(buffer: &Array) -> usize {
    buffer.len() * buffer.ty().bytes()
}

/// The buffers of dead arrays. One of them costs no page faults and no zeroing.
#[derive(Default)]
pub(crate) struct Pool {
    buffers: VecDeque<Array>,
    bytes: usize,
}

impl Pool {
    /// The allocator serves smaller ones well enough.
    const SMALLEST: usize = 2 << 10;
    const MOST_BUFFERS: usize = 128;
    const MOST_BYTES: usize = 256 << 20;

    pub fn recycle(&mut self, array: SharedArray) {
        if let Some(Storage::Own { buffer, .. }) = Arc::into_inner(array.storage)
            && (Self::SMALLEST..=Self::MOST_BYTES).contains(&size_of_array(&buffer))
        {
            self.bytes += size_of_array(&buffer);
            self.buffers.push_back(buffer);
            while self.buffers.len() > Self::MOST_BUFFERS || self.bytes > Self::MOST_BYTES {
                self.bytes -= self.buffers.pop_front().as_ref().map_or(0, size_of_array);
            }
        }
    }

    /// A buffer of zeros if `zeroed`, and of any elements if not.
    pub fn take(&mut self, ty: Lane, length: usize, zeroed: bool) -> Result<Array> {
        let fits = |buffer: &Array| (buffer.ty(), buffer.len()) == (ty, length);
        let position = if zeroed { None } else { self.buffers.iter().rposition(fits) };
        let Some(buffer) = position.and_then(|position| self.buffers.remove(position)) else {
            return Ok(Array::zeroed(ty, length)?);
        };
        self.bytes -= size_of_array(&buffer);
        Ok(buffer)
    }
}
