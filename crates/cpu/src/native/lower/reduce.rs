//! Reductions, in the order that [`kikori_kernel::reduce`] fixes.

use super::Lowering;
use crate::native::isa::Selection;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Arithmetic, Condition, Memory, Opcode, Register};
use kikori_kernel::reduce::{LANE_BYTES, block_elements};
use kikori_kernel::{Combine, Kernel, Node, Op, Reduction, Type, Value};

/// The registers of a reduction whose order does not matter: enough to hide the latency.
const UNORDERED_REGISTERS: usize = 4;

#[derive(Clone)]
pub struct Accumulator {
    value: Value,
    combine: Combine,
    ty: Type,
    /// They are rotated after each step, so that the next lanes are always in the first. The
    /// halving that ends a block gives the same bits for any rotation.
    variables: Vec<Register>,
    tree: Option<Tree>,
}

/// The blocks of an ordered reduction.
#[derive(Clone, Copy)]
struct Tree {
    /// The totals of complete subtrees, the largest first.
    stack: Memory,
    depth: Register,
    /// Its position among the results.
    result: usize,
}

/// Whether the result depends on the order of the elements.
pub fn is_ordered(kernel: &Kernel, reduction: &Reduction) -> bool {
    kernel.ty(reduction.value).is_float()
        && matches!(reduction.combine, Combine::Add | Combine::Mul)
}

/// The elements of the smallest block of any ordered reduction.
pub fn block(kernel: &Kernel) -> Option<usize> {
    let ordered = kernel.reductions.iter().filter(|reduction| is_ordered(kernel, reduction));
    ordered.map(|reduction| block_elements(kernel.ty(reduction.value))).min()
}

impl Accumulator {
    fn identity(&self, code: &mut Code) -> Register {
        code.splat(self.ty.bytes(), self.combine.identity(self.ty).bits())
    }

    fn join(&self, code: &mut Code, a: Register, b: Register) -> Register {
        match self.combine {
            Combine::Min | Combine::Max if self.ty.is_float() => {
                code.extreme(self.combine.binary(), self.ty, a, b)
            }
            _ => code.binary(self.combine.binary(), self.ty, a, b),
        }
    }

    /// Combines the upper half of the lanes into the lower, until lane 0 has them all.
    fn total(&self, code: &mut Code) -> Register {
        code.group = 0;
        let mut registers = self.variables.clone();
        while let half @ 1.. = registers.len() / 2 {
            registers = (0..half)
                .map(|low| self.join(code, registers[low], registers[low + half]))
                .collect();
        }
        (self.ty.bytes().ilog2()..code.width.ilog2()).rev().fold(registers[0], |total, power| {
            let upper = code.slide(total, 1 << power, 1 << power);
            self.join(code, total, upper)
        })
    }
}

impl Lowering<'_> {
    /// What is accumulated for a reduction, each with the type that its value is read as.
    ///
    /// The least and the greatest of some floats, and any NaN, are among the three extremes of
    /// their bits as integers. Those may be cheaper to find, and serve for both.
    fn components(&self, reduction: &Reduction) -> Vec<(Combine, Type)> {
        match (reduction.combine, self.kernel.ty(reduction.value)) {
            (Combine::Min | Combine::Max, ty)
                if ty.is_float() && self.code.prefers_integer_extremes(ty.bytes()) =>
            {
                vec![
                    (Combine::Max, ty.signed()),
                    (Combine::Max, ty.unsigned()),
                    (Combine::Min, ty.unsigned()),
                ]
            }
            (combine, Type::Bool) => vec![(combine, Type::U8)],
            component => vec![component],
        }
    }

    fn accumulator(&self, value: Value, component: (Combine, Type)) -> Option<&Accumulator> {
        self.accumulators
            .iter()
            .find(|each| (each.value, (each.combine, each.ty)) == (value, component))
    }

    /// Sets up the accumulators, for steps of `lanes` lanes.
    pub(super) fn start_reductions(&mut self, lanes: usize) {
        for (result, reduction) in self.kernel.reductions.iter().enumerate() {
            let (value, ordered) = (reduction.value, is_ordered(self.kernel, reduction));
            for (combine, ty) in self.components(reduction) {
                if !ordered && self.accumulator(value, (combine, ty)).is_some() {
                    continue;
                }
                let tree = ordered.then(|| {
                    let zero = self.code.number(0);
                    let stack = self.code.scratch(u64::BITS as usize * ty.bytes());
                    Tree { stack, depth: self.code.variable(zero), result }
                });
                let unordered =
                    (lanes * ty.bytes()).div_ceil(self.code.width).min(UNORDERED_REGISTERS);
                let mut accumulator =
                    Accumulator { value, combine, ty, variables: Vec::new(), tree };
                let (count, identity) = (
                    if ordered { LANE_BYTES / self.code.width } else { unordered },
                    accumulator.identity(&mut self.code),
                );
                accumulator.variables = (0..count).map(|_| self.code.variable(identity)).collect();
                self.accumulators.push(accumulator);
            }
        }
    }

    /// The bytes, or the `Bool`, that an integer sum widens, which it can add eight to a lane instead.
    fn summed_bytes(&self, &Accumulator { value, combine, ty, .. }: &Accumulator) -> Option<Value> {
        let Node::Op(Op::Convert(narrow)) = *self.kernel.node(value) else { return None };
        let is_sum = combine == Combine::Add && ty.is_integer() && ty.bytes() > 1;
        let is_byte = matches!(self.kernel.ty(narrow), Type::U8 | Type::Bool);
        (is_sum && is_byte && !self.scalar[value.index()]).then_some(narrow)
    }

    /// Takes in the step's elements. Gives the assignments that end the step.
    pub(super) fn accumulate(&mut self) -> Vec<(Register, Register)> {
        let mut assignments = Vec::new();
        for accumulator in &self.accumulators.clone() {
            let bytes = self.summed_bytes(accumulator);
            let (elements, mut registers) =
                (self.storable(bytes.unwrap_or(accumulator.value)), accumulator.variables.clone());
            let (size, count, zero) = (elements.size, registers.len(), self.code.splat(1, 0));
            let parts = self.build(size, false, |this, part| {
                let (active, so_far, code) =
                    (this.active(size, part), &mut registers[part % count], &mut this.code);
                *so_far = if bytes.is_some() {
                    let present = active.map_or(elements.at(part), |active| {
                        code.select(size, active, elements.at(part), zero)
                    });
                    let sums = code.sum_bytes(present);
                    accumulator.join(code, *so_far, sums)
                } else {
                    let joined = accumulator.join(code, *so_far, elements.at(part));
                    active.map_or(joined, |active| code.select(size, active, joined, *so_far))
                };
                *so_far
            });
            if accumulator.tree.is_some() {
                registers.rotate_left(parts.registers.len() % count);
            }
            assignments.extend(accumulator.variables.iter().copied().zip(registers));
        }
        assignments
    }

    /// After each block, adds its totals to their trees. After the last, the trees' totals are the results.
    pub(super) fn end_block(&mut self, index: Register) {
        let [start, end, _] = Code::ARGUMENTS;
        for accumulator in &self.accumulators.clone() {
            let Some(Tree { stack, depth, result }) = accumulator.tree else { continue };
            let (size, elements) = (accumulator.ty.bytes(), block_elements(accumulator.ty));
            let code = &mut self.code;
            let [due, skipped, merge, push] = [(); 4].map(|()| code.label());
            let done = code.compute(Arithmetic::Sub, index, start);
            if Some(elements) != block(self.kernel) {
                code.branch(index, Condition::AtLeast, end, due);
                let within = code.compute(Arithmetic::And, done, elements - 1);
                code.branch(within, Condition::NotEqual, 0, skipped);
                code.place(due);
            }
            let total = accumulator.total(code);
            let (total, identity) = (code.variable(total), accumulator.identity(code));
            accumulator.variables.iter().for_each(|&variable| code.assign(variable, identity));

            // A subtree is complete for each trailing zero of the number of blocks.
            let blocks = code.compute(Arithmetic::ShiftRight, done, elements.ilog2() as usize);
            let (blocks, top) = (code.variable(blocks), code.start_loop(false));
            code.branch(depth, Condition::Equal, 0, push);
            code.branch(index, Condition::AtLeast, end, merge);
            let odd = code.compute(Arithmetic::And, blocks, 1);
            code.branch(odd, Condition::NotEqual, 0, push);
            code.place(merge);
            code.update(Arithmetic::ShiftRight, blocks, 1);
            code.update(Arithmetic::Sub, depth, 1);
            let earlier = code.broadcast_element(size, stack.indexed(depth, size));
            let joined = accumulator.join(code, earlier, total);
            code.assign(total, joined);
            code.control(Opcode::Jump(top));

            code.place(push);
            code.store(size, stack.indexed(depth, size), total);
            code.update(Arithmetic::Add, depth, 1);
            self.give(result, total);
            self.code.place(skipped);
        }
    }

    /// Writes lane 0 as the result of a reduction.
    fn give(&mut self, position: usize, total: Register) {
        let mut sizes = self.kernel.result_types().map(Type::bytes);
        let before: usize = sizes.by_ref().take(position).sum();
        let size = sizes.next().expect("there is such a reduction");
        let bits = self.code.first_lane(size, total);
        match self.totals {
            Some(totals) => self.code.store(size, Memory::of(totals).plus(before), bits),
            None => self.code.store(8, Memory::of(Code::ARGUMENTS[2]).plus(8 * position), bits),
        }
    }

    /// Writes the results of the reductions that have no tree.
    pub(super) fn finish_reductions(&mut self) {
        for (position, reduction) in self.kernel.reductions.iter().enumerate() {
            if is_ordered(self.kernel, reduction) {
                continue;
            }
            let (ty, mut result) = (self.kernel.ty(reduction.value), None);
            for component in self.components(reduction) {
                let accumulator =
                    self.accumulator(reduction.value, component).expect("it was set up").clone();
                let total = self.code.sharing(|code| accumulator.total(code));
                result = Some(result.map_or(total, |other| {
                    self.code.extreme(reduction.combine.binary(), ty, other, total)
                }));
            }
            self.give(position, result.expect("there is a component"));
        }
    }
}
