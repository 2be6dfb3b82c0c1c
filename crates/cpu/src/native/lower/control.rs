//! The loops and branches inside a step: folds and faults.

use super::values::Parts;
use super::{FAULT_BITS, Lowering};
use crate::native::isa::Selection;
use crate::native::machine::instruction::{Arithmetic, Class, Condition, Opcode, Register};
use crate::stages::results_of;
use kikori_kernel::{Binary, FoldId, Item, Kernel, Node, Type, Value};

/// A fold that is running.
#[derive(Clone)]
pub struct Round {
    pub counter: Register,
    variables: Vec<Parts>,
}

/// Visits the values that items define, at any depth.
pub fn for_each_value(kernel: &Kernel, items: &[Item], visit: &mut impl FnMut(Value)) {
    for item in items {
        match *item {
            Item::Value(value)
                if matches!(kernel.node(value), Node::Folded(..) | Node::State(_)) => {}
            Item::Value(value) => visit(value),
            Item::Fold { fold, ref body } => {
                for_each_value(kernel, body, visit);
                results_of(kernel, fold).for_each(|(value, _)| visit(value));
            }
            Item::Rare { select, ref body } => {
                for_each_value(kernel, body, visit);
                visit(select);
            }
        }
    }
}

/// The values that items use, with `more`, which the items do not define.
pub fn free_values(
    kernel: &Kernel,
    items: &[Item],
    more: impl Iterator<Item = Value>,
) -> Vec<Value> {
    let (mut defined, mut used) = (vec![false; kernel.instructions.len()], Vec::from_iter(more));
    for_each_value(kernel, items, &mut |value| {
        defined[value.index()] = true;
        kernel.for_each_operand(value, |operand| used.push(operand));
    });
    used.retain(|value| !std::mem::replace(&mut defined[value.index()], true));
    used
}

impl Lowering<'_> {
    /// Registers that may be assigned again, starting as a value's.
    pub(super) fn variables(&mut self, initial: &Parts, uniform: bool) -> Parts {
        self.build(initial.size, uniform, |this, part| this.code.variable(initial.at(part)))
    }

    pub(super) fn assign<'p>(
        &mut self,
        assignments: impl IntoIterator<Item = (&'p Parts, &'p Parts)>,
    ) {
        self.code.assign_all(assignments.into_iter().flat_map(|(variables, value)| {
            variables
                .registers
                .iter()
                .enumerate()
                .map(|(part, &variable)| (variable, value.at(part)))
        }));
    }

    pub(super) fn fold(&mut self, id: FoldId, body: &[Item]) {
        let fold = &self.kernel.folds[id.index()];
        for invariant in free_values(self.kernel, body, fold.carried.iter().map(|each| each.next)) {
            self.get(invariant);
        }
        let variables = fold.carried.iter().map(|each| {
            let uniform =
                self.step.scalar || self.is_uniform(each.initial) && self.is_uniform(each.next);
            let initial = self.get(each.initial);
            self.variables(&initial, uniform)
        });
        let variables: Vec<_> = variables.collect();
        let (rounds, done) = (self.quantity(fold.rounds), self.code.label());
        self.code.branch(rounds, Condition::Less, 1, done);
        let counting = self.code.start_counting();
        self.folds[id.index()] =
            Some(Round { counter: counting.counter, variables: variables.clone() });
        self.scoped(|this| {
            // The processor's own prefetcher does not follow the masked loads of short rows.
            if this.job.streaming && this.job.rows {
                this.prefetch(Some(id));
            }
            for item in body {
                match *item {
                    Item::Value(value) if this.read_ahead(id, value) => {}
                    _ => this.items(std::slice::from_ref(item)),
                }
            }
            let next = fold
                .carried
                .iter()
                .zip(&variables)
                .map(|(each, variable)| this.sized(each.next, variable.size));
            let next: Vec<_> = next.collect();
            this.assign(variables.iter().zip(&next));
        });
        self.code.end_counting(counting, 1, rounds);
        self.code.place(done);
        for (value, position) in results_of(self.kernel, id) {
            self.define(value, variables[position].clone());
        }
    }

    pub(super) fn round(&self, fold: FoldId) -> &Round {
        self.folds[fold.index()].as_ref().expect("the value is in its fold")
    }

    pub(super) fn counter(&mut self, fold: FoldId, ty: Type) -> Parts {
        self.serve(0);
        Parts::uniform(ty.bytes(), self.code.broadcast(ty.bytes(), self.round(fold).counter))
    }

    pub(super) fn carried(&self, fold: FoldId, position: usize) -> Parts {
        self.round(fold).variables[position].clone()
    }

    /// Returns, if a fault holds for an element of the step.
    pub(super) fn check_faults(&mut self) {
        let faults = &self.kernel.faults;
        let sizes =
            faults.iter().map(|&fault| self.get(fault)).map(|masks| (masks.uniform, masks.size));
        let Some((_, size)) = sizes.min() else { return };
        let mut all = self.sized(faults[0], size);
        for &fault in &faults[1..] {
            let masks = self.sized(fault, size);
            all = self
                .lanewise([&all, &masks], |code, [a, b]| code.binary(Binary::Or, Type::Bool, a, b));
        }
        let (any, end) = (self.any(&all), self.code.label());
        self.code.test_lanes(Opcode::Rare(Condition::AnyLane, end), size, any);
        self.scoped(|this| {
            let mut codes = this.splat(2, 0);
            for (number, &fault) in faults.iter().enumerate().rev() {
                let code = this.splat(2, number as u64 + 1);
                codes = this.select(Type::U16, fault, &code, &codes);
            }
            let (buffer, before) = (this.set_aside(&codes), this.code.number(-1));
            let (lane, top) = (this.code.variable(before), this.code.start_loop(false));
            this.code.update(Arithmetic::Add, lane, 1);
            let code = this.code.load(Class::General, 2, buffer.indexed(lane, 2));
            this.code.branch(code, Condition::Equal, 0, top);
            let index = this.code.compute(Arithmetic::Add, lane, this.step.index);
            let shifted = this.code.compute(Arithmetic::Mul, index, 1 << FAULT_BITS);
            let status = this.code.compute(Arithmetic::Or, shifted, code);
            this.leave(status);
        });
        self.code.place(end);
    }
}
