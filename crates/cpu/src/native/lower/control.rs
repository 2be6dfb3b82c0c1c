//! The loops and branches inside a step: folds, scans and faults.

use super::values::Parts;
use super::{FAULT_BITS, Lowering, Step};
use crate::native::isa::Selection;
use crate::native::machine::instruction::{Arithmetic, Class, Condition, Opcode, Register};
use crate::stages::{results_of, states_of};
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
            this.items(body);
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

    fn round(&self, fold: FoldId) -> &Round {
        self.folds[fold.index()].as_ref().expect("the value is in its fold")
    }

    pub(super) fn counter(&mut self, fold: FoldId, ty: Type) -> Parts {
        self.serve(0);
        Parts::uniform(ty.bytes(), self.code.broadcast(ty.bytes(), self.round(fold).counter))
    }

    pub(super) fn carried(&self, fold: FoldId, position: usize) -> Parts {
        self.round(fold).variables[position].clone()
    }

    /// Runs the cycle for each of the step's elements. What it reads of the values before it, and
    /// what those after it read, passes through the stack.
    pub(super) fn scan(&mut self) {
        if let Some(prefixes) = self.prefixes() {
            return prefixes
                .iter()
                .zip(self.states.clone())
                .for_each(|(prefix, state)| self.scan_prefix(prefix, state));
        }
        let (kernel, cycle) = (self.kernel, &self.stages.cycle);
        let mut imports = Vec::new();
        for value in free_values(kernel, cycle, kernel.states.iter().map(|state| state.next)) {
            if !self.scalar[value.index()] {
                let parts = self.storable(value);
                imports.push((value, self.set_aside(&parts)));
            }
        }
        let results = kernel
            .stores
            .iter()
            .map(|store| store.value)
            .chain(kernel.reductions.iter().map(|each| each.value));
        let mut exports = Vec::new();
        for value in
            free_values(kernel, &self.stages.after, results.chain(kernel.faults.iter().copied()))
        {
            if self.scalar[value.index()] && !self.is_uniform(value) {
                exports.push((value, self.buffer(kernel.ty(value).bytes())));
            }
        }

        let counting = self.code.start_counting();
        self.scoped(|this| {
            let lane = counting.counter;
            let index = this.code.advance(this.step.index, lane, 1);
            this.step = Step { lanes: 1, group: 1, index, count: None, scalar: true, ..this.step };
            for &(value, buffer) in &imports {
                let element =
                    this.element(kernel.ty(value), buffer.indexed(lane, kernel.ty(value).bytes()));
                this.define(value, element);
            }
            for (value, state) in states_of(kernel) {
                let parts = this.loaded(
                    kernel.ty(value),
                    Parts::uniform(kernel.ty(value).bytes(), this.states[state]),
                );
                this.define(value, parts);
            }
            this.items(cycle);
            for &(value, buffer) in &exports {
                let parts = this.storable(value);
                this.code.store(parts.size, buffer.indexed(lane, parts.size), parts.at(0));
            }
            let next: Vec<_> =
                kernel.states.iter().map(|state| this.storable(state.next).at(0)).collect();
            this.code.assign_all(this.states.iter().copied().zip(next));
        });
        self.code.end_counting(counting, 1, self.elements());

        for (value, buffer) in exports {
            let parts = self.take_back(kernel.ty(value).bytes(), buffer);
            let parts = self.loaded(kernel.ty(value), parts);
            self.define(value, parts);
        }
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
