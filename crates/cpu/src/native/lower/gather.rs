//! Gathers. Each is tried in the cheapest way that its positions may allow.

use super::Lowering;
use super::values::{Facet, Parts};
use crate::TableLength;
use crate::native::isa::{Selection, Shuffle};
use crate::native::machine::instruction::{
    Arithmetic, Class, Condition, Label, Memory, Opcode, Register,
};
use kikori_kernel::{Binary, Compare, InputId, Node, Op, Type, Value};

/// How a position follows from the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Course {
    Fixed,
    /// Offset, clamped or wrapped: neighbouring elements are likely to read neighbours.
    Following,
    /// Scaled: they are likely to read near each other.
    Scaled,
    Erratic,
}

/// How far back a position's course is traced.
const DEPTH: usize = 8;

/// The position `(index + addend) >> shift`, which repeats each element, as upsampling does.
struct Repetition {
    addend: usize,
    shift: usize,
    /// What computes it.
    values: [Value; 3],
}

/// One gather.
#[derive(Clone, Copy)]
struct Gather<'p> {
    input: InputId,
    /// The bytes of an element.
    size: usize,
    /// The positions, which are compared as unsigned.
    positions: &'p Parts,
    ty: Type,
}

impl Lowering<'_> {
    /// Before the loop, loads the tables that fit in registers as far as their positions can reach.
    pub(super) fn load_small_tables(&mut self) {
        for value in self.kernel.values() {
            let Node::Gather(input, position) = *self.kernel.node(value) else { continue };
            let (ty, (least, greatest)) = (self.kernel.ty(value), self.job.bounds(position));
            let (size, lanes) = (ty.bytes(), self.code.width / ty.bytes());
            let fits = least >= 0 && greatest < (self.code.table_registers(size) * lanes) as i128;
            let TableLength::At(offset) = self.job.layout.length(input) else { continue };
            if self.scalar[value.index()] || !fits || !self.code.can_mask(size) {
                continue;
            }
            let (table, mut left) = (self.table(input), self.code.word(offset));
            let places = self.code.lanes(size, |place| place as u64);
            let registers = (0..(greatest as usize / lanes + 1).next_power_of_two()).map(|part| {
                let count = self.code.at_most(left, lanes);
                left = self.code.compute(Arithmetic::Sub, left, count);
                let count = self.code.broadcast(size, count);
                let mask = self.code.compare(Compare::Lt, ty.signed(), places, count);
                let memory = Memory::of(table).plus(part * self.code.width);
                self.code.emit(
                    Class::Vector,
                    self.code.access_masked(size, mask, None).with_memory(memory),
                )
            });
            let table = Parts { registers: registers.collect(), size, uniform: false };
            self.values.set(value, Facet::Memory, table);
        }
    }

    pub(super) fn gather(&mut self, value: Value, input: InputId, position: Value) -> Parts {
        let (ty, size) = (self.kernel.ty(value), self.kernel.ty(value).bytes());
        if let Some(table) = self.values.get(value, Facet::Memory).cloned() {
            let positions = self.materialise(&self.view_of(position), size);
            let elements = self.lanewise([&positions], |code, [positions]| {
                code.look_up(size, &table.registers, positions)
            });
            return self.loaded(ty, elements);
        }
        if let Some(field) = self.field(value, input, position) {
            return self.loaded(ty, field);
        }
        let by_instruction = self.has_instruction_for(input, position);
        if by_instruction && (self.course(position) == Course::Erratic || self.step.count.is_some())
        {
            return self.by_instruction(input, position);
        }
        let (zeros, done) = (self.splat(size, 0), self.code.label());
        let result = self.variables(&zeros, self.step.scalar || self.is_uniform(position));
        let finish = |this: &mut Self, attempt: &dyn Fn(&mut Self, Label) -> Parts| {
            let failed = this.code.label();
            let elements = this.scoped(|this| attempt(this, failed));
            this.assign([(&result, &elements)]);
            this.code.control(Opcode::Jump(done));
            this.code.place(failed);
        };
        let whole = self.step.count.is_none()
            && !result.uniform
            && self.step.lanes * size >= self.code.width;
        let repetition = self.repetition(position, size).filter(|_| whole);
        if let Some(repetition) = &repetition {
            finish(self, &|this, failed| this.repeated(input, size, repetition, failed));
        }
        self.scoped(|this| {
            // Computed again here, the positions are not needed on the path above.
            repetition
                .iter()
                .flat_map(|repetition| &repetition.values)
                .for_each(|&value| this.value(value));
            let positions = &this.get(position);
            let gather = Gather { input, size, positions, ty: this.kernel.ty(position) };
            let near = this.code.can_mask(size)
                && this.code.table_registers(size) > 0
                && positions.size >= size;
            match this.course(position) {
                _ if !whole
                    || positions.uniform
                    || positions.size < 4
                    || this.step.lanes * positions.size < this.code.width => {}
                Course::Following => {
                    let certain = this.is_offset_index(position, DEPTH);
                    finish(this, &|this, failed| this.consecutive(gather, certain, failed));
                }
                Course::Scaled if near => finish(this, &|this, failed| this.nearby(gather, failed)),
                _ => {}
            }
            let elements = if by_instruction {
                this.by_instruction(input, position)
            } else {
                this.assign([(&result, &zeros)]);
                if positions.uniform {
                    this.single(gather, done)
                } else {
                    this.scattered(gather, done)
                }
            };
            this.assign([(&result, &elements)]);
        });
        self.code.place(done);
        self.loaded(ty, result)
    }

    /// The form of a position that is the index plus a constant, shifted right.
    fn repetition(&self, position: Value, size: usize) -> Option<Repetition> {
        let with_constant = |value, wanted| match *self.kernel.node(value) {
            Node::Op(Op::Binary(op, a, b)) if op == wanted => {
                Some((a, usize::try_from(self.job.constant(b)?).ok()?))
            }
            _ => None,
        };
        let (sum, shift) = with_constant(position, Binary::Shr)?;
        let (index, addend) = with_constant(sum, Binary::Add).unwrap_or((sum, 0));
        let never_wraps = |value| {
            let (least, greatest) = self.job.bounds(value);
            least >= 0 && greatest < self.kernel.ty(value).unsigned().limits().1
        };
        let suits = shift < 8 && self.code.width >> shift >= size.max(4) && addend < 1 << 16;
        (suits && *self.kernel.node(index) == Node::Index && never_wraps(index) && never_wraps(sum))
            .then_some(Repetition { addend, shift, values: [index, sum, position] })
    }

    /// Loads and shuffles that are known beforehand, if the step starts where the repetitions do.
    fn repeated(
        &mut self,
        input: InputId,
        size: usize,
        repetition: &Repetition,
        failed: Label,
    ) -> Parts {
        let (width, index, table) = (self.code.width, self.step.index, self.table(input));
        let place = |lane: usize| (lane + repetition.addend) >> repetition.shift;
        let phase = self.code.compute(Arithmetic::And, index, (1 << repetition.shift) - 1);
        self.code.branch(phase, Condition::NotEqual, 0, failed);
        let first = self.code.compute(Arithmetic::ShiftRight, index, repetition.shift);
        if let TableLength::At(offset) = self.job.layout.length(input) {
            let (last, length) = (
                self.code.compute(Arithmetic::Add, first, place(self.step.lanes - 1)),
                self.code.word(offset),
            );
            self.code.branch(last, Condition::NotBelow, length, failed);
        }
        let (start, lanes) =
            (Memory::of(self.code.advance(table, first, size as i64)), width / size);
        self.build(size, false, |this, part| {
            // Two loads, which overlap or are the same, cover just what the register takes.
            let (low, high) =
                (place(part * lanes) * size, (place((part + 1) * lanes - 1) + 1) * size);
            let bytes = 1 << (high - low).ilog2();
            let loads = [low, high - bytes]
                .map(|offset| (offset, this.code.load(Class::Vector, bytes, start.plus(offset))));
            this.code.shuffle(&Shuffle::from_fn(width, |byte| {
                let wanted = place(part * lanes + byte / size) * size + byte % size;
                let (offset, register) = loads[usize::from(wanted >= low + bytes)];
                Some((register, wanted - offset))
            }))
        })
    }

    pub(super) fn course(&self, position: Value) -> Course {
        self.trace_course(position, DEPTH)
    }

    fn trace_course(&self, value: Value, depth: usize) -> Course {
        let mut course = match *self.kernel.node(value) {
            _ if self.is_uniform(value) => return Course::Fixed,
            Node::Index => Course::Following,
            Node::Op(Op::Binary(
                Binary::Mul | Binary::MulHigh | Binary::Shl | Binary::Shr | Binary::Div,
                ..,
            )) => Course::Scaled,
            Node::Op(_) => Course::Fixed,
            _ => Course::Erratic,
        };
        // What has been subtracted from the index, or compared with it, is often a row's start.
        let mut operands = Vec::new();
        self.kernel.for_each_operand(value, |operand| operands.push(operand));
        operands
            .retain(|&operand| self.kernel.ty(operand) != Type::Bool && !self.is_uniform(operand));
        if let (Some(depth), true) = (depth.checked_sub(1), course != Course::Erratic) {
            let courses = operands.into_iter().map(|operand| self.trace_course(operand, depth));
            course = course.max(courses.min().unwrap_or(Course::Fixed));
        }
        course.max(Course::Following)
    }

    /// Whether a position is the index plus something uniform, in arithmetic as wide as addresses.
    fn is_offset_index(&self, value: Value, depth: usize) -> bool {
        let follows = |a, b| depth > 0 && self.is_uniform(b) && self.is_offset_index(a, depth - 1);
        self.kernel.ty(value).bytes() == 8
            && match *self.kernel.node(value) {
                Node::Op(Op::Binary(Binary::Add, a, b)) => follows(a, b) || follows(b, a),
                Node::Op(Op::Binary(Binary::Sub, a, b)) => follows(a, b),
                ref node => *node == Node::Index,
            }
    }

    /// The number of positions that are in the table and not negative, unless all are.
    fn limit(&mut self, gather: Gather) -> Option<Register> {
        let TableLength::At(offset) = self.job.layout.length(gather.input) else { return None };
        let length = self.code.word(offset);
        Some(if gather.ty.bytes() < 8 {
            self.code.at_most(length, gather.ty.limits().1 as usize + 1)
        } else {
            length
        })
    }

    fn branch_if_any(&mut self, masks: &Parts, target: Label) {
        let any = self.any(masks);
        self.code.test_lanes(Opcode::Branch(Condition::AnyLane, target), masks.size, any);
    }

    /// One element for all lanes. Outside the table, goes to `outside`.
    fn single(&mut self, gather: Gather, outside: Label) -> Parts {
        let position = self.code.first_lane(gather.positions.size, gather.positions.at(0));
        if let Some(limit) = self.limit(gather) {
            self.code.branch(position, Condition::NotBelow, limit, outside);
        }
        let element = Memory::of(self.table(gather.input)).indexed(position, gather.size);
        Parts::uniform(gather.size, self.code.broadcast_element(gather.size, element))
    }

    /// A plain load, if each position is one more than the one before, as may be `certain`, and all
    /// are in the table.
    fn consecutive(&mut self, gather: Gather, certain: bool, failed: Label) -> Parts {
        let Gather { positions, ty, size, .. } = gather;
        self.serve(0);
        let first = self.code.first_lane(positions.size, positions.at(0));
        if !certain {
            let start = Parts::uniform(positions.size, self.code.broadcast(positions.size, first));
            let expected = self.counting_from(&start);
            let other = self.lanewise([positions, &expected], |code, [a, b]| {
                code.compare(Compare::Ne, ty, a, b)
            });
            self.branch_if_any(&other, failed);
        }
        if let Some(limit) = self.limit(gather) {
            let last = self.code.compute(Arithmetic::Add, first, self.step.lanes - 1);
            [first, last]
                .into_iter()
                .for_each(|end| self.code.branch(end, Condition::NotBelow, limit, failed));
        }
        let table = self.table(gather.input);
        let start = self.code.advance(table, first, size as i64);
        self.take_back(size, Memory::of(start))
    }

    /// A masked load and a permutation for each register, if its positions lie from its first lane's
    /// to its last lane's, and those are close together and in the table.
    fn nearby(&mut self, gather: Gather, failed: Label) -> Parts {
        let Gather { positions, size, .. } = gather;
        let (ty, wide, width) = (gather.ty.unsigned(), positions.size, self.code.width);
        let (ratio, lanes, span) =
            (wide / size, width / size, self.code.table_registers(size).min(2));
        let (limit, table) = (self.limit(gather), self.table(gather.input));
        let lane_of = |this: &mut Self, register, size: usize, lane: usize| {
            this.code.shuffle(&Shuffle::from_fn(width, |byte| {
                Some((register, lane * size + byte % size))
            }))
        };
        self.build(size, false, |this, part| {
            let run = positions.run(part, ratio);
            let [start, end] = [(run[0], 0), (run[ratio - 1], width / wide - 1)]
                .map(|(of, lane)| lane_of(this, of, wide, lane));
            let [first, last] = [run[0], end].map(|register| this.code.first_lane(wide, register));
            let offsets: Vec<_> = run
                .iter()
                .map(|&register| this.code.binary(Binary::Sub, ty, register, start))
                .collect();
            let reach = this.code.binary(Binary::Sub, ty, end, start);
            let mut beyond = None;
            for &offsets in &offsets {
                let mask = this.code.compare(Compare::Lt, ty, reach, offsets);
                beyond =
                    Some(beyond.map_or(mask, |others| {
                        this.code.binary(Binary::Or, Type::Bool, others, mask)
                    }));
            }
            this.code.test_lanes(
                Opcode::Branch(Condition::AnyLane, failed),
                wide,
                beyond.expect("there is a register"),
            );
            let reach = this.code.compute(Arithmetic::Sub, last, first);
            this.code.branch(reach, Condition::NotBelow, span * lanes, failed);
            if let Some(limit) = limit {
                [first, last]
                    .into_iter()
                    .for_each(|end| this.code.branch(end, Condition::NotBelow, limit, failed));
            }

            let (start, reach) =
                (this.code.advance(table, first, size as i64), this.code.broadcast(size, reach));
            let narrow = Type::integer(true, size).expect("lanes have the sizes of integers");
            let window = (0..span).map(|half| {
                let places = this.code.lanes(size, |place| (half * lanes + place) as u64);
                let mask = this.code.compare(Compare::Le, narrow, places, reach);
                let load = this
                    .code
                    .access_masked(size, mask, None)
                    .with_memory(Memory::of(start).plus(half * width));
                this.code.emit(Class::Vector, load)
            });
            let window: Vec<_> = window.collect();
            let offsets = this.code.shuffle(&Shuffle::from_fn(width, |byte| {
                let at = byte / size * wide + byte % size;
                Some((offsets[at / width], at % width))
            }));
            this.code.look_up(size, &window, offsets)
        })
    }

    fn has_instruction_for(&self, input: InputId, position: Value) -> bool {
        let short = self.job.short && self.job.layout.length(input) != TableLength::Unchecked;
        self.code.gathers()
            && self.kernel.inputs[input.index()].bytes() >= 4
            && (short || self.fits(position, Type::I32))
            && !(self.step.scalar || self.is_uniform(position))
    }

    /// It takes about a cycle a lane, as scalar loads do, but needs no branch and no stack.
    fn by_instruction(&mut self, input: InputId, position: Value) -> Parts {
        let (size, ty) = (self.kernel.inputs[input.index()].bytes(), self.kernel.ty(position));
        let positions = &self.get(position);
        let within = self.limit(Gather { input, size, positions, ty }).map(|limit| {
            self.serve(0);
            let limit = self.code.sharing(|code| code.broadcast(ty.bytes().max(4), limit));
            Parts::uniform(ty.bytes().max(4), limit)
        });
        let wide = match ty.bytes() {
            ..4 => self.widen_parts(Type::U32, ty.unsigned(), positions),
            _ => positions.clone(),
        };
        let unsigned = if wide.size == 8 { Type::U64 } else { Type::U32 };
        let within = within.map(|limit| {
            let masks = self.lanewise([&wide, &limit], |code, [a, b]| {
                code.compare(Compare::Lt, unsigned, a, b)
            });
            self.resize(&masks, size)
        });
        let index =
            if wide.size > size { self.materialise(&self.view_of(position), 4) } else { wide };
        let (table, width, ratio) = (self.table(input), self.code.width, size / index.size);
        self.build(size, false, |this, part| {
            let masks = [within.as_ref().map(|within| within.at(part)), this.active(size, part)];
            let and = |a, b| this.code.binary(Binary::And, Type::Bool, a, b);
            let mask = masks.into_iter().flatten().reduce(and);
            let mask = mask.unwrap_or_else(|| this.code.mask(size, |_| true));
            let lanes =
                this.code.slide(index.at(part / ratio), part % ratio * width / 2, width / ratio);
            this.code.gather([size, index.size], mask, Memory::of(table).indexed(lanes, size))
        })
    }

    /// A scalar load for each lane. If the table is empty, goes to `empty`.
    fn scattered(&mut self, gather: Gather, empty: Label) -> Parts {
        let Gather { positions, size, .. } = gather;
        let (ty, wide) = (gather.ty.unsigned(), positions.size);
        let within = self.limit(gather).map(|limit| {
            self.code.branch(limit, Condition::Equal, 0, empty);
            let last = self.code.compute(Arithmetic::Sub, limit, 1);
            self.serve(0);
            let last = Parts::uniform(wide, self.code.broadcast(wide, last));
            self.lanewise([positions, &last], |code, [a, last]| {
                code.compare(Compare::Le, ty, a, last)
            })
        });
        let zeros = self.splat(wide, 0);
        let safe = within
            .as_ref()
            .map_or_else(|| positions.clone(), |within| self.choose(within, positions, &zeros));
        let (table, from, to) =
            (self.table(gather.input), self.set_aside(&safe), self.buffer(size));

        let unrolled = if self.step.count.is_some() { 1 } else { self.step.lanes.min(8) };
        let counting = self.code.start_counting();
        self.serve(0);
        for lane in 0..unrolled {
            let position = self.code.load(
                Class::General,
                wide,
                from.indexed(counting.counter, wide).plus(lane * wide),
            );
            let element =
                self.code.load(Class::General, size, Memory::of(table).indexed(position, size));
            self.code.store(size, to.indexed(counting.counter, size).plus(lane * size), element);
        }
        self.code.end_counting(counting, unrolled, self.elements());

        let elements = self.take_back(size, to);
        let Some(within) = within else { return elements };
        let (within, zeros) = (self.resize(&within, size), self.splat(size, 0));
        self.choose(&within, &elements, &zeros)
    }
}
