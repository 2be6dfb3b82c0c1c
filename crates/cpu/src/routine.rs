//! A compiled kernel that trusts its caller.
#![allow(unsafe_code)]

mod rows;

pub use rows::Rows;

use crate::cost::{Cost, traffic};
use crate::engine::{Engine, Variant};
use crate::float_mode::{FloatMode, is_affected};
use crate::{CompileError, InstructionSet, Layout, Options, native, threads};
use kikori_kernel::reduce::Tree;
use kikori_kernel::{CallError, Denormals, Kernel, ParameterId, Quantity, Scalar, Slice, Type};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;
use std::sync::OnceLock;

/// A call that moves more bytes than this would not find its outputs in the cache again.
const CACHE: usize = 24 << 20;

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
/// A call on one thread takes no lock and allocates nothing, but for the first whose arrays are
/// larger than the cache, the first that passes index or position 2^30 and the first over rows, which
/// each compile code for such calls.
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
    usual: Engine,
    /// The most elements for which [`Variant::Usual`] is best.
    usual_length: usize,
    /// Where the record has the length of each input that is gathered from.
    tables: Vec<u32>,
    /// The mode that the kernel needs, if any does.
    float_mode: Option<Denormals>,
    kernel: Kernel,
    options: Options,
    layout: Layout,
    cost: Cost,
    streaming: OnceLock<Engine>,
    long: OnceLock<Engine>,
    /// For rows that fit in the cache, and for those that do not.
    rows: [OnceLock<Engine>; 2],
}

/// Room for the results of most kernels.
type Results = SmallVec<[u64; 16]>;

impl Routine {
    /// Optimises and translates a kernel.
    pub fn new(kernel: &Kernel, options: &Options, layout: Layout) -> Result<Self, CompileError> {
        kernel.verify()?;
        if !options.instruction_set.is_available() {
            return Err(CompileError::Unavailable(options.instruction_set));
        }
        if !layout.fits(kernel) {
            return Err(CompileError::Layout);
        }
        // The optimiser folds constants, which the caller's mode must not affect.
        let _mode = FloatMode::enter(Some(Denormals::Keep));
        let prepared = Variant::Usual.prepare(kernel, options.denormals);
        let usual = Engine::new(&prepared, options, &layout, Variant::Usual);
        let traffic = traffic(kernel);
        let streams = matches!(usual, Engine::Native(_)) && traffic > 0;
        Ok(Self {
            tables: layout.table_lengths(kernel),
            usual,
            usual_length: if streams { CACHE / traffic } else { Variant::SHORT },
            float_mode: is_affected(&prepared).then_some(options.denormals),
            kernel: kernel.clone(),
            options: *options,
            layout,
            cost: Cost::new(&prepared, options.instruction_set),
            streaming: OnceLock::new(),
            long: OnceLock::new(),
            rows: Default::default(),
        })
    }

    /// The kernel, as it was given.
    #[inline]
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The instruction set in use, which is the portable one if executable memory was refused.
    pub fn instruction_set(&self) -> InstructionSet {
        match self.usual {
            Engine::Native(_) => self.options.instruction_set,
            Engine::Portable(_) => InstructionSet::Portable,
        }
    }

    /// The code as assembly text. For the portable back end it is the optimised kernel.
    pub fn listing(&self) -> String {
        let prepared = Variant::Usual.prepare(&self.kernel, self.options.denormals);
        let is_native = self.instruction_set() != InstructionSet::Portable;
        let assembly = is_native.then(|| native::listing(&prepared, &self.options, &self.layout));
        assembly.flatten().unwrap_or_else(|| prepared.to_string())
    }

    /// The types of the results: the reductions', then the states'.
    #[inline]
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
    /// which need not exist. Reductions are of this range alone; scans and appends start with it.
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
            self.write_initial_states(record, results);
            if range.is_empty() {
                self.write_identities(results);
                return Ok(());
            }
            let engine = self.engine(record, &range);
            let _mode = FloatMode::enter(self.float_mode);
            engine.run(record, range, results)
        }
    }

    /// Runs `length` elements in order, in pieces of at most `lag`, so that each piece may read what
    /// those before it have written.
    ///
    /// # Safety
    /// See [`Routine`], but that inputs which are gathered from may be outputs. There are no results.
    pub unsafe fn call_in_pieces(
        &self,
        record: *const u8,
        length: usize,
        lag: usize,
    ) -> Result<(), Fault> {
        // A piece that ends in a part of a register is slower than a shorter one.
        let piece = 1 << lag.clamp(1, self.usual_length.max(1)).ilog2();
        // SAFETY: the caller's promise.
        let engine = unsafe { self.engine(record, &(length.saturating_sub(piece)..length)) };
        let _mode = FloatMode::enter(self.float_mode);
        (0..length).step_by(piece).try_for_each(|start| {
            // SAFETY: the caller's promise. What suits the last indices suits all.
            unsafe { engine.run(record, start..length.min(start + piece), [].as_mut_ptr()) }
        })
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
        let parameter = |id: ParameterId| {
            // SAFETY: the record has each parameter.
            unsafe {
                read_scalar(Type::I64, record.add(self.layout.parameters[id.index()] as usize))
            }
            .bits() as i64
        };
        let work = || {
            length as f32 * self.cost.nanoseconds(&|rounds: Quantity| rounds.evaluate(parameter))
        };
        let in_any_order = self.kernel.states.is_empty() && self.kernel.scatters.is_empty();
        let divisible = threads > 1 && length > threads::LEAST_PIECE && in_any_order;
        // SAFETY: the caller's promise.
        unsafe {
            match if divisible { threads::worthwhile(work(), threads) } else { 1 } {
                1 => self.call(record, length, results),
                threads => self.call_on_threads(record, length, results, threads),
            }
        }
    }

    #[inline(never)]
    unsafe fn call_on_threads(
        &self,
        record: *const u8,
        length: usize,
        results: *mut u64,
        threads: usize,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        let engine = unsafe { self.engine(record, &(0..length)) };
        let piece = threads::piece(length, threads);
        let record = record.expose_provenance();
        let outcomes = threads::map(length.div_ceil(piece), threads, |number| {
            let (range, mut results) =
                (number * piece..length.min((number + 1) * piece), self.results());
            let _mode = FloatMode::enter(self.float_mode);
            // SAFETY: the caller's promise; and no element writes what another reads or writes.
            let outcome = unsafe {
                engine.run(std::ptr::with_exposed_provenance(record), range, results.as_mut_ptr())
            };
            outcome.map(|()| results)
        });
        let pieces = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let _mode = FloatMode::enter(self.float_mode);
        for (position, (reduction, ty)) in
            self.kernel.reductions.iter().zip(self.result_types()).enumerate()
        {
            let mut tree = Tree::new(reduction.combine, ty, self.options.denormals);
            pieces.iter().for_each(|piece| tree.push(Scalar::from_bits(ty, piece[position])));
            // SAFETY: there is a result for each reduction.
            unsafe { results.add(position).write(tree.total().bits()) };
        }
        Ok(())
    }

    #[inline]
    unsafe fn engine(&self, record: *const u8, range: &Range<usize>) -> &Engine {
        // SAFETY: the record has these lengths.
        let length =
            |&at: &u32| unsafe { record.add(at as usize).cast::<usize>().read_unaligned() };
        let long = self.tables.iter().any(|table| length(table) > Variant::SHORT);
        if range.end <= self.usual_length && !long {
            &self.usual
        } else {
            self.engine_for_many(range, long)
        }
    }

    #[cold]
    fn engine_for_many(&self, range: &Range<usize>, long: bool) -> &Engine {
        let (variant, engine) = match range.len() {
            _ if long || range.end > Variant::SHORT => (Variant::Long, &self.long),
            length if length > self.usual_length => (Variant::Streaming, &self.streaming),
            _ => return &self.usual,
        };
        self.translation(engine, variant)
    }

    #[inline]
    fn translation<'a>(&self, place: &'a OnceLock<Engine>, variant: Variant) -> &'a Engine {
        place.get_or_init(|| {
            let _mode = FloatMode::enter(Some(Denormals::Keep));
            Engine::new(
                &variant.prepare(&self.kernel, self.options.denormals),
                &self.options,
                &self.layout,
                variant,
            )
        })
    }

    #[inline]
    pub(crate) fn result_count(&self) -> usize {
        self.kernel.reductions.len() + self.kernel.states.len()
    }

    fn results(&self) -> Results {
        smallvec![0; self.result_count()]
    }

    #[cold]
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
    unsafe { Slice::from_raw_parts(ty, address, 1) }.get(0).expect("there is one element")
}
