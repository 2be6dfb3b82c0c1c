//! A vector described by where each of its bytes comes from.

use super::Selection;
use crate::native::machine::code::{Code, WIDEST};
use crate::native::machine::instruction::Register;
use kikori_kernel::{Binary, Type};
use smallvec::SmallVec;

/// One byte of a [`Shuffle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Nothing reads it.
    Any,
    Zero,
    /// The position of a source, and of a byte in it.
    Byte(u8, u8),
}

#[derive(Clone)]
pub struct Shuffle {
    /// Each is picked from.
    pub sources: SmallVec<[Register; 8]>,
    picks: [Pick; WIDEST],
    width: usize,
}

impl Shuffle {
    /// A shuffle whose every byte is [`Pick::Any`].
    pub fn new(width: usize) -> Self {
        Self { sources: SmallVec::new(), picks: [Pick::Any; WIDEST], width }
    }

    /// The shuffle that takes each byte from a register and a position in it.
    pub fn from_fn(
        width: usize,
        mut origin: impl FnMut(usize) -> Option<(Register, usize)>,
    ) -> Self {
        let mut shuffle = Self::new(width);
        for position in 0..width {
            if let Some((source, byte)) = origin(position) {
                shuffle.take(position, source, byte);
            }
        }
        shuffle
    }

    #[inline]
    pub fn take(&mut self, position: usize, source: Register, byte: usize) {
        let number = self.sources.iter().rposition(|&known| known == source).unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        });
        self.picks[position] = Pick::Byte(number as u8, byte as u8);
    }

    pub fn clear(&mut self, position: usize) {
        self.picks[position] = Pick::Zero;
    }

    pub fn picks(&self) -> &[Pick] {
        &self.picks[..self.width]
    }

    /// Each byte that is taken: its position, its source's, and its position there.
    pub fn taken(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.picks().iter().enumerate().filter_map(|(position, pick)| match *pick {
            Pick::Byte(source, byte) => Some((position, source.into(), byte.into())),
            _ => None,
        })
    }

    pub fn has_zeros(&self) -> bool {
        self.picks().contains(&Pick::Zero)
    }

    /// The two sources, in order, for which an instruction that takes `pattern(position)` does this.
    pub fn matches(&self, pattern: impl Fn(usize) -> (usize, usize)) -> Option<[Register; 2]> {
        let mut operands = [None; 2];
        let same = self.taken().all(|(position, source, byte)| {
            let (operand, expected) = pattern(position);
            byte == expected && *operands[operand].get_or_insert(source) == source
        });
        (same && !self.has_zeros())
            .then(|| operands.map(|source| self.sources[source.unwrap_or(0)]))
    }
}

impl Code {
    pub fn shuffle(&mut self, shuffle: &Shuffle) -> Register {
        match *shuffle.sources {
            [] => self.splat(1, 0),
            [source] if shuffle.taken().all(|(position, _, byte)| position == byte) => {
                if !shuffle.has_zeros() {
                    return source;
                }
                let kept =
                    self.lanes(
                        1,
                        |position| if shuffle.picks[position] == Pick::Zero { 0 } else { 0xff },
                    );
                self.binary(Binary::And, Type::U8, source, kept)
            }
            _ => self.permute(shuffle),
        }
    }

    /// A register whose low `count` bytes are those of another from `first` on.
    pub fn slide(&mut self, source: Register, first: usize, count: usize) -> Register {
        self.shuffle(&Shuffle::from_fn(self.width, |position| {
            (position < count).then_some((source, first + position))
        }))
    }

    /// From registers of records with as many fields as there are registers, a power of two: one
    /// register for each field.
    pub fn transpose(&mut self, size: usize, records: &[Register]) -> Vec<Register> {
        let (width, (pairs, _)) = (self.width, records.as_chunks::<2>());
        if pairs.is_empty() {
            return records.to_vec();
        }
        let [even, odd] = [0, 1].map(|parity| {
            let alternate = |pair: &[Register; 2]| {
                self.shuffle(&Shuffle::from_fn(width, |byte| {
                    let from = (2 * (byte / size) + parity) * size + byte % size;
                    Some((pair[from / width], from % width))
                }))
            };
            let halves: Vec<_> = pairs.iter().map(alternate).collect();
            self.transpose(size, &halves)
        });
        even.into_iter().zip(odd).flat_map(<[Register; 2]>::from).collect()
    }

    /// [`Selection::resize_mask`], for masks that are vectors.
    pub fn resize_vector_mask(
        &mut self,
        to: usize,
        from: usize,
        masks: &[Register],
        skipped: usize,
    ) -> Register {
        let width = self.width;
        self.shuffle(&Shuffle::from_fn(width, |position| {
            let byte = (skipped + position / to) * from + position % to % from;
            Some((masks[byte / width], byte % width))
        }))
    }
}
