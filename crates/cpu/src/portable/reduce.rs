//! Reductions over blocks of lanes, in the order that [`kikori_kernel::reduce`] fixes.
#![allow(unsafe_code)]

use super::lanes::{self, Lanes};
use kikori_kernel::reduce::{BLOCK_ROUNDS, LANE_BYTES, Tree};
use kikori_kernel::{Combine, Denormals, Op, Scalar, Slice, SliceMut, Type, Value};

#[derive(Clone, Copy)]
#[repr(align(8))]
struct Accumulators([u8; LANE_BYTES]);

pub struct Reducer {
    combine: Combine,
    ty: Type,
    denormals: Denormals,
    /// The loop that combines lanes, if it is that of an ordinary operation.
    run: Option<Lanes>,
    identity: Accumulators,
    accumulators: Accumulators,
    /// How many elements each accumulator has taken since the last leaf.
    rounds: usize,
    tree: Tree,
}

impl Reducer {
    pub fn new(combine: Combine, ty: Type, denormals: Denormals) -> Self {
        let lane = combine.identity(ty).bits().to_le_bytes();
        let identity = Accumulators(std::array::from_fn(|byte| lane[byte & (ty.bytes() - 1)]));
        let plain = matches!(combine, Combine::Add | Combine::Mul) && denormals == Denormals::Keep;
        let ordinary = plain || !ty.is_float();
        let run = lanes::select(Op::Binary(combine.binary(), Value(0), Value(0)), ty, ty)
            .filter(|_| ordinary);
        let tree = Tree::new(combine, ty, denormals);
        Self { combine, ty, denormals, run, identity, accumulators: identity, rounds: 0, tree }
    }

    /// Takes aligned elements. For floats, all calls but the last fill every accumulator evenly.
    pub fn push(&mut self, elements: Slice) {
        for round in elements.bytes().chunks(LANE_BYTES) {
            self.combine(round);
            self.rounds += 1;
            if self.rounds == BLOCK_ROUNDS && self.ty.is_float() {
                self.end_leaf();
            }
        }
    }

    pub fn finish(&mut self) -> Scalar {
        if self.rounds > 0 {
            self.end_leaf();
        }
        self.tree.total()
    }

    /// Combines aligned elements into as many accumulators.
    fn combine(&mut self, elements: &[u8]) {
        let (earlier, count) = (self.accumulators, elements.len() / self.ty.bytes());
        if let Some(run) = self.run {
            let operands = [earlier.0.as_ptr(), elements.as_ptr(), std::ptr::null()];
            // SAFETY: all three are aligned and have `count` lanes, and the output is neither operand.
            return unsafe { run(self.accumulators.0.as_mut_ptr(), operands, count) };
        }
        let lanes =
            |bytes| Slice::from_bytes(self.ty, bytes).into_iter().flat_map(|slice| slice.iter());
        let mut accumulators =
            SliceMut::from_bytes(self.ty, &mut self.accumulators.0).expect("whole lanes");
        for (lane, (a, b)) in lanes(&earlier.0).zip(lanes(elements)).enumerate() {
            accumulators.set(lane, self.combine.evaluate(self.denormals, a, b));
        }
    }

    fn end_leaf(&mut self) {
        let mut half = LANE_BYTES / 2;
        while half >= self.ty.bytes() {
            let all = self.accumulators;
            self.combine(&all.0[half..2 * half]);
            half /= 2;
        }
        let first = self.accumulators.0.first_chunk().expect("many lanes");
        self.tree.push(Scalar::from_bits(self.ty, u64::from_le_bytes(*first)));
        (self.accumulators, self.rounds) = (self.identity, 0);
    }
}
