//! Ordering and tidying straight-line code before registers are allocated.
//!
//! Lowering emits each operation for all the registers of a step before the next operation. That
//! hides latency best, and needs most registers. So the lanes of a step are divided into groups, and
//! all that one group needs is done before the next group starts. Or the next starts half way
//! through, so that while one waits for a division, say, the other multiplies.

use super::code::Code;
use super::instruction::{Instruction, Opcode};
use crate::native::isa::Selection;

/// Removes what is unused, orders the rest, and merges instructions into their only users.
pub fn schedule(code: &mut Code) {
    let mut uses = vec![0u32; code.registers.len()];
    code.instructions
        .iter()
        .for_each(|instruction| instruction.for_each_read(|read| uses[read.number()] += 1));
    for instruction in code.instructions.iter().rev() {
        if is_dead(instruction, &uses) {
            instruction.for_each_read(|read| uses[read.number()] -= 1);
        }
    }
    let mut instructions = std::mem::take(&mut code.instructions);
    instructions.retain(|instruction| !is_dead(instruction, &uses));

    let mut times = vec![0; uses.len()];
    let mut positions = vec![usize::MAX; uses.len()];
    let is_barrier = |instruction: &Instruction| {
        instruction.is_control()
            || instruction.output.is_some_and(|output| code.registers[output.number()].variable)
    };
    for run in instructions.split_mut(is_barrier) {
        order(run, &mut times, code.staggered);
        merge(code, run, &mut uses, &mut positions);
    }
    instructions.retain(|instruction| !is_dead(instruction, &uses));
    code.instructions = instructions;
}

fn is_dead(instruction: &Instruction, uses: &[u32]) -> bool {
    instruction.output.is_some_and(|output| uses[output.number()] == 0)
}

/// Sorts by a time that grows with each instruction's group and with its rank in the group, and is
/// never before its operands' times. `times` is all 0.
fn order(run: &mut [Instruction], times: &mut [u32], staggered: bool) {
    let groups = run.iter().map(|instruction| instruction.group as usize + 1).max().unwrap_or(0);
    if groups <= 1 {
        return;
    }
    let delay = if staggered { run.len() / groups / 2 } else { run.len() } as u32;
    let (mut ranks, mut last_loads, mut last_store) = (vec![0; groups], vec![0; groups], 0);
    for instruction in run.iter_mut() {
        let group = instruction.group as usize;
        ranks[group] += 1;
        let mut time = group as u32 * delay + ranks[group];
        instruction.for_each_read(|read| time = time.max(times[read.number()]));
        if instruction.output.is_none() {
            // In place, a store overwrites what its own group and those before it load.
            time = last_loads[..=group].iter().fold(time, |time, &load| time.max(load));
            last_store = last_store.max(time);
        } else if instruction.memory.is_some() && instruction.opcode != Opcode::Address {
            time = time.max(last_store);
            last_loads[group] = last_loads[group].max(time);
        }
        instruction.output.inspect(|output| times[output.number()] = time);
        instruction.group = time;
    }
    run.sort_by_key(|instruction| instruction.group);
    run.iter()
        .filter_map(|instruction| instruction.output)
        .for_each(|output| times[output.number()] = 0);
}

/// Makes memory operands of loads, and lets the instruction set fuse other pairs.
fn merge(code: &Code, run: &mut [Instruction], uses: &mut [u32], positions: &mut [usize]) {
    let mut after_stores = 0;
    for position in 0..run.len() {
        let (earlier, [user, ..]) = run.split_at_mut(position) else {
            unreachable!("the position is in the run")
        };
        for operand in 0..user.inputs.len() {
            let input = user.inputs[operand].number();
            if let (1, Some(definition)) = (uses[input], earlier.get(positions[input]))
                && definition.memory.is_none()
                && let Some(fused) = code.fuse(user, operand, definition)
            {
                (*user, uses[input]) = (fused, 0);
                break;
            }
        }
        let folded = user.fold_input(|input, bytes| {
            let source = positions[input.number()];
            let load = earlier
                .get(source)
                .filter(|_| source >= after_stores && uses[input.number()] == 1)?;
            load.memory.filter(
                |_| matches!(load.opcode, Opcode::Load(loaded) if usize::from(loaded) >= bytes),
            )
        });
        if let Some(input) = folded {
            uses[input.number()] = 0;
        }
        match user.output {
            Some(output) => positions[output.number()] = position,
            None => after_stores = position + 1,
        }
    }
    run.iter()
        .filter_map(|instruction| instruction.output)
        .for_each(|output| positions[output.number()] = usize::MAX);
}
