//! Pairs of instructions that one can replace.

use super::native::{Form, Masking, Native, OPERAND_TABLES, Row, compose};
use super::select::masked_move;
use super::table::*;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Instruction, Opcode};
use arrayvec::ArrayVec;

impl Code {
    pub(super) fn fuse_pair(
        &self,
        user: &Instruction,
        input: usize,
        definition: &Instruction,
    ) -> Option<Instruction> {
        let output = user.output.filter(|_| user.memory.is_none())?;
        let masked = || {
            self.fuse_logic(user, input, definition)
                .or_else(|| Self::fuse_select(user, input, definition))
        };
        let fused =
            self.fuse_rounding(user, definition).or_else(|| self.is_wide().then(masked)?)?;
        Some(fused.with_output(output))
    }

    /// One conversion that rounds to nearest, for a rounding and a conversion that truncates.
    fn fuse_rounding(&self, user: &Instruction, definition: &Instruction) -> Option<Instruction> {
        let (Opcode::Native(conversion), Opcode::Native(rounding)) =
            (user.opcode, definition.opcode)
        else {
            return None;
        };
        let plain = [conversion.masking, rounding.masking] == [Masking::None; 2];
        (plain && conversion.is(CVTTPS2DQ) && rounding.is(ROUNDPS) && definition.immediate % 4 == 0)
            .then(|| self.instruction(CVTPS2DQ, Masking::None, &definition.inputs, None))
    }

    /// One AVX-512 instruction for a logical operation on the result of another.
    fn fuse_logic(
        &self,
        user: &Instruction,
        input: usize,
        definition: &Instruction,
    ) -> Option<Instruction> {
        let table_of = |instruction: &Instruction| {
            let (Opcode::Native(native), [a, b, _]) = (instruction.opcode, OPERAND_TABLES) else {
                return None;
            };
            let rows = [(PAND, a & b), (POR, a | b), (PXOR, a ^ b), (PANDN, !a & b)];
            rows.iter().find(|(row, _)| native.is(*row)).map(|&(_, table)| table)
        };
        let [a, b, c] = OPERAND_TABLES;
        let inner = compose(table_of(definition)?, [a, b, 0]);
        let table =
            compose(table_of(user)?, if input == 0 { [inner, c, 0] } else { [c, inner, 0] });
        let inputs = [definition.inputs[0], definition.inputs[1], user.inputs[1 - input]];
        Some(self.instruction(
            Row { form: Form::Logic(table), ..PTERNLOGD },
            Masking::None,
            &inputs,
            None,
        ))
    }

    /// One masked AVX-512 instruction for a select between its result and something else.
    fn fuse_select(
        user: &Instruction,
        input: usize,
        definition: &Instruction,
    ) -> Option<Instruction> {
        let (Opcode::Native(select), Opcode::Native(native)) = (user.opcode, definition.opcode)
        else {
            return None;
        };
        let maskable = native.masking == Masking::None
            && !native.is_destructive()
            && native.form != Form::Lane;
        let (masking, kept) = match (select.masking, input) {
            (Masking::Select, 2) => (Masking::Merge, Some(user.inputs[1])),
            (Masking::Zero, 1) if select.is(masked_move(select.size.into())) => {
                (Masking::Zero, None)
            }
            _ => return None,
        };
        (maskable && native.size == select.size).then(|| {
            let inputs: ArrayVec<_, 4> =
                kept.into_iter().chain([user.inputs[0]]).chain(definition.inputs.clone()).collect();
            Instruction {
                opcode: Opcode::Native(Native { masking, ..native }),
                inputs,
                ..definition.clone()
            }
        })
    }
}
