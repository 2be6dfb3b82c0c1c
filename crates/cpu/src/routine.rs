//! A compiled kernel that trusts its caller.
#![allow(unsafe_code)]

use crate::engine::Engine;
use crate::float_mode::{CAN_FLUSH, FloatMode};
use crate::{CompileError, InstructionSet, Layout, Options, threads};
use kikori_kernel::reduce::Tree;
use kikori_kernel::{CallError, Denormals, Kernel, Scalar, Type};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// The lowest index at which one of a kernel's faults held, and the first fault that held there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Fault {
    pub index: usize,
    pub fault: usize,
}

impl From<Fault> for CallError {
    fn from(Fault { index, fault }: Fault) -> Self {
        CallError::Fault { index, fault }
    }
}

/// A compiled kernel that checks nothing.
///
/// # What every call needs
///
/// - `record` holds the arguments as the routine's [`Layout`] says.
/// - Every load and store of the call is within its array. Any alignment will do.
/// - An output overlaps no other array, but for an input at the same address that
///   [`Kernel::may_alias`] allows.
/// - `results` has room for one `u64` for each reduction, then one for each state. They receive
///   [`Scalar::bits`].
pub struct Routine {
    kernel: Kernel,
    options: Options,
    layout: Layout,
    /// The mode that the kernel needs, if it has floats.
    float_mode: Option<Denormals>,
    engine: Engine,
}

/// Room for the results of most kernels.
pub(crate) type Results = SmallVec<[u64; 16]>;

impl Routine {
    /// Optimises and translates a kernel.
    pub fn new(kernel: &Kernel, options: &Options, layout: Layout) -> Result<Self, CompileError> {
        kernel.verify()?;
        if !options.instruction_set.is_available() {
            return Err(CompileError::Unavailable(options.instruction_set));
        }
        if options.denormals == Denormals::Flush && !CAN_FLUSH {
            return Err(CompileError::Denormals);
        }
        if !layout.fits(kernel) {
            return Err(CompileError::Layout);
        }
        let engine = Engine::new(kernel, options, &layout);
        let float_mode = Some(options.denormals);
        Ok(Self { kernel: kernel.clone(), options: *options, layout, float_mode, engine })
    }

    /// The kernel, as it was given.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The instruction set in use, which is the portable one if executable memory was refused.
    pub fn instruction_set(&self) -> InstructionSet {
        self.engine.instruction_set()
    }

    /// The code as assembly text. For the portable back end it is the optimised kernel.
    pub fn listing(&self) -> String {
        self.kernel.to_string()
    }

    /// The types of the results: the reductions', then the states'.
    pub fn result_types(&self) -> impl Iterator<Item = Type> {
        let kernel = &self.kernel;
        let values = kernel.reductions.iter().map(|reduction| reduction.value);
        values.chain(kernel.states.iter().map(|state| state.next)).map(|value| kernel.ty(value))
    }

    /// Runs `length` elements on this thread.
    ///
    /// # Safety
    /// See [`Routine`].
    #[inline]
    pub unsafe fn call(
        &self,
        record: *const u8,
        length: usize,
        results: *mut u64,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe { self.call_range(record, 0..length, results) }
    }

    /// Runs the elements whose indices are in a range. Arrays are still addressed from element 0,
    /// which need not exist. Reductions are of this range alone.
    ///
    /// # Safety
    /// See [`Routine`].
    #[inline]
    pub unsafe fn call_range(
        &self,
        record: *const u8,
        range: Range<usize>,
        results: *mut u64,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            if range.is_empty() {
                self.write_identities(results);
            }
            self.write_initial_states(record, results);
            if range.is_empty() { Ok(()) } else { self.resume(record, range, results) }
        }
    }

    /// Runs a range that is not empty, starting from the states that are among the results.
    #[inline]
    pub(crate) unsafe fn resume(
        &self,
        record: *const u8,
        range: Range<usize>,
        results: *mut u64,
    ) -> Result<(), Fault> {
        let _mode = FloatMode::enter(self.float_mode);
        // SAFETY: the caller's promise.
        unsafe { self.engine.run(record, range, results) }
    }

    /// Runs `rows` rows of `length` elements. After each, the addresses in the record move on by
    /// `strides`, in bytes: one for each input, then one for each output. Reductions combine the
    /// rows' in order. The index, and any scan, start afresh in each row, and a fault's index counts
    /// the elements of the rows before it too.
    ///
    /// # Safety
    /// See [`Routine`]. The record is writable.
    pub unsafe fn call_rows(
        &self,
        record: *mut u8,
        length: usize,
        rows: usize,
        strides: &[isize],
        results: *mut u64,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe { self.call(record, 0, results)? };
        let mut row_results: Results = smallvec![0; self.result_count()];
        let _mode = FloatMode::enter(self.float_mode);
        for row in 0..if length == 0 { 0 } else { rows } {
            // SAFETY: the caller's promise, for this row.
            let outcome = unsafe {
                self.write_initial_states(record, row_results.as_mut_ptr());
                self.engine.run(record, 0..length, row_results.as_mut_ptr())
            };
            outcome.map_err(|fault| Fault { index: row * length + fault.index, ..fault })?;
            for (position, (ty, &bits)) in self.result_types().zip(&row_results).enumerate() {
                // SAFETY: there is a result at each position.
                let result = unsafe { &mut *results.add(position) };
                let [so_far, latest] = [*result, bits].map(|bits| Scalar::from_bits(ty, bits));
                *result = self.kernel.reductions.get(position).map_or(bits, |reduction| {
                    reduction.combine.evaluate(self.options.denormals, so_far, latest).bits()
                });
            }
            for (&offset, &stride) in
                self.layout.inputs.iter().chain(&self.layout.outputs).zip(strides)
            {
                // SAFETY: the record has an address at this offset.
                unsafe {
                    let address = record.add(offset as usize).cast::<*mut u8>();
                    address.write_unaligned(address.read_unaligned().wrapping_offset(stride));
                }
            }
        }
        Ok(())
    }

    /// As [`Routine::call`], with the same bits, on up to `threads` threads if there is enough work.
    ///
    /// # Safety
    /// See [`Routine`].
    #[inline]
    pub unsafe fn call_parallel(
        &self,
        record: *const u8,
        length: usize,
        results: *mut u64,
        threads: usize,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.useful_threads(length, threads) {
                1 => self.call(record, length, results),
                threads => self.call_on_threads(record, length, results, threads),
            }
        }
    }

    /// How many of `threads` threads a call of `length` elements would use.
    #[inline]
    pub fn useful_threads(&self, length: usize, threads: usize) -> usize {
        if self.kernel.states.is_empty() { threads::worthwhile(length as f32, threads) } else { 1 }
    }

    unsafe fn call_on_threads(
        &self,
        record: *const u8,
        length: usize,
        results: *mut u64,
        threads: usize,
    ) -> Result<(), Fault> {
        let mut trees = self.trees();
        // SAFETY: the caller's promise.
        unsafe {
            self.call_in_pieces(
                record,
                0..length,
                threads::piece(length, threads),
                threads,
                &mut trees,
            )?;
            trees
                .iter()
                .enumerate()
                .for_each(|(position, tree)| results.add(position).write(tree.total().bits()));
        }
        Ok(())
    }

    /// An empty tree for each reduction.
    pub(crate) fn trees(&self) -> Vec<Tree> {
        let reductions = self.kernel.reductions.iter().zip(self.result_types());
        reductions
            .map(|(reduction, ty)| Tree::new(reduction.combine, ty, self.options.denormals))
            .collect()
    }

    /// Runs a kernel with no scan, and adds the reductions of each piece of the range to `trees`.
    ///
    /// # Safety
    /// See [`Routine`].
    pub(crate) unsafe fn call_in_pieces(
        &self,
        record: *const u8,
        range: Range<usize>,
        piece: usize,
        threads: usize,
        trees: &mut [Tree],
    ) -> Result<(), Fault> {
        let record = record.expose_provenance();
        let outcomes = threads::map(range.len().div_ceil(piece), threads, |number| {
            let start = range.start + number * piece;
            let mut results: Results = smallvec![0; self.result_count()];
            let _mode = FloatMode::enter(self.float_mode);
            let (record, range) =
                (std::ptr::with_exposed_provenance(record), start..range.end.min(start + piece));
            // SAFETY: the caller's promise; and no element writes what another reads or writes.
            unsafe { self.engine.run(record, range, results.as_mut_ptr()) }.map(|()| results)
        });
        outcomes
            .into_iter()
            .try_for_each(|results| results.map(|results| self.add_leaves(&results, trees)))
    }

    /// Adds one piece's reductions to their trees.
    pub(crate) fn add_leaves(&self, results: &[u64], trees: &mut [Tree]) {
        let _mode = FloatMode::enter(self.float_mode);
        for ((tree, ty), &bits) in trees.iter_mut().zip(self.result_types()).zip(results) {
            tree.push(Scalar::from_bits(ty, bits));
        }
    }

    #[inline]
    pub(crate) fn result_count(&self) -> usize {
        self.kernel.reductions.len() + self.kernel.states.len()
    }

    unsafe fn write_identities(&self, results: *mut u64) {
        for (position, (reduction, ty)) in
            self.kernel.reductions.iter().zip(self.result_types()).enumerate()
        {
            // SAFETY: there is a result for each reduction.
            unsafe { results.add(position).write(reduction.combine.identity(ty).bits()) };
        }
    }

    #[inline]
    unsafe fn write_initial_states(&self, record: *const u8, results: *mut u64) {
        for (position, state) in (self.kernel.reductions.len()..).zip(&self.kernel.states) {
            let (ty, offset) =
                (self.kernel.ty(state.next), self.layout.parameters[state.initial.index()]);
            // SAFETY: the record has this parameter, and there is a result for each state.
            unsafe {
                results.add(position).write(read_scalar(ty, record.add(offset as usize)).bits())
            };
        }
    }
}

/// # Safety
/// A value of the type is at the address.
#[inline]
pub(crate) unsafe fn read_scalar(ty: Type, address: *const u8) -> Scalar {
    // SAFETY: the caller's promise.
    unsafe { kikori_kernel::Slice::from_raw_parts(ty, address, 1) }
        .get(0)
        .expect("there is one element")
}
