//! The stack of frames, each followed by its return address.
//!
//! A frame holds no address on the stack, so the stack moves when it grows. Frames that the
//! collector has left with only old objects are kept from it by a barrier: a return address above
//! them is swapped for one that lowers the barrier when it is reached.

use super::{
    code::{self, Code},
    region::Region,
    word::{Pointer, Return, WORD},
};
use crate::{ErrorKind, error::Result};

/// The words past the limit. Whatever passes one check of the limit, a frame and its callee's or a
/// frame and the copy that a jump makes, fits in them.
const SLACK: usize = 1 << 17;
const FIRST_WORDS: usize = 1 << 15;
const GROWTH: usize = 8;
/// How many frames a barrier moves down when it is reached.
const BARRIER_STEP: usize = 128;

pub(super) struct Stack {
    region: Region,
    /// No call starts from a frame past this.
    pub limit: Pointer,
    /// While the machine waits: the position after the last return address.
    pub top: usize,
    most_bytes: usize,
    /// The position after the swapped return address, and that address.
    barrier: Option<(usize, Return)>,
}

/// A waiting frame.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub start: usize,
    pub registers: Pointer,
    pub address: Return,
}

impl Frame {
    /// Visits the registers that hold something that is still needed.
    #[inline(always)]
    pub fn for_each_live(self, code: &Code, mut visit: impl FnMut(usize)) {
        code.at(self.address.code()).live.for_each(|register| {
            if register as usize != self.address.register() {
                visit(register as usize);
            }
        });
    }
}

impl Stack {
    pub fn new(most_bytes: usize) -> Result<Self> {
        let words = FIRST_WORDS.min(most_bytes / WORD);
        let region = Region::new(words + SLACK)?;
        Ok(Self {
            limit: region.extent.start.plus(words),
            region,
            top: 0,
            most_bytes,
            barrier: None,
        })
    }

    #[inline(always)]
    pub fn at(&self, position: usize) -> Pointer {
        self.region.extent.start.plus(position)
    }

    #[inline(always)]
    pub fn position(&self, pointer: Pointer) -> usize {
        pointer.since(self.region.extent.start)
    }

    /// Makes sure that a frame can start at the top.
    pub fn make_room(&mut self) -> Result<()> {
        let most = self.most_bytes / WORD;
        if self.at(self.top) <= self.limit {
            return Ok(());
        } else if self.top > most {
            return Err(ErrorKind::StackOverflow { limit: self.most_bytes }.into());
        }
        let words = (self.top * GROWTH).min(most);
        let region = Region::new(words + SLACK)?;
        region.extent.start.copy_from(self.at(0), self.top);
        (self.limit, self.region) = (region.extent.start.plus(words), region);
        Ok(())
    }

    /// Gives the memory of a deep recursion back, if nothing is on the stack.
    pub fn shrink(&mut self) {
        if self.top == 0
            && self.position(self.limit) > FIRST_WORDS * GROWTH * GROWTH
            && let Ok(small) = Self::new(self.most_bytes)
        {
            *self = small;
        }
    }

    /// The frame that ends at a position.
    #[inline]
    pub fn frame(&self, end: usize, code: &Code) -> Frame {
        let address = match self.barrier {
            Some((position, address)) if position == end => address,
            _ => Return(self.at(end - 1).get(0).0),
        };
        let start = end - 1 - code.depth(address.code());
        Frame { start, registers: self.at(start), address }
    }

    /// The frames between two positions, from the top.
    pub fn frames<'a>(
        &'a self,
        floor: usize,
        mut end: usize,
        code: &'a Code,
    ) -> impl Iterator<Item = Frame> + 'a {
        std::iter::from_fn(move || {
            let frame = (end > floor).then(|| self.frame(end, code))?;
            end = frame.start;
            Some(frame)
        })
    }

    /// Takes the top frame off, to run or to drop it.
    #[inline]
    pub fn pop(&mut self, code: &Code) -> Frame {
        if self.clean() == self.top {
            self.lower_barrier(code);
        }
        let frame = self.frame(self.top, code);
        self.top = frame.start;
        frame
    }

    /// Makes the words at the top a frame that waits at an address.
    #[inline]
    pub fn push(&mut self, address: Return, code: &Code) {
        self.top += code.depth(address.code()) + 1;
        self.at(self.top - 1).set(0, address);
    }

    /// The position below which frames hold only old objects.
    #[inline]
    pub fn clean(&self) -> usize {
        self.barrier.map_or(0, |(position, _)| position)
    }

    pub fn move_barrier(&mut self, position: usize) {
        if let Some((old, address)) = self.barrier.take() {
            self.at(old - 1).set(0, address);
        }
        if position > 0 {
            self.barrier = Some((position, Return(self.at(position - 1).get(0).0)));
            self.at(position - 1).set(0, Return::new(code::BARRIER, 0));
        }
    }

    #[cold]
    pub fn lower_barrier(&mut self, code: &Code) {
        let lower = self.frames(0, self.clean(), code).nth(BARRIER_STEP);
        self.move_barrier(lower.map_or(0, |frame| frame.start));
    }
}
