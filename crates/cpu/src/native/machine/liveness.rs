//! Which virtual registers hold something that is still needed, and when it is needed next.

use super::code::Code;
use super::instruction::{Class, Instruction, Label, Opcode, Register};

/// The position of a use that never comes.
pub const NEVER: u32 = u32::MAX;

/// A set of virtual registers.
#[derive(Clone, Copy)]
pub struct Set<'a>(&'a [u64]);

impl Set<'_> {
    pub fn contains(self, register: Register) -> bool {
        self.0[register.number() / 64] >> (register.number() % 64) & 1 == 1
    }

    /// The numbers of the members.
    pub fn numbers(self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(word, &bits)| {
            std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
                .take_while(|&bits| bits != 0)
                .map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }
}

/// What holds at one instruction.
#[derive(Clone, Copy, Default)]
pub struct Point {
    /// For each register that it reads, in order, where that is next read.
    pub next_reads: [u32; Instruction::MOST_READS],
    /// Where its output is first read.
    pub first_read: u32,
    /// Bit `n` is set if the value of its `n`th read is not needed after it.
    pub last_reads: u8,
    /// Whether its output is needed.
    pub needed: bool,
    /// Whether it is out of line.
    pub rare: bool,
    /// How many registers of each class are live after it.
    pub pressure: [u32; 3],
    /// For a control instruction, the row of what is live at the next instruction.
    row: u32,
}

pub struct Liveness {
    pub points: Vec<Point>,
    /// For each label, its position and that of the last branch to it.
    pub spans: Vec<(usize, usize)>,
    /// Rows of bits, one for each control instruction.
    rows: Vec<u64>,
    words: usize,
}

impl Liveness {
    pub fn new(code: &Code) -> Self {
        let mut points = vec![Point::default(); code.instructions.len()];
        let mut spans = vec![(0, 0); code.labels as usize];
        let (mut rows, mut rare_until) = (0, None);
        for (position, instruction) in code.instructions.iter().enumerate() {
            if rare_until.is_some_and(|label| instruction.opcode == Opcode::Label(label)) {
                rare_until = None;
            }
            points[position].rare = rare_until.is_some();
            points[position].row = rows;
            rows += u32::from(instruction.is_control());
            match instruction.opcode {
                Opcode::Label(label) | Opcode::Loop { top: label, .. } => {
                    spans[label.0 as usize].0 = position
                }
                Opcode::Jump(label) | Opcode::Branch(_, label) => {
                    spans[label.0 as usize].1 = position
                }
                Opcode::Rare(_, label) => rare_until = rare_until.or(Some(label)),
                _ => {}
            }
        }
        let words = code.registers.len().div_ceil(64);
        let mut liveness = Self { points, spans, rows: vec![0; rows as usize * words], words };
        while liveness.propagate(code) {}
        liveness.annotate(code);
        liveness
    }

    /// What is live just after a control instruction, where it does not branch.
    pub fn after(&self, position: usize) -> Set<'_> {
        Set(&self.rows[self.points[position].row as usize * self.words..][..self.words])
    }

    pub fn at(&self, label: Label) -> Set<'_> {
        self.after(self.spans[label.0 as usize].0)
    }

    /// Takes `live` from after a control instruction to before it. Says if a loop must be gone over again.
    fn cross(&mut self, position: usize, opcode: Opcode, live: &mut [u64]) -> bool {
        if matches!(opcode, Opcode::Jump(_) | Opcode::Return) {
            live.fill(0);
        }
        let row = &mut self.rows[self.points[position].row as usize * self.words..][..self.words];
        let changed = row != live;
        row.copy_from_slice(live);
        match opcode {
            Opcode::Label(label) | Opcode::Loop { top: label, .. } => {
                changed && self.spans[label.0 as usize].1 > position
            }
            Opcode::Jump(label) | Opcode::Branch(_, label) | Opcode::Rare(_, label) => {
                live.iter_mut().zip(self.at(label).0).for_each(|(word, target)| *word |= target);
                false
            }
            _ => false,
        }
    }

    fn propagate(&mut self, code: &Code) -> bool {
        let mut live = vec![0u64; self.words];
        let mut again = false;
        for (position, instruction) in code.instructions.iter().enumerate().rev() {
            if let Some(output) = instruction.output {
                live[output.number() / 64] &= !(1 << (output.number() % 64));
            } else if instruction.is_control() {
                again |= self.cross(position, instruction.opcode, &mut live);
            }
            instruction.for_each_read(|read| live[read.number() / 64] |= 1 << (read.number() % 64));
        }
        again
    }

    fn annotate(&mut self, code: &Code) {
        let mut members = Class::ALL.map(|_| vec![0u64; self.words]);
        for (number, register) in code.registers.iter().enumerate() {
            members[register.class as usize][number / 64] |= 1 << (number % 64);
        }
        let mut live = vec![0u64; self.words];
        let mut pressure = [0; 3];
        // Common code does not keep a value at hand for the sake of rare code: [common, any].
        let mut next = vec![[NEVER; 2]; code.registers.len()];
        for (position, instruction) in code.instructions.iter().enumerate().rev() {
            if instruction.is_control() {
                self.cross(position, instruction.opcode, &mut live);
                let count = |class: &Vec<u64>| {
                    class.iter().zip(&live).map(|(a, b)| (a & b).count_ones()).sum()
                };
                pressure = members.each_ref().map(count);
            }
            let point = &mut self.points[position];
            let rare = usize::from(point.rare);
            point.pressure = pressure;
            if let Some(output) = instruction.output {
                point.needed = Set(&live).contains(output);
                point.first_read = next[output.number()][rare];
                pressure[output.class() as usize] -= u32::from(point.needed);
                live[output.number() / 64] &= !(1 << (output.number() % 64));
            }
            let mut slot = 0;
            instruction.for_each_read(|read| {
                point.next_reads[slot] = next[read.number()][rare];
                point.last_reads |= u8::from(!Set(&live).contains(read)) << slot;
                slot += 1;
            });
            instruction.for_each_read(|read| {
                pressure[read.class() as usize] += u32::from(!Set(&live).contains(read));
                live[read.number() / 64] |= 1 << (read.number() % 64);
                next[read.number()][rare..].fill(position as u32);
            });
        }
    }
}
