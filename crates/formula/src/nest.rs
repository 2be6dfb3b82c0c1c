//! The loops that walk through arrays of any shapes and strides.
//!
//! Axes are put in the order of memory, and merged where every array allows. The innermost is left
//! to a kernel, which is compiled for its strides. If that axis is very short, the kernel takes the
//! next one, and does the whole of the short one in each element.

use crate::{Dtype, Error, Number, Pass, Reducer};

/// The longest axis that a kernel does within an element.
const WIDEST: usize = 8;
/// The most operations that such an element may have.
const MOST_UNROLLED: usize = 256;
/// The shortest loop that is worth the call of a kernel.
const WORTHWHILE: usize = 32;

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

/// The layout of a new array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The last axis is innermost.
    C,
    /// The first axis is innermost.
    Fortran,
    /// Fortran's if every operand has it, and otherwise C's.
    Any,
    /// As near to the operands' as can be.
    Keep,
}

/// One loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    /// How often it runs.
    pub length: usize,
    /// In elements: one for each operand that is an array, then one for the result.
    pub strides: Vec<isize>,
    /// Whether a reduction removes it.
    pub is_reduced: bool,
}

/// What a kernel does with the values of the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// It stores each.
    Store,
    /// It combines those of an element, and stores that.
    Across,
    /// It combines each into what the result holds, which must start as the identity.
    Accumulate,
    /// It combines them all, and gives the total as its scalar results.
    Total,
}

/// All that a kernel depends on, but for its operands' types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Form {
    pub mode: Mode,
    /// How many values of the expression make one element of the kernel.
    pub width: usize,
    /// For each array, as in an [`Axis`]: the stride between elements, and that within one.
    pub strides: Vec<(isize, isize)>,
    /// The type of the result, if it is the caller's array.
    pub output: Option<Dtype>,
}

/// How a pass walks through its arrays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nest {
    /// The result's shape.
    pub shape: Vec<usize>,
    /// The result's strides, in elements.
    pub strides: Vec<isize>,
    /// The loops around the kernel, the outermost first.
    pub outer: Vec<Axis>,
    /// The kernel's length.
    pub length: usize,
    /// The kernel's kind.
    pub form: Form,
}

impl View<'_> {
    /// Whether its strides are whole elements, as a [`Nest`] needs.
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

    fn is_fortran(&self) -> bool {
        let follow = |span, (length, stride)| (stride == span).then(|| span * length as isize);
        self.axes().try_fold(self.dtype.bytes() as isize, follow).is_some()
    }

    /// Its stride in elements along an axis that is counted from the last, which is 1.
    fn broadcast_stride(&self, from_last: usize) -> isize {
        let axis = self.shape.len().checked_sub(from_last).filter(|&axis| self.shape[axis] > 1);
        axis.map_or(0, |axis| self.strides[axis] / self.dtype.bytes() as isize)
    }
}

fn broadcast(views: &[View]) -> Result<Vec<usize>, Error> {
    let mut shape = vec![1; views.iter().map(|view| view.shape.len()).max().unwrap_or(0)];
    for view in views {
        for (common, &own) in shape.iter_mut().rev().zip(view.shape.iter().rev()) {
            if *common == 1 {
                *common = own;
            } else if own != 1 && own != *common {
                return Err(Error::Broadcast(views.iter().map(|it| it.shape.to_vec()).collect()));
            }
        }
    }
    let grow = |size: isize, &length: &usize| size.checked_mul(length.max(1) as isize);
    match shape.iter().try_fold(Dtype::C128.bytes() as isize, grow) {
        Some(_) => Ok(shape),
        None => Err(Error::TooManyElements(shape)),
    }
}

/// The axes' positions in the order of memory, the innermost first. As in NumPy, C's order stands
/// where the arrays disagree.
fn memory_order(axes: &[Axis]) -> Vec<usize> {
    let mut order = Vec::from_iter((0..axes.len()).rev());
    for next in 1..order.len() {
        let mut place = next;
        for inner in (0..next).rev() {
            let pairs = axes[order[next]].strides.iter().zip(&axes[order[inner]].strides);
            let votes = pairs.filter(|&(&a, &b)| a != 0 && b != 0).map(|(a, b)| a.abs() < b.abs());
            match votes.reduce(|all, vote| all & vote) {
                Some(true) => place = inner,
                Some(false) => break,
                None => {}
            }
        }
        order[place..=next].rotate_right(1);
    }
    order
}

/// Drops the axes of one element, and merges neighbours. The innermost comes and stays first.
fn merge(axes: impl Iterator<Item = Axis>) -> Vec<Axis> {
    let mut merged = Vec::<Axis>::new();
    for outer in axes.filter(|axis| axis.length != 1) {
        let continues = |inner: &Axis| {
            let spans = inner.strides.iter().map(|it| it.wrapping_mul(inner.length as isize));
            inner.is_reduced == outer.is_reduced && spans.eq(outer.strides.iter().copied())
        };
        match merged.last_mut() {
            Some(inner) if continues(inner) => inner.length *= outer.length,
            _ => merged.push(outer),
        }
    }
    merged
}

impl Pass {
    fn mark_reduced(&self, axes: &mut [Axis]) -> Result<(), Error> {
        let Some(reduction) = self.reduction else { return Ok(()) };
        let dimensions = axes.len();
        let reduced = match reduction.axis {
            None => axes,
            // NumPy lets a scalar be reduced along the axis that it would have as a vector.
            Some(0 | -1) if dimensions == 0 => axes,
            Some(axis) => {
                let position =
                    usize::try_from(if axis < 0 { axis + dimensions as i128 } else { axis });
                let found = position.ok().and_then(|position| axes.get_mut(position));
                std::slice::from_mut(found.ok_or(Error::Axis { axis, dimensions })?)
            }
        };
        for axis in reduced {
            if axis.length == 0 && matches!(reduction.reducer, Reducer::Min | Reducer::Max) {
                return Err(Error::Empty(reduction.reducer.name()));
            }
            axis.is_reduced = true;
        }
        Ok(())
    }

    /// Chooses the mode, and takes from the axes the one that is done within an element, if any.
    fn choose(&self, axes: &mut Vec<Axis>, accumulates: bool) -> (Mode, Option<Axis>) {
        let reduced = axes.iter().position(|axis| axis.is_reduced);
        let plain = if self.reduction.is_some() { Mode::Across } else { Mode::Store };
        if let [inner, next, rest @ ..] = &axes[..]
            && (2..=WIDEST).contains(&inner.length)
            && inner.length * self.expression.size() <= MOST_UNROLLED
            && next.length >= WORTHWHILE
            && inner.is_reduced == self.reduction.is_some()
            && !(next.is_reduced || rest.iter().any(|axis| axis.is_reduced))
        {
            return (plain, Some(axes.remove(0)));
        }
        let Some(reduced) = reduced else { return (plain, None) };
        let is_worth_turning = axes[0].length < WORTHWHILE.min(axes[reduced].length);
        if accumulates || (reduced > 0 && !is_worth_turning) {
            return (Mode::Accumulate, None);
        }
        axes[..=reduced].rotate_right(1);
        (Mode::Total, None)
    }
}

impl Nest {
    /// The loops of a pass over regular arrays. Only a pass with no reduction may have an `out`.
    /// With `accumulates`, the mode is never [`Mode::Total`].
    pub fn new(
        pass: &Pass,
        operands: &[Operand],
        out: Option<View>,
        order: Order,
        accumulates: bool,
    ) -> Result<Nest, Error> {
        let mut views = Vec::with_capacity(operands.len() + 1);
        for operand in operands {
            if let Operand::Array(view) = operand {
                views.push(*view);
            }
        }
        let mut shape = broadcast(&views)?;
        if let Some(out) = out {
            views.push(out);
            if broadcast(&views).as_deref() != Ok(out.shape) {
                return Err(Error::OutputShape { result: shape, out: out.shape.to_vec() });
            }
            shape = out.shape.to_vec();
        }
        let axis = |(position, &length): (usize, &usize)| {
            let strides = views.iter().map(|view| view.broadcast_stride(shape.len() - position));
            Axis { length, strides: strides.collect(), is_reduced: false }
        };
        let mut axes = Vec::from_iter(shape.iter().enumerate().map(axis));
        pass.mark_reduced(&mut axes)?;

        let walk = memory_order(&axes);
        if out.is_none() {
            let layout = match order {
                Order::Keep => walk.clone(),
                Order::Fortran => (0..axes.len()).collect(),
                Order::Any if views.iter().all(View::is_fortran) => (0..axes.len()).collect(),
                Order::C | Order::Any => (0..axes.len()).rev().collect(),
            };
            let mut span = 1;
            for position in layout {
                let Axis { length, strides, is_reduced } = &mut axes[position];
                strides.push(if *is_reduced { 0 } else { span });
                span *= if *is_reduced { 1 } else { (*length).max(1) as isize };
            }
        }
        let arrays = views.len() + usize::from(out.is_none());
        let kept = axes.iter().filter(|axis| !axis.is_reduced);
        let (result_shape, strides) = kept.map(|it| (it.length, it.strides[arrays - 1])).unzip();

        let single = |length| Axis { length, strides: vec![0; arrays], is_reduced: false };
        let mut axes = merge(walk.into_iter().map(|position| axes[position].clone()));
        let (mut mode, within) = pass.choose(&mut axes, accumulates);
        let mut within = within.unwrap_or_else(|| single(1));
        let has_inner = axes.first().is_some_and(|it| !(it.is_reduced && mode == Mode::Accumulate));
        let mut inner = if has_inner { axes.remove(0) } else { single(1) };
        if shape.contains(&0) {
            (axes, inner, within) = (Vec::new(), single(0), single(1));
            mode = if pass.reduction.is_some() { Mode::Accumulate } else { Mode::Store };
        }
        // Any stride will do for one element or none, and this one shares the commonest kernel.
        if inner.length <= 1 {
            inner.strides.fill(1);
        }
        axes.reverse();
        let form = Form {
            mode,
            width: within.length,
            strides: inner.strides.into_iter().zip(within.strides).collect(),
            output: out.map(|out| out.dtype),
        };
        Ok(Nest { shape: result_shape, strides, outer: axes, length: inner.length, form })
    }
}
