//! The machine proper: its stack, heap and interpreter, behind a safe interface.
//!
//! Outside this module a value is only ever an [`Operand`], a position in a list that the collector
//! updates. Inside, addresses are used unchecked, which these invariants make sound:
//!
//! - A live register, a field, an operand and a made static each hold an immediate or the address
//!   of an object. The compiler finds what is live from the instructions themselves.
//! - No word is kept elsewhere across a call that may collect.
//! - An instruction checks an object's kind and size before it reads a field, so an ill-typed
//!   program ends in an error.
//! - Registers and objects are at most `MOST_REGISTERS` long, and each call checks that the stack
//!   has slack for that.

mod code;
mod collect;
mod control;
mod copy;
mod cursor;
mod data;
mod dispatch;
mod external;
mod heap;
mod operands;
mod region;
mod stack;
mod trap;
mod unwind;
mod word;

pub use heap::Statistics;
pub(crate) use {
    operands::Operand,
    trap::{Event, Floor},
};

use crate::{Error, Options, error::Result, source::Source};
use code::{Code, Numbered};
use heap::Heap;
use stack::Stack;
use word::{WORD, Word};

pub(crate) struct Machine {
    code: Code,
    heap: Heap,
    stack: Stack,
    operands: Vec<Word>,
    /// The values of the host's handles.
    held: Vec<Word>,
    /// The errors of the thunks that have failed.
    failures: Numbered<Error>,
    /// Whether a thunk has failed since the last entry from the host.
    failed: bool,
    /// Whether one has done so for a reason that may not last.
    spoiled: bool,
    /// Whether the run under way is the last, so that statics that it cannot reach may go.
    pub runs_once: bool,
}

impl Machine {
    pub fn new(source: Source, options: &Options) -> Result<Self> {
        Ok(Self {
            code: Code::new(source),
            heap: Heap::new(options.heap_limit)?,
            stack: Stack::new(options.stack_limit)?,
            operands: Vec::new(),
            held: Vec::new(),
            failures: Numbered::new(),
            failed: false,
            spoiled: false,
            runs_once: false,
        })
    }

    pub fn source(&self) -> &Source {
        &self.code.source
    }

    pub fn statistics(&self) -> Statistics {
        let recent = WORD * self.heap.next.since(self.heap.nursery().start);
        let allocated_bytes = self.heap.statistics.allocated_bytes + recent as u64;
        Statistics { allocated_bytes, ..self.heap.statistics }
    }
}
