//! A compiled function, which reads its arguments straight from an [`Executor`].

use crate::{Entry, Executor};
use kikori_cpu::{CompileError, InstructionSet, Layout, Options, Routine, TableLength};
use kikori_kernel::Denormals;
use kikori_orc::bytecode::{self, BeyondLiborc, DecodeError};
use kikori_orc::{Function, Given};

/// liborc's `OrcCode`, of which callers know only the first field.
#[repr(C)]
pub struct Code {
    /// What callers call, with this code's address in the executor.
    pub entry: Entry,
    body: Result<Body, CodeError>,
}

/// Why there is no machine code.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum CodeError {
    #[error(transparent)]
    Decode(#[from] DecodeError),
    #[error(transparent)]
    Slots(#[from] BeyondLiborc),
    #[error(transparent)]
    Compile(#[from] CompileError),
}

struct Body {
    routine: Routine,
    lanes: usize,
    /// The parameters that the executor does not hold as the kernel takes them.
    widened: Vec<Widened>,
    /// The slots of the arrays that are used.
    arrays: Vec<usize>,
    /// The bits that each accumulator keeps.
    accumulator_masks: Vec<u64>,
}

/// A 64-bit value that is put together before the call.
struct Widened {
    slot: usize,
    has_high_half: bool,
    offset: u32,
}

impl Code {
    /// Compiles a function.
    pub fn compile(
        function: &Function,
        instruction_set: InstructionSet,
    ) -> Result<Self, CodeError> {
        let (variables, slots) = (function.variables(), bytecode::slots(function)?);
        let lowered = function.kernel();
        let mut widened = Vec::new();
        let parameter_offset = |&given: &Given| {
            let (at, has_high_half) = match given {
                Given::Parameter(at) if variables[at].passed_size() == 4 => {
                    return Executor::parameter_offset(slots[at]);
                }
                Given::Parameter(at) => (at, true),
                Given::Offset(at) => (at, false),
                Given::RowLength | Given::Pitch(_) => unreachable!("only plans have these"),
            };
            let offset = Executor::spare_offset(widened.len());
            widened.push(Widened { slot: slots[at], has_high_half, offset });
            offset
        };
        let array_offset = |&at: &usize| Executor::array_offset(slots[at]);
        let layout = Layout {
            parameters: lowered.parameters.iter().map(parameter_offset).collect(),
            inputs: lowered.inputs.iter().map(array_offset).collect(),
            outputs: lowered.outputs.iter().map(array_offset).collect(),
            lengths: vec![TableLength::Unchecked; lowered.inputs.len()],
        };
        let options =
            Options { instruction_set, denormals: Denormals::Flush, ..Options::default() };
        let used = |at: &usize| lowered.inputs.contains(at) || lowered.outputs.contains(at);
        let mask = |&at: &usize| (1 << (8 * variables[at].size)) - 1;
        let body = Body {
            routine: Routine::new(&lowered.kernel, &options, layout)?,
            lanes: lowered.lanes,
            widened,
            arrays: (0..slots.len()).filter(used).map(|at| slots[at]).collect(),
            accumulator_masks: lowered.accumulators.iter().map(mask).collect(),
        };
        let plain = body.widened.is_empty() && body.accumulator_masks.is_empty();
        let entry = match (plain, function.shape.two_dimensional) {
            (true, false) => run::<true, false>,
            (true, true) => run::<true, true>,
            (false, false) => run::<false, false>,
            (false, true) => run::<false, true>,
        };
        Ok(Self { entry, body: Ok(body) })
    }

    /// Code that runs the backup function. With none, a call ends the process with the reason:
    /// wrappers ignore the result of compiling, and could not be told that nothing was computed.
    pub(crate) fn failed(error: CodeError, backup: Option<Entry>) -> Self {
        Self { entry: backup.unwrap_or(give_up), body: Err(error) }
    }

    /// The machine code, or why there is none.
    pub fn routine(&self) -> Result<&Routine, &CodeError> {
        self.body.as_ref().map(|body| &body.routine)
    }
}

/// # Safety
/// The executor holds the address of a live [`Code`].
#[inline(always)]
unsafe fn body_of<'a>(executor: *mut Executor) -> &'a Result<Body, CodeError> {
    // SAFETY: the caller's promise.
    unsafe { &(*(*executor).arrays[Executor::CODE].cast::<Code>()).body }
}

unsafe extern "C" fn give_up(executor: *mut Executor) {
    // SAFETY: this is called as the entry of the code that the executor names.
    if let Err(error) = unsafe { body_of(executor) } {
        eprintln!("liborc (kikori): a function that has no backup did not compile: {error}");
    }
    std::process::abort();
}

/// A call on a row of pixels takes a few nanoseconds, so each kind has an entry with no other work.
unsafe extern "C" fn run<const PLAIN: bool, const ROWS: bool>(executor: *mut Executor) {
    // SAFETY: this is the entry only of code that has a body. The C caller vouches for the fields
    // that its function uses, and for its arrays.
    unsafe {
        let body = body_of(executor).as_ref().unwrap_unchecked();
        let length = (*executor).n.max(0) as usize * body.lanes;
        if !PLAIN {
            body.widened.iter().for_each(|widened| widened.write(executor));
        }
        let mut sums = [0_u64; 4];
        match if ROWS { (*executor).params[Executor::ROWS] } else { 1 } {
            1 => body.run_row(executor, length, &mut sums),
            rows => sums = body.run_rows(executor, length, rows),
        }
        if !PLAIN {
            for (at, (sum, mask)) in sums.iter().zip(&body.accumulator_masks).enumerate() {
                (*executor).accumulators[at] = (sum & mask) as i32;
            }
        }
    }
}

impl Widened {
    unsafe fn write(&self, executor: *mut Executor) {
        // SAFETY: the caller of the entry has set this parameter, and the offset is within `arrays`.
        unsafe {
            let mut value = i64::from((*executor).params[self.slot]);
            if self.has_high_half {
                let high = (*executor).params[self.slot + Executor::HIGH_HALF];
                value = i64::from(high) << 32 | i64::from(value as u32);
            }
            executor.byte_add(self.offset as usize).cast::<i64>().write_unaligned(value);
        }
    }
}

impl Body {
    #[inline(always)]
    unsafe fn run_row(&self, executor: *mut Executor, length: usize, sums: &mut [u64; 4]) {
        // SAFETY: the layout describes an executor, and there are at most four accumulators.
        let outcome = unsafe { self.routine.call(executor.cast(), length, sums.as_mut_ptr()) };
        debug_assert!(outcome.is_ok(), "ORC has no partial operation");
    }

    /// Leaves the executor's addresses as it found them, so that it can be used again.
    #[inline(never)]
    unsafe fn run_rows(&self, executor: *mut Executor, length: usize, rows: i32) -> [u64; 4] {
        let advance = |rows: i32| {
            for &slot in &self.arrays {
                // SAFETY: a two-dimensional call sets the address and the stride of each array.
                unsafe {
                    let distance = (*executor).params[slot] as isize * rows as isize;
                    (*executor).arrays[slot] = (*executor).arrays[slot].wrapping_offset(distance);
                }
            }
        };
        let (mut totals, mut sums) = ([0_u64; 4], [0; 4]);
        for _ in 0..rows {
            // SAFETY: the caller vouches for each row.
            unsafe { self.run_row(executor, length, &mut sums) };
            totals = std::array::from_fn(|at| totals[at].wrapping_add(sums[at]));
            advance(1);
        }
        advance(-rows.max(0));
        totals
    }
}
