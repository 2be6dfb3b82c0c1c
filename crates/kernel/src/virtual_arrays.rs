//! Turning values of the index and the parameters alone into arrays in memory.

use crate::rewrite::KEEP;
use crate::*;

/// A kernel in two parts, which take the same parameters and length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VirtualArrays {
    /// Has no inputs, and writes element `i` of each array.
    pub supplier: Kernel,
    /// The old kernel, with the supplier's outputs as further inputs after its own.
    pub consumer: Kernel,
}

impl Kernel {
    /// Moves to a supplier the virtual arrays that take an `unwanted` instruction to compute: one
    /// that the target lacks, or is slow at. Gives `None` if there are none.
    pub fn materialise_virtual_arrays(
        &self,
        unwanted: impl Fn(&Instruction) -> bool,
    ) -> Option<VirtualArrays> {
        let real = self.depending_on(|node| {
            matches!(node, Node::Load(..) | Node::Gather(..) | Node::State(_))
        });
        let (uniform, folds, live) = (self.uniform(), self.enclosing_folds(), self.live());
        let is_virtual = |value: Value| !real[value.index()] && !uniform[value.index()];

        let mut wanted_out = vec![false; self.instructions.len()];
        let mut frontier: Vec<_> = self.roots().collect();
        for value in self.values().filter(|value| live[value.index()]) {
            if is_virtual(value) {
                let mut found = unwanted(&self.instructions[value.index()]);
                self.for_each_operand(value, |operand| found |= wanted_out[operand.index()]);
                wanted_out[value.index()] = found;
            }
            if !is_virtual(value) || folds[value.index()].is_some() {
                self.for_each_operand(value, |operand| frontier.push(operand));
            }
        }
        frontier.retain(|value| wanted_out[value.index()] && folds[value.index()].is_none());
        frontier.sort_unstable();
        frontier.dedup();
        // Some were needed only by the folds of others.
        let kept = self.needed_without(&frontier);
        frontier.retain(|value| kept[value.index()]);
        if frontier.is_empty() {
            return None;
        }

        let store = |(k, &value)| Store { output: OutputId(k), address: Address::ELEMENT, value };
        let mut supplier = Kernel {
            name: format!("{} (virtual arrays)", self.name),
            parameters: self.parameters.clone(),
            outputs: frontier.iter().map(|&value| self.ty(value)).collect(),
            instructions: self.instructions.clone(),
            stores: (0..).zip(&frontier).map(store).collect(),
            folds: self.folds.clone(),
            ..Kernel::default()
        };
        supplier.remove_dead_code();
        let consumer = self.translate(&Assumptions::default(), KEEP, &|translation, value| {
            frontier
                .binary_search(&value)
                .is_ok()
                .then(|| translation.rewriter.input(self.ty(value)))
        });
        Some(VirtualArrays { supplier, consumer })
    }

    /// For each value, whether it is still needed when those of a sorted list are given.
    fn needed_without(&self, given: &[Value]) -> Vec<bool> {
        let mut needed = vec![false; self.instructions.len()];
        self.roots().for_each(|root| needed[root.index()] = true);
        for value in self.values().rev() {
            if needed[value.index()] && given.binary_search(&value).is_err() {
                self.for_each_operand(value, |operand| needed[operand.index()] = true);
            }
        }
        needed
    }
}
