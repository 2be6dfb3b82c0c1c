//! Memory for the stack and the heap, which costs nothing until it is touched.

use super::word::{Extent, Pointer, WORD};
use crate::{ErrorKind, error::Result};
use memmap2::MmapMut;

/// From this size on, fewer page faults are worth more than a small footprint.
const HUGE_PAGE: usize = 2 << 20;

/// Words that start as zeros.
pub(super) struct Region {
    _mapping: MmapMut,
    pub extent: Extent,
}

impl Region {
    pub fn new(words: usize) -> Result<Self> {
        let bytes = words * WORD;
        let bytes = if bytes < HUGE_PAGE { bytes } else { bytes.next_multiple_of(HUGE_PAGE) };
        let mut mapping = MmapMut::map_anon(bytes).map_err(|_| ErrorKind::OutOfMemory { bytes })?;
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        let extent = Extent { start: Pointer::to_start(&mut mapping), words };
        Ok(Self { _mapping: mapping, extent })
    }
}
