//! Sets of registers that share what they have in common.
//!
//! Each instruction has a set of its own, which differs little from its neighbour's. An operation
//! costs time and memory only where its operands differ, so a long routine with many values in use
//! is not quadratic. A set of registers below 64 is one word.

use crate::bytecode::Register;
use std::sync::Arc;

/// A binary trie. Equal sets have the same shape.
#[derive(Clone, Debug)]
pub(crate) enum RegisterSet {
    Word(u64),
    Split(Arc<Split>),
}

#[derive(Debug)]
pub(crate) struct Split {
    /// A power of two, and no less than the bits in a word.
    middle: Register,
    len: u32,
    /// The members below the middle.
    low: RegisterSet,
    /// The others, less the middle. There are some, and they are below it too.
    high: RegisterSet,
}

use RegisterSet::Word;

impl RegisterSet {
    pub const EMPTY: Self = Word(0);

    fn single(register: Register) -> Self {
        if register < u64::BITS {
            return Word(1 << register);
        }
        let middle = 1 << register.ilog2();
        Self::joined(middle, Self::EMPTY, Self::single(register - middle))
    }

    fn joined(middle: Register, low: Self, high: Self) -> Self {
        match high {
            Word(0) => low,
            _ => Self::Split(Arc::new(Split { middle, len: low.len() + high.len(), low, high })),
        }
    }

    pub fn len(&self) -> u32 {
        match self {
            Word(bits) => bits.count_ones(),
            Self::Split(split) => split.len,
        }
    }

    /// One more than the greatest member.
    pub fn end(&self) -> Register {
        match self {
            Word(bits) => u64::BITS - bits.leading_zeros(),
            Self::Split(split) => split.middle + split.high.end(),
        }
    }

    pub fn contains(&self, register: Register) -> bool {
        match self {
            Word(bits) => bits.unbounded_shr(register) & 1 == 1,
            Self::Split(split) if register < split.middle => split.low.contains(register),
            Self::Split(split) => split.high.contains(register - split.middle),
        }
    }

    pub fn lowest_absent(&self) -> Register {
        match self {
            Word(bits) => bits.trailing_ones(),
            Self::Split(split) if split.low.len() < split.middle => split.low.lowest_absent(),
            Self::Split(split) => split.middle + split.high.lowest_absent(),
        }
    }

    /// Visits the members in ascending order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Register)) {
        self.visit_from(0, &mut visit);
    }

    #[inline(always)]
    fn visit_from(&self, base: Register, visit: &mut impl FnMut(Register)) {
        match *self {
            Word(mut bits) => {
                while bits != 0 {
                    visit(base + bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
            Self::Split(ref split) => split.visit_from(base, visit),
        }
    }

    pub fn with(&self, registers: &[Register]) -> Self {
        let absent = registers.iter().filter(|&&register| !self.contains(register));
        absent.fold(self.clone(), |set, &register| set.union(&Self::single(register)))
    }

    pub fn without(&self, registers: &[Register]) -> Self {
        let present = registers.iter().filter(|&&register| self.contains(register));
        present.fold(self.clone(), |set, &register| set.difference(&Self::single(register)))
    }

    pub fn union(&self, other: &Self) -> Self {
        match (self, other) {
            (Word(ours), Word(theirs)) => Word(ours | theirs),
            (Word(0), only) | (only, Word(0)) => only.clone(),
            _ if self.is_shared_with(other) => self.clone(),
            _ => self.by_halves(other, Self::union),
        }
    }

    pub fn difference(&self, other: &Self) -> Self {
        match (self, other) {
            (Word(ours), Word(theirs)) => Word(ours & !theirs),
            (Word(0), _) | (_, Word(0)) => self.clone(),
            _ if self.is_shared_with(other) => Self::EMPTY,
            _ => self.by_halves(other, Self::difference),
        }
    }

    /// Combines two sets that are not both words. The result is an operand itself where it can be.
    fn by_halves(&self, other: &Self, combine: fn(&Self, &Self) -> Self) -> Self {
        let middle = self.middle().max(other.middle());
        let (ours, theirs) = (self.halves(middle), other.halves(middle));
        let (low, high) = (combine(ours.0, theirs.0), combine(ours.1, theirs.1));
        for (operand, halves) in [(self, ours), (other, theirs)] {
            if low.is_shared_with(halves.0) && high.is_shared_with(halves.1) {
                return operand.clone();
            }
        }
        Self::joined(middle, low, high)
    }

    fn middle(&self) -> Register {
        match self {
            Word(_) => 0,
            Self::Split(split) => split.middle,
        }
    }

    /// For a middle that is no less than its own.
    fn halves(&self, middle: Register) -> (&Self, &Self) {
        static NONE: RegisterSet = RegisterSet::EMPTY;
        match self {
            Self::Split(split) if split.middle == middle => (&split.low, &split.high),
            _ => (self, &NONE),
        }
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Word(ours), Word(theirs)) => ours == theirs,
            (Self::Split(ours), Self::Split(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }
}

impl Split {
    #[inline(never)]
    fn visit_from(&self, base: Register, visit: &mut impl FnMut(Register)) {
        self.low.visit_from(base, visit);
        self.high.visit_from(base + self.middle, visit);
    }
}

impl Default for RegisterSet {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[cfg(test)]
impl RegisterSet {
    /// Notes the address of each node that is not yet among those seen.
    pub fn note_nodes(&self, seen: &mut rustc_hash::FxHashSet<*const Split>) {
        if let Self::Split(split) = self
            && seen.insert(Arc::as_ptr(split))
        {
            split.low.note_nodes(seen);
            split.high.note_nodes(seen);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn it_agrees_with_an_ordinary_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sets = vec![(RegisterSet::EMPTY, BTreeSet::new())];
        for _ in 0..2000 {
            let [(a, model_a), (b, model_b)] = [(); 2].map(|()| &sets[random.usize(..sets.len())]);
            let start = random.u32(..2) * random.u32(..700);
            let run: Vec<_> = (start..start + random.u32(..200)).collect();
            let model_run = BTreeSet::from_iter(run.iter().copied());
            let (set, model) = match random.u8(..4) {
                0 => (a.with(&run), model_a | &model_run),
                1 => (a.without(&run), model_a - &model_run),
                2 => (a.union(b), model_a | model_b),
                _ => (a.difference(b), model_a - model_b),
            };
            let mut members = Vec::new();
            set.for_each(|register| members.push(register));
            assert!(members.iter().eq(&model));
            assert_eq!(set.len() as usize, model.len());
            assert_eq!(set.end(), model.last().map_or(0, |last| last + 1));
            assert_eq!(Some(set.lowest_absent()), (0..).find(|it| !model.contains(it)));
            assert_eq!(set.contains(start), model.contains(&start));
            sets.push((set, model));
        }
    }
}
