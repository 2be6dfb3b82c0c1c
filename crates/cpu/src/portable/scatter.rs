//! The writes whose places depend on the data.
#![allow(unsafe_code)]

use super::{Block, transfer};
use crate::TableLength;
use crate::routine::read_scalar;
use kikori_kernel::{OutputId, Place, Scalar, Value};

impl Block<'_> {
    fn output(&self, output: OutputId, position: usize) -> *mut u8 {
        let size = self.program.kernel.outputs[output.index()].bytes();
        let start = self.word::<*mut u8>(self.program.layout.outputs[output.index()]);
        start.wrapping_add(position * size)
    }

    /// The place that [`Place::At`] means.
    fn within(&self, output: OutputId, position: Value, lane: usize) -> *mut u8 {
        let last = match self.program.layout.output_length(output) {
            TableLength::At(offset) => self.word::<usize>(offset) - 1,
            TableLength::Unchecked => usize::MAX,
        };
        self.output(output, last.min(self.get(position, lane).bits() as usize))
    }

    /// # Safety
    /// The place is in an output of the value's type.
    unsafe fn write(&self, place: *mut u8, value: Value, lane: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            transfer(self.program.kernel.ty(value), (place, 1), (self.lane(value, lane), 1), 1)
        }
    }

    pub(super) fn recall(&self, output: OutputId, position: Value, lane: usize) -> Scalar {
        let ty = self.program.kernel.outputs[output.index()];
        // SAFETY: the place is within the output.
        unsafe { read_scalar(ty, self.within(output, position, lane)) }
    }

    pub(super) fn update(&self, lane: usize) {
        for (output, position, value) in self.program.kernel.updates() {
            // SAFETY: the place is within the output.
            unsafe { self.write(self.within(output, position, lane), value, lane) }
        }
    }

    /// Appends what some lanes keep. For each scatter, `ends` has where its next element goes.
    pub(super) fn append(&self, ends: &mut [usize], count: usize) {
        for (scatter, end) in self.program.kernel.scatters.iter().zip(ends) {
            let Place::Next(condition) = scatter.place else { continue };
            for lane in 0..count {
                // SAFETY: the end is never past the element's own position, for which there is room.
                unsafe { self.write(self.output(scatter.output, *end), scatter.value, lane) };
                *end += self.get(condition, lane).bits() as usize;
            }
        }
    }
}
