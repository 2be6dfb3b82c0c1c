//! Whether writing a result could change what is still to be read from an operand.

use kikori_formula::{Lowered, Nest, View};
use kikori_kernel::{InputId, OutputId};
use std::ops::Range;

pub struct Hazard {
    /// The distances from the operand's address to the result's at which the two overlap.
    distances: Range<isize>,
    /// Whether they may have one address, since each element then overwrites only what it has read.
    works_in_place: bool,
}

impl Hazard {
    /// For the array at a position in a nest.
    pub fn new(lowered: &Lowered, nest: &Nest, array: usize, operand: View, result: View) -> Self {
        let (read, written) = (operand.extent(), result.extent());
        let axes = nest.outer.iter().chain(&nest.form.within);
        let mut strides = axes.map(|axis| &axis.strides).chain([&nest.form.strides]);
        Self {
            distances: read.start - written.end + 1..read.end - written.start,
            works_in_place: nest.form.output.is_some_and(|it| it.bytes() == operand.dtype.bytes())
                && strides.all(|strides| strides.last() == Some(&strides[array]))
                && lowered.kernel.may_alias(OutputId(0), InputId(array as u32)),
        }
    }

    #[inline(always)]
    pub fn holds(&self, operand: *mut u8, result: *mut u8) -> bool {
        let distance = result.addr().wrapping_sub(operand.addr()) as isize;
        self.distances.contains(&distance) && !(distance == 0 && self.works_in_place)
    }
}
