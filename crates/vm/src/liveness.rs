//! Which registers are live at each instruction. The compiler asks so as to pack a frame, and the
//! linker so that the collector knows what a frame holds.

use crate::{
    bytecode::{Instruction, Opcode},
    register_set::RegisterSet,
};

/// Fills in [`Instruction::live`].
pub(crate) fn find_live(code: &mut [Instruction]) {
    let mut unsettled = true;
    while std::mem::take(&mut unsettled) {
        let mut is_loop_start = vec![false; code.len()];
        for position in (0..code.len()).rev() {
            let Instruction { opcode, targets, results, operands, .. } = &code[position];
            let mut live = RegisterSet::EMPTY;
            if opcode.goes_on() {
                live = code[position + 1].live.without(results);
            }
            for &target in targets {
                live = live.union(&code[target as usize].live);
                is_loop_start[target as usize] |= (target as usize) <= position;
            }
            if *opcode == Opcode::Jump {
                live = live.without(results);
            }
            // The sets only grow. Each is replaced even so, to go on sharing with its neighbours.
            live = live.with(operands);
            unsettled |= is_loop_start[position] && live.len() != code[position].live.len();
            code[position].live = live;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytecode::Payload;

    /// Each value is written, each is then tested with all the later ones still needed, and each
    /// test has a rare path that comes back.
    #[test]
    fn many_values_in_use_take_little_memory() {
        const VALUES: u32 = 20_000;
        let instruction =
            |opcode, results: &[u32], operands: &[u32], targets: &[u32]| Instruction {
                results: results.into(),
                operands: operands.into(),
                targets: targets.into(),
                ..Instruction::new(opcode, Payload::None)
            };
        let (tests, rare) = (VALUES, 2 * VALUES + 1);
        let mut code = Vec::new();
        code.extend((0..VALUES).map(|n| instruction(Opcode::Constant, &[n], &[], &[])));
        code.extend((0..VALUES).map(|n| instruction(Opcode::IfReady, &[], &[n], &[rare + n])));
        code.push(instruction(Opcode::Stuck, &[], &[], &[]));
        code.extend((0..VALUES).map(|n| instruction(Opcode::Jump, &[], &[], &[tests + n + 1])));
        find_live(&mut code);

        let live = |position: u32| code[position as usize].live.len();
        assert_eq!([live(0), live(tests), live(rare)], [0, VALUES, VALUES - 1]);
        let mut nodes = Default::default();
        code.iter().for_each(|instruction| instruction.live.note_nodes(&mut nodes));
        assert!(nodes.len() < 10 * code.len(), "{} nodes", nodes.len());
    }
}
