//! Rough costs, for deciding whether to use threads and whether outputs will stay in the cache.

use crate::InstructionSet;
use crate::layout::accesses;
use kikori_kernel::{Binary, Item, Kernel, Node, Op, Quantity, Unary, Value};

/// The nanoseconds that a byte takes to come from, or go to, a core's own cache.
const MOVING: f32 = 0.012;

/// The time that an element takes, at the least.
#[derive(Default)]
pub struct Cost {
    nanoseconds: f32,
    /// The rounds of each fold, and what a round costs.
    folds: Vec<(Quantity, Cost)>,
}

impl Cost {
    pub fn new(kernel: &Kernel, set: InstructionSet) -> Self {
        // The nanoseconds of a simple operation on one byte of lanes.
        let rate = match set {
            InstructionSet::Avx512 => 0.0015,
            InstructionSet::Avx2 => 0.003,
            InstructionSet::Neon => 0.006,
            InstructionSet::Portable => 0.02,
        };
        let mut cost = Self::of_items(kernel, &kernel.schedule().element, rate);
        cost.nanoseconds = cost.nanoseconds.max(traffic(kernel) as f32 * MOVING);
        cost
    }

    fn of_items(kernel: &Kernel, items: &[Item], rate: f32) -> Self {
        let of_value = |value: Value| {
            let operations = match kernel.node(value) {
                Node::Op(Op::Unary(Unary::Sqrt, _) | Op::Binary(Binary::Div, ..)) => 8.0,
                Node::Op(Op::Math(..) | Op::Math2(..)) => 24.0,
                Node::Gather(..) => 4.0,
                _ => 1.0,
            };
            operations * rate * kernel.ty(value).bytes() as f32
        };
        let mut cost = Self::default();
        for item in items {
            match *item {
                Item::Value(value) | Item::Rare { select: value, .. } => {
                    cost.nanoseconds += of_value(value)
                }
                Item::Fold { fold, ref body } => {
                    cost.folds.push((
                        kernel.folds[fold.index()].rounds,
                        Self::of_items(kernel, body, rate),
                    ));
                }
            }
        }
        cost
    }

    #[inline]
    pub fn nanoseconds(&self, quantity: &impl Fn(Quantity) -> i64) -> f32 {
        let of_fold = |(rounds, body): &(Quantity, Self)| {
            quantity(*rounds).max(0) as f32 * body.nanoseconds(quantity)
        };
        self.folds.iter().map(of_fold).fold(self.nanoseconds, |total, fold| total + fold)
    }
}

/// The bytes of memory that an element reads and writes, counting each array once.
pub fn traffic(kernel: &Kernel) -> usize {
    let mut strides = vec![0; kernel.inputs.len() + kernel.outputs.len()];
    for (array, address) in accesses(kernel) {
        strides[array] = strides[array].max(address.stride.unsigned_abs().min(64) as usize);
    }
    kernel
        .inputs
        .iter()
        .chain(&kernel.outputs)
        .zip(strides)
        .map(|(ty, stride)| (ty.bytes() * stride).min(64))
        .sum()
}
