//! A kernel in its nest of loops, ready for arrays of given types, shapes and strides.

use super::hazard::Hazard;
use kikori_cpu::{CompileError, Layout, Options, Routine, TableLength};
use kikori_formula::{Axis, Lowered, Mode, Nest, Operand, Tactic, View};
use kikori_kernel::Kernel;
use std::sync::{Arc, OnceLock};

pub struct Compiled {
    pub lowered: Lowered,
    pub routine: Routine,
    /// What combines the totals of rows, once a launch has reduced loops around the kernel too.
    pub of_totals: OnceLock<Routine>,
}

pub struct Launch {
    pub compiled: Arc<Compiled>,
    /// The result's.
    pub shape: Vec<usize>,
    /// The result's, in bytes.
    pub strides: Vec<isize>,
    /// For each array.
    pub hazards: Vec<Hazard>,
    pub mode: Mode,
    /// Strides, here and below, are in bytes, one for each address in a frame.
    pub outer: Vec<Axis>,
    /// The elements of all the kernel's calls, counting each round of a fold.
    pub elements: usize,
    /// Roughly, the operations of the whole.
    pub work: usize,
    pub tactic: Tactic,
    /// The kernel's own loop.
    pub inner: Axis,
    /// The strides of the kernel's fold, or from some joined rows to the next.
    pub leaps: Vec<isize>,
}

fn routine(kernel: &Kernel) -> Result<Routine, CompileError> {
    let lengths = vec![TableLength::Unchecked; kernel.inputs.len()];
    Routine::new(kernel, &Options::default(), Layout { lengths, ..Layout::words(kernel) })
}

impl Compiled {
    pub fn new(lowered: Lowered) -> Result<Self, CompileError> {
        Ok(Self { routine: routine(&lowered.kernel)?, of_totals: OnceLock::new(), lowered })
    }
}

impl Launch {
    pub fn new(
        compiled: Arc<Compiled>,
        nest: Nest,
        operands: &[Operand],
    ) -> Result<Self, CompileError> {
        let (lowered, mode) = (&compiled.lowered, nest.form.mode);
        let written = lowered.written.bytes() as isize;
        let strides = Vec::from_iter(nest.strides.iter().map(|stride| stride * written));
        let result = View { dtype: lowered.written, shape: &nest.shape, strides: &strides };
        let views = || operands.iter().filter_map(Operand::view);
        let hazard = |(array, view)| Hazard::new(lowered, &nest, array, view, result);
        let scale = |strides: &[isize], times: isize| {
            let sizes = views().chain([result]).map(|view| view.dtype.bytes() as isize * times);
            let mut strides = Vec::from_iter(strides.iter().zip(sizes).map(|(a, b)| a * b));
            strides.extend(strides.last().copied().filter(|_| mode == Mode::Accumulate));
            strides
        };
        let in_bytes = |axis: &Axis| Axis { strides: scale(&axis.strides, 1), ..*axis };
        let inner =
            Axis { length: nest.length, strides: nest.form.strides.clone(), is_reduced: false };
        let (leaps, rounds) = match (nest.tactic, &nest.form.fold, nest.outer.last()) {
            (Tactic::Folded(rounds), Some(strides), _) => (scale(strides, 1), rounds),
            (Tactic::Joined(count), _, Some(next)) => (scale(&next.strides, count as isize), 1),
            _ => (Vec::new(), 1),
        };
        let elements =
            nest.outer.iter().fold(rounds * nest.length, |count, axis| count * axis.length);
        let has_totals = mode == Mode::Total && nest.outer.iter().any(|axis| axis.is_reduced);
        if has_totals && compiled.of_totals.get().is_none() {
            let of_totals = routine(&lowered.of_totals())?;
            compiled.of_totals.get_or_init(|| of_totals);
        }
        Ok(Self {
            hazards: views().enumerate().map(hazard).collect(),
            outer: nest.outer.iter().map(in_bytes).collect(),
            work: elements.saturating_mul(lowered.cost),
            inner: in_bytes(&inner),
            tactic: nest.tactic,
            leaps,
            shape: nest.shape,
            compiled,
            strides,
            mode,
            elements,
        })
    }
}
