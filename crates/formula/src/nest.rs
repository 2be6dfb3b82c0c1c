//! The loops that walk through arrays of any shapes and strides.
//!
//! Axes are put in the order of memory, and merged where every array allows. The innermost is left
//! to a kernel, which is compiled for its strides. Very short axes are instead unrolled within each
//! of the kernel's elements.

use crate::view::broadcast;
use crate::{Dtype, Error, Operand, Pass, Reducer, View};

/// The longest axis that a kernel does within an element.
const SHORT: usize = 8;
/// The most values of the expression, and the most operations, that such an element may have.
const WIDEST: usize = 16;
const MOST_UNROLLED: usize = 256;
/// Elements that are this far apart are taken to share no line of the cache.
const FAR: usize = 16;
/// The most values in a row that is folded, and in one that is joined to others.
const MOST_FOLDED: usize = 128;
const MOST_JOINED: usize = 256;
/// The least length that rows are joined to, and the fewest such that repay it.
const JOINED: usize = 768;
const FEWEST_JOINED: usize = 8;
/// The most arrays that are repeated for joined rows, which must all stay in the nearest cache.
const MOST_REPEATED: usize = 4;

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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// How often it runs.
    pub length: usize,
    /// In elements: one for each operand that is an array, then one for the result.
    pub strides: Vec<isize>,
    /// Whether a reduction removes it.
    pub is_reduced: bool,
}

/// What a kernel does with the values of an element, once those that it reduces are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// It stores each.
    Store,
    /// It combines each into what the result holds, which must start as the identity.
    Accumulate,
    /// It combines each over all elements, and gives the totals as its scalar results.
    Total,
}

/// All that a kernel depends on, but for its operands' types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Form {
    pub mode: Mode,
    /// The axes that are done within an element, the innermost first.
    pub within: Vec<Axis>,
    /// From one element to the next, as in an [`Axis`].
    pub strides: Vec<isize>,
    /// The strides of a reduced axis that each element loops over. Its length is the kernel's last
    /// parameter.
    pub fold: Option<Vec<isize>>,
    /// The type of the result, if it is the caller's array.
    pub output: Option<Dtype>,
}

/// How a kernel goes through the loop that is next outside its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    /// One row after another.
    Rows,
    /// In tiles, since an array lies across the rows.
    Tiles,
    /// So many rows at once, as one. They lie end to end in every array but those that have only one
    /// row, which must be repeated.
    Joined(usize),
    /// By its [`Form::fold`], of this length. The loop is not among the [`Nest::outer`].
    Folded(usize),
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
    /// How it takes the next loop.
    pub tactic: Tactic,
    /// The kernel's kind.
    pub form: Form,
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

    /// Takes the axes that are done within an element: the short ones inside the first that is
    /// not, and a short one that is reduced.
    fn take_within(&self, axes: &mut Vec<Axis>) -> Vec<Axis> {
        let fits =
            |width: usize| width <= WIDEST && width * self.expression.size() <= MOST_UNROLLED;
        let Some(long) = axes.iter().position(|axis| axis.length > SHORT) else {
            return Vec::new();
        };
        let width = axes[..long].iter().map(|axis| axis.length).product();
        // A kernel's totals lie end to end, so the result must have them so.
        let follow = |span, axis: &Axis| {
            (axis.strides.last() == Some(&span)).then(|| span * axis.length as isize)
        };
        let mut kept = axes[..long].iter().filter(|axis| !axis.is_reduced);
        if !fits(width) || axes[long].is_reduced && kept.try_fold(1, follow).is_none() {
            return Vec::new();
        }
        let mut within = Vec::from_iter(axes.drain(..long));
        let is_short = |axis: &Axis| axis.length <= SHORT && fits(width * axis.length);
        if !axes[0].is_reduced {
            let reduced = axes.iter().position(|axis| axis.is_reduced && is_short(axis));
            within.extend(reduced.map(|position| axes.remove(position)));
        }
        within
    }
}

/// How many rows are best joined, if any can be.
fn rows_to_join(axes: &[Axis]) -> Option<usize> {
    let [inner, outer @ ..] = axes else { return None };
    let (next, rows) = (outer.first()?, JOINED.div_ceil(inner.length).next_power_of_two());
    let is_broken = |&array: &usize| {
        next.strides[array] != inner.strides[array].wrapping_mul(inner.length as isize)
    };
    let is_one_row = |array: usize| {
        inner.strides[array] == 1 && outer.iter().all(|axis| axis.strides[array] == 0)
    };
    let mut repeated = (0..inner.strides.len()).filter(is_broken);
    let can = repeated.clone().count() <= MOST_REPEATED && repeated.all(is_one_row);
    (can && inner.length <= MOST_JOINED && next.length >= FEWEST_JOINED * rows).then_some(rows)
}

/// Makes an axis the first, if some array lies along it and across `inner`. Says if there is one.
fn bring_in_crossing(inner: &Axis, outer: &mut [Axis]) -> bool {
    let crosses = |axis: &Axis| {
        let mut strides = inner.strides.iter().zip(&axis.strides);
        strides.any(|(a, b)| a.unsigned_abs() > FAR && (1..FAR).contains(&b.unsigned_abs()))
    };
    outer.iter().position(crosses).map(|position| outer[..=position].rotate_right(1)).is_some()
}

/// Gives each axis its stride in a new result. `walk` is the order of the operands' memory.
fn lay_out(axes: &mut [Axis], walk: &[usize], order: Order, views: &[View]) {
    let layout = match order {
        Order::Keep => walk.to_vec(),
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

impl Form {
    /// For each place within an element, along the axes that are reduced or along the others, its
    /// offset in each array.
    pub(crate) fn places(&self, are_reduced: bool) -> Vec<Vec<isize>> {
        let mut places = vec![vec![0; self.strides.len()]];
        for axis in self.within.iter().filter(|axis| axis.is_reduced == are_reduced) {
            let inner = places.len();
            for earlier in 0..inner * (axis.length - 1) {
                let next = places[earlier].iter().zip(&axis.strides).map(|(a, b)| a + b);
                places.push(next.collect());
            }
        }
        places
    }
}

impl Nest {
    /// The loops of a pass over regular arrays. Only a pass with no reduction may have an `out`.
    /// With `is_plain`, a reduction has no totals and no fold, so that any can be lowered.
    pub fn new(
        pass: &Pass,
        operands: &[Operand],
        out: Option<View>,
        order: Order,
        is_plain: bool,
    ) -> Result<Nest, Error> {
        let mut views = Vec::from_iter(operands.iter().filter_map(Operand::view));
        let mut shape = broadcast(views.iter().map(|view| view.shape))?;
        if let Some(out) = out {
            views.push(out);
            if broadcast([&shape[..], out.shape].into_iter()).as_deref() != Ok(out.shape) {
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
            lay_out(&mut axes, &walk, order, &views);
        }
        let arrays = views.len() + usize::from(out.is_none());
        let kept = axes.iter().filter(|axis| !axis.is_reduced);
        let (result_shape, strides) = kept.map(|it| (it.length, it.strides[arrays - 1])).unzip();

        let is_empty = shape.contains(&0);
        let walked = walk.into_iter().filter(|_| !is_empty).map(|position| axes[position].clone());
        let mut axes = merge(walked);
        let joined = rows_to_join(&axes).filter(|_| pass.reduction.is_none());
        let within =
            if is_plain || joined.is_some() { Vec::new() } else { pass.take_within(&mut axes) };
        let mode = match axes.iter().position(|axis| axis.is_reduced) {
            None if is_empty && pass.reduction.is_some() => Mode::Accumulate,
            None => Mode::Store,
            Some(0) if !is_plain => Mode::Total,
            Some(_) => Mode::Accumulate,
        };
        let inner = match axes.first() {
            Some(axis) if !axis.is_reduced || mode == Mode::Total => axes.remove(0),
            // Any stride will do for one element or none, and this one shares the commonest kernel.
            _ => Axis { length: (!is_empty).into(), strides: vec![1; arrays], is_reduced: false },
        };
        let values = within.iter().fold(inner.length, |values, axis| values * axis.length);
        let folds = mode == Mode::Accumulate && !is_plain && values <= MOST_FOLDED;
        let fold = (folds && axes.first().is_some_and(|it| it.is_reduced)).then(|| axes.remove(0));
        let tactic = match (joined, &fold) {
            (Some(rows), _) => Tactic::Joined(rows),
            (_, Some(axis)) => Tactic::Folded(axis.length),
            _ if mode == Mode::Store && bring_in_crossing(&inner, &mut axes) => Tactic::Tiles,
            _ => Tactic::Rows,
        };
        axes.reverse();
        let (fold, output) = (fold.map(|axis| axis.strides), out.map(|out| out.dtype));
        let form = Form { mode, within, strides: inner.strides, fold, output };
        Ok(Nest { shape: result_shape, strides, outer: axes, length: inner.length, tactic, form })
    }
}
