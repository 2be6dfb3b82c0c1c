//! The instructions for any movement of bytes.

use super::native::{Masking, PERMUTES, Row};
use super::table::*;
use crate::native::isa::{Pick, Selection, Shuffle, interleaved, sized};
use crate::native::machine::code::{Code, WIDEST};
use crate::native::machine::instruction::Register;
use arrayvec::ArrayVec;
use smallvec::SmallVec;

/// Most instructions move bytes only within a block of this many.
const BLOCK: usize = 16;

/// The interleaving instructions, by size: of the low halves of blocks, and of the high halves.
const UNPACKS: [(usize, [Row; 2]); 4] = [
    (1, [PUNPCKLBW, PUNPCKHBW]),
    (2, [PUNPCKLWD, PUNPCKHWD]),
    (4, [PUNPCKLDQ, PUNPCKHDQ]),
    (8, [PUNPCKLQDQ, PUNPCKHQDQ]),
];

/// The size of the largest lanes that a shuffle moves whole.
fn granule(shuffle: &Shuffle) -> usize {
    let continues = |size: usize| {
        shuffle.picks().chunks_exact(size).all(|lane| match (lane[0], lane[size / 2]) {
            (Pick::Byte(source, byte), second) => {
                usize::from(byte) % size == 0 && second == Pick::Byte(source, byte + size as u8 / 2)
            }
            (first, second) => first == second,
        })
    };
    [2, 4, 8].into_iter().take_while(|&size| continues(size)).last().unwrap_or(1)
}

fn stays_in_blocks(shuffle: &Shuffle) -> bool {
    shuffle.taken().all(|(position, _, byte)| position / BLOCK == byte / BLOCK)
}

impl Code {
    pub(super) fn permute_bytes(&mut self, shuffle: &Shuffle) -> Register {
        if let Some(output) = self.slide_down(shuffle) {
            output
        } else if stays_in_blocks(shuffle) && (!self.is_wide() || shuffle.sources.len() == 1) {
            self.within_blocks(shuffle)
        } else if self.is_wide() {
            self.by_index(shuffle)
        } else {
            self.across_halves(shuffle)
        }
    }

    /// The high part of a register, moved to the low end with no constant.
    fn slide_down(&mut self, shuffle: &Shuffle) -> Option<Register> {
        let Pick::Byte(0, distance @ 1..) = shuffle.picks()[0] else { return None };
        let [source, _] = shuffle.matches(|position| (0, position + usize::from(distance)))?;
        if usize::from(distance) == self.width / 2 {
            return Some(self.op_with(EXTRACTI128, &[source], 1));
        }
        (self.is_wide() && distance % 8 == 0)
            .then(|| self.op_with(ALIGNQ, &[source, source], distance / 8))
    }

    fn within_blocks(&mut self, shuffle: &Shuffle) -> Register {
        if shuffle.sources.len() == 2 {
            for (size, rows) in UNPACKS {
                for (half, row) in rows.into_iter().enumerate() {
                    let pattern = |position: usize| {
                        let (operand, byte) = interleaved(size, position % BLOCK);
                        (operand, position / BLOCK * BLOCK + half * BLOCK / 2 + byte)
                    };
                    if let Some(operands) = shuffle.matches(pattern) {
                        return self.op(row, &operands);
                    }
                }
            }
        }
        let mut merged = None;
        for (number, &source) in shuffle.sources.iter().enumerate() {
            // A control byte with its top bit set gives 0.
            let control = self.lanes(1, |position| match shuffle.picks()[position] {
                Pick::Byte(source, byte) if usize::from(source) == number => {
                    u64::from(byte) % BLOCK as u64
                }
                _ => 0x80,
            });
            let share = self.op(PSHUFB, &[source, control]);
            merged = Some(merged.map_or(share, |merged| self.op(POR, &[merged, share])));
        }
        merged.expect("there is a source")
    }

    /// The constant mask of the lanes whose first byte's pick passes a test.
    fn lanes_where(
        &mut self,
        shuffle: &Shuffle,
        size: usize,
        test: impl Fn(Pick) -> bool,
    ) -> Register {
        self.mask(size, |lane| test(shuffle.picks()[lane * size]))
    }

    /// AVX-512 takes any lanes of two registers at once. One index serves every pair of sources.
    fn by_index(&mut self, shuffle: &Shuffle) -> Register {
        // Intel's processors move bytes faster than words.
        let size = Some(granule(shuffle)).filter(|&size| size != 2).unwrap_or(1);
        let index = self.lanes(size, |lane| match shuffle.picks()[lane * size] {
            Pick::Byte(source, byte) => u64::from(source % 2 * WIDEST as u8 + byte) / size as u64,
            _ => 0,
        });
        let mut merged = None;
        for (pair, sources) in (0..).zip(shuffle.sources.chunks(2)) {
            let mut inputs = ArrayVec::<_, 4>::from_iter([index, sources[0]]);
            let mut row = sized(size, [PERMB, PERMW, PERMD, PERMQ]);
            if let &[low, high] = sources {
                (row, inputs) = (sized(size, PERMUTES)[0], ArrayVec::from_iter([low, index, high]));
            }
            let share = if pair == 0 && shuffle.has_zeros() {
                inputs.insert(
                    sources.len() - 1,
                    self.lanes_where(shuffle, size, |pick| pick != Pick::Zero),
                );
                self.masked(row, Masking::Zero, &inputs)
            } else {
                self.op(row, &inputs)
            };
            merged = Some(merged.map_or(share, |merged| {
                let mask = self.lanes_where(
                    shuffle,
                    size,
                    |pick| matches!(pick, Pick::Byte(of, _) if of / 2 == pair),
                );
                self.select(size, mask, share, merged)
            }));
        }
        merged.expect("there is a source")
    }

    /// AVX2 crosses between its two blocks only in lanes of four bytes or more.
    fn across_halves(&mut self, shuffle: &Shuffle) -> Register {
        for (size, rows) in UNPACKS.into_iter().filter(|_| shuffle.sources.len() == 2) {
            for half in 0..2 {
                let pattern = |position| {
                    (interleaved(size, position).0, half * BLOCK + interleaved(size, position).1)
                };
                if let Some(operands) = shuffle.matches(pattern) {
                    let unpacked = self.sharing(|code| rows.map(|row| code.op(row, &operands)));
                    return self.join_blocks([(unpacked[0], half), (unpacked[1], half)]);
                }
            }
        }
        self.crossing_last(shuffle).unwrap_or_else(|| self.crossing_first(shuffle))
    }

    /// A register of any two blocks.
    fn join_blocks(
        &mut self,
        [(low, low_block), (high, high_block)]: [(Register, usize); 2],
    ) -> Register {
        if (low, low_block, high_block) == (high, 0, 1) {
            return low;
        }
        let control = low_block | (2 + high_block) << 4;
        self.sharing(|code| code.op_with(PERM2I128, &[low, high], control as u8))
    }

    /// Assembles each four bytes in the block that they come from, then puts those in order.
    fn crossing_last(&mut self, shuffle: &Shuffle) -> Option<Register> {
        let mut order = [0; 8];
        let mut staged = Shuffle::new(self.width);
        if shuffle.sources.len() == 1 && granule(shuffle) >= 4 && !shuffle.has_zeros() {
            shuffle.taken().for_each(|(position, _, byte)| order[position / 4] = byte / 4);
            let order = self.lanes(4, |lane| order[lane] as u64);
            return Some(self.op(PERMD, &[order, shuffle.sources[0]]));
        }
        let mut filled = [0; 2];
        for (lane, picks) in
            shuffle.picks().chunks(4).enumerate().filter(|(_, picks)| picks != &[Pick::Any; 4])
        {
            let mut blocks = picks.iter().filter_map(|pick| match *pick {
                Pick::Byte(_, byte) => Some(usize::from(byte) / BLOCK),
                _ => None,
            });
            let block = blocks.next().unwrap_or(lane / 4);
            if filled[block] == 4 || blocks.any(|other| other != block) {
                return None;
            }
            order[lane] = 4 * block + filled[block];
            filled[block] += 1;
            for (position, &pick) in (4 * order[lane]..).zip(picks) {
                match pick {
                    Pick::Byte(source, byte) => {
                        staged.take(position, shuffle.sources[usize::from(source)], byte.into())
                    }
                    _ => staged.clear(position),
                }
            }
        }
        let operands = [self.lanes(4, |lane| order[lane] as u64), self.within_blocks(&staged)];
        Some(self.op(PERMD, &operands))
    }

    /// Brings each block that is needed to the half that needs it, then shuffles within blocks.
    fn crossing_first(&mut self, shuffle: &Shuffle) -> Register {
        let mut needed = [SmallVec::<[_; 8]>::new(), SmallVec::new()];
        for (position, source, byte) in shuffle.taken() {
            let (list, block) =
                (&mut needed[position / BLOCK], (shuffle.sources[source], byte / BLOCK));
            if !list.contains(&block) {
                list.push(block);
            }
        }
        let joined: SmallVec<[_; 8]> = (0..needed[0].len().max(needed[1].len()))
            .map(|rank| {
                let or_other = |half: usize| {
                    needed[half]
                        .get(rank)
                        .copied()
                        .unwrap_or_else(|| (needed[1 - half][rank].0, half))
                };
                self.join_blocks([or_other(0), or_other(1)])
            })
            .collect();
        let mut staged = Shuffle::new(self.width);
        (0..self.width)
            .filter(|&position| shuffle.picks()[position] == Pick::Zero)
            .for_each(|zero| staged.clear(zero));
        for (position, source, byte) in shuffle.taken() {
            let block = (shuffle.sources[source], byte / BLOCK);
            let rank = needed[position / BLOCK].iter().take_while(|&&other| other != block).count();
            staged.take(position, joined[rank], position / BLOCK * BLOCK + byte % BLOCK);
        }
        self.shuffle(&staged)
    }
}
