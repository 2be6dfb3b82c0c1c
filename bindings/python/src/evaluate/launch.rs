//! A kernel in its nest of loops, ready for arrays of given types, shapes and strides.
//!
//! A frame holds the kernel's parameters, the address of each array, and that of the result: twice
//! if the kernel reads it too.
#![allow(unsafe_code)]

use kikori_cpu::{CompileError, Fault, Layout, Options, Routine, TableLength, map_on_threads};
use kikori_formula::{Axis, Lowered, Mode, Nest, Operand, View};
use kikori_kernel::reduce::Tree;
use kikori_kernel::{Denormals, InputId, Node, Op, OutputId, Scalar, SliceMut};
use pyo3::Python;
use std::{ops::Range, ptr, sync::Arc};

/// In operations: the work that is worth releasing the interpreter's lock for, and sharing among threads.
const LONG: usize = 1 << 17;
const SHARED: usize = 1 << 21;
const PIECES_FOR_A_THREAD: usize = 8;

pub struct Compiled {
    pub lowered: Lowered,
    routine: Routine,
    /// Roughly, the operations of an element.
    cost: usize,
}

pub struct Launch {
    pub compiled: Arc<Compiled>,
    pub shape: Vec<usize>,
    /// A new result's strides in bytes, if it has several axes.
    pub strides: Option<Vec<isize>>,
    mode: Mode,
    /// Their strides are in bytes, one for each address in the frame.
    outer: Vec<Axis>,
    length: usize,
    work: usize,
    /// For each array, if there is an `out`.
    pub hazards: Vec<Hazard>,
}

/// When writing `out` could change what is still to be read from an array.
pub struct Hazard {
    /// The distances from the array's address to that of `out` at which the two overlap.
    distances: Range<isize>,
    /// Whether they may have one address, since each element then overwrites only what it has read.
    works_in_place: bool,
}

impl Hazard {
    #[inline(always)]
    pub fn holds(&self, array: *mut u8, out: *mut u8) -> bool {
        let distance = out.addr().wrapping_sub(array.addr()) as isize;
        self.distances.contains(&distance) && !(distance == 0 && self.works_in_place)
    }
}

impl Compiled {
    pub fn new(lowered: Lowered) -> Result<Self, CompileError> {
        let kernel = &lowered.kernel;
        let lengths = vec![TableLength::Unchecked; kernel.inputs.len()];
        let routine =
            Routine::new(kernel, &Options::default(), Layout { lengths, ..Layout::words(kernel) })?;
        let cost = |value| {
            if let Node::Op(Op::Math(..) | Op::Math2(..)) = kernel.node(value) { 8 } else { 1 }
        };
        Ok(Self { cost: kernel.values().map(cost).sum(), lowered, routine })
    }
}

impl Launch {
    pub fn new(
        compiled: Arc<Compiled>,
        nest: Nest,
        operands: &[Operand],
        out: Option<View>,
    ) -> Self {
        let Nest { shape, strides, mut outer, length, form } = nest;
        let mut views = Vec::new();
        for operand in operands {
            if let Operand::Array(view) = operand {
                views.push(view);
            }
        }
        let hazard = |(array, view): (usize, &&View)| {
            let (read, written, result) = (view.extent(), out?.extent(), views.len());
            let is_alike = view.dtype.bytes() == out?.dtype.bytes()
                && form.strides[array] == form.strides[result]
                && outer.iter().all(|axis| axis.strides[array] == axis.strides[result]);
            Some(Hazard {
                distances: read.start - written.end + 1..read.end - written.start,
                works_in_place: is_alike
                    && compiled.lowered.kernel.may_alias(OutputId(0), InputId(array as u32)),
            })
        };
        let hazards = views.iter().enumerate().filter_map(hazard).collect();

        let written = compiled.lowered.written.bytes() as isize;
        for axis in &mut outer {
            let sizes = views.iter().map(|view| view.dtype.bytes() as isize).chain([written]);
            axis.strides.iter_mut().zip(sizes).for_each(|(stride, size)| *stride *= size);
            if form.mode == Mode::Accumulate {
                axis.strides.push(axis.strides[views.len()]);
            }
        }
        let elements = outer.iter().map(|axis| axis.length).product::<usize>() * length;
        Self {
            work: elements.saturating_mul(compiled.cost),
            strides: (shape.len() > 1).then(|| strides.iter().map(|it| it * written).collect()),
            mode: form.mode,
            compiled,
            shape,
            outer,
            length,
            hazards,
        }
    }

    /// How often the frame has the result's address.
    #[inline(always)]
    pub fn result_addresses(&self) -> usize {
        1 + usize::from(self.mode == Mode::Accumulate)
    }

    /// # Safety
    /// The frame has the addresses of such arrays as the launch was made for, and no
    /// hazard holds. So it is in the functions below, for the loops that remain.
    #[inline(always)]
    pub unsafe fn run(&self, py: Python, frame: &mut [u64]) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.work >= LONG {
                py.detach(|| self.run_on(crate::get_num_threads(), frame))
            } else if self.mode == Mode::Store && self.outer.is_empty() {
                self.compiled.routine.call(frame.as_ptr().cast(), self.length, ptr::dangling_mut())
            } else {
                self.run_on(1, frame)
            }
        }
    }

    #[inline(never)]
    unsafe fn run_on(&self, threads: usize, frame: &mut [u64]) -> Result<(), Fault> {
        // SAFETY: the caller's promise. The pieces of an axis that is kept have results of their own.
        unsafe {
            if self.mode == Mode::Accumulate {
                self.write(frame, self.shape.iter().product(), self.compiled.lowered.identity);
            }
            match &self.outer[..] {
                [axis, inner @ ..] if threads > 1 && self.work >= SHARED && !axis.is_reduced => {
                    let threads = threads.min(2 * (self.work / SHARED)).min(axis.length);
                    let piece = axis.length.div_ceil(threads * PIECES_FOR_A_THREAD);
                    let outcomes = map_on_threads(axis.length.div_ceil(piece), threads, |number| {
                        let (start, mut frame) = (number * piece, frame.to_vec());
                        advance(&mut frame, axis, start as isize);
                        self.repeat(axis, piece.min(axis.length - start), inner, &mut frame, 1)
                    });
                    outcomes.into_iter().collect()
                }
                loops => self.walk(loops, frame, threads),
            }
        }
    }

    /// Runs some loops, and leaves the frame as it was.
    #[inline]
    unsafe fn walk(&self, loops: &[Axis], frame: &mut [u64], threads: usize) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            match loops {
                [axis, inner @ ..] if !(self.mode == Mode::Total && axis.is_reduced) => {
                    self.repeat(axis, axis.length, inner, frame, threads)
                }
                _ if self.mode == Mode::Total => {
                    self.total(loops, frame, threads).map(|total| self.write(frame, 1, total))
                }
                _ => self.compiled.routine.call_parallel(
                    frame.as_ptr().cast(),
                    self.length,
                    ptr::dangling_mut(),
                    threads,
                ),
            }
        }
    }

    unsafe fn repeat(
        &self,
        axis: &Axis,
        count: usize,
        inner: &[Axis],
        frame: &mut [u64],
        threads: usize,
    ) -> Result<(), Fault> {
        let is_short = threads == 1 || self.length * self.compiled.cost < SHARED;
        // SAFETY: the caller's promise.
        unsafe {
            if inner.is_empty() && self.mode != Mode::Total && is_short {
                let (routine, record) = (&self.compiled.routine, frame.as_mut_ptr().cast());
                routine.call_rows(
                    record,
                    self.length,
                    count,
                    &axis.strides,
                    ptr::dangling_mut(),
                )?;
            } else {
                for _ in 0..count {
                    self.walk(inner, frame, threads)?;
                    advance(frame, axis, 1);
                }
            }
        }
        advance(frame, axis, -(count as isize));
        Ok(())
    }

    /// Reduces over some loops. Their totals are combined pairwise, as the kernel's blocks are.
    #[inline]
    unsafe fn total(
        &self,
        loops: &[Axis],
        frame: &mut [u64],
        threads: usize,
    ) -> Result<[Scalar; 2], Fault> {
        let Compiled { lowered, routine, .. } = &*self.compiled;
        let ty = lowered.identity[0].ty();
        let [axis, inner @ ..] = loops else {
            let mut parts = [0; 2];
            // SAFETY: the caller's promise; and there is a reduction for each part.
            unsafe {
                routine.call_parallel(
                    frame.as_ptr().cast(),
                    self.length,
                    parts.as_mut_ptr(),
                    threads,
                )?
            };
            return Ok(parts.map(|bits| Scalar::from_bits(ty, bits)));
        };
        let mut trees =
            [(); 2].map(|()| Tree::new(lowered.kernel.reductions[0].combine, ty, Denormals::Keep));
        for _ in 0..axis.length {
            // SAFETY: the caller's promise.
            let total = unsafe { self.total(inner, frame, threads)? };
            trees
                .iter_mut()
                .zip(total)
                .take(lowered.written.parts())
                .for_each(|(tree, part)| tree.push(part));
            advance(frame, axis, 1);
        }
        advance(frame, axis, -(axis.length as isize));
        Ok(trees.map(|tree| tree.total()))
    }

    /// Gives one value to the next `count` elements of the result.
    #[inline]
    unsafe fn write(&self, frame: &[u64], count: usize, value: [Scalar; 2]) {
        let (parts, start) =
            (self.compiled.lowered.written.parts(), frame[frame.len() - 1] as usize);
        // SAFETY: the result of a reduction is new, and has no gaps.
        let mut result = unsafe {
            SliceMut::from_raw_parts(
                value[0].ty(),
                ptr::with_exposed_provenance_mut(start),
                count * parts,
            )
        };
        for position in 0..count * parts {
            result.set(position, value[position & (parts - 1)]);
        }
    }
}

#[inline]
fn advance(frame: &mut [u64], axis: &Axis, steps: isize) {
    for (address, stride) in frame.iter_mut().rev().zip(axis.strides.iter().rev()) {
        *address = address.wrapping_add(stride.wrapping_mul(steps) as u64);
    }
}
