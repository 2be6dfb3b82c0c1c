//! Loads and stores. None touches anything outside its array.
//!
//! A step with fewer elements than lanes masks its accesses. Where the instruction set cannot, it
//! works on a copy on the stack.

use super::Lowering;
use super::bytes::{Resolved, Source};
use super::values::{Facet, Parts};
use super::window::Window;
use crate::native::isa::{Selection, Shuffle};
use crate::native::machine::code::Operand;
use crate::native::machine::instruction::{
    Arithmetic, Class, Condition, Instruction, Memory, Opcode, Register,
};
use kikori_kernel::{Address, FoldId, InputId, Node, OutputId, ParameterId, Quantity, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The address in each array, by its position, of a base parameter plus a far offset.
pub type Pointers = FxHashMap<(usize, Option<ParameterId>, i64), Register>;

/// The offsets, in elements, that are left to each instruction.
const NEAR: std::ops::Range<i64> = -(1 << 16)..1 << 16;

/// How many bytes ahead of its loads a step prefetches.
const AHEAD: i32 = 4096;

const CACHE_LINE: usize = 64;

impl<'a> Lowering<'a> {
    /// Where an address is at index 0, as a pointer and an offset. Before the loop, this is called for every window.
    pub(super) fn origin(
        &mut self,
        array: usize,
        size: usize,
        address: &Address,
    ) -> (Register, i32) {
        let far = if NEAR.contains(&address.offset) { 0 } else { address.offset };
        let key = (array, address.base, far);
        let pointer = self.pointers.get(&key).copied().unwrap_or_else(|| {
            let layout = self.job.layout;
            let offset = layout
                .inputs
                .get(array)
                .unwrap_or_else(|| &layout.outputs[array - layout.inputs.len()]);
            let mut pointer = self.code.word(*offset);
            if let Some(base) = address.base {
                let base = self.quantity(Quantity::Parameter(base));
                pointer = self.code.advance(pointer, base, size as i64);
            }
            if far != 0 {
                pointer = self.code.compute(
                    Arithmetic::Add,
                    pointer,
                    Operand::Constant(far.wrapping_mul(size as i64)),
                );
            }
            *self.pointers.entry(key).or_insert(pointer)
        });
        (pointer, ((address.offset - far) * size as i64) as i32)
    }

    pub(super) fn quantity(&mut self, quantity: Quantity) -> Register {
        match quantity {
            Quantity::Const(number) => self.code.number(number),
            Quantity::Parameter(parameter) => {
                self.code.word(self.job.layout.parameters[parameter.index()])
            }
        }
    }

    /// Where the record of lane 0 is, in this round of each fold.
    pub(super) fn locate(&mut self, window: &Window) -> Memory {
        let Window { array, size, ref address, .. } = *window;
        let (mut pointer, offset) = self.origin(array, size, address);
        if address.stride != 0 {
            pointer = self.code.advance(
                pointer,
                self.step.index,
                address.stride.wrapping_mul(size as i64),
            );
        }
        for &(fold, step) in &address.steps {
            let counter = self.folds[fold.index()]
                .as_ref()
                .expect("a load that steps is in its fold")
                .counter;
            pointer = match step {
                Quantity::Const(step) => {
                    self.code.advance(pointer, counter, step.wrapping_mul(size as i64))
                }
                Quantity::Parameter(_) => {
                    let step = self.quantity(step);
                    let elements = self.code.compute(Arithmetic::Mul, counter, step);
                    self.code.advance(pointer, elements, size as i64)
                }
            };
        }
        Memory { offset, ..Memory::of(pointer) }
    }

    /// The lowest address of the records of all lanes.
    fn start(&mut self, window: &Window) -> Memory {
        let first = self.locate(window);
        let behind = if window.is_backwards() {
            (self.step.lanes - 1) * window.places.len() * window.size
        } else {
            0
        };
        Memory { offset: first.offset - behind as i32, ..first }
    }

    /// A load's window and its place there, unless it is a scalar.
    pub(super) fn window_of(&self, value: Value) -> Option<(&'a Window, usize)> {
        let (window, place) = self.windows.positions[value.index()];
        let in_vectors = matches!(self.kernel.node(value), Node::Load(..))
            && !self.scalar[value.index()]
            && !self.step.scalar;
        in_vectors.then(|| (&self.windows.loads[window as usize], place.into()))
    }

    /// Whether a value is a load whose lanes must be shuffled out of its window.
    pub(super) fn is_strided(&self, value: Value) -> bool {
        self.window_of(value)
            .is_some_and(|(window, _)| window.is_dense() && window.address.stride != 1)
    }

    /// Whether a value is a load any of whose lanes [`Lowering::load_bytes`] may read.
    pub(super) fn is_contiguous(&self, value: Value) -> bool {
        self.step.count.is_none()
            && self.window_of(value).is_some_and(|(window, _)| window.address.stride == 1)
    }

    pub(super) fn load_scalar(&mut self, value: Value) -> Parts {
        let (window, place) = self.windows.positions[value.index()];
        let window = &self.windows.loads[window as usize];
        let element = self.locate(window).plus(usize::from(place) * window.size);
        self.element(self.kernel.ty(value), element)
    }

    /// Some bytes of a contiguous load.
    pub(super) fn load_bytes(&mut self, value: Value, first: usize, count: usize) -> Register {
        let (window, _) = self.window_of(value).expect("the value is a load");
        let memory = self.locate(window).plus(first);
        self.code.load(Class::Vector, count, memory)
    }

    /// The registers of a load that is not strided.
    pub(super) fn load(&mut self, value: Value) -> Parts {
        let (window, _) = self.window_of(value).expect("the value is a load");
        if window.is_dense() {
            return self.read(window);
        }
        let (source, buffer) = (self.locate(window), self.buffer(window.size));
        self.one_by_one(window, source, buffer, true);
        self.take_back(window.size, buffer)
    }

    /// Where the lanes of a strided load are.
    pub(super) fn window_source(&mut self, value: Value) -> Option<Source> {
        let (window, place) = self.window_of(value).filter(|_| self.is_strided(value))?;
        let registers =
            self.values.get(window.leader(), Facet::Memory).cloned().unwrap_or_else(|| {
                let mut registers = self.read(window);
                if window.is_worth_transposing() {
                    registers.registers = self.transposed(window, &registers).into();
                }
                self.values.set(window.leader(), Facet::Memory, registers.clone());
                registers
            });
        if window.is_worth_transposing() {
            let fields = registers.registers.iter().skip(place).step_by(window.places.len());
            let stride = window.size as isize;
            return Some(Source { registers: fields.copied().collect(), first: 0, stride });
        }
        let stride = window.address.stride as isize * window.size as isize;
        let behind =
            if window.is_backwards() { (self.step.lanes - 1) * stride.unsigned_abs() } else { 0 };
        Some(Source { registers: registers.registers, first: behind + place * window.size, stride })
    }

    /// For each register of lanes in turn, the register of each place.
    fn transposed(&mut self, window: &Window, records: &Parts) -> Vec<Register> {
        let parts = records.registers.chunks(window.places.len()).enumerate();
        let transpose = |(part, records)| {
            self.serve(part * self.code.width / window.size);
            self.code.transpose(window.size, records)
        };
        parts.flat_map(transpose).collect()
    }

    fn bytes_of(&self, window: &Window) -> usize {
        self.step.lanes * window.places.len() * window.size
    }

    /// The lanes of the first and the last record that a register of a window holds, the lower first.
    fn lanes_in(&self, window: &Window, offset: usize) -> [usize; 2] {
        let (record, last) = (window.places.len() * window.size, self.step.lanes - 1);
        let [low, high] =
            [offset, offset + self.code.width - 1].map(|byte| last.min(byte / record));
        if window.is_backwards() { [last - high, last - low] } else { [low, high] }
    }

    /// The mask of the places, in a register of a window, that the step touches, unless it touches all.
    fn touched(&mut self, window: &Window, offset: usize) -> Option<Register> {
        let (lanes, first) = (self.step.lanes, offset / window.size);
        self.present(window.size, |place| window.owner(first + place, lanes).map(|(lane, _)| lane))
    }

    /// The registers of a dense window.
    fn read(&mut self, window: &Window) -> Parts {
        let (width, bytes, mut start) =
            (self.code.width, self.bytes_of(window), self.start(window));
        let masked = self.step.count.is_some() && self.code.can_mask(window.size);
        if self.step.count.is_some() && !masked {
            let (buffer, zeros) = (self.code.scratch(bytes), self.code.splat(1, 0));
            (0..bytes)
                .step_by(width)
                .for_each(|offset| self.code.store(width, buffer.plus(offset), zeros));
            self.copy_present(window, buffer, start);
            start = buffer;
        }
        let registers = (0..bytes).step_by(width).map(|offset| {
            self.serve(self.lanes_in(window, offset)[0]);
            match masked.then(|| self.touched(window, offset)).flatten() {
                Some(mask) => {
                    let load = self
                        .code
                        .access_masked(window.size, mask, None)
                        .with_memory(start.plus(offset));
                    self.code.emit(Class::Vector, load)
                }
                None => self.code.load(Class::Vector, width.min(bytes), start.plus(offset)),
            }
        });
        Parts { registers: registers.collect(), size: window.size, uniform: false }
    }

    /// Copies between two windows the part that the step's elements use.
    fn copy_present(&mut self, window: &Window, target: Memory, source: Memory) {
        let (size, count) = (window.size, self.step.count.expect("the step is partial"));
        let mut places = window.places.iter();
        let unused = if window.is_backwards() {
            places.position(Option::is_some)
        } else {
            places.rev().position(Option::is_some)
        };
        let records = self.code.compute(Arithmetic::Mul, count, window.places.len() * size);
        let bytes = self.code.compute(Arithmetic::Sub, records, unused.unwrap_or(0) * size);
        let (from, to) = match (self.code.number(0), self.code.number(self.bytes_of(window) as i64))
        {
            (_, end) if window.is_backwards() => {
                (self.code.compute(Arithmetic::Sub, end, bytes), end)
            }
            (zero, _) => (zero, bytes),
        };
        let position = self.code.variable(from);
        for unit in [8, size].into_iter().skip(usize::from(size == 8)) {
            let (last, done) = (self.code.compute(Arithmetic::Sub, to, unit), self.code.label());
            self.code.branch(last, Condition::Less, position, done);
            let top = self.code.start_loop(false);
            let word = self.code.load(Class::General, unit, source.indexed(position, 1));
            self.code.store(unit, target.indexed(position, 1), word);
            self.code.update(Arithmetic::Add, position, unit);
            self.code.branch(last, Condition::AtLeast, position, top);
            self.code.place(done);
        }
    }

    /// Copies each element's place in an array to its lane of a buffer, or back.
    fn one_by_one(&mut self, window: &Window, array: Memory, buffer: Memory, loading: bool) {
        let (size, first) = (window.size, self.code.address(array));
        let pointer = self.code.variable(first);
        let counting = self.code.start_counting();
        let (array, lane) = (Memory::of(pointer), buffer.indexed(counting.counter, size));
        let (target, source) = if loading { (lane, array) } else { (array, lane) };
        let element = self.code.load(Class::General, size, source);
        self.code.store(size, target, element);
        self.code.update(
            Arithmetic::Add,
            pointer,
            Operand::Constant(window.address.stride.wrapping_mul(size as i64)),
        );
        self.code.end_counting(counting, 1, self.elements());
    }

    /// How many elements the step has.
    pub(super) fn elements(&self) -> Operand {
        self.step.count.map_or(self.step.lanes.into(), Operand::Register)
    }

    /// Asks for what later steps will load. A long step would otherwise have few misses in flight.
    /// Within a fold, it asks for what later rounds will.
    pub(super) fn prefetch(&mut self, fold: Option<FoldId>) {
        let mut seen = FxHashSet::default();
        for window in self.windows.loads.iter().filter(|window| {
            window.is_dense() && window.address.steps.iter().map(|it| it.0).eq(fold)
        }) {
            if seen.insert((
                window.array,
                window.address.base,
                window.address.offset / AHEAD as i64,
            )) {
                let (start, ahead) =
                    (self.start(window), AHEAD * window.address.stride.signum() as i32);
                self.serve(0);
                for line in (0..self.bytes_of(window)).step_by(CACHE_LINE) {
                    let memory = Memory { offset: start.offset + ahead, ..start }.plus(line);
                    self.code.effect(Instruction::new(Opcode::Prefetch, &[]).with_memory(memory));
                }
            }
        }
    }

    /// Makes all of a step's stores, after all its loads.
    pub(super) fn store_all(&mut self) {
        let contents: SmallVec<[_; 4]> =
            self.windows.stores.iter().map(|window| self.contents(window)).collect();
        for (window, contents) in self.windows.stores.iter().zip(contents) {
            if self.is_written_whole(window) {
                self.write(window, &contents[0].registers);
                continue;
            }
            let places = (0..window.places.len()).filter(|&place| window.places[place].is_some());
            for (place, parts) in places.zip(&contents) {
                let (target, buffer) =
                    (self.locate(window).plus(place * window.size), self.set_aside(parts));
                self.one_by_one(window, target, buffer, false);
            }
        }
    }

    fn is_written_whole(&self, window: &Window) -> bool {
        window.is_dense() && (window.is_full() || self.code.can_mask(window.size))
    }

    /// The registers of a window that is written whole; otherwise those of each value in it.
    fn contents(&mut self, window: &Window) -> SmallVec<[Parts; 1]> {
        let (size, width, lanes) = (window.size, self.code.width, self.step.lanes);
        if !self.is_written_whole(window) || window.address.stride == 1 {
            return window.places.iter().flatten().map(|&value| self.storable(value)).collect();
        }
        let resolved = window.places.iter().map(|&value| match value? {
            value if self.kernel.ty(value) == Type::Bool => {
                Some(Resolved::of(value, self.storable(value)))
            }
            value => Some(self.resolve(&self.view_of(value))),
        });
        let resolved: Vec<_> = resolved.collect();
        let registers = (0..self.bytes_of(window)).step_by(width).map(|offset| {
            self.serve(self.lanes_in(window, offset)[0]);
            let mut shuffle = Shuffle::new(width);
            for (position, place) in (0..width).step_by(size).zip(offset / size..) {
                if let (Some((lane, _)), Some(value)) =
                    (window.owner(place, lanes), &resolved[place % resolved.len()])
                {
                    value.place(&mut shuffle, position, lane, size);
                }
            }
            self.code.shuffle(&shuffle)
        });
        smallvec::smallvec![Parts { registers: registers.collect(), size, uniform: false }]
    }

    /// Whether a step of all its lanes writes a window in whole registers, with no mask.
    pub(super) fn can_stream(&self, window: &Window, lanes: usize) -> bool {
        window.is_dense()
            && window.is_full()
            && !window.is_backwards()
            && lanes * window.size >= self.code.width
    }

    fn write(&mut self, window: &Window, registers: &[Register]) {
        let (width, bytes, start) = (self.code.width, self.bytes_of(window), self.start(window));
        let masked =
            (self.step.count.is_some() || !window.is_full()) && self.code.can_mask(window.size);
        let buffer = (self.step.count.is_some() && !masked).then(|| self.code.scratch(bytes));
        let streams = self.step.streaming && self.can_stream(window, self.step.lanes);
        let opcode = if streams { Opcode::Stream } else { Opcode::Store(width.min(bytes) as u8) };
        for (part, offset) in (0..bytes).step_by(width).enumerate() {
            self.serve(self.lanes_in(window, offset)[1]);
            let value = registers[part.min(registers.len() - 1)];
            let store = match masked.then(|| self.touched(window, offset)).flatten() {
                Some(mask) => self.code.access_masked(window.size, mask, Some(value)),
                None => Instruction::new(opcode, &[value]),
            };
            self.code.effect(store.with_memory(buffer.unwrap_or(start).plus(offset)));
        }
        if let Some(buffer) = buffer {
            self.copy_present(window, start, buffer);
        }
    }

    /// The address of an output's element 0.
    pub(super) fn output(&mut self, output: OutputId) -> Register {
        self.origin(self.kernel.inputs.len() + output.index(), 1, &Address::ELEMENT).0
    }

    /// The address of an input's element 0.
    pub(super) fn table(&mut self, input: InputId) -> Register {
        self.origin(input.index(), 1, &Address::ELEMENT).0
    }
}
