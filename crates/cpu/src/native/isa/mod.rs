//! The instruction sets. Each is a table that selects instructions, and an encoder.
//!
//! An architecture's module gives `Native`, the type of its own opcodes; `registers`; `encode`; and
//! an implementation of [`Selection`]. Only the host's is compiled.

#[cfg_attr(target_arch = "x86_64", path = "x86/mod.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon/mod.rs")]
mod host;
mod shuffle;

pub use host::{Entry, Native, encode, publish, registers, supports, vector_bytes};
pub use shuffle::{Pick, Shuffle};

use crate::native::machine::instruction::{Class, Instruction, Memory, Register};
use kikori_kernel::{Binary, Compare, Type, Unary};

/// Which terms of `a * b + c` are negated.
#[derive(Clone, Copy)]
pub struct Signs {
    pub product: bool,
    pub addend: bool,
}

/// Emits instructions for operations on single registers. Only those that [`supports`] accepts are
/// asked for, with the integer operations that every instruction set has.
///
/// A mask is a register of [`Selection::mask_class`] that holds a `Bool` for each lane of some size.
/// The logical operations take masks as well as vectors.
pub trait Selection {
    /// [`Class::Mask`] for a bit a lane; [`Class::Vector`] for lanes of all ones or all zeros.
    fn mask_class(&self) -> Class;

    fn unary(&mut self, op: Unary, ty: Type, a: Register) -> Register;

    fn binary(&mut self, op: Binary, ty: Type, a: Register, b: Register) -> Register;

    /// `Shl` or `Shr` by a count from 1 to less than the width.
    fn shift(&mut self, op: Binary, ty: Type, a: Register, count: u32) -> Register;

    /// The product of lanes of `ty` whose values fit in half of it, signed as `halves` is, if that
    /// is cheaper than any other product.
    fn multiply_halves(
        &mut self,
        ty: Type,
        halves: Type,
        a: Register,
        b: Register,
    ) -> Option<Register>;

    /// Lanes of 64 bits that are each the sum of its unsigned bytes.
    fn sum_bytes(&mut self, a: Register) -> Register;

    /// Whether there is [`Selection::multiply_pairs`].
    fn multiplies_pairs(&self) -> bool {
        false
    }

    /// Lanes of 32 bits that are each the sum of the products of their signed halves.
    fn multiply_pairs(&mut self, _a: Register, _b: Register) -> Register {
        unreachable!("there is no such instruction")
    }

    /// Whether three integer extremes of lanes of a size cost less than one [`Selection::extreme`].
    fn prefers_integer_extremes(&self, _size: usize) -> bool {
        false
    }

    fn fma(&mut self, ty: Type, signs: Signs, operands: [Register; 3]) -> Register;

    /// IEEE 754's `minimum` or `maximum`.
    fn extreme(&mut self, op: Binary, ty: Type, a: Register, b: Register) -> Register;

    fn compare(&mut self, op: Compare, ty: Type, a: Register, b: Register) -> Register;

    fn select(&mut self, size: usize, mask: Register, set: Register, clear: Register) -> Register;

    /// Converts between an integer and a float of one size. If `fits`, no lane needs saturating.
    fn convert(&mut self, to: Type, from: Type, a: Register, fits: bool) -> Register;

    /// Converts the low lanes to a larger type.
    fn widen(&mut self, to: Type, from: Type, low: Register) -> Register;

    /// Makes one register of several, by converting from or to a float, or by saturating integers.
    fn narrow(&mut self, to: Type, from: Type, parts: &[Register]) -> Register;

    /// Moves bytes, and is not the identity.
    fn permute(&mut self, shuffle: &Shuffle) -> Register;

    /// How many registers a table of lanes of a size may fill in [`Selection::look_up`].
    fn table_registers(&self, _size: usize) -> usize {
        0
    }

    /// For each lane of `positions`, the lane of the table there.
    fn look_up(&mut self, _size: usize, _table: &[Register], _positions: Register) -> Register {
        unreachable!("no table fits in registers")
    }

    /// Whether there is [`Selection::gather`].
    fn gathers(&self) -> bool {
        false
    }

    /// For each lane that a mask marks, the element at an address whose index is a vector of signed
    /// lanes; zeros for the others. The sizes are the elements' and the index's, 4 or 8, and not 4 and 8.
    fn gather(&mut self, _sizes: [usize; 2], _mask: Register, _table: Memory) -> Register {
        unreachable!("there is no such instruction")
    }

    /// Whether there are [`Selection::compress`] and [`Selection::count_lanes`].
    fn compresses(&self) -> bool {
        false
    }

    /// The lanes that a mask marks, in order from lane 0, and then zeros.
    fn compress(&mut self, _size: usize, _mask: Register, _lanes: Register) -> Register {
        unreachable!("there is no such instruction")
    }

    /// How many lanes a mask marks, in a general register.
    fn count_lanes(&mut self, _size: usize, _mask: Register) -> Register {
        unreachable!("there is no such instruction")
    }

    /// The low bytes of a general register, in every lane.
    fn broadcast(&mut self, size: usize, general: Register) -> Register;

    /// An element, in every lane.
    fn broadcast_element(&mut self, size: usize, element: Memory) -> Register;

    /// Lane 0, in a general register whose other bits are clear.
    fn first_lane(&mut self, size: usize, a: Register) -> Register;

    /// The mask for lanes of `to` bytes, from the masks for lanes of `from` bytes: from several, or
    /// from one of which `skipped` lanes are not wanted.
    fn resize_mask(
        &mut self,
        to: usize,
        from: usize,
        masks: &[Register],
        skipped: usize,
    ) -> Register;

    /// Whether [`Selection::access_masked`] takes elements of a size.
    fn can_mask(&self, _size: usize) -> bool {
        false
    }

    /// A load, which gives zeros for the elements that it does not touch, or with a `value` a store.
    fn access_masked(
        &self,
        _size: usize,
        _mask: Register,
        _value: Option<Register>,
    ) -> Instruction {
        unreachable!("no access can be masked")
    }

    /// One instruction that does the work of `user` and of the `definition` of one of its inputs.
    fn fuse(
        &self,
        user: &Instruction,
        input: usize,
        definition: &Instruction,
    ) -> Option<Instruction>;
}

/// The choice for lanes of 1, 2, 4 or 8 bytes, among those that end at 8.
fn sized<T: Copy, const N: usize>(size: usize, choices: [T; N]) -> T {
    choices[size.ilog2() as usize + N - 4]
}

/// Where byte `position` comes from when two runs of lanes are interleaved: which run, and where in it.
fn interleaved(size: usize, position: usize) -> (usize, usize) {
    (position / size % 2, position / (2 * size) * size + position % size)
}
