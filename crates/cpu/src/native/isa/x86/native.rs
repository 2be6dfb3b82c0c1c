//! The opcodes of x86's vector instructions, and what may be done with their operands.

use super::table::*;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Class, Instruction, Opcode, Register};
use iced_x86::Code as Encoding;

/// The shape of an instruction's operands. Unless said otherwise they are whole registers, and the
/// last may be in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    /// The last two may be exchanged.
    Commutative,
    /// None may be in memory.
    InRegisters,
    /// Any function of three bits, by its truth table. It overwrites the first.
    Logic(u8),
    /// A multiply-add, which overwrites the first.
    Fused,
    /// A shuffle of two tables by an index, which overwrites the first.
    Permute,
    /// The operand is this fraction of a register.
    Widening(u8),
    /// The output is half a register.
    Narrowing,
    /// The last operand is half a register.
    Inserting,
    /// The output is half a register, and the operand is not in memory.
    Extracting,
    /// The operand is one lane.
    Broadcasting,
    /// The index of the address is this fraction of a vector. The mask is used up.
    Gathering(u8),
    /// Moves one lane between a vector and a general register.
    Lane,
}

/// What a mask does. It is the first input, after any that is overwritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Masking {
    None,
    /// Where it is clear, the first input stays.
    Merge,
    /// Where it is clear, the output is 0.
    Zero,
    /// It is in a mask register, and the instruction itself says what it does.
    Select,
    /// It is a vector, and is encoded last.
    Trailing,
}

/// A line of [`super::table`].
#[derive(Clone, Copy)]
pub struct Row {
    pub form: Form,
    pub size: u8,
    pub avx2: Encoding,
    pub avx512: Encoding,
}

impl Row {
    /// An instruction that both sets encode alike.
    pub const fn common(form: Form, size: u8, encoding: Encoding) -> Self {
        Self { form, size, avx2: encoding, avx512: encoding }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Native {
    pub encoding: Encoding,
    pub form: Form,
    pub masking: Masking,
    /// The bytes of a lane.
    pub size: u8,
    /// The bytes of a vector.
    pub width: u8,
    pub has_immediate: bool,
}

/// The multiply-adds: by type, by the signs of their terms, and by the position of the addend.
pub const FUSED: [[Row; 3]; 8] = [
    [FMADD231PS, FMADD132PS, FMADD213PS],
    [FNMADD231PS, FNMADD132PS, FNMADD213PS],
    [FMSUB231PS, FMSUB132PS, FMSUB213PS],
    [FNMSUB231PS, FNMSUB132PS, FNMSUB213PS],
    [FMADD231PD, FMADD132PD, FMADD213PD],
    [FNMADD231PD, FNMADD132PD, FNMADD213PD],
    [FMSUB231PD, FMSUB132PD, FMSUB213PD],
    [FNMSUB231PD, FNMSUB132PD, FNMSUB213PD],
];

/// The shuffles of two tables, by size: those that overwrite a table, and those that overwrite the index.
pub const PERMUTES: [[Row; 2]; 4] =
    [[PERMT2B, PERMI2B], [PERMT2W, PERMI2W], [PERMT2D, PERMI2D], [PERMT2Q, PERMI2Q]];

/// The truth tables of the three operands of [`Form::Logic`].
pub const OPERAND_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The truth table of a function of three functions.
pub fn compose(table: u8, operands: [u8; 3]) -> u8 {
    let row = |bit: u8| operands.iter().fold(0, |row, operand| row << 1 | operand >> bit & 1);
    (0..8).fold(0, |result, bit| result | (table >> row(bit) & 1) << bit)
}

impl Native {
    fn encoding_of(self, row: Row) -> Encoding {
        if self.width == 64 { row.avx512 } else { row.avx2 }
    }

    pub fn is(self, row: Row) -> bool {
        self.encoding == self.encoding_of(row)
    }

    pub fn is_destructive(self) -> bool {
        matches!(self.form, Form::Logic(_) | Form::Fused | Form::Permute)
            || self.masking == Masking::Merge
    }

    /// The bytes of the last operand.
    pub fn last_bytes(self) -> usize {
        usize::from(match self.form {
            Form::Widening(fraction) => self.width / fraction,
            Form::Inserting => self.width / 2,
            Form::Broadcasting | Form::Lane => self.size,
            _ => self.width,
        })
    }

    pub fn output_bytes(self) -> usize {
        usize::from(match self.form {
            Form::Narrowing | Form::Extracting => self.width / 2,
            Form::Lane => self.size,
            _ => self.width,
        })
    }

    pub fn foldable_bytes(self) -> Option<usize> {
        let in_registers = matches!(
            self.form,
            Form::InRegisters | Form::Extracting | Form::Broadcasting | Form::Lane
        );
        (!in_registers).then(|| self.last_bytes())
    }

    /// The opcode that computes the same when two of `count` inputs are exchanged, the lower given first.
    pub fn exchanged(self, first: usize, second: usize, count: usize) -> Option<Self> {
        let other = |position| {
            if position == first {
                second
            } else if position == second {
                first
            } else {
                position
            }
        };
        let with = |row| Self { encoding: self.encoding_of(row), ..self };
        match self.form {
            Form::Commutative => {
                (count >= 2 && first == count - 2 && self.has_two_operands(count)).then_some(self)
            }
            Form::Logic(table) => {
                let operands = std::array::from_fn(|position| OPERAND_TABLES[other(position)]);
                Some(Self { form: Form::Logic(compose(table, operands)), ..self })
            }
            Form::Fused => FUSED.iter().find_map(|forms| {
                forms.iter().position(|&row| self.is(row)).map(|addend| with(forms[other(addend)]))
            }),
            Form::Permute
                if (first, second) == (0, 1 + usize::from(self.masking != Masking::None)) =>
            {
                let forms = PERMUTES[self.size.ilog2() as usize];
                Some(with(forms[usize::from(self.is(forms[0]))]))
            }
            _ => None,
        }
    }

    /// Whether neither operand has been replaced by memory.
    fn has_two_operands(self, count: usize) -> bool {
        count
            == 2 + usize::from(self.masking != Masking::None)
                + usize::from(self.masking == Masking::Merge)
    }
}

impl Code {
    pub(super) fn is_wide(&self) -> bool {
        self.width == 64
    }

    pub(super) fn instruction(
        &self,
        row: Row,
        masking: Masking,
        inputs: &[Register],
        immediate: Option<u8>,
    ) -> Instruction {
        let encoding = if self.is_wide() { row.avx512 } else { row.avx2 };
        let (width, has_immediate) = (self.width as u8, immediate.is_some());
        let native =
            Native { encoding, form: row.form, masking, size: row.size, width, has_immediate };
        Instruction::new(Opcode::Native(native), inputs)
            .with_immediate(immediate.unwrap_or(0).into())
    }

    pub(super) fn op(&mut self, row: Row, inputs: &[Register]) -> Register {
        self.masked(row, Masking::None, inputs)
    }

    pub(super) fn op_with(&mut self, row: Row, inputs: &[Register], immediate: u8) -> Register {
        self.emit(Class::Vector, self.instruction(row, Masking::None, inputs, Some(immediate)))
    }

    pub(super) fn masked(&mut self, row: Row, masking: Masking, inputs: &[Register]) -> Register {
        self.emit(Class::Vector, self.instruction(row, masking, inputs, None))
    }

    /// An operation whose output is in a mask register.
    pub(super) fn mask_op(
        &mut self,
        row: Row,
        inputs: &[Register],
        immediate: Option<u8>,
    ) -> Register {
        self.emit(Class::Mask, self.instruction(row, Masking::None, inputs, immediate))
    }
}
