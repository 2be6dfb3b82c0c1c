//! Scans whose order does not matter, such as running sums of integers, which need no scalar loop.

use super::Lowering;
use super::values::Parts;
use crate::native::isa::{Selection, Shuffle};
use crate::native::machine::instruction::Register;
use crate::stages::states_of;
use kikori_kernel::{Combine, Item, Node, Op, State, Value};

/// A state that each element combines with a value from before the scan.
pub struct Prefix {
    combine: Combine,
    state: Value,
    element: Value,
    next: Value,
}

impl Lowering<'_> {
    /// One for each state, if that is all that the cycle does.
    pub(super) fn prefixes(&self) -> Option<Vec<Prefix>> {
        let kernel = self.kernel;
        if kernel.updates().next().is_some() {
            return None;
        }
        let prefix = |(position, each): (usize, &State)| {
            let (next, (state, _)) =
                (each.next, states_of(kernel).find(|&(_, of)| of == position)?);
            let Node::Op(Op::Binary(op, a, b)) = *kernel.node(next) else { return None };
            let combine = *Combine::ALL.iter().find(|combine| combine.binary() == op)?;
            let (_, element) = [(a, b), (b, a)].into_iter().find(|&(first, _)| first == state)?;
            let is_before = !self.scalar[element.index()] || self.is_uniform(element);
            (is_before && kernel.ty(next).is_integer()).then_some(Prefix {
                combine,
                state,
                element,
                next,
            })
        };
        let prefixes = kernel.states.iter().enumerate().map(prefix).collect::<Option<Vec<_>>>()?;
        let covered = |item| {
            prefixes.iter().any(|each| [each.state, each.next].map(Item::Value).contains(item))
        };
        self.stages.cycle.iter().all(covered).then_some(prefixes)
    }

    /// A register's lanes, moved up by some, with those of `filler` below them.
    fn raise(&mut self, lanes: Register, bytes: usize, filler: Register) -> Register {
        let origin = |byte: usize| {
            Some(byte.checked_sub(bytes).map_or((filler, byte), |lower| (lanes, lower)))
        };
        self.code.shuffle(&Shuffle::from_fn(self.code.width, origin))
    }

    /// Each lane takes in the one below it, then the two below those, and so on.
    pub(super) fn scan_prefix(&mut self, prefix: &Prefix, variable: Register) {
        let (ty, op, width) =
            (self.kernel.ty(prefix.next), prefix.combine.binary(), self.code.width);
        let (size, elements) = (ty.bytes(), self.get(prefix.element));
        let identity = self.code.splat(size, prefix.combine.identity(ty).bits());
        let (mut carried, mut states) = (variable, Vec::new());
        let next = self.build(size, false, |this, part| {
            let present = this
                .active(size, part)
                .map(|active| this.code.select(size, active, elements.at(part), identity));
            let mut within = present.unwrap_or(elements.at(part));
            for power in size.ilog2()..width.ilog2() {
                let earlier = this.raise(within, 1 << power, identity);
                within = this.code.binary(op, ty, within, earlier);
            }
            let next = this.code.binary(op, ty, carried, within);
            states.push(this.raise(next, size, carried));
            let total = this.code.shuffle(&Shuffle::from_fn(width, |byte| {
                Some((within, width - size + byte % size))
            }));
            carried = this.code.binary(op, ty, carried, total);
            next
        });
        self.code.assign(variable, carried);
        self.define(prefix.state, Parts { registers: states.into(), ..next });
        self.define(prefix.next, next);
    }
}
