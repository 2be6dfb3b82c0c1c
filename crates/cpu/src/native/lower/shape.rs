//! How many elements a step takes.

use super::{Lowering, reduce};
use crate::native::isa;
use crate::native::machine::instruction::Class;
use kikori_kernel::{Item, Node, Type, Value};

/// Up to this many operations, a step gives every type whole registers, even if that takes many.
const LIGHT: usize = 96;

/// From this many values of float types, and up to this many operations, groups are staggered.
const LONG_CHAIN: usize = 18;
const STAGGERED: usize = 160;

/// The most lanes of a partial step, whose numbers are compared as signed bytes.
const MOST_PARTIAL: usize = 64;

/// Past this many, a step has so much that is independent, and so much code, that it is not unrolled.
const HEAVY: usize = 600;

/// The numbers of lanes.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Of a step of the main loop.
    pub lanes: usize,
    /// Of those whose instructions are interleaved.
    pub group: usize,
    /// Of a step at either end, which need not be full.
    pub partial: usize,
    /// Of the smallest step that there can be.
    pub fewest: usize,
    /// See [`crate::native::machine::code::Code::staggered`].
    pub staggered: bool,
    /// Whether the step does little but move memory, so that alignment matters.
    pub light: bool,
}

/// What a step computes, but for its rare arms.
#[derive(Default)]
struct Census {
    values: Vec<Value>,
    has_folds: bool,
    has_branches: bool,
}

impl Census {
    fn count(&mut self, items: &[Item]) {
        for item in items {
            match *item {
                Item::Value(value) => self.values.push(value),
                Item::Fold { ref body, .. } => {
                    self.has_folds = true;
                    self.count(body);
                }
                Item::Rare { select, .. } => {
                    self.has_branches = true;
                    self.values.push(select);
                }
            }
        }
    }
}

impl Lowering<'_> {
    pub(super) fn shape(&self) -> Shape {
        let (kernel, width) = (self.kernel, self.code.width);
        let mut census = Census::default();
        [&self.stages.before, &self.stages.after].into_iter().for_each(|items| census.count(items));
        census.values.retain(|value| !self.scalar[value.index()]);

        let windows = || {
            self.windows
                .loads
                .iter()
                .filter(|window| window.address.stride != 0)
                .chain(&self.windows.stores)
        };
        let reduced = kernel.reductions.iter().map(|reduction| kernel.ty(reduction.value).bytes());
        let types =
            census.values.iter().map(|&value| kernel.ty(value)).filter(|&ty| ty != Type::Bool);
        let sizes =
            types.map(Type::bytes).chain(windows().map(|window| window.size)).chain(reduced);
        let (narrowest, widest) =
            sizes.fold((8, 1), |(least, most), size| (size.min(least), size.max(most)));
        let narrowest = narrowest.min(widest);

        // Shuffled windows and ordered reductions work in whole registers.
        let shuffled =
            || windows().filter(|window| window.is_dense() && window.address.stride != 1);
        let ordered =
            kernel.reductions.iter().filter(|reduction| reduce::is_ordered(kernel, reduction));
        let whole = shuffled()
            .map(|window| window.size)
            .chain(ordered.map(|reduction| kernel.ty(reduction.value).bytes()));
        let fewest = width / whole.fold(widest, usize::min);

        let operations = census.values.iter().filter(|&&value| !self.is_view(value)).count();
        let registers = isa::registers(self.job.set).classes[Class::Vector as usize].len();
        let room = (registers * widest / self.pressure(&census.values).max(widest)).max(1);
        // Long chains of floats wait for results, where short ones and integers wait for memory.
        let floats = census.values.iter().filter(|&&value| kernel.ty(value).is_float()).count();
        let straight = !census.has_folds && !kernel.has_cycle();
        let staggered = straight && floats >= LONG_CHAIN && operations < STAGGERED;
        let interleaved = match operations {
            HEAVY.. => 1,
            _ if staggered => room.min(registers / 8),
            _ if census.has_folds => (room / 2).clamp(1, 8),
            _ => (room * 3 / 4).clamp(1, 4),
        };
        let (group, natural) = ((1 << interleaved.ilog2()) * width / widest, width / narrowest);
        let lanes = match operations {
            _ if kernel.has_cycle() && census.has_folds => group,
            _ if kernel.has_cycle() => 32.min(8 * width / widest),
            _ if staggered => 2 * group,
            ..LIGHT if straight && !census.has_branches => {
                group.max(natural).max(4 * width / widest)
            }
            _ => group,
        };
        let partial = match operations {
            // One register's rounds would each wait for the one before.
            _ if census.has_folds => (lanes / 2).clamp(fewest, MOST_PARTIAL),
            ..LIGHT if widest <= 4 * narrowest => natural,
            _ => fewest,
        };
        // A step holds all of a shuffled window at once, and asks for all its lines at once.
        let records: usize = shuffled().map(|window| window.places.len() * window.size).sum();
        let most = if straight { registers * width / records.max(1) } else { lanes };
        let lanes = lanes.min(1 << most.max(1).ilog2()).max(fewest);
        let group = group.min(lanes);
        let light = operations < LIGHT && straight;
        Shape { lanes, group, partial: partial.min(lanes), fewest, staggered, light }
    }

    /// The most bytes of lanes that one element needs at once.
    fn pressure(&self, values: &[Value]) -> usize {
        let kernel = self.kernel;
        let size = |value: Value| {
            if kernel.ty(value) == Type::Bool { 2 } else { kernel.ty(value).bytes() }
        };
        let mut live = vec![false; kernel.instructions.len()];
        let (mut bytes, mut peak) = (0, 0);
        let mut need = |live: &mut [bool], bytes: &mut usize, value: Value| {
            if !self.scalar[value.index()] && !std::mem::replace(&mut live[value.index()], true) {
                *bytes += size(value);
                peak = peak.max(*bytes);
            }
        };
        kernel.roots().for_each(|root| need(&mut live, &mut bytes, root));
        for &value in values.iter().rev() {
            // A load waits until it is used.
            if std::mem::take(&mut live[value.index()]) {
                bytes -= size(value);
            }
            kernel.for_each_operand(value, |operand| {
                let waits = matches!(kernel.node(operand), Node::Load(..));
                if !waits && values.binary_search(&operand).is_ok() {
                    need(&mut live, &mut bytes, operand);
                }
            });
        }
        peak
    }
}
