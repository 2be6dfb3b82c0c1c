//! Running the loops of a launch.
//!
//! A frame holds the kernel's parameters, the address of each array, and that of the result: twice
//! if the kernel reads it too. A loop leaves the addresses as they were, unless there is a fault.
#![allow(unsafe_code)]

use super::launch::Launch;
use kikori_cpu::{Fault, Routine, Rows, map_on_threads};
use kikori_formula::{Axis, Mode, Tactic};
use kikori_kernel::reduce::Tree;
use kikori_kernel::{Denormals, Scalar, SliceMut};
use pyo3::Python;
use smallvec::{SmallVec, smallvec};
use std::{ptr, slice};

/// In operations: the work that is worth releasing the interpreter's lock for, and sharing among threads.
const LONG: usize = 1 << 17;
const SHARED: usize = 1 << 21;
const PIECES_FOR_A_THREAD: usize = 8;

/// The rows of a tile, and the elements of each.
const TILE: (usize, usize) = (256, 32);

/// The most rounds of a fold. A row may take several steps, and each should find them in the cache.
const ROUNDS: usize = 128;

/// The rows whose totals are kept, and then combined, at once.
const BATCH: usize = 1024;

/// The bits of each of a kernel's reductions.
type Totals = SmallVec<[u64; 4]>;

impl Launch {
    /// How often a frame has the result's address.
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
                self.compiled.routine.call(
                    frame.as_ptr().cast(),
                    self.inner.length,
                    ptr::dangling_mut(),
                )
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
                self.clear(frame);
            }
            let _repeated = match self.tactic {
                Tactic::Joined(count) => Some(self.repeat_rows(frame, count)),
                _ => None,
            };
            match &self.outer[..] {
                [axis, inner @ ..] if threads > 1 && self.work >= SHARED && !axis.is_reduced => {
                    let threads = threads.min(2 * (self.work / SHARED)).min(axis.length);
                    let piece = axis.length.div_ceil(threads * PIECES_FOR_A_THREAD);
                    let outcomes = map_on_threads(axis.length.div_ceil(piece), threads, |number| {
                        let (start, mut frame) = (number * piece, frame.to_vec());
                        advance(&mut frame, &axis.strides, start as isize);
                        let count = piece.min(axis.length - start);
                        self.in_folds(&mut frame, |frame| self.repeat(axis, count, inner, frame, 1))
                    });
                    outcomes.into_iter().collect()
                }
                loops => self.in_folds(frame, |frame| self.walk(loops, frame, threads)),
            }
        }
    }

    /// Copies, end to end, each row that is broadcast, and has the frame use the copies from now on.
    unsafe fn repeat_rows(&self, frame: &mut [u64], count: usize) -> SmallVec<[Vec<u8>; 4]> {
        let mut copies = SmallVec::new();
        let strides = self.inner.strides.iter().zip(&self.leaps);
        for (address, (&size, &leap)) in frame.iter_mut().rev().zip(strides.rev()) {
            if size != 0 && leap == 0 {
                let start = ptr::with_exposed_provenance::<u8>(*address as usize);
                // SAFETY: the caller's promise; and such a row has no gaps.
                let row =
                    unsafe { slice::from_raw_parts(start, size as usize * self.inner.length) };
                let copy = row.repeat(count);
                *address = copy.as_ptr().expose_provenance() as u64;
                copies.push(copy);
            }
        }
        copies
    }

    /// Runs some loops once or, if the kernel has a fold, for each piece of that.
    #[inline(always)]
    fn in_folds(
        &self,
        frame: &mut [u64],
        mut run: impl FnMut(&mut [u64]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Tactic::Folded(rounds) = self.tactic else { return run(frame) };
        in_pieces(&self.leaps, rounds, ROUNDS, frame, |frame, rounds| {
            frame[self.compiled.lowered.parameters.len()] = rounds as u64;
            run(frame)
        })
    }

    #[inline(always)]
    unsafe fn walk(&self, loops: &[Axis], frame: &mut [u64], threads: usize) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            match loops {
                [axis, inner @ ..] if !(self.mode == Mode::Total && axis.is_reduced) => {
                    self.repeat(axis, axis.length, inner, frame, threads)
                }
                // As a row, it prefetches if the whole is large.
                _ if matches!(self.tactic, Tactic::Folded(_)) => {
                    self.call_rows(&self.leaps, 1, self.inner.length, frame)
                }
                _ => {
                    let totals = self.total(loops, frame, threads)?;
                    let ty = self.compiled.lowered.identity[0].ty();
                    let mut result = self.result(frame, totals.len());
                    for (position, &bits) in totals.iter().enumerate() {
                        result.set(position, Scalar::from_bits(ty, bits));
                    }
                    Ok(())
                }
            }
        }
    }

    /// Runs `count` rounds of a loop, with others inside it.
    unsafe fn repeat(
        &self,
        axis: &Axis,
        count: usize,
        inner: &[Axis],
        frame: &mut [u64],
        threads: usize,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            if !self.are_rows(inner, threads) {
                return in_pieces(&axis.strides, count, 1, frame, |frame, _| {
                    self.walk(inner, frame, threads)
                });
            }
            let (strides, length) = (&axis.strides[..], self.inner.length);
            match self.tactic {
                Tactic::Rows | Tactic::Folded(_) => self.call_rows(strides, count, length, frame),
                Tactic::Tiles => in_pieces(strides, count, TILE.0, frame, |frame, count| {
                    in_pieces(&self.inner.strides, length, TILE.1, frame, |frame, length| {
                        self.call_rows(strides, count, length, frame)
                    })
                }),
                // The second piece is what is left over.
                Tactic::Joined(joined) => in_pieces(
                    strides,
                    count,
                    joined.max(count - count % joined),
                    frame,
                    |frame, rows| {
                        self.call_rows(
                            &self.leaps,
                            rows.div_ceil(joined),
                            rows.min(joined) * length,
                            frame,
                        )
                    },
                ),
            }
        }
    }

    /// Whether a loop with these inside it is left to the machine code.
    #[inline(always)]
    fn are_rows(&self, inner: &[Axis], threads: usize) -> bool {
        inner.is_empty()
            && (threads == 1 || self.inner.length * self.compiled.lowered.cost < SHARED)
    }

    #[inline(always)]
    unsafe fn call_rows(
        &self,
        strides: &[isize],
        count: usize,
        length: usize,
        frame: &mut [u64],
    ) -> Result<(), Fault> {
        let (strides, totals) = (strides.as_ptr(), result_address(frame));
        let rows = Rows { count, among: self.elements, length, strides, totals };
        // SAFETY: the caller's promise.
        unsafe { self.compiled.routine.call_rows(frame.as_mut_ptr().cast(), &rows) }
    }

    /// Runs loops that are all reduced, and gives the kernel's totals over them, if it has any.
    #[inline(always)]
    unsafe fn total(
        &self,
        loops: &[Axis],
        frame: &mut [u64],
        threads: usize,
    ) -> Result<Totals, Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            match loops {
                [] => totals_of(&self.compiled.routine, frame, self.inner.length, threads),
                [axis, inner @ ..] => self.total_over(axis, inner, frame, threads),
            }
        }
    }

    /// The rounds' totals are combined pairwise, as the kernel's blocks are.
    unsafe fn total_over(
        &self,
        axis: &Axis,
        inner: &[Axis],
        frame: &mut [u64],
        threads: usize,
    ) -> Result<Totals, Fault> {
        let (lowered, batch) = (&self.compiled.lowered, axis.length.min(BATCH));
        let (reductions, ty) = (&lowered.kernel.reductions, lowered.identity[0].ty());
        let of_totals = self.compiled.of_totals.get().expect("a loop is reduced");
        let mut trees =
            vec![Tree::new(reductions[0].combine, ty, Denormals::Keep); reductions.len()];
        // It stands in for the result, as if this axis were kept.
        let (mut buffer, mut kept) = (vec![0_u64; batch * reductions.len()], axis.clone());
        let address = buffer.as_mut_ptr().expose_provenance() as u64;
        let last = frame.len() - 1;
        kept.strides[axis.strides.len() - 1] = (reductions.len() * ty.bytes()) as isize;
        in_pieces(&axis.strides, axis.length, batch, frame, |frame, count| {
            let result = std::mem::replace(&mut frame[last], address);
            // SAFETY: the caller's promise; and the buffer has room for each round's totals.
            let totals = unsafe {
                self.repeat(&kept, count, inner, frame, threads)?;
                totals_of(of_totals, &[address], count, 1)?
            };
            frame[last] = result;
            trees
                .iter_mut()
                .zip(totals)
                .for_each(|(tree, it)| tree.push(Scalar::from_bits(ty, it)));
            Ok(())
        })?;
        Ok(trees.iter().map(|tree| tree.total().bits()).collect())
    }

    /// Fills the result with the reduction of no elements.
    unsafe fn clear(&self, frame: &[u64]) {
        let lowered = &self.compiled.lowered;
        let (parts, count) = (lowered.written.parts(), self.shape.iter().product::<usize>());
        // SAFETY: the caller's promise; and the result of a reduction has no gaps.
        let mut result = unsafe { self.result(frame, count * parts) };
        if lowered.identity[0].bits() == 0 {
            // SAFETY: as above.
            return unsafe {
                result_address(frame).write_bytes(0, count * lowered.written.bytes())
            };
        }
        for position in 0..count * parts {
            result.set(position, lowered.identity[position & (parts - 1)]);
        }
    }

    /// The next parts of the result.
    #[inline(always)]
    unsafe fn result(&self, frame: &[u64], count: usize) -> SliceMut<'_> {
        let ty = self.compiled.lowered.identity[0].ty();
        // SAFETY: the caller's promise.
        unsafe { SliceMut::from_raw_parts(ty, result_address(frame), count) }
    }
}

#[inline(always)]
unsafe fn totals_of(
    routine: &Routine,
    frame: &[u64],
    length: usize,
    threads: usize,
) -> Result<Totals, Fault> {
    let mut totals = smallvec![0; routine.kernel().reductions.len()];
    // SAFETY: the caller's promise; and there is room for each reduction.
    unsafe { routine.call_parallel(frame.as_ptr().cast(), length, totals.as_mut_ptr(), threads)? };
    Ok(totals)
}

#[inline(always)]
fn result_address(frame: &[u64]) -> *mut u8 {
    ptr::with_exposed_provenance_mut(frame[frame.len() - 1] as usize)
}

/// Cuts `count` rounds of a loop into pieces of at most `most`, and runs each with its length.
#[inline]
fn in_pieces(
    strides: &[isize],
    count: usize,
    most: usize,
    frame: &mut [u64],
    mut run: impl FnMut(&mut [u64], usize) -> Result<(), Fault>,
) -> Result<(), Fault> {
    for start in (0..count).step_by(most) {
        let piece = most.min(count - start);
        run(frame, piece)?;
        advance(frame, strides, piece as isize);
    }
    advance(frame, strides, -(count as isize));
    Ok(())
}

#[inline]
fn advance(frame: &mut [u64], strides: &[isize], steps: isize) {
    for (address, stride) in frame.iter_mut().rev().zip(strides.iter().rev()) {
        *address = address.wrapping_add(stride.wrapping_mul(steps) as u64);
    }
}
