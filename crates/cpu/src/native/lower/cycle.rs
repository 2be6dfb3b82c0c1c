//! What runs one element at a time: a scan's states, and the updates of arrays.

use super::control::{for_each_value, free_values};
use super::values::Parts;
use super::{Lowering, Step};
use crate::TableLength;
use crate::native::isa::Selection;
use crate::native::machine::code::Operand;
use crate::native::machine::instruction::{Arithmetic, Class, Memory, Register};
use crate::stages::states_of;
use kikori_kernel::{Binary, Node, Op, OutputId, Type, Value};

/// A cycle of up to this many items is so short that counting its rounds would show.
const SHORT: usize = 8;

/// The rounds of a short cycle that are written out.
const UNROLLED: usize = 4;

/// A position, with where the length is that it must stay below.
type Key = (Value, TableLength);

/// The positions of this round that were held within their arrays before the cycle.
pub type Places = Vec<(Key, Register)>;

/// The stack through which lanes pass between the cycle and the vectors around it.
struct Exchange {
    imports: Vec<(Value, Memory)>,
    places: Vec<(Key, Positions)>,
    exports: Vec<(Value, Memory)>,
}

/// Where the cycle finds the step's positions, as unsigned numbers of some size.
#[derive(Clone, Copy)]
struct Positions {
    start: Memory,
    size: usize,
    /// What they must be held to, unless they have been.
    last: Option<Register>,
}

impl Lowering<'_> {
    /// Runs the cycle for each of the step's elements.
    pub(super) fn cycle(&mut self) {
        if let Some(prefixes) = self.prefixes() {
            let states = prefixes.iter().zip(self.states.clone());
            return states.for_each(|(prefix, state)| self.scan_prefix(prefix, state));
        }
        let exchange = self.exchange();
        let short = self.step.count.is_none() && self.stages.cycle.len() <= SHORT;
        let unrolled = if short { UNROLLED.min(self.step.lanes) } else { 1 };
        let counting = self.code.start_counting();
        for ahead in 0..unrolled {
            self.scoped(|this| this.round_of_cycle(&exchange, counting.counter, ahead));
        }
        self.code.end_counting(counting, unrolled, self.elements());
        for (value, buffer) in exchange.exports {
            let ty = self.kernel.ty(value);
            let parts = self.take_back(ty.bytes(), buffer);
            let parts = self.loaded(ty, parts);
            self.define(value, parts);
        }
    }

    /// Sets aside what the cycle reads of the values before it, and makes room for what those after it read.
    fn exchange(&mut self) -> Exchange {
        let kernel = self.kernel;
        let mut exchange =
            Exchange { imports: Vec::new(), places: Vec::new(), exports: Vec::new() };
        let recalls = kernel.recalls().filter_map(|recall| match *kernel.node(recall) {
            Node::Recall(output, position) => Some((output, position)),
            _ => None,
        });
        for (output, position) in kernel.updates().map(|(to, at, _)| (to, at)).chain(recalls) {
            let key = (position, self.job.layout.output_length(output));
            if !self.scalar[position.index()] && exchange.places.iter().all(|it| it.0 != key) {
                exchange.places.push((key, self.positions_for_cycle(key)));
            }
        }
        // What serves only as a position has been set aside.
        let mut operands = Vec::from_iter(kernel.updates().map(|(.., value)| value));
        operands.extend(kernel.states.iter().map(|state| state.next));
        for_each_value(kernel, &self.stages.cycle, &mut |value| {
            if !matches!(kernel.node(value), Node::Recall(..)) {
                kernel.for_each_operand(value, |operand| operands.push(operand));
            }
        });
        for value in free_values(kernel, &self.stages.cycle, kernel.handed_on()) {
            if !self.scalar[value.index()] && operands.contains(&value) {
                let parts = self.storable(value);
                exchange.imports.push((value, self.set_aside(&parts)));
            }
        }
        let results = (kernel.stores.iter().map(|store| store.value))
            .chain(self.appends.iter().flat_map(|append| append.values()))
            .chain(kernel.reductions.iter().map(|each| each.value))
            .chain(kernel.faults.iter().copied());
        for value in free_values(kernel, &self.stages.after, results) {
            if self.scalar[value.index()] && !self.is_uniform(value) {
                exchange.exports.push((value, self.buffer(kernel.ty(value).bytes())));
            }
        }
        exchange
    }

    /// Positions that are an input's elements are read from it: that is sooner than from the stack.
    fn positions_for_cycle(&mut self, (position, length): Key) -> Positions {
        let (kernel, last) = (self.kernel, self.last_position(length));
        let source = self.unconverted(position).unwrap_or(position);
        let window = self.window_of(source).filter(|(window, _)| window.address.stride == 1);
        let keeps_sign = kernel.ty(source).bytes() == 8 || !kernel.ty(source).is_signed();
        if let Some((window, 0)) = window.filter(|_| keeps_sign) {
            let start = self.locate(window);
            return Positions {
                start: Memory::of(self.code.address(start)),
                size: window.size,
                last,
            };
        }
        let mut positions = self.get(position);
        if let Some(last) = last {
            let last = Parts::uniform(8, self.code.broadcast(8, last));
            positions = self.lanewise([&positions, &last], |code, [position, last]| {
                code.binary(Binary::Min, Type::U64, position, last)
            });
        }
        Positions { start: self.set_aside(&positions), size: 8, last: None }
    }

    /// The cycle, for the lane that is `ahead` of a counter.
    fn round_of_cycle(&mut self, exchange: &Exchange, counter: Register, ahead: usize) {
        let kernel = self.kernel;
        let lane = |buffer: Memory, size: usize| buffer.indexed(counter, size).plus(ahead * size);
        let index = self.code.address(lane(Memory::of(self.step.index), 1));
        self.step = Step { lanes: 1, group: 1, index, count: None, scalar: true, ..self.step };
        self.serve(0);
        self.places = (exchange.places.iter())
            .map(|&(key, Positions { start, size, last })| {
                let position = self.code.load(Class::General, size, lane(start, size));
                (key, last.map_or(position, |it| self.code.compute(Arithmetic::Min, position, it)))
            })
            .collect();
        for &(value, buffer) in &exchange.imports {
            let element = self.element(kernel.ty(value), lane(buffer, kernel.ty(value).bytes()));
            self.define(value, element);
        }
        for (value, state) in states_of(kernel) {
            let ty = kernel.ty(value);
            let parts = self.loaded(ty, Parts::uniform(ty.bytes(), self.states[state]));
            self.define(value, parts);
        }
        if let Some(counts) = self.counts().filter(|_| exchange.exports.is_empty()) {
            for (output, position, addend) in counts {
                let (size, place) = (kernel.ty(addend).bytes(), self.place_in(output, position));
                let imported = exchange.imports.iter().find(|it| it.0 == addend);
                let addend = match (imported, self.job.constant(addend)) {
                    (Some(&(_, buffer)), _) => {
                        self.code.load(Class::General, size, lane(buffer, size)).into()
                    }
                    (_, bits) => Operand::Constant(bits.unwrap_or(0) as i64),
                };
                let count = self.code.load(Class::General, size, place);
                let count = self.code.compute(Arithmetic::Add, count, addend);
                self.code.store(size, place, count);
            }
            return;
        }
        self.items(&self.stages.cycle);
        for &(value, buffer) in &exchange.exports {
            let parts = self.storable(value);
            self.code.store(parts.size, lane(buffer, parts.size), parts.at(0));
        }
        for (output, position, value) in kernel.updates() {
            let (parts, place) = (self.storable(value), self.place_in(output, position));
            self.code.store(parts.size, place, parts.at(0));
        }
        let next: Vec<_> =
            kernel.states.iter().map(|state| self.storable(state.next).at(0)).collect();
        self.code.assign_all(self.states.iter().copied().zip(next));
    }

    /// Each update's output, position and addend, if the cycle does nothing but add to integers.
    /// General registers do that sooner, since the processor forwards their stores at no cost.
    fn counts(&self) -> Option<Vec<(OutputId, Value, Value)>> {
        let kernel = self.kernel;
        let count = |(output, position, value): (_, Value, _)| {
            let Node::Op(Op::Binary(Binary::Add, a, b)) = *kernel.node(value) else { return None };
            let is_old = |it| *kernel.node(it) == Node::Recall(output, position);
            let (_, addend) = [(a, b), (b, a)].into_iter().find(|&(old, _)| is_old(old))?;
            let at_hand = !self.scalar[addend.index()] || kernel.constant(addend).is_some();
            (kernel.ty(value).is_integer() && at_hand && !self.scalar[position.index()])
                .then_some((output, position, addend))
        };
        kernel.updates().map(count).collect::<Option<_>>().filter(|_| kernel.states.is_empty())
    }

    fn last_position(&mut self, length: TableLength) -> Option<Register> {
        let TableLength::At(offset) = length else { return None };
        let length = self.code.word(offset);
        Some(self.code.compute(Arithmetic::Sub, length, 1))
    }

    /// The element of an output at a position, or else the last.
    fn place_in(&mut self, output: OutputId, position: Value) -> Memory {
        let key = (position, self.job.layout.output_length(output));
        let prepared = self.places.iter().find(|it| it.0 == key).map(|&(_, position)| position);
        let position = prepared.unwrap_or_else(|| {
            let lanes = self.get(position);
            let position = self.code.first_lane(8, lanes.at(0));
            let last = self.last_position(key.1);
            last.map_or(position, |last| self.code.compute(Arithmetic::Min, last, position))
        });
        Memory::of(self.output(output))
            .indexed(position, self.kernel.outputs[output.index()].bytes())
    }

    pub(super) fn recall(&mut self, ty: Type, output: OutputId, position: Value) -> Parts {
        let place = self.place_in(output, position);
        self.element(ty, place)
    }
}
