//! What a stream holds of its arrays.

use super::Turn;
use crate::Error;
use kikori_kernel::plan::ArrayId;
use kikori_kernel::{Array, OutOfMemory, Slice, SliceMut, Type};
use std::ops::Range;

/// Up to this many bytes of an argument are kept for a later pass, even if it could be fed again.
const WORTH_KEEPING: usize = 1 << 20;

/// What the stream holds of an array.
pub enum Held {
    Fed(Window),
    Whole(Array),
    /// The last block of an output that is written in order.
    Passing(Vec<u8>),
    Nothing,
}

pub struct Window {
    pub position: usize,
    pub ty: Type,
    pub len: usize,
    pub rewinds: bool,
    /// The last moment at which it is read.
    pub last_use: Option<usize>,
    /// The position in the array of the first of `bytes`.
    pub first: usize,
    pub bytes: Vec<u8>,
}

/// Lets go of what is no longer needed, and asks for what is missing. For an array that is in use,
/// `need` gives the lowest position that this use will still read, and the window that it reads now.
pub fn supply(
    arrays: &mut [Held],
    now: Option<usize>,
    need: impl Fn(ArrayId) -> Option<(usize, Range<usize>)>,
) -> Result<(), Turn> {
    let mut missing = None;
    for (id, held) in (0..).zip(arrays) {
        let Held::Fed(window) = held else { continue };
        let need = need(ArrayId(id));
        if window.last_use <= now || (window.rewinds && window.bytes.len() > WORTH_KEEPING) {
            window.drop_before(need.as_ref().map_or(usize::MAX, |(keep, _)| *keep));
        }
        match need {
            Some((keep, _)) if keep < window.first => {
                window.first = 0;
                window.bytes.clear();
                return Err(Turn::Rewind(window.position));
            }
            Some((_, wanted)) if wanted.end > window.end() => {
                missing = missing.or(Some(window.position))
            }
            _ => {}
        }
    }
    missing.map_or(Ok(()), |position| Err(Turn::Feed(position)))
}

impl Held {
    /// Elements that have been supplied.
    pub fn elements(&self, range: Range<usize>) -> Slice<'_> {
        match self {
            Held::Whole(array) => array.as_slice().slice(range),
            Held::Fed(window) => {
                let held = Slice::from_bytes(window.ty, &window.bytes).expect("whole elements");
                held.slice(if range.is_empty() {
                    0..0
                } else {
                    range.start - window.first..range.end - window.first
                })
            }
            Held::Passing(_) | Held::Nothing => unreachable!("what is read is held"),
        }
    }

    /// Where a block writes.
    pub fn room(&mut self, ty: Type, range: Range<usize>) -> SliceMut<'_> {
        match self {
            Held::Whole(array) => array.as_mut_slice().slice(range),
            Held::Passing(bytes) => {
                bytes.resize(range.len() * ty.bytes(), 0);
                SliceMut::from_bytes(ty, bytes).expect("whole elements")
            }
            Held::Fed(_) | Held::Nothing => unreachable!("what is written has been allocated"),
        }
    }

    pub fn forget_block(&mut self) {
        if let Held::Passing(bytes) = self {
            bytes.clear();
        }
    }
}

impl Window {
    pub fn append(&mut self, elements: Slice) -> Result<(), Error> {
        if self.end() + elements.len() > self.len {
            return Err(Error::Overfed(self.position));
        }
        self.bytes
            .try_reserve(elements.bytes().len())
            .map_err(|_| OutOfMemory { ty: self.ty, len: self.len })?;
        self.bytes.extend_from_slice(elements.bytes());
        Ok(())
    }

    fn end(&self) -> usize {
        self.first + self.bytes.len() / self.ty.bytes()
    }

    /// Waits until at least half can go, so that a caller who feeds far ahead pays for no more
    /// than one move of each element.
    fn drop_before(&mut self, position: usize) {
        let count = position.min(self.end()).saturating_sub(self.first);
        if 2 * count * self.ty.bytes() >= self.bytes.len() {
            self.bytes.drain(..count * self.ty.bytes());
            self.first += count;
        }
    }
}
