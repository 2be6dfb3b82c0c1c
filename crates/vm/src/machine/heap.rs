//! The spaces of the heap, and when each is collected.
//!
//! Objects are made in the nursery. Those that outlive one collection wait in a survivor space, and
//! those that outlive two become old. The young spaces lie as survivors, nursery, survivors, so
//! that what a collection empties is one extent.

use super::{
    external::External,
    region::Region,
    word::{Extent, Header, Object, Pointer, WORD},
};
use crate::{array::Pool, bytecode::Kind, error::Result};

/// The size of each young space. It holds the largest object, and fits the processor's caches.
pub(super) const NURSERY: usize = (2 << 20) / WORD;
/// What the old space and its external values may take before the first full collection.
const LEAST_ALLOWANCE: usize = 4 << 20;
/// The next full collection comes when the heap is this many times what the last one kept.
const GROWTH: usize = 3;
/// An emptied old space is kept if it had used no more words than this.
const LARGEST_SPARE: usize = (64 << 20) / WORD;

/// The words for objects of some weight, and for all that one more minor collection can promote.
fn old_capacity(weight: usize) -> usize {
    weight / (2 * WORD) + 2 * NURSERY + 8
}

/// Counts of the collector's work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The bytes of all objects made so far, without the elements of arrays.
    pub allocated_bytes: u64,
    /// The bytes of all arrays made so far.
    pub array_bytes: u64,
    /// The bytes that collections have copied.
    pub copied_bytes: u64,
    /// The frames that collections have scanned.
    pub scanned_frames: u64,
    /// The collections of young objects.
    pub minor_collections: u64,
    /// The collections of all objects.
    pub major_collections: u64,
    /// The most that a major collection has found alive, arrays included.
    pub most_live_bytes: u64,
}

pub(super) struct Heap {
    /// The next free word of the nursery.
    pub next: Pointer,
    pub end: Pointer,
    pub young: Region,
    /// Whether the survivors lie after the nursery.
    pub flipped: bool,
    pub old: Region,
    pub old_next: Pointer,
    /// The last old space, whose pages the next can use without a fault.
    spare: Option<Region>,
    /// Old objects that may point to young ones.
    pub remembered: Vec<Object>,
    pub young_externals: Vec<Object>,
    pub old_externals: Vec<Object>,
    /// What external values have taken since the last collection.
    pub fresh_external_bytes: usize,
    pub old_external_bytes: usize,
    /// The weight of the old generation at which it is collected.
    pub allowance: usize,
    pub limit: usize,
    pub pool: Pool,
    pub statistics: Statistics,
}

impl Heap {
    pub fn new(limit: usize) -> Result<Self> {
        // Reading a few fields past an object is quicker than counting them.
        let young = Region::new(3 * NURSERY + 8)?;
        let allowance = LEAST_ALLOWANCE.min(limit);
        let old = Region::new(old_capacity(allowance))?;
        Ok(Self {
            next: young.extent.start.plus(NURSERY),
            end: young.extent.start.plus(2 * NURSERY),
            young,
            flipped: false,
            old_next: old.extent.start,
            old,
            spare: None,
            remembered: Vec::new(),
            young_externals: Vec::new(),
            old_externals: Vec::new(),
            fresh_external_bytes: 0,
            old_external_bytes: 0,
            allowance,
            limit,
            pool: Pool::default(),
            statistics: Statistics::default(),
        })
    }

    /// Starts an empty old space with room for some weight, and gives the last one and its use.
    pub fn renew_old(&mut self, weight: usize) -> Result<(Region, usize)> {
        let words = old_capacity(weight);
        let new = match self.spare.take().filter(|spare| spare.extent.words >= words) {
            Some(spare) => spare,
            None => Region::new(words.max(4 * LARGEST_SPARE))?,
        };
        let used = self.old_words();
        (self.old_next, self.old_external_bytes) = (new.extent.start, 0);
        self.remembered.clear();
        Ok((std::mem::replace(&mut self.old, new), used))
    }

    /// Takes back what [`Heap::renew_old`] gave, once it has been emptied.
    pub fn retire(&mut self, (emptied, used): (Region, usize)) {
        self.spare = Some(emptied).filter(|_| used <= LARGEST_SPARE);
    }

    pub fn nursery(&self) -> Extent {
        Extent { start: self.end.minus(NURSERY), words: NURSERY }
    }

    pub fn old_words(&self) -> usize {
        self.old_next.since(self.old.extent.start)
    }

    /// The memory that the old generation needs. Objects count twice, for the room to copy them.
    pub fn old_weight(&self) -> usize {
        2 * WORD * self.old_words() + self.old_external_bytes
    }

    /// The allowance that follows from a live weight. It passes the limit by enough that a heap
    /// near its limit is not collected over and over.
    pub fn allowance_for(&self, weight: usize) -> usize {
        (weight.saturating_mul(GROWTH).max(LEAST_ALLOWANCE))
            .min(self.limit.saturating_add(self.limit / 4))
    }

    #[inline]
    pub fn has_room(&self, words: usize) -> bool {
        self.next.plus(words) <= self.end
    }

    /// An object whose fields the caller sets. There is room for it.
    #[inline]
    pub fn allocate(&mut self, header: Header) -> Object {
        assert!(self.has_room(1 + header.size()));
        let object = Object(self.next);
        self.next = self.next.plus(1 + header.size());
        object.set_header(header);
        object
    }

    /// To be called when a field of an object is set after it was built.
    #[inline(always)]
    pub fn note_write(&mut self, object: Object) {
        if !self.young.extent.contains(object) {
            self.remember(object);
        }
    }

    /// A reference can be written again and again, so its header says whether it is listed.
    #[cold]
    #[inline(never)]
    pub fn remember(&mut self, object: Object) {
        if object.header().kind() == Kind::Reference {
            if object.header().extra() == 1 {
                return;
            }
            object.set_header(Header::new(Kind::Reference, 1, 1, 0));
        }
        self.remembered.push(object);
    }

    pub fn externals(&self) -> impl Iterator<Item = Object> {
        self.young_externals.iter().chain(&self.old_externals).copied()
    }

    /// Drops the external values that a collection has left behind, and lists the rest anew.
    pub fn sweep(&mut self, is_major: bool) {
        if is_major {
            self.young_externals.append(&mut self.old_externals);
        }
        self.fresh_external_bytes = 0;
        self.young_externals.retain_mut(|object| {
            let Some(moved) = object.forwarded() else {
                if let External::Array(array) = External::take(*object) {
                    self.pool.recycle(array);
                }
                return false;
            };
            *object = moved;
            let is_young = self.young.extent.contains(moved);
            if !is_young {
                self.old_externals.push(moved);
                self.old_external_bytes += External::of(moved.into()).map_or(0, External::bytes);
            }
            is_young
        });
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.externals().for_each(|object| drop(External::take(object)));
    }
}
