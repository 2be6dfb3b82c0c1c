//! The one order in which a reduction combines its elements, whatever runs it.
//!
//! 1. The elements are cut into blocks of [`block_elements`], counted from index 0.
//! 2. A block has [`lanes`] accumulators, which start at the identity. Its element `j` goes into
//!    accumulator `j % lanes`, in order.
//! 3. The upper half of the accumulators is combined into the lower half, until one is left.
//! 4. The blocks' totals are combined pairwise by a [`Tree`].
//!
//! Only float sums and products depend on this order.

use crate::{Binary, Combine, Denormals, Op, Scalar, Type, Value};

/// The size of a block's accumulators, together.
pub const LANE_BYTES: usize = 256;

/// How many elements each accumulator takes in a full block.
pub const BLOCK_ROUNDS: usize = 16;

/// The number of accumulators.
pub const fn lanes(ty: Type) -> usize {
    LANE_BYTES / ty.bytes()
}

/// The number of elements in a full block.
pub const fn block_elements(ty: Type) -> usize {
    lanes(ty) * BLOCK_ROUNDS
}

impl Combine {
    /// Every one of them.
    pub const ALL: &[Combine] = {
        use Combine::*;
        &[Add, Mul, Min, Max, And, Or, Xor]
    };

    /// The operation, but that float `Min` and `Max` treat NaNs and zeros otherwise.
    pub const fn binary(self) -> Binary {
        match self {
            Combine::Add => Binary::Add,
            Combine::Mul => Binary::Mul,
            Combine::Min => Binary::Min,
            Combine::Max => Binary::Max,
            Combine::And => Binary::And,
            Combine::Or => Binary::Or,
            Combine::Xor => Binary::Xor,
        }
    }

    /// The result for no elements. A float sum starts at +0.
    pub fn identity(self, ty: Type) -> Scalar {
        match self {
            Combine::Add | Combine::Or | Combine::Xor => Scalar::zero(ty),
            Combine::Mul => Scalar::from_i128(ty, 1),
            Combine::Min => Scalar::from_f64(ty, f64::INFINITY),
            Combine::Max => Scalar::from_f64(ty, f64::NEG_INFINITY),
            Combine::And => Scalar::from_bits(ty, u64::MAX),
        }
    }

    /// Combines two values of one type.
    #[inline]
    pub fn evaluate(self, denormals: Denormals, a: Scalar, b: Scalar) -> Scalar {
        let (ty, operands) = (a.ty(), [a, b]);
        if !(ty.is_float() && matches!(self, Combine::Min | Combine::Max)) {
            let op = Op::Binary(self.binary(), Value(0), Value(1));
            return op.evaluate_in(denormals, ty, |value| operands[value.index()]);
        }
        let a_is_less = a.to_f64().total_cmp(&b.to_f64()).is_lt();
        let a_wins = a.is_nan() || (!b.is_nan() && a_is_less == (self == Combine::Min));
        let winner = if a_wins { a } else { b };
        if denormals == Denormals::Flush { winner.flushed() } else { winner }
    }
}

/// Combines totals pairwise by index: the first with the second, the third with the fourth, then
/// those pairs, and so on. What is left over is combined from the last to the first.
///
/// Threads may each reduce a run of 2^k blocks (the last may be shorter): a tree of their totals
/// gives the same bits as a tree of all the blocks.
#[derive(Clone, Debug)]
pub struct Tree {
    combine: Combine,
    denormals: Denormals,
    ty: Type,
    count: u64,
    /// Where bit `k` of `count` is set, the bits of the total of 2^k leaves.
    subtrees: [u64; 64],
}

impl Tree {
    /// A tree with no leaves.
    #[inline]
    pub fn new(combine: Combine, ty: Type, denormals: Denormals) -> Self {
        Self { combine, denormals, ty, count: 0, subtrees: [0; 64] }
    }

    /// Adds the next leaf.
    #[inline]
    pub fn push(&mut self, leaf: Scalar) {
        let height = self.count.trailing_ones() as usize;
        let total = (0..height).fold(leaf, |later, level| self.join(self.subtree(level), later));
        self.subtrees[height] = total.bits();
        self.count += 1;
    }

    /// The total of the leaves so far.
    pub fn total(&self) -> Scalar {
        (0..(u64::BITS - self.count.leading_zeros()) as usize)
            .filter(|level| self.count >> level & 1 == 1)
            .map(|level| self.subtree(level))
            .reduce(|later, earlier| self.join(earlier, later))
            .unwrap_or_else(|| self.combine.identity(self.ty))
    }

    fn subtree(&self, level: usize) -> Scalar {
        Scalar::from_bits(self.ty, self.subtrees[level])
    }

    fn join(&self, a: Scalar, b: Scalar) -> Scalar {
        self.combine.evaluate(self.denormals, a, b)
    }
}

/// A whole reduction, one element at a time.
#[derive(Clone, Debug)]
pub struct Accumulator {
    lanes: Vec<Scalar>,
    /// The number of elements in the current block.
    filled: usize,
    blocks: Tree,
}

impl Accumulator {
    /// A reduction of no elements.
    pub fn new(combine: Combine, ty: Type, denormals: Denormals) -> Self {
        let lanes = vec![combine.identity(ty); lanes(ty)];
        Self { lanes, filled: 0, blocks: Tree::new(combine, ty, denormals) }
    }

    /// Takes the next element.
    pub fn push(&mut self, element: Scalar) {
        let lane = self.filled % self.lanes.len();
        self.lanes[lane] = self.blocks.join(self.lanes[lane], element);
        self.filled += 1;
        if self.filled == block_elements(self.blocks.ty) {
            self.end_block();
        }
    }

    /// The result.
    pub fn finish(mut self) -> Scalar {
        if self.filled > 0 {
            self.end_block();
        }
        self.blocks.total()
    }

    fn end_block(&mut self) {
        let mut half = self.lanes.len() / 2;
        while half > 0 {
            for lane in 0..half {
                self.lanes[lane] = self.blocks.join(self.lanes[lane], self.lanes[lane + half]);
            }
            half /= 2;
        }
        self.blocks.push(self.lanes[0]);
        self.lanes.fill(self.blocks.combine.identity(self.blocks.ty));
        self.filled = 0;
    }
}
