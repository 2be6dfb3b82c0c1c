//! The whole routine: what is done once, and the loops over steps.
//!
//! ```text
//!          uniform values
//!          if the first array is not aligned: stop = where it is; go to partial
//! block:   stop = the end, or that of a reduction's block
//!          while a whole step is left before stop: whole step
//! partial: while index < stop: partial step
//!          add the block's totals to their trees
//!          if index < end: go to block
//!          results
//! ```
//!
//! A routine for rows repeats all this; see [`super::rows`].

use super::shape::Shape;
use super::values::Facet;
use super::window::Window;
use super::{Lowering, Step, reduce};
use crate::native::isa::Selection;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{
    Arithmetic, Condition, Instruction, Label, Memory, Opcode, Register,
};
use kikori_kernel::{Item, Node, Type};

/// A routine returns 0, or the index of a fault above this many bits, which hold its number plus 1.
pub const FAULT_BITS: u32 = 16;

/// The fewest registers of an array that repay a partial step to align it.
const WORTH_ALIGNING: usize = 24;

impl<'a> Lowering<'a> {
    pub(super) fn routine(&mut self) {
        if self.job.rows {
            self.for_each_row(Self::elements_in_range);
        } else {
            self.elements_in_range();
        }
        let success = self.code.number(0);
        self.leave(success);
    }

    fn elements_in_range(&mut self) {
        let ([start, end, results], shape) = (Code::ARGUMENTS, self.shape());
        let state =
            |position| Memory::of(results).plus(8 * (self.kernel.reductions.len() + position));
        let states = self.kernel.states.iter().enumerate();
        let states: Vec<_> =
            states.map(|(at, each)| (self.kernel.ty(each.next).bytes(), state(at))).collect();
        self.code.staggered = shape.staggered;
        self.prologue();
        self.start_reductions(shape.lanes);
        self.start_appends();
        for &(size, memory) in &states {
            let initial = self.code.broadcast_element(size, memory);
            self.states.push(self.code.variable(initial));
        }

        let (index, stop) = (self.code.variable(start), self.code.variable(end));
        self.step = Step {
            lanes: shape.lanes,
            group: shape.group,
            fewest: shape.fewest,
            shallow: false,
            index,
            count: None,
            scalar: false,
            streaming: false,
        };
        let [mut block, partial, finished] = [(); 3].map(|()| self.code.label());
        let anchor = self.anchor(shape);
        if let Some(anchor) = anchor {
            self.scoped(|this| this.find_alignment(anchor, stop, block));
            self.code.control(Opcode::Jump(partial));
        }
        match reduce::block(self.kernel) {
            Some(elements) => {
                // Memory would idle while each block loaded its pointers. Rows keep theirs at hand.
                block = self.code.start_loop(!self.job.rows);
                let next = self.code.compute(Arithmetic::Add, index, elements);
                let next = self.code.compute(Arithmetic::Min, next, end);
                self.code.assign(stop, next);
            }
            None => {
                self.code.place(block);
                self.code.assign(stop, end);
            }
        }
        if self.job.streaming && !self.kernel.stores.is_empty() {
            self.streaming_steps(stop);
        }
        self.whole_steps(stop);
        // Much of a short row is left over, and whole steps are cheaper than partial ones.
        if self.job.rows && shape.light && shape.partial < shape.lanes {
            self.scoped(|this| {
                this.step.lanes = shape.partial;
                this.whole_steps(stop);
            });
        }
        self.code.branch(index, Condition::AtLeast, stop, finished);
        self.code.place(partial);
        self.partial_steps(shape.partial, stop);
        self.code.place(finished);
        self.end_block(index);
        if anchor.is_some() || reduce::block(self.kernel).is_some() {
            self.code.branch(index, Condition::Less, end, block);
        }

        self.finish_reductions();
        for (position, (size, memory)) in states.into_iter().enumerate() {
            let bits = self.code.first_lane(size, self.states[position]);
            self.code.store(8, memory, bits);
        }
    }

    pub(super) fn leave(&mut self, status: Register) {
        if self.job.streaming {
            self.code.control(Opcode::Fence);
        }
        self.code.effect(Instruction::new(Opcode::Return, &[status]));
    }

    /// Computes every pointer that an address is counted from.
    pub(super) fn find_origins(&mut self) {
        for Window { array, size, address, .. } in
            self.windows.loads.iter().chain(&self.windows.stores)
        {
            self.origin(*array, *size, address);
        }
        for value in self.kernel.values() {
            if let Node::Gather(input, _) = *self.kernel.node(value) {
                self.table(input);
            }
        }
    }

    /// Computes all that steps may want of what is the same for every element. What they do not want
    /// is removed later.
    fn prologue(&mut self) {
        self.find_origins();
        self.items(&self.stages.uniform);
        for value in self.kernel.values() {
            if self.kernel.ty(value) == Type::Bool
                && self.values.get(value, Facet::Itself).is_some()
            {
                [1, 2, 4, 8].into_iter().for_each(|size| drop(self.sized(value, size)));
            }
        }
        self.load_small_tables();
        self.find_records();
    }

    /// The window that whole steps keep aligned, if any: a store's rather than a load's, and a wide one.
    fn anchor(&self, shape: Shape) -> Option<&'a Window> {
        let best = |windows: &'a [Window]| {
            let suitable = windows.iter().filter(|window| {
                self.can_stream(window, shape.lanes)
                    && window.places.len().is_power_of_two()
                    && window.address.steps.is_empty()
            });
            suitable
                .rev()
                .max_by_key(|window| (window.places.len() * window.size).min(self.code.width))
        };
        let wanted = (shape.light || self.job.streaming) && reduce::block(self.kernel).is_none();
        best(&self.windows.stores).or_else(|| best(&self.windows.loads)).filter(|_| wanted)
    }

    /// Sets `stop` to the first index at which a window is aligned. Goes to `aligned` if that is the
    /// first of all, or if there are too few elements for it to matter.
    fn find_alignment(&mut self, window: &Window, stop: Register, aligned: Label) {
        let ([start, end, _], width) = (Code::ARGUMENTS, self.code.width);
        let record = (window.places.len() * window.size).min(width);
        let length = self.code.compute(Arithmetic::Sub, end, start);
        self.code.branch(length, Condition::Less, WORTH_ALIGNING * width / record, aligned);
        let memory = self.locate(window);
        let (address, zero) = (self.code.address(memory), self.code.number(0));
        let negated = self.code.compute(Arithmetic::Sub, zero, address);
        let bytes = self.code.compute(Arithmetic::And, negated, width - record);
        self.code.branch(bytes, Condition::Equal, 0, aligned);
        let elements = self.code.compute(Arithmetic::ShiftRight, bytes, record.ilog2() as usize);
        let first = self.code.compute(Arithmetic::Add, elements, start);
        self.code.assign(stop, first);
    }

    /// Whole steps that write past the cache, if every output is aligned for that.
    fn streaming_steps(&mut self, stop: Register) {
        let unaligned = self.code.label();
        self.scoped(|this| {
            for window in &this.windows.stores {
                if this.can_stream(window, this.step.lanes) {
                    let memory = this.locate(window);
                    let address = this.code.address(memory);
                    let excess = this.code.compute(Arithmetic::And, address, this.code.width - 1);
                    this.code.branch(excess, Condition::NotEqual, 0, unaligned);
                    if this.job.rows {
                        // The next row would want it from the cache.
                        let stride = this.row_stride(window.array);
                        this.code.branch(stride, Condition::Equal, 0, unaligned);
                    }
                }
            }
        });
        self.step.streaming = true;
        self.whole_steps(stop);
        self.step.streaming = false;
        self.code.place(unaligned);
    }

    fn whole_steps(&mut self, stop: Register) {
        let (Step { lanes, index, .. }, done) = (self.step, self.code.label());
        // What a window reads past its last element must belong to another.
        let spare = usize::from(self.windows.loads.iter().any(Window::overhangs));
        let last = self.code.compute(Arithmetic::Sub, stop, lanes + spare);
        self.code.branch(last, Condition::Less, index, done);
        self.scoped(|this| {
            let before = this.hoist_periodic();
            let top = this.code.start_loop(true);
            this.scoped(|this| {
                if this.job.streaming {
                    this.prefetch(None);
                }
                this.step(&before);
            });
            this.code.update(Arithmetic::Add, index, lanes);
            this.code.branch(last, Condition::AtLeast, index, top);
        });
        self.code.place(done);
    }

    fn partial_steps(&mut self, lanes: usize, stop: Register) {
        let (index, top) = (self.step.index, self.code.start_loop(false));
        let left = self.code.compute(Arithmetic::Sub, stop, index);
        let count = self.code.at_most(left, lanes);
        self.scoped(|this| {
            this.step = Step { lanes, count: Some(count), ..this.step };
            // Short rows have no other steps.
            if this.job.streaming && this.job.rows {
                this.prefetch(None);
            }
            this.step(&this.stages.before);
        });
        self.code.update(Arithmetic::Add, index, count);
        self.code.branch(index, Condition::Less, stop, top);
    }

    fn step(&mut self, before: &[Item]) {
        self.items(before);
        if self.kernel.has_cycle() {
            self.cycle();
            self.items(&self.stages.after);
        }
        self.check_faults();
        let assignments = self.accumulate();
        self.store_all();
        self.append_all();
        self.code.assign_all(assignments);
    }
}
