//! Packs a routine's registers into a small frame.

use super::builder::Builder;
use crate::{
    ErrorKind,
    bytecode::{Instruction, MOST_REGISTERS, Opcode, Payload, Register},
    error::Result,
    liveness::find_live,
    register_set::RegisterSet,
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
        for register in results.iter_mut().chain(operands) {
            *register = places[*register as usize];
        }
        *live = RegisterSet::EMPTY;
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

const UNPLACED: Register = Register::MAX;

/// Gives each result the lowest place that nothing live holds. Since writes come before reads in
/// the order of the code, whatever is live by then has its place.
fn assign(code: &[Instruction], routine: &Builder) -> Result<Vec<Register>> {
    let wishes = wishes(code, routine.registers());
    let mut places = vec![UNPLACED; routine.registers()];
    for (place, &parameter) in routine.parameters.iter().enumerate() {
        places[parameter as usize] = place as Register;
    }
    let mut widest = routine.parameters.len();
    let mut arriving: Vec<Option<Held>> = vec![None; code.len()];
    for (position, instruction) in code.iter().enumerate() {
        widest = widest.max(instruction.operands.len());
        let held = arriving[position].take().unwrap_or_default().only(&instruction.live, &places);
        for &target in instruction.targets.iter().filter(|&&target| target as usize > position) {
            arriving[target as usize].get_or_insert_with(|| held.clone());
        }
        if !instruction.opcode.goes_on() {
            continue;
        }
        let mut held = held.only(&code[position + 1].live.without(&instruction.results), &places);
        for &result in &instruction.results {
            if places[result as usize] == UNPLACED {
                let wished = wishes[result as usize].map(|wish| match wish {
                    Wish::At(place) => place,
                    Wish::With(other) => places[other as usize],
                });
                let is_free = |&place: &Register| place != UNPLACED && !held.places.contains(place);
                let place = wished.filter(is_free).unwrap_or_else(|| held.places.lowest_absent());
                places[result as usize] = place;
                widest = widest.max(place as usize + 1);
            }
            held.add(result, &places);
        }
        arriving[position + 1] = Some(held);
    }
    if widest > MOST_REGISTERS {
        return Err(ErrorKind::TooWide { limit: MOST_REGISTERS }.into());
    }
    Ok(places)
}

/// Some registers that are in the frame together, and their places.
#[derive(Clone, Default)]
struct Held {
    registers: RegisterSet,
    places: RegisterSet,
}

impl Held {
    fn add(&mut self, register: Register, places: &[Register]) {
        self.registers = self.registers.with(&[register]);
        self.places = self.places.with(&[places[register as usize]]);
    }

    /// The same for other registers, in time that grows with how many come and go, or stay.
    fn only(mut self, registers: &RegisterSet, places: &[Register]) -> Held {
        if registers.len() < self.registers.len() / 2 {
            self = Held::default();
        }
        let mut taken = self.places;
        let place = |register| [places[register as usize]];
        self.registers.difference(registers).for_each(|gone| taken = taken.without(&place(gone)));
        registers.difference(&self.registers).for_each(|new| taken = taken.with(&place(new)));
        Held { registers: registers.clone(), places: taken }
    }
}

/// Gives a jump, as its results, the parameters that its arguments fill.
fn write_moves(code: &mut [Instruction], position: usize) {
    code[position].results = match code[position].targets.first() {
        Some(&label) => code[label as usize].results.clone(),
        None => (0..code[position].operands.len() as Register).collect(),
    };
}

/// Leaves out the labels, and the jumps that do nothing.
fn append(code: Vec<Instruction>, unit: &mut Vec<Instruction>) {
    let mut positions = Vec::with_capacity(code.len());
    let start = unit.len();
    for (position, instruction) in code.into_iter().enumerate() {
        positions.push(unit.len() as u32);
        let is_idle = instruction.opcode == Opcode::Jump
            && instruction.operands == instruction.results
            && instruction.targets[..] == [position as u32 + 1];
        if instruction.opcode != Opcode::Label && !is_idle {
            unit.push(instruction);
        }
    }
    for target in unit[start..].iter_mut().flat_map(|instruction| &mut instruction.targets) {
        *target = positions[*target as usize];
    }
}
