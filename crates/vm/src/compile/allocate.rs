//! Finds what is live at each instruction, and packs a routine's registers into a small frame.

use super::builder::Builder;
use crate::{
    ErrorKind,
    bytecode::{Instruction, MOST_REGISTERS, Opcode, Payload, Register, Registers},
    error::Result,
};

/// Appends a finished routine to a unit's instructions.
pub(super) fn allocate(mut routine: Builder, unit: &mut Vec<Instruction>) -> Result<()> {
    let mut code = std::mem::take(&mut routine.instructions);
    code.append(&mut routine.cold);
    resolve_labels(&mut code, routine.labels);
    find_live(&mut code);
    let places = assign(&code, &routine)?;
    for instruction in &mut code {
        let Instruction { results, operands, live, .. } = instruction;
        for register in results.iter_mut().chain(operands).chain(live.iter_mut()) {
            *register = places[*register as usize];
        }
        live.sort_unstable();
    }
    for position in 0..code.len() {
        if code[position].opcode == Opcode::Jump {
            write_moves(&mut code, position);
        }
    }
    append(code, unit);
    Ok(())
}

fn resolve_labels(code: &mut [Instruction], labels: u32) {
    let mut positions = vec![0; labels as usize];
    for (position, instruction) in code.iter().enumerate() {
        if let (Opcode::Label, &Payload::Index(label)) = (instruction.opcode, &instruction.payload)
        {
            positions[label as usize] = position as u32;
        }
    }
    for target in code.iter_mut().flat_map(|instruction| &mut instruction.targets) {
        *target = positions[*target as usize];
    }
}

fn find_live(code: &mut [Instruction]) {
    let mut live = Vec::new();
    let mut unsettled = true;
    while std::mem::take(&mut unsettled) {
        let mut looped = vec![false; code.len()];
        for position in (0..code.len()).rev() {
            let instruction = &code[position];
            live.clear();
            if instruction.opcode.goes_on() {
                let after = code[position + 1].live.iter();
                live.extend(after.filter(|register| !instruction.results.contains(register)));
            }
            for &target in &instruction.targets {
                live.extend_from_slice(&code[target as usize].live);
                looped[target as usize] |= (target as usize) < position;
            }
            live.extend_from_slice(&instruction.operands);
            live.sort();
            live.dedup();
            if live.len() != instruction.live.len() {
                code[position].live = live[..].into();
                unsettled |= looped[position];
            }
        }
    }
}

/// The place in the frame that would save a register a move.
#[derive(Clone, Copy)]
enum Wish {
    At(Register),
    With(Register),
}

fn wishes(code: &[Instruction], registers: usize) -> Vec<Option<Wish>> {
    let mut wishes = vec![None; registers];
    for (position, jump) in code.iter().enumerate().filter(|(_, i)| i.opcode == Opcode::Jump) {
        for (index, &argument) in jump.operands.iter().enumerate() {
            let (register, wish) = match jump.targets.first().map(|&target| target as usize) {
                None => (argument, Wish::At(index as Register)),
                Some(label) if label < position => {
                    (argument, Wish::With(code[label].results[index]))
                }
                Some(label) => (code[label].results[index], Wish::With(argument)),
            };
            wishes[register as usize] = Some(wish);
        }
    }
    wishes
}

/// Gives each result the lowest place that nothing live holds. Since writes come before reads in
/// the order of the code, whatever is live by then has its place.
fn assign(code: &[Instruction], routine: &Builder) -> Result<Vec<Register>> {
    const UNPLACED: Register = Register::MAX;
    let wishes = wishes(code, routine.registers());
    let mut places = vec![UNPLACED; routine.registers()];
    for (place, &parameter) in routine.parameters.iter().enumerate() {
        places[parameter as usize] = place as Register;
    }
    let mut widest = routine.parameters.len();
    let mut taken_at = vec![usize::MAX; routine.registers() + crate::bytecode::MOST_ARGUMENTS];
    for (position, instruction) in code.iter().enumerate() {
        widest = widest.max(instruction.operands.len());
        if instruction.results.is_empty() {
            continue;
        }
        for &register in &code[position + 1].live {
            if let Some(taken) = taken_at.get_mut(places[register as usize] as usize) {
                *taken = position;
            }
        }
        let mut lowest = 0;
        for &result in &instruction.results {
            if places[result as usize] != UNPLACED {
                continue;
            }
            while taken_at[lowest] == position {
                lowest += 1;
            }
            let wished = wishes[result as usize].map(|wish| match wish {
                Wish::At(place) => place as usize,
                Wish::With(other) => places[other as usize] as usize,
            });
            let is_free = |&place: &usize| taken_at.get(place).is_some_and(|&at| at != position);
            let place = wished.filter(is_free).unwrap_or(lowest);
            taken_at[place] = position;
            places[result as usize] = place as Register;
            widest = widest.max(place + 1);
        }
    }
    if widest > MOST_REGISTERS {
        return Err(ErrorKind::TooWide { limit: MOST_REGISTERS }.into());
    }
    Ok(places)
}

/// Pairs a jump's arguments with the parameters that they fill, but for those already in place.
fn write_moves(code: &mut [Instruction], position: usize) {
    let parameters: Registers = match code[position].targets.first() {
        Some(&label) => code[label as usize].results.clone(),
        None => (0..code[position].operands.len() as Register).collect(),
    };
    let jump = &mut code[position];
    let moves = parameters.into_iter().zip(std::mem::take(&mut jump.operands));
    (jump.results, jump.operands) = moves.filter(|(to, from)| to != from).unzip();
}

/// Leaves out the labels, and the jumps that do nothing.
fn append(code: Vec<Instruction>, unit: &mut Vec<Instruction>) {
    let mut positions = Vec::with_capacity(code.len());
    let start = unit.len();
    for (position, instruction) in code.into_iter().enumerate() {
        positions.push(unit.len() as u32);
        let is_idle = instruction.opcode == Opcode::Jump
            && instruction.operands.is_empty()
            && instruction.targets[..] == [position as u32 + 1];
        if instruction.opcode != Opcode::Label && !is_idle {
            unit.push(instruction);
        }
    }
    for target in unit[start..].iter_mut().flat_map(|instruction| &mut instruction.targets) {
        *target = positions[*target as usize];
    }
}
