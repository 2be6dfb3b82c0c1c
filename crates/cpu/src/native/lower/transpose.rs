//! Reading a record of neighbouring elements for each lane, and turning the records into columns.

use super::Lowering;
use super::values::Parts;
use crate::native::isa::Selection;
use crate::native::machine::code::Operand;
use crate::native::machine::instruction::{Arithmetic, Class, Condition, Memory, Opcode, Register};
use kikori_kernel::{Binary, Compare, InputId, Type};

/// The most lanes whose copying is written out.
const UNROLLED: usize = 8;

/// Where records are read from.
#[derive(Clone, Copy)]
pub struct Table {
    pub input: InputId,
    /// The bytes of an element.
    pub size: usize,
    /// The offset of its length in the caller's record.
    pub length: u32,
}

/// One reading of records.
#[derive(Clone, Copy)]
struct Reading {
    table: Table,
    /// A power of two.
    fields: usize,
    /// For each lane, how many bytes its record is from the start of the table.
    offsets: Memory,
    /// Room for every lane's record, which all readings share.
    rows: Memory,
}

impl Reading {
    fn bytes(self) -> usize {
        self.fields * self.table.size
    }
}

impl Lowering<'_> {
    pub(super) fn column_bytes(&self, size: usize) -> usize {
        self.part_count(size) * self.code.width
    }

    /// Reads the record that starts `back` elements before each position. Gives the space on the
    /// stack in which the step's lanes of each field follow those of the one before.
    pub(super) fn read_records(
        &mut self,
        table: Table,
        positions: &Parts,
        back: usize,
        fields: usize,
    ) -> Memory {
        let (size, width, column) = (table.size, self.code.width, self.column_bytes(table.size));
        let room = self.staging.filter(|&(_, bytes)| bytes >= fields * column);
        let room = room.unwrap_or_else(|| (self.code.scratch(fields * column), fields * column));
        self.staging = Some(room);
        let offsets = self.code.scratch(self.column_bytes(8));
        let (reading, columns) =
            (Reading { table, fields, offsets, rows: room.0 }, self.code.scratch(fields * column));
        self.locate_records(reading, positions, back);

        let lanes = width / size;
        let in_place = self.step.lanes >= lanes
            && (reading.bytes() == width || reading.bytes() == 8 && self.code.gathers());
        if !in_place {
            self.copy_records(reading);
        }
        let counting = self.code.start_counting();
        self.serve(0);
        let (first, start) = (counting.counter, Memory::of(self.table(table.input)));
        let done = self.code.compute(Arithmetic::Mul, first, reading.bytes());
        let records = (0..fields).map(|n| match reading.bytes() {
            _ if !in_place => {
                self.code.load(Class::Vector, width, reading.rows.indexed(done, 1).plus(n * width))
            }
            8 => {
                let index = offsets.indexed(first, 8).plus(n * width);
                let (index, all) =
                    (self.code.load(Class::Vector, width, index), self.code.mask(8, |_| true));
                self.code.gather([8, 8], all, start.indexed(index, 1))
            }
            _ => self.record(reading, first, n),
        });
        let records: Vec<_> = records.collect();
        for (field, lanes) in self.code.transpose(size, &records).into_iter().enumerate() {
            self.code.store(width, columns.indexed(first, size).plus(field * column), lanes);
        }
        self.code.end_counting(counting, lanes, self.elements());
        columns
    }

    /// The record of the lane that is `ahead` of a counter.
    fn record(&mut self, reading: Reading, counter: Register, ahead: usize) -> Register {
        let offset = reading.offsets.indexed(counter, 8).plus(8 * ahead);
        let offset = self.code.load(Class::General, 8, offset);
        let record = Memory::of(self.table(reading.table.input)).indexed(offset, 1);
        self.code.load(Class::Vector, reading.bytes(), record)
    }

    /// Fills the rows.
    fn copy_records(&mut self, reading: Reading) {
        let (unrolled, bytes) = (self.step.lanes.min(UNROLLED), reading.bytes());
        let counting = self.code.start_counting();
        self.serve(0);
        let done = self.code.compute(Arithmetic::Mul, counting.counter, bytes);
        for ahead in 0..unrolled {
            let record = self.record(reading, counting.counter, ahead);
            self.code.store(bytes, reading.rows.indexed(done, 1).plus(ahead * bytes), record);
        }
        self.code.end_counting(counting, unrolled, self.elements());
    }

    /// Fills the offsets. A lane with no element reads the first record.
    fn locate_records(&mut self, reading: Reading, positions: &Parts, back: usize) {
        let (table, width) = (reading.table, self.code.width);
        let length = self.code.word(table.length);
        let short = self.code.at_most(length, reading.fields - 1);
        let limit = self.code.compute(Arithmetic::Sub, length, short);
        self.serve(0);
        let limits = self.code.broadcast(8, limit);
        let (zeros, distance) = (self.code.splat(8, 0), self.code.splat(8, back as u64));
        let firsts = self.build(8, false, |this, part| {
            let mut first = positions.at(part);
            if back > 0 {
                first = this.code.binary(Binary::Sub, Type::I64, first, distance);
            }
            this.active(8, part).map_or(first, |active| this.code.select(8, active, first, zeros))
        });
        let outside = self.build(8, false, |this, part| {
            let mut offsets = firsts.at(part);
            if table.size > 1 {
                offsets = this.code.shift(Binary::Shl, Type::I64, offsets, table.size.ilog2());
            }
            this.code.store(width, reading.offsets.plus(part * width), offsets);
            this.code.compare(Compare::Le, Type::U64, limits, firsts.at(part))
        });
        let (any, inside) = (self.any(&outside), self.code.label());
        self.code.test_lanes(Opcode::Rare(Condition::AnyLane, inside), 8, any);
        self.scoped(|this| this.redirect_edges(reading, &firsts, limit));
        self.code.place(inside);
    }

    /// Copies to its row each record that is not all in the table, with zeros for what is outside,
    /// and makes its offset lead there.
    fn redirect_edges(&mut self, reading: Reading, firsts: &Parts, limit: Register) {
        let Reading { table: Table { input, size, length }, fields, offsets, rows } = reading;
        let (firsts, start) = (self.set_aside(firsts), self.table(input));
        let [next, outside] = [(); 2].map(|()| self.code.label());
        let lanes = self.code.start_counting();
        self.serve(0);
        let first = self.code.load(Class::General, 8, firsts.indexed(lanes.counter, 8));
        self.code.branch(first, Condition::Below, limit, next);
        self.scoped(|this| {
            let done = this.code.compute(Arithmetic::Mul, lanes.counter, reading.bytes());
            let (row, zeros) = (this.code.address(rows.indexed(done, 1)), this.code.splat(1, 0));
            this.code.store(reading.bytes(), Memory::of(row), zeros);
            let offset = this.code.compute(Arithmetic::Sub, row, start);
            this.code.store(8, offsets.indexed(lanes.counter, 8), offset);
            let each = this.code.start_counting();
            let position = this.code.compute(Arithmetic::Add, first, each.counter);
            let length = Operand::Register(this.code.word(length));
            this.code.branch(position, Condition::NotBelow, length, outside);
            let element = Memory::of(start).indexed(position, size);
            let element = this.code.load(Class::General, size, element);
            this.code.store(size, Memory::of(row).indexed(each.counter, size), element);
            this.code.place(outside);
            this.code.end_counting(each, 1, fields);
        });
        self.code.place(next);
        self.code.end_counting(lanes, 1, self.step.lanes);
    }
}
