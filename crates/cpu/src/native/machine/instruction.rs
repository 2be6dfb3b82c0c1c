//! Machine instructions, in the form that all instruction sets share.

use crate::native::isa::Native;
use arrayvec::ArrayVec;
use std::num::NonZeroU32;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// 64-bit integers and pointers.
    General,
    /// SIMD lanes.
    Vector,
    /// One bit a lane, where the instruction set has such registers.
    Mask,
}

impl Class {
    pub const ALL: [Class; 3] = [Class::General, Class::Vector, Class::Mask];
}

/// Before allocation, one of any number of virtual registers; after it, one of the machine's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(NonZeroU32);

impl Register {
    pub const fn new(class: Class, number: usize) -> Self {
        Self(
            NonZeroU32::new((number as u32) << 2 | (class as u32 + 1))
                .expect("the class is never 0"),
        )
    }

    pub fn class(self) -> Class {
        match self.0.get() & 3 {
            1 => Class::General,
            2 => Class::Vector,
            _ => Class::Mask,
        }
    }

    /// Virtual registers of all classes are numbered together.
    pub fn number(self) -> usize {
        (self.0.get() >> 2) as usize
    }
}

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// What an address is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Register(Register),
    /// The routine's stack frame, which is aligned for vectors.
    Stack,
    /// The constants, which lie before the code.
    Pool,
    /// The caller's record of parameters and pointers.
    Record,
}

/// The address `base + index * scale + offset`. The pool takes no index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub base: Base,
    pub index: Option<Register>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Base, offset: usize) -> Self {
        Self { base, index: None, scale: 1, offset: offset as i32 }
    }

    pub fn of(pointer: Register) -> Self {
        Self::at(Base::Register(pointer), 0)
    }

    pub fn indexed(self, index: Register, scale: usize) -> Self {
        Self { index: Some(index), scale: scale as u8, ..self }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

/// What a branch tests. Comparisons are of the first input with the second, or with the immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Equal,
    NotEqual,
    /// Signed.
    Less,
    AtLeast,
    /// Unsigned.
    Below,
    NotBelow,
    /// A lane of the input, a mask for lanes of `immediate` bytes, is set.
    AnyLane,
    NoLane,
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtLeast => Self::Less,
            Self::Below => Self::NotBelow,
            Self::NotBelow => Self::Below,
            Self::AnyLane => Self::NoLane,
            Self::NoLane => Self::AnyLane,
        }
    }
}

/// Arithmetic on general registers: the first input with the second, or with the immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    And,
    Or,
    /// Unsigned; of two registers only.
    Min,
    /// Unsigned; by the immediate only.
    ShiftRight,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// Where branches arrive.
    Label(Label),
    /// The top of a loop, which only the branch at its bottom names. A hot loop has its invariants
    /// loaded before it starts.
    Loop {
        top: Label,
        hot: bool,
    },
    Jump(Label),
    Branch(Condition, Label),
    /// The code from here to the label runs only if the condition holds, and is moved out of line.
    Rare(Condition, Label),
    /// Returns the input.
    Return,
    /// Copies within a class.
    Move,
    /// Fills the low bytes of a register from memory, and clears the rest.
    Load(u8),
    /// Writes the low bytes of a register.
    Store(u8),
    /// Writes a whole vector to an aligned address, past the cache.
    Stream,
    /// Asks for a line to be brought into the cache. Any address will do.
    Prefetch,
    /// Orders [`Opcode::Stream`]s before all later stores.
    Fence,
    /// Sets a general register to the immediate.
    Set,
    /// Sets a general register to the address of the memory operand.
    Address,
    Arithmetic(Arithmetic),
    /// One of the instruction set's own.
    Native(Native),
}

/// One instruction. One with no output is kept for its effect; the others are pure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub opcode: Opcode,
    pub output: Option<Register>,
    pub inputs: ArrayVec<Register, 4>,
    /// What is written, if there is no output; otherwise what is read after the inputs.
    pub memory: Option<Memory>,
    pub immediate: i64,
    /// Which of a step's groups of lanes this serves; see [`super::schedule`].
    pub group: u32,
}

impl Instruction {
    /// The most registers that one instruction reads.
    pub const MOST_READS: usize = 6;

    pub fn new(opcode: Opcode, inputs: &[Register]) -> Self {
        let inputs = inputs.iter().copied().collect();
        Self { opcode, output: None, inputs, memory: None, immediate: 0, group: 0 }
    }

    pub fn with_output(self, output: Register) -> Self {
        Self { output: Some(output), ..self }
    }

    pub fn with_memory(self, memory: Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    pub fn with_immediate(self, immediate: i64) -> Self {
        Self { immediate, ..self }
    }

    /// Visits the registers of the address, then the inputs.
    #[inline]
    pub fn for_each_read(&self, mut visit: impl FnMut(Register)) {
        if let Some(memory) = &self.memory {
            if let Base::Register(base) = memory.base {
                visit(base);
            }
            if let Some(index) = memory.index {
                visit(index);
            }
        }
        self.inputs.iter().for_each(|&input| visit(input));
    }

    /// Replaces each register that is read.
    #[inline]
    pub fn map_reads(&mut self, mut replace: impl FnMut(Register) -> Register) {
        if let Some(memory) = &mut self.memory {
            if let Base::Register(base) = &mut memory.base {
                *base = replace(*base);
            }
            memory.index = memory.index.map(&mut replace);
        }
        self.inputs.iter_mut().for_each(|input| *input = replace(*input));
    }

    /// Whether control may arrive or leave here.
    pub fn is_control(&self) -> bool {
        use Opcode::{Branch, Jump, Label, Loop, Rare, Return};
        matches!(self.opcode, Label(_) | Loop { .. } | Jump(_) | Branch(..) | Rare(..) | Return)
    }

    /// Whether the output overwrites the first input's register.
    pub fn is_destructive(&self) -> bool {
        match self.opcode {
            Opcode::Arithmetic(_) => true,
            Opcode::Native(native) => native.is_destructive(),
            _ => false,
        }
    }

    /// The bytes that would be read if the last input were in memory, where it may be.
    pub fn foldable_bytes(&self) -> Option<usize> {
        match self.opcode {
            Opcode::Native(native) if self.memory.is_none() => native.foldable_bytes(),
            _ => None,
        }
    }

    /// Exchanges two inputs, if some opcode computes the same from them in that order.
    pub fn exchange(&mut self, first: usize, second: usize) -> bool {
        let Opcode::Native(native) = self.opcode else { return false };
        let Some(exchanged) = native.exchanged(first, second, self.inputs.len()) else {
            return false;
        };
        self.opcode = Opcode::Native(exchanged);
        self.inputs.swap(first, second);
        true
    }

    /// Takes an input that `in_memory` locates from there instead, if the opcode allows.
    pub fn fold_input(
        &mut self,
        mut in_memory: impl FnMut(Register, usize) -> Option<Memory>,
    ) -> Option<Register> {
        let bytes = self.foldable_bytes()?;
        let last = self.inputs.len() - 1;
        for position in (0..=last).rev() {
            if let Some(memory) = in_memory(self.inputs[position], bytes)
                && (position == last || self.exchange(position, last))
            {
                self.memory = Some(memory);
                return self.inputs.pop();
            }
        }
        None
    }
}
