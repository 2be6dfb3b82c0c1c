//! The shapes and strides of operands.

use crate::{Dtype, Error, Number};

/// An array, but for its address.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The type of its elements.
    pub dtype: Dtype,
    /// The length of each axis.
    pub shape: &'a [usize],
    /// In bytes.
    pub strides: &'a [isize],
}

/// What an input of a pass is given.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Operand<'a> {
    Number(Number),
    Array(View<'a>),
}

impl<'a> Operand<'a> {
    /// The array, if it is one.
    pub fn view(&self) -> Option<View<'a>> {
        match *self {
            Operand::Array(view) => Some(view),
            Operand::Number(_) => None,
        }
    }
}

impl View<'_> {
    /// Whether its strides are whole elements, as a [`Nest`](crate::Nest) needs.
    pub fn is_regular(&self) -> bool {
        let bytes = self.dtype.bytes() as isize;
        self.axes().all(|(_, stride)| stride % bytes == 0)
    }

    /// Whether no two of its elements can be at one address.
    pub fn is_injective(&self) -> bool {
        let mut axes = Vec::from_iter(self.axes().map(|(length, it)| (it.unsigned_abs(), length)));
        axes.sort_unstable();
        let widen = |span: usize, &(stride, length): &(usize, usize)| {
            (stride >= span).then(|| span.saturating_add(stride.saturating_mul(length - 1)))
        };
        self.shape.contains(&0) || axes.iter().try_fold(self.dtype.bytes(), widen).is_some()
    }

    /// The offsets of the bytes among which its elements lie.
    pub fn extent(&self) -> std::ops::Range<isize> {
        if self.shape.contains(&0) {
            return 0..0;
        }
        self.axes().fold(0..self.dtype.bytes() as isize, |extent, (length, stride)| {
            let reach = stride.wrapping_mul(length as isize - 1);
            extent.start.wrapping_add(reach.min(0))..extent.end.wrapping_add(reach.max(0))
        })
    }

    /// The lengths and strides of the axes whose strides matter.
    fn axes(&self) -> impl Iterator<Item = (usize, isize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied()).filter(|it| it.0 > 1)
    }

    pub(crate) fn is_fortran(&self) -> bool {
        let follow = |span, (length, stride)| (stride == span).then(|| span * length as isize);
        self.axes().try_fold(self.dtype.bytes() as isize, follow).is_some()
    }

    /// Its stride in elements along an axis that is counted from the last, which is 1.
    pub(crate) fn broadcast_stride(&self, from_last: usize) -> isize {
        let axis = self.shape.len().checked_sub(from_last).filter(|&axis| self.shape[axis] > 1);
        axis.map_or(0, |axis| self.strides[axis] / self.dtype.bytes() as isize)
    }
}

/// The shape that arrays have together.
pub(crate) fn broadcast<'a>(
    shapes: impl Iterator<Item = &'a [usize]> + Clone,
) -> Result<Vec<usize>, Error> {
    let mut shape = vec![1; shapes.clone().map(<[usize]>::len).max().unwrap_or(0)];
    for own in shapes.clone() {
        for (common, &own) in shape.iter_mut().rev().zip(own.iter().rev()) {
            if *common == 1 {
                *common = own;
            } else if own != 1 && own != *common {
                return Err(Error::Broadcast(shapes.map(<[usize]>::to_vec).collect()));
            }
        }
    }
    let grow = |size: isize, &length: &usize| size.checked_mul(length.max(1) as isize);
    match shape.iter().try_fold(Dtype::C128.bytes() as isize, grow) {
        Some(_) => Ok(shape),
        None => Err(Error::TooManyElements(shape)),
    }
}
