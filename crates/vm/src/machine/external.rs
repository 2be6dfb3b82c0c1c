//! Rust values that live inside objects. They move with their bytes, and are dropped by a sweep.
#![allow(unsafe_code)]

use super::word::{Header, Object, WORD, Word};
use crate::{array::SharedArray, bytecode::Kind};
use num_bigint::BigInt;

pub(super) enum External {
    /// It does not fit 64 bits.
    Integer(BigInt),
    Array(SharedArray),
}

const _: () = assert!(align_of::<External>() <= WORD);

impl External {
    pub const HEADER: Header = Header::new(Kind::External, 0, size_of::<Self>().div_ceil(WORD), 0);

    /// The memory that it keeps alive. Slices of one buffer share its weight.
    pub fn bytes(&self) -> usize {
        match self {
            External::Integer(integer) => (integer.bits() / 8) as usize,
            External::Array(array) => array.share_of_bytes(),
        }
    }

    /// Moves it into a new object.
    pub fn store(self, object: Object) {
        object.set_header(Self::HEADER);
        // SAFETY: the object was allocated with the size of this header.
        unsafe { object.fields().raw::<Self>().write(self) }
    }

    /// The caller lets go of the reference before the next collection.
    #[inline(always)]
    pub fn of<'a>(word: Word) -> Option<&'a Self> {
        // SAFETY: an object of this kind was filled by `store`, and is live.
        Some(unsafe { &*word.of_kind(Kind::External)?.fields().raw::<Self>() })
    }

    #[inline(always)]
    pub fn array<'a>(word: Word) -> Option<&'a SharedArray> {
        match Self::of(word)? {
            External::Array(array) => Some(array),
            External::Integer(_) => None,
        }
    }

    /// Moves it out of an object that is dead, or is about to be filled again.
    pub fn take(object: Object) -> Self {
        // SAFETY: the heap lists each external object once, and unlists it as it calls this.
        unsafe { object.fields().raw::<Self>().read() }
    }
}
