//! Words, the objects that they point to, and return addresses.
//!
//! | Word | Lowest bit | The rest |
//! |---|---|---|
//! | value | 0 | an [`Immediate`] |
//! | value | 1 | the address of an object: a [`Header`], then its fields |
//! | header | 0 | kind (8 bits), arity or selected field (8), size (16), tag or code (32) |
//! | return address | | code (32 bits), register for the result (16), mark (16) |
#![allow(unsafe_code)]

use crate::{bytecode::Kind, immediate::Immediate};
use kikori_kernel::Type as Lane;
use std::ptr::with_exposed_provenance_mut;

pub(super) const WORD: usize = size_of::<u64>();

/// The address of a word in a live [`Region`](super::region::Region).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pointer(usize);

impl Pointer {
    pub fn to_start(region: &mut [u8]) -> Self {
        Self(region.as_mut_ptr().expose_provenance())
    }

    #[inline(always)]
    pub fn plus(self, words: usize) -> Self {
        Self(self.0.wrapping_add(words.wrapping_mul(WORD)))
    }

    #[inline(always)]
    pub fn minus(self, words: usize) -> Self {
        Self(self.0.wrapping_sub(words.wrapping_mul(WORD)))
    }

    /// The number of words from an earlier address. From a later one it is huge.
    #[inline(always)]
    pub fn since(self, earlier: Self) -> usize {
        self.0.wrapping_sub(earlier.0) / WORD
    }

    #[inline(always)]
    pub fn raw<T>(self) -> *mut T {
        with_exposed_provenance_mut(self.0)
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Word {
        // SAFETY: the word is inside a region, by the invariants of `machine`, and regions start
        // as zeros. A volatile read is never merged into a wide one, which would wait for stores.
        Word(unsafe { self.plus(index).raw::<u64>().read_volatile() })
    }

    #[inline(always)]
    pub fn set(self, index: usize, word: impl Into<Word>) {
        // SAFETY: as for `get`. The only references into a region are to external values.
        unsafe { self.plus(index).raw::<u64>().write(word.into().0) }
    }

    /// Copies words, first to last.
    #[inline(always)]
    pub fn copy_from(self, source: Self, words: usize) {
        (0..words).for_each(|index| self.set(index, source.get(index)));
    }
}

/// Some consecutive words.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub start: Pointer,
    pub words: usize,
}

impl Extent {
    #[inline(always)]
    pub fn contains(self, object: Object) -> bool {
        object.0.since(self.start) < self.words
    }
}

/// The content of a register or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Word(pub u64);

impl Word {
    pub const ZERO: Word = Word(0);

    #[inline(always)]
    pub fn split(self) -> Result<Immediate, Object> {
        Immediate::from_bits(self.0).ok_or(self.known_object())
    }

    /// The object of a word that is known to be no immediate.
    #[inline(always)]
    pub fn known_object(self) -> Object {
        Object(Pointer((self.0 as usize).wrapping_sub(1)))
    }

    #[inline(always)]
    pub fn object(self) -> Option<Object> {
        self.split().err()
    }

    /// The object, if this is one of that kind.
    #[inline(always)]
    pub fn of_kind(self, kind: Kind) -> Option<Object> {
        self.object().filter(|object| object.header().kind() == kind)
    }

    #[inline(always)]
    pub fn is_value(self) -> bool {
        self.object().is_none_or(|object| object.header().kind() < Kind::Thunk)
    }

    /// What its indirections lead to.
    #[inline(always)]
    pub fn followed(mut self) -> Word {
        while let Some(indirection) = self.of_kind(Kind::Indirection) {
            self = indirection.field(0);
        }
        self
    }

    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        match self.split() {
            Ok(immediate) => Some(immediate.integer()),
            Err(_) => Some(self.wide()? as i64),
        }
    }

    #[inline(always)]
    pub fn float(self) -> Option<f64> {
        match self.split() {
            Ok(immediate) => Some(immediate.float()),
            Err(_) => Some(f64::from_bits(self.wide()?)),
        }
    }

    /// The 64 bits of a scalar.
    #[inline(always)]
    pub fn widened(self, lane: Lane) -> Option<u64> {
        if lane.is_float() { self.float().map(f64::to_bits) } else { Some(self.integer()? as u64) }
    }

    #[inline(always)]
    fn wide(self) -> Option<u64> {
        rarely();
        Some(self.of_kind(Kind::Wide)?.field(0).0)
    }
}

/// Tells the compiler that the path that calls it is seldom taken.
#[cold]
#[inline(always)]
pub(super) fn rarely() {}

impl From<Immediate> for Word {
    #[inline(always)]
    fn from(immediate: Immediate) -> Self {
        Word(immediate.bits())
    }
}

/// The address of a header in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Object(pub Pointer);

impl Object {
    #[inline(always)]
    pub fn header(self) -> Header {
        Header(self.0.get(0).0)
    }

    #[inline(always)]
    pub fn set_header(self, header: Header) {
        self.0.set(0, Word(header.0));
    }

    #[inline(always)]
    pub fn fields(self) -> Pointer {
        self.0.plus(1)
    }

    #[inline(always)]
    pub fn field(self, index: usize) -> Word {
        self.fields().get(index)
    }

    /// Where the collector has moved it, if it has: that address replaces the header.
    #[inline(always)]
    pub fn forwarded(self) -> Option<Object> {
        self.0.get(0).object()
    }

    /// Makes a thunk an object of one field.
    #[inline(always)]
    pub fn overwrite(self, kind: Kind, info: u32, field: Word) {
        self.set_header(Header::new(kind, 0, 1, info));
        self.fields().set(0, field);
    }
}

impl From<Object> for Word {
    #[inline(always)]
    fn from(object: Object) -> Self {
        Word(object.0.0 as u64 + 1)
    }
}

/// The first word of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Header(pub u64);

impl Header {
    #[inline(always)]
    pub const fn new(kind: Kind, extra: u8, size: usize, info: u32) -> Self {
        Self(kind as u64 | (extra as u64) << 8 | (size as u16 as u64) << 16 | (info as u64) << 32)
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: every header is made by `new`, and the collector asks `forwarded` first.
        unsafe { std::mem::transmute(self.0 as u8) }
    }

    /// A function's arity, the field that a selector takes, or whether a reference is remembered.
    #[inline(always)]
    pub fn extra(self) -> usize {
        usize::from((self.0 >> 8) as u8)
    }

    /// The number of words after the header.
    #[inline(always)]
    pub fn size(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    /// A constructor's tag, the position of code, or the number of a failure.
    #[inline(always)]
    pub fn info(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn is_function_of(self, arity: usize) -> bool {
        self.0 as u16 == Header::new(Kind::Function, arity as u8, 0, 0).0 as u16
    }
}

/// The word after a waiting frame, whose size is found in the instruction that it goes on with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Return(pub u64);

impl Return {
    /// The register of a frame that waits for no value. It is beyond every frame.
    pub const NO_REGISTER: usize = 0x7fff;

    #[inline(always)]
    pub const fn new(code: u32, register: usize) -> Self {
        Self(code as u64 | (register as u16 as u64) << 32)
    }

    #[inline(always)]
    pub fn code(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn register(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }

    /// The number of the last tail call from the user's code that the frame waits for, or 0.
    pub fn mark(self) -> u16 {
        (self.0 >> 48) as u16
    }

    #[inline(always)]
    pub fn with_mark(self, mark: u16) -> Self {
        Self(self.0 & u64::MAX >> 16 | u64::from(mark) << 48)
    }
}

impl From<Return> for Word {
    #[inline(always)]
    fn from(address: Return) -> Self {
        Word(address.0)
    }
}
