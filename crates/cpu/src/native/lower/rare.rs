//! Selects whose rare arm is computed, out of line, only if some element takes it.

use super::control::{for_each_value, free_values};
use super::values::{Facet, Parts};
use super::{Lowering, Step};
use crate::native::machine::instruction::{Condition, Opcode};
use kikori_kernel::{Item, Node, Op, Type, Unary, Value};

/// An arm of more items than this is emitted for a few lanes, and looped over the step's.
const SHORT_ARM: usize = 8;

#[derive(Clone, Copy)]
struct Arm<'k> {
    ty: Type,
    condition: Value,
    value: Value,
    body: &'k [Item],
}

impl Lowering<'_> {
    pub(super) fn rare(&mut self, select: Value, body: &[Item]) {
        let kernel = self.kernel;
        let Node::Op(Op::SelectRare(condition, value, usual)) = *kernel.node(select) else {
            unreachable!("the item is a rare select")
        };
        let arm = Arm { ty: kernel.ty(select), condition, value, body };
        let (masks, usual, end) = (self.get(condition), self.get(usual), self.code.label());
        let any = self.any(&masks);
        let result = self.variables(&usual, self.step.scalar || self.is_uniform(select));
        self.code.test_lanes(Opcode::Rare(Condition::AnyLane, end), masks.size, any);
        let divisible =
            self.step.count.is_none() && self.step.lanes > self.step.fewest && !result.uniform;
        let plain = arm.ty != Type::Bool && kernel.folds.is_empty() && !kernel.has_cycle();
        self.scoped(|this| {
            let in_pieces = divisible && plain && body.len() > SHORT_ARM;
            let chosen =
                if in_pieces { this.take_in_pieces(arm, &result) } else { this.take(arm, &result) };
            this.assign([(&result, &chosen)]);
        });
        self.code.place(end);
        self.define(select, result);
    }

    fn take(&mut self, arm: Arm, usual: &Parts) -> Parts {
        self.items(arm.body);
        let rare = self.sized(arm.value, usual.size);
        self.select(arm.ty, arm.condition, &rare, usual)
    }

    /// The values from outside an arm that its code reads: its operands, and what those are made of.
    fn reads(&self, arm: Arm) -> Vec<Value> {
        let mut reads = free_values(self.kernel, arm.body, [arm.condition, arm.value].into_iter());
        let mut seen_through = reads.clone();
        for_each_value(self.kernel, arm.body, &mut |value| seen_through.push(value));
        while let Some(value) = seen_through.pop() {
            if let Node::Op(Op::Unary(Unary::Neg, negated)) = *self.kernel.node(value) {
                reads.push(negated);
                seen_through.push(negated);
            }
            reads.extend(self.views[value.index()].iter().flatten().map(|&(origin, _)| origin));
        }
        reads.sort_unstable();
        reads.dedup();
        reads
    }

    /// Loops over the step's lanes, which pass through the stack, and skips those that take the usual arm.
    fn take_in_pieces(&mut self, arm: Arm, usual: &Parts) -> Parts {
        let (mut imports, lanes, width) = (Vec::new(), self.step.fewest, self.code.width);
        for value in self.reads(arm) {
            if self.values.get(value, Facet::Itself).is_some_and(|parts| !parts.uniform) {
                let parts = self.storable(value);
                imports.push((value, self.set_aside(&parts)));
            }
        }
        let (results, counting, skipped) =
            (self.set_aside(usual), self.code.start_counting(), self.code.label());
        // Pieces of narrow types are loaded as whole registers, which the space that follows allows.
        self.code.scratch(width);
        self.scoped(|this| {
            let first = counting.counter;
            this.step = Step {
                lanes,
                group: lanes,
                index: this.code.advance(this.step.index, first, 1),
                shallow: true,
                ..this.step
            };
            this.forget_lanes();
            for &(value, buffer) in &imports {
                let ty = this.kernel.ty(value);
                let parts = this.take_back(ty.bytes(), buffer.indexed(first, ty.bytes()));
                let parts = this.loaded(ty, parts);
                this.define(value, parts);
            }
            let masks = this.get(arm.condition);
            let any = this.any(&masks);
            this.code.test_lanes(Opcode::Branch(Condition::NoLane, skipped), masks.size, any);
            let piece = results.indexed(first, usual.size);
            let usual = this.take_back(usual.size, piece);
            let chosen = this.take(arm, &usual);
            for part in 0..usual.registers.len() {
                this.code.store(
                    width.min(lanes * usual.size),
                    piece.plus(part * width),
                    chosen.at(part),
                );
            }
        });
        self.code.place(skipped);
        self.code.end_counting(counting, lanes, self.step.lanes);
        self.take_back(usual.size, results)
    }
}
