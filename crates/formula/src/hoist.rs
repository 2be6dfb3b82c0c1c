//! Computing once, in a pass of its own, what broadcasting would have computed many times.

use crate::parser::Node;
use crate::view::broadcast;
use crate::{Expression, Operand, Pass};
use std::ops::Range;

/// A part is hoisted if each of its values is used this often, and it would take this many operations.
const LEAST_USES: usize = 8;
const LEAST_WORK: usize = 1 << 13;

/// A part of an expression.
struct Part {
    nodes: Range<usize>,
    shape: Vec<usize>,
    /// Roughly, the operations of an element.
    cost: usize,
}

impl Pass {
    /// Passes that fill the slots from `first_slot` on, then one that gives what this does from
    /// them. There are none if, for these operands, nothing would be gained.
    pub fn hoist(&self, operands: &[Operand], first_slot: usize) -> Option<(Vec<Pass>, Pass)> {
        let mut parts = self.repeated_parts(operands)?;
        parts.sort_by_key(|part| part.start);
        let in_slots = |nodes: Range<usize>| {
            self.expression.nodes[nodes].iter().map(|&node| match node {
                Node::Input(position) => Node::Input(self.expression.inputs[position]),
                node => node,
            })
        };
        let (mut passes, mut rest, mut done) = (Vec::new(), Vec::new(), 0);
        for (slot, part) in (first_slot..).zip(parts) {
            rest.extend(in_slots(done..part.start).chain([Node::Input(slot)]));
            done = part.end;
            passes.push(Pass {
                expression: Expression::new(in_slots(part).collect()),
                reduction: None,
            });
        }
        rest.extend(in_slots(done..self.expression.size()));
        (!passes.is_empty()).then(|| (passes, Pass { expression: Expression::new(rest), ..*self }))
    }

    /// The nodes of the largest parts that are worth hoisting, unless the shapes do not broadcast.
    fn repeated_parts(&self, operands: &[Operand]) -> Option<Vec<Range<usize>>> {
        let size = |shape: &[usize]| shape.iter().product::<usize>();
        let shape =
            |operand: &Operand<'_>| operand.view().map_or(Vec::new(), |it| it.shape.to_vec());
        let whole =
            size(&broadcast(operands.iter().filter_map(Operand::view).map(|it| it.shape)).ok()?);
        let is_repeated = |part: &Part| size(&part.shape) <= whole / LEAST_USES;
        // A kernel itself computes a single value only once.
        let is_worthwhile = |part: &Part| {
            is_repeated(part)
                && size(&part.shape) > 1
                && part.cost.saturating_mul(whole) >= LEAST_WORK
        };
        let (mut stack, mut found) = (Vec::<Part>::new(), Vec::new());
        for (at, &node) in self.expression.nodes.iter().enumerate() {
            let mut part = Part { nodes: at..at + 1, shape: Vec::new(), cost: 0 };
            match node {
                Node::Literal(_) => {}
                Node::Input(position) => part.shape = shape(&operands[position]),
                Node::Apply(function) => {
                    let arguments = stack.split_off(stack.len() - function.arity());
                    part.nodes.start = arguments[0].nodes.start;
                    part.shape = broadcast(arguments.iter().map(|it| &it.shape[..])).ok()?;
                    part.cost = arguments.iter().fold(function.cost(), |cost, it| cost + it.cost);
                    if !is_repeated(&part) {
                        found
                            .extend(arguments.into_iter().filter(is_worthwhile).map(|it| it.nodes));
                    }
                }
            }
            stack.push(part);
        }
        Some(found)
    }
}
