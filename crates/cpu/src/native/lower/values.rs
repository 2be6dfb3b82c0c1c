//! The registers that hold each value of the kernel.

use super::Lowering;
use crate::native::isa::Selection;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Class, Memory, Register};
use kikori_kernel::{Binary, Compare, Kernel, Node, Type, Value};
use smallvec::{SmallVec, smallvec};

/// The lanes of a value, in order. Those past the step's, in the last register, mean nothing.
#[derive(Clone)]
pub struct Parts {
    pub registers: SmallVec<[Register; 8]>,
    /// The bytes of a lane. A `Bool` is masks for lanes of any size.
    pub size: usize,
    /// Whether one register stands for all.
    pub uniform: bool,
}

impl Parts {
    pub fn uniform(size: usize, register: Register) -> Self {
        Self { registers: smallvec![register], size, uniform: true }
    }

    pub fn at(&self, part: usize) -> Register {
        self.registers[part.min(self.registers.len() - 1)]
    }

    /// The registers that make one part of a type whose lanes are `ratio` times as small.
    pub fn run(&self, part: usize, ratio: usize) -> SmallVec<[Register; 8]> {
        (part * ratio..(part + 1) * ratio).map(|part| self.at(part)).collect()
    }
}

/// One of the things that may be known of a value.
#[derive(Clone, Copy)]
pub enum Facet {
    Itself,
    /// A `Bool`'s masks for lanes of a size.
    Mask(usize),
    /// The memory that the first load of a window reads, or the table of a gather.
    Memory,
    /// The address of the fields of the record that a gather stands for.
    Columns,
}

const FACETS: usize = 7;

/// What has been computed, in nested scopes.
pub struct Values {
    /// For each facet of each value, one more than its position among the entries, or 0.
    current: Vec<u32>,
    /// Each with its key, and with what it hides.
    entries: Vec<(Parts, usize, u32)>,
}

impl Values {
    pub fn new(kernel: &Kernel) -> Self {
        let count = kernel.instructions.len();
        Self { current: vec![0; FACETS * count], entries: Vec::with_capacity(count) }
    }

    fn key(value: Value, facet: Facet) -> usize {
        let facet = match facet {
            Facet::Mask(size) => size.ilog2() as usize,
            Facet::Itself => 4,
            Facet::Columns => 5,
            Facet::Memory => 6,
        };
        FACETS * value.index() + facet
    }

    pub fn get(&self, value: Value, facet: Facet) -> Option<&Parts> {
        let position = self.current[Self::key(value, facet)].checked_sub(1)?;
        Some(&self.entries[position as usize].0)
    }

    pub fn set(&mut self, value: Value, facet: Facet, parts: Parts) {
        let key = Self::key(value, facet);
        self.entries.push((parts, key, self.current[key]));
        self.current[key] = self.entries.len() as u32;
    }
}

impl Lowering<'_> {
    /// Emits code that may be skipped or repeated, and then forgets what it computed.
    pub(super) fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (values, shared, step) = (self.values.entries.len(), self.code.open_scope(), self.step);
        let result = emit(self);
        for (_, key, hidden) in self.values.entries.drain(values..).rev() {
            self.values.current[key] = hidden;
        }
        self.code.close_scope(shared);
        self.step = step;
        result
    }

    /// Hides, in this scope, all that is known for the lanes of another step.
    pub(super) fn forget_lanes(&mut self) {
        for position in 0..self.values.entries.len() {
            let (parts, key, _) = &self.values.entries[position];
            let is_table = *key % FACETS == FACETS - 1
                && matches!(self.kernel.node(Value((key / FACETS) as u32)), Node::Gather(..));
            if !parts.uniform && !is_table && self.values.current[*key] != 0 {
                let hidden = std::mem::take(&mut self.values.current[*key]);
                self.values.entries.push((
                    Parts { registers: SmallVec::new(), ..*parts },
                    *key,
                    hidden,
                ));
            }
        }
    }

    pub(super) fn define(&mut self, value: Value, parts: Parts) {
        if self.kernel.ty(value) == Type::Bool {
            // A scan's cycle sees values from before it anew, and must not find their old masks.
            for size in [1, 2, 4, 8].into_iter().filter(|&size| size != parts.size) {
                if self.values.get(value, Facet::Mask(size)).is_some() {
                    let masks = self.resize(&parts, size);
                    self.values.set(value, Facet::Mask(size), masks);
                }
            }
        }
        self.values.set(value, Facet::Itself, parts);
    }

    /// A value's registers. Constants, loads and movements of bytes are computed only here.
    pub(super) fn get(&mut self, value: Value) -> Parts {
        if let Some(parts) = self.values.get(value, Facet::Itself) {
            return parts.clone();
        }
        let parts = match (self.job.constant(value), self.kernel.ty(value)) {
            (Some(bits), Type::Bool) => Parts::uniform(1, self.code.mask(1, |_| bits != 0)),
            (Some(bits), ty) => self.splat(ty.bytes(), bits),
            (None, _) => self.view(value),
        };
        self.define(value, parts.clone());
        parts
    }

    /// A value's registers for lanes of a size, which for all but a `Bool` is its own.
    pub(super) fn sized(&mut self, value: Value, size: usize) -> Parts {
        let parts = self.get(value);
        if parts.size == size {
            return parts;
        }
        if let Some(masks) = self.values.get(value, Facet::Mask(size)) {
            return masks.clone();
        }
        let masks = self.resize(&parts, size);
        self.values.set(value, Facet::Mask(size), masks.clone());
        masks
    }

    pub(super) fn resize(&mut self, masks: &Parts, size: usize) -> Parts {
        let (from, lanes) = (masks.size, self.code.width / size);
        if size == from || masks.uniform && (size > from || self.code.mask_class() == Class::Vector)
        {
            return Parts { size, ..masks.clone() };
        }
        self.build(size, masks.uniform, |this, part| match size / from {
            0 => this.code.resize_mask(size, from, &masks.run(part, from / size), 0),
            ratio => {
                this.code.resize_mask(size, from, &[masks.at(part / ratio)], part % ratio * lanes)
            }
        })
    }

    pub(super) fn splat(&mut self, size: usize, bits: u64) -> Parts {
        Parts::uniform(size, self.code.splat(size, bits))
    }

    /// How many registers the step's lanes take.
    pub(super) fn part_count(&self, size: usize) -> usize {
        (self.step.lanes * size).div_ceil(self.code.width)
    }

    /// Puts the instructions that follow in the group of a lane.
    pub(super) fn serve(&mut self, lane: usize) {
        self.code.group = (lane.min(self.step.lanes - 1) / self.step.group) as u32;
    }

    /// Makes a value a register at a time.
    pub(super) fn build(
        &mut self,
        size: usize,
        uniform: bool,
        mut part: impl FnMut(&mut Self, usize) -> Register,
    ) -> Parts {
        let (count, lanes) =
            (if uniform { 1 } else { self.part_count(size) }, self.code.width / size);
        let registers = (0..count).map(|number| {
            self.serve(number * lanes);
            part(self, number)
        });
        Parts { registers: registers.collect(), size, uniform }
    }

    /// Applies an operation to the registers of values whose lanes have one size.
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        operands: [&Parts; N],
        mut op: impl FnMut(&mut Code, [Register; N]) -> Register,
    ) -> Parts {
        let uniform = operands.iter().all(|operand| operand.uniform);
        self.build(operands[0].size, uniform, |this, part| {
            op(&mut this.code, operands.map(|operand| operand.at(part)))
        })
    }

    /// A value as memory holds it: a `Bool` is bytes, 0 or 1.
    pub(super) fn storable(&mut self, value: Value) -> Parts {
        if self.kernel.ty(value) != Type::Bool {
            return self.get(value);
        }
        let (masks, one, zero) = (self.sized(value, 1), self.splat(1, 1), self.splat(1, 0));
        self.choose(&masks, &one, &zero)
    }

    /// The value that memory holds so.
    pub(super) fn loaded(&mut self, ty: Type, parts: Parts) -> Parts {
        if ty != Type::Bool {
            return parts;
        }
        let zero = self.splat(1, 0);
        self.lanewise([&parts, &zero], |code, [a, zero]| {
            code.compare(Compare::Ne, Type::U8, a, zero)
        })
    }

    pub(super) fn choose(&mut self, masks: &Parts, set: &Parts, clear: &Parts) -> Parts {
        self.lanewise([masks, set, clear], |code, [mask, set, clear]| {
            code.select(masks.size, mask, set, clear)
        })
    }

    /// An element of memory in every lane.
    pub(super) fn element(&mut self, ty: Type, memory: Memory) -> Parts {
        self.serve(0);
        let element = Parts::uniform(ty.bytes(), self.code.broadcast_element(ty.bytes(), memory));
        self.loaded(ty, element)
    }

    /// Writes the step's lanes to new space on the stack.
    pub(super) fn set_aside(&mut self, parts: &Parts) -> Memory {
        let (width, count) = (self.code.width, self.part_count(parts.size));
        let buffer = self.code.scratch(count * width);
        for part in 0..count {
            self.serve(part * width / parts.size);
            self.code.store(width, buffer.plus(part * width), parts.at(part));
        }
        buffer
    }

    /// Space on the stack for the step's lanes. Those that may not be written are zeros, since
    /// arithmetic on what happens to be there can be slow.
    pub(super) fn buffer(&mut self, size: usize) -> Memory {
        if self.step.count.is_none() && self.step.lanes * size >= self.code.width {
            return self.code.scratch(self.step.lanes * size);
        }
        let zeros = self.splat(size, 0);
        self.set_aside(&zeros)
    }

    /// Reads whole registers of lanes.
    pub(super) fn take_back(&mut self, size: usize, buffer: Memory) -> Parts {
        let width = self.code.width;
        self.build(size, false, |this, part| {
            this.code.load(Class::Vector, width, buffer.plus(part * width))
        })
    }

    /// The mask of the places whose `owner` is a lane with an element, unless that is all of them.
    pub(super) fn present(
        &mut self,
        size: usize,
        owner: impl Fn(usize) -> Option<usize>,
    ) -> Option<Register> {
        let lanes = self.step.lanes;
        let owner = |place| owner(place).filter(|&lane| lane < lanes);
        let Some(count) = self.step.count else {
            let all = (0..self.code.width / size).all(|place| owner(place).is_some());
            return (!all).then(|| self.code.mask(size, |place| owner(place).is_some()));
        };
        let owners = self.code.lanes(size, |place| owner(place).unwrap_or(lanes) as u64);
        let ty = Type::integer(true, size).expect("lanes have the sizes of integers");
        let count = self.code.sharing(|code| code.broadcast(size, count));
        Some(self.code.sharing(|code| code.compare(Compare::Lt, ty, owners, count)))
    }

    /// The mask of the lanes of a part that have elements, unless all do.
    pub(super) fn active(&mut self, size: usize, part: usize) -> Option<Register> {
        let first = part * self.code.width / size;
        self.present(size, |lane| Some(first + lane))
    }

    /// One mask that has a lane set if any element's is.
    pub(super) fn any(&mut self, masks: &Parts) -> Register {
        if masks.uniform {
            return masks.at(0);
        }
        let masks =
            self.build(masks.size, false, |this, part| match this.active(masks.size, part) {
                Some(active) => this.code.binary(Binary::And, Type::U8, masks.at(part), active),
                None => masks.at(part),
            });
        let united =
            masks.registers.into_iter().reduce(|a, b| self.code.binary(Binary::Or, Type::U8, a, b));
        united.expect("a value has a register")
    }
}
