//! Finding the reads for which one load a lane, of several neighbouring elements, serves many.
//!
//! Those are gathers at fixed distances from each other, as in interpolation or a table of
//! matrices, and those of a fold in which each lane walks along a row of its own.

use super::Lowering;
use super::gather::Course;
use super::transpose::Table;
use super::values::{Facet, Parts};
use crate::TableLength;
use crate::native::isa::Selection;
use crate::native::machine::instruction::{Arithmetic, Condition, Memory};
use kikori_kernel::{Binary, FoldId, InputId, Node, Op, Quantity, Type, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Past this much stack, a kernel does without.
const MOST_STACK: usize = 64 << 10;

/// How far back a position is traced.
const DEPTH: usize = 8;

/// The gathers that share records.
pub type Records = FxHashMap<Value, Member>;

#[derive(Clone, Copy)]
pub struct Member {
    /// The gather that stands for the record.
    leader: Value,
    field: usize,
    /// A power of two.
    fields: usize,
}

impl Lowering<'_> {
    fn table_of(&self, input: InputId) -> Option<Table> {
        let TableLength::At(length) = self.job.layout.length(input) else { return None };
        let size = self.kernel.inputs[input.index()].bytes();
        (self.code.stack < MOST_STACK && !self.job.rows).then_some(Table { input, size, length })
    }

    /// The operands of a sum that is the same number as they make, or that wraps as addresses do.
    fn addends(&self, value: Value) -> Option<(Value, Value)> {
        let Node::Op(Op::Binary(Binary::Add, a, b)) = *self.kernel.node(value) else { return None };
        let ([x, y], ty) = ([a, b].map(|it| self.job.bounds(it)), self.kernel.ty(value));
        let exact = ty.limits().0 <= x.0 + y.0 && x.1 + y.1 <= ty.limits().1;
        (exact || ty.bytes() == 8).then_some((a, b))
    }

    /// What an integer was converted from, if that kept the number.
    pub(super) fn unconverted(&self, value: Value) -> Option<Value> {
        let Node::Op(Op::Convert(from)) = *self.kernel.node(value) else { return None };
        (self.kernel.ty(from).is_integer() && self.fits(from, self.kernel.ty(value)))
            .then_some(from)
    }

    /// A position as another value plus a constant.
    fn displaced(&self, mut base: Value) -> (Value, i64) {
        let mut distance = 0_i64;
        loop {
            let constant = |(a, b)| Some((a, self.kernel.constant(b)?.to_i128() as i64));
            let next = self.addends(base).and_then(constant);
            let Some((from, more)) = next.or_else(|| Some((self.unconverted(base)?, 0))) else {
                return (base, distance);
            };
            (base, distance) = (from, distance.wrapping_add(more));
        }
    }

    /// Groups the gathers that would otherwise each take a load for each lane.
    pub(super) fn find_records(&mut self) {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for value in self.kernel.values().filter(|value| !self.scalar[value.index()]) {
            if let Node::Gather(input, position) = *self.kernel.node(value)
                && self.course(position) != Course::Following
                && self.values.get(value, Facet::Memory).is_none()
            {
                let (base, distance) = self.displaced(position);
                families.entry((input, base)).or_default().push((i128::from(distance), value));
            }
        }
        for ((input, _), mut family) in families {
            family.sort_unstable();
            let (size, mut rest) = (self.kernel.inputs[input.index()].bytes(), &family[..]);
            while let Some(&(first, leader)) = rest.first() {
                // Transposing is worth it if half of the fields are used.
                let dense = |&count: &usize| {
                    let span = rest[count - 1].0 - first + 1;
                    span <= (self.code.width / size).min(2 * count) as i128
                };
                let count = (1..=rest.len().min(self.code.width)).rfind(dense).unwrap_or(1);
                let (record, later) = rest.split_at(count);
                let fields = ((record[count - 1].0 - first) as usize + 1).next_power_of_two();
                for &(distance, value) in record.iter().filter(|_| count > 1) {
                    let (field, fields) = ((distance - first) as usize, fields.max(4 / size));
                    self.records.insert(value, Member { leader, field, fields });
                }
                rest = later;
            }
        }
    }

    /// A gather's lanes, if it is a field of a record. The first field that is wanted reads them all.
    pub(super) fn field(&mut self, value: Value, input: InputId, position: Value) -> Option<Parts> {
        let Member { leader, field, fields } = *self.records.get(&value)?;
        let table = self.table_of(input)?;
        let columns = self.values.get(leader, Facet::Columns).map(|address| address.at(0));
        let columns = columns.unwrap_or_else(|| {
            let positions = self.positions(position);
            let columns = self.read_records(table, &positions, field, fields);
            let address = self.code.address(columns);
            let parts = Parts { uniform: false, ..Parts::uniform(8, address) };
            self.values.set(leader, Facet::Columns, parts);
            address
        });
        let column = Memory::of(columns).plus(field * self.column_bytes(table.size));
        Some(self.take_back(table.size, column))
    }

    /// Whether a value is one more in each round of a fold than in the one before.
    fn advances(&self, fold: FoldId, homes: &[Option<FoldId>], value: Value, depth: usize) -> bool {
        let advances = |part| depth > 0 && self.advances(fold, homes, part, depth - 1);
        let stays = |part: Value| homes[part.index()] != Some(fold);
        match (self.addends(value), self.kernel.node(value)) {
            (Some((a, b)), _) => stays(a) && advances(b) || stays(b) && advances(a),
            (_, &Node::Counter(of)) => {
                let rounds = self.kernel.folds[fold.index()].rounds.evaluate(|_| i64::MAX);
                of == fold && i128::from(rounds) - 1 <= self.kernel.ty(value).limits().1
            }
            _ => self.unconverted(value).is_some_and(advances),
        }
    }

    /// Defines a value of a fold's body from records that serve several rounds, if it walks along rows.
    pub(super) fn read_ahead(&mut self, fold: FoldId, value: Value) -> bool {
        let (kernel, ty) = (self.kernel, self.kernel.ty(value));
        let input = match *kernel.node(value) {
            _ if self.scalar[value.index()] || self.step.scalar => None,
            Node::Load(input, ref address) => {
                let walks = address.steps.iter().filter(|step| step.0 == fold).map(|step| step.1);
                let apart = self.window_of(value).is_some_and(|(window, _)| !window.is_dense());
                (apart && walks.eq([Quantity::Const(1)])).then_some(input)
            }
            Node::Gather(input, position) => (self.course(position) != Course::Following
                && self.values.get(value, Facet::Memory).is_none()
                && self.advances(fold, &kernel.enclosing_folds(), position, DEPTH))
            .then_some(input),
            _ => None,
        };
        let Some(table) = input.and_then(|input| self.table_of(input)) else { return false };
        let (counter, fields) = (self.round(fold).counter, (self.code.width / table.size).min(16));
        let (field, ready) =
            (self.code.compute(Arithmetic::And, counter, fields - 1), self.code.label());
        self.code.branch(field, Condition::NotEqual, 0, ready);
        let columns = self.scoped(|this| {
            let positions = match *kernel.node(value) {
                Node::Gather(_, position) => this.positions(position),
                _ => this.positions_of_load(value, table),
            };
            this.read_records(table, &positions, 0, fields)
        });
        self.code.place(ready);
        let start = self.code.compute(Arithmetic::Mul, field, self.column_bytes(table.size));
        let parts = self.take_back(table.size, columns.indexed(start, 1));
        let parts = self.loaded(ty, parts);
        self.define(value, parts);
        true
    }

    /// A position in lanes of 64 bits.
    fn positions(&mut self, position: Value) -> Parts {
        let (parts, ty) = (self.get(position), self.kernel.ty(position));
        if ty.bytes() < 8 { self.widen_parts(Type::I64, ty, &parts) } else { parts }
    }

    fn positions_of_load(&mut self, value: Value, table: Table) -> Parts {
        let (window, _) = self.window_of(value).expect("the value is a load");
        let (first, start) = (self.locate(window), self.table(table.input));
        let first = self.code.address(first);
        let bytes = self.code.compute(Arithmetic::Sub, first, start);
        let first = self.code.compute(Arithmetic::ShiftRight, bytes, table.size.ilog2() as usize);
        let (first, lanes) = (self.code.broadcast(8, first), self.code.width / 8);
        self.build(8, false, |this, part| {
            let stride = window.address.stride as u64;
            let steps =
                this.code.lanes(8, |lane| stride.wrapping_mul((part * lanes + lane) as u64));
            this.code.binary(Binary::Add, Type::I64, first, steps)
        })
    }
}
