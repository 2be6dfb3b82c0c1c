//! Values that repeat within a step, such as a constant for each channel of interleaved data.
//!
//! They are the same in every whole step, so they are computed once, before the loop.

use super::Lowering;
use super::values::Parts;
use crate::native::isa::Selection;
use kikori_kernel::{Binary, Item, Node, Op, Value};
use std::borrow::Cow;

impl<'a> Lowering<'a> {
    /// The period of the low bits of the index, if that is what a value is and the step has whole periods.
    fn period(&self, value: Value) -> Option<usize> {
        let Node::Op(Op::Binary(Binary::And, index, mask)) = *self.kernel.node(value) else {
            return None;
        };
        // A mask of a whole byte would leave the value a view of the index itself.
        let mask =
            self.job.constant(mask).filter(|&mask| mask < self.step.lanes.min(255) as u64)?;
        self.is_index(index).then(|| (mask as usize + 1).next_power_of_two())
    }

    /// Whether a value's low byte is the index's.
    fn is_index(&self, value: Value) -> bool {
        self.views[value.index()][0]
            .is_some_and(|(origin, byte)| byte == 0 && *self.kernel.node(origin) == Node::Index)
    }

    /// Computes the periodic values, and gives the items that are left for each step.
    pub(super) fn hoist_periodic(&mut self) -> Cow<'a, [Item]> {
        let (kernel, before) = (self.kernel, &self.stages.before);
        if !kernel.values().any(|value| self.period(value).is_some()) {
            return Cow::Borrowed(before);
        }
        let (mut hoisted, mut left) = (self.uniform.clone(), Vec::new());
        for item in before {
            let (&Item::Value(value), mut invariant) = (item, true) else {
                left.push(item.clone());
                continue;
            };
            kernel.for_each_operand(value, |operand| invariant &= hoisted[operand.index()]);
            let parts = match (self.period(value), kernel.node(value)) {
                (Some(period), &Node::Op(Op::Binary(_, _, mask))) => self.low_bits(mask, period),
                // Equal registers of an operand give equal registers of the result.
                (None, Node::Op(_)) if invariant => self.sharing(|this| {
                    this.value(value);
                    this.get(value)
                }),
                _ => {
                    left.push(item.clone());
                    continue;
                }
            };
            self.define(value, parts);
            hoisted[value.index()] = true;
        }
        Cow::Owned(left)
    }

    fn low_bits(&mut self, mask: Value, period: usize) -> Parts {
        let mut parts = self.scoped(|this| {
            let ty = this.kernel.ty(mask);
            let (index, mask) = (this.index(ty), this.get(mask));
            this.lanewise([&index, &mask], |code, [index, mask]| {
                code.binary(Binary::And, ty, index, mask)
            })
        });
        let distinct = (period * parts.size).div_ceil(self.code.width);
        parts.registers =
            (0..parts.registers.len()).map(|part| parts.registers[part % distinct]).collect();
        parts
    }

    fn sharing<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.code.sharing = true;
        let result = emit(self);
        self.code.sharing = false;
        result
    }
}
