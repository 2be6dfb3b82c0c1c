//! Register allocation, in one pass from the top.
//!
//! When a class has no free register, the value whose next use is furthest away gives up its own.
//! A live value that is in no register is in memory: at its home if it has one, else on the stack.
//! The first path to reach a label decides what the registers hold there, and the others conform.

mod flow;

use super::code::Code;
use super::instruction::{Base, Class, Instruction, Memory, Opcode, Register};
use super::liveness::{Liveness, NEVER, Point};
use arrayvec::ArrayVec;

/// The registers that allocation may use.
pub struct Registers {
    /// For each [`Class`], their numbers, the cheapest first.
    pub classes: [Vec<u8>; 3],
    /// The general registers in which [`Code::ARGUMENTS`] arrive. They come first in their class.
    pub arguments: [u8; 3],
}

/// What a machine register holds.
#[derive(Clone, Copy, PartialEq)]
struct Held {
    value: Register,
    /// Whether memory has the same.
    saved: bool,
}

/// What all machine registers hold, by class and number.
type Contents = [[Option<Held>; 32]; 3];

/// What is known of one virtual register.
#[derive(Clone, Copy)]
struct Tracked {
    /// The machine register that holds it.
    location: Option<u8>,
    /// The machine register that held it last.
    previous: Option<u8>,
    /// The variable that it will be assigned to, whose register it had best take.
    destiny: Option<Register>,
    slot: Option<u32>,
    next_read: u32,
    /// The end of the loop that wants it in a register for its next round.
    wanted_until: u32,
    /// Whether it is live at a label. If not, it needs its slot only until its last read.
    crosses_labels: bool,
}

struct Allocator<'a> {
    code: &'a mut Code,
    liveness: &'a Liveness,
    available: &'a Registers,
    contents: Contents,
    tracked: Vec<Tracked>,
    /// The machine registers that the current instruction reads, a bit for each.
    locked: [u32; 3],
    position: usize,
    free_slots: Vec<u32>,
    flow: flow::Flow,
    output: Vec<Instruction>,
}

/// Replaces virtual registers by the machine's, and moves rare code to the end.
pub fn allocate(code: &mut Code, available: &Registers) {
    let liveness = Liveness::new(code);
    let instructions = std::mem::take(&mut code.instructions);
    let untracked = Tracked {
        location: None,
        previous: None,
        destiny: None,
        slot: None,
        next_read: NEVER,
        wanted_until: 0,
        crosses_labels: false,
    };
    let mut tracked = vec![untracked; code.registers.len()];
    for instruction in &instructions {
        match instruction.opcode {
            Opcode::Move => tracked[instruction.inputs[0].number()].destiny = instruction.output,
            Opcode::Label(label) | Opcode::Loop { top: label, .. } => {
                liveness
                    .at(label)
                    .numbers()
                    .for_each(|number| tracked[number].crosses_labels = true);
            }
            _ => {}
        }
    }
    let mut allocator = Allocator {
        flow: flow::Flow::new(code),
        output: Vec::with_capacity(instructions.len() * 5 / 4),
        code,
        liveness: &liveness,
        available,
        contents: [[None; 32]; 3],
        tracked,
        locked: [0; 3],
        position: 0,
        free_slots: Vec::new(),
    };
    for (argument, number) in Code::ARGUMENTS.into_iter().zip(available.arguments) {
        allocator.hold(number, argument, false);
    }
    for (position, instruction) in instructions.iter().enumerate() {
        (allocator.position, allocator.locked) = (position, [0; 3]);
        if instruction.is_control() {
            allocator.control(instruction, &instructions);
        } else if instruction.output.is_some() && !liveness.points[position].needed {
            for value in allocator.advance(instruction, &liveness.points[position]) {
                allocator.release(value);
            }
        } else {
            let allocated = allocator.operands(instruction);
            if allocated.opcode != Opcode::Move
                || allocated.output != allocated.inputs.first().copied()
            {
                allocator.output.push(allocated);
            }
        }
    }
    allocator.output.append(&mut allocator.flow.out_of_line);
    code.instructions = allocator.output;
}

impl Allocator<'_> {
    fn hold(&mut self, number: u8, value: Register, saved: bool) {
        self.contents[value.class() as usize][usize::from(number)] = Some(Held { value, saved });
        let tracked = &mut self.tracked[value.number()];
        (tracked.location, tracked.previous) = (Some(number), Some(number));
    }

    /// Frees a value's register, if it has one, without saving it.
    fn release(&mut self, value: Register) -> Option<Held> {
        let number = self.tracked[value.number()].location.take()?;
        self.contents[value.class() as usize][usize::from(number)].take()
    }

    fn bytes(&self, class: Class) -> usize {
        if class == Class::Vector { self.code.width } else { 8 }
    }

    /// Where a value is kept while it has no register.
    fn memory(&mut self, value: Register) -> Memory {
        if let Some((base, offset)) = self.code.registers[value.number()].home {
            return Memory::at(base, offset as usize);
        }
        let tracked = &mut self.tracked[value.number()];
        let slot = tracked.slot.get_or_insert_with(|| {
            let reused = if tracked.crosses_labels { None } else { self.free_slots.pop() };
            reused.unwrap_or_else(|| self.code.scratch(1).offset as u32)
        });
        Memory::at(Base::Stack, *slot as usize)
    }

    fn store(&mut self, value: Register, number: u8) -> Instruction {
        let opcode = Opcode::Store(self.bytes(value.class()) as u8);
        Instruction::new(opcode, &[machine(value.class(), number)]).with_memory(self.memory(value))
    }

    fn load(&mut self, value: Register, number: u8) -> Instruction {
        let opcode = Opcode::Load(self.bytes(value.class()) as u8);
        Instruction::new(opcode, &[])
            .with_memory(self.memory(value))
            .with_output(machine(value.class(), number))
    }

    /// Moves a value from its register, if it has one, to memory.
    fn spill(&mut self, value: Register) {
        if let (Some(number), Some(Held { saved: false, .. })) =
            (self.tracked[value.number()].location, self.release(value))
        {
            let store = self.store(value, number);
            self.output.push(store);
        }
    }

    fn free_register(&self, value: Register) -> Option<u8> {
        let class = value.class() as usize;
        let tracked = &self.tracked[value.number()];
        let liked = tracked
            .destiny
            .and_then(|variable| self.tracked[variable.number()].previous)
            .or(tracked.previous);
        let mut candidates = liked.into_iter().chain(self.available.classes[class].iter().copied());
        candidates.find(|&number| {
            self.contents[class][usize::from(number)].is_none()
                && self.locked[class] >> number & 1 == 0
        })
    }

    /// An empty register for a value.
    fn register_for(&mut self, value: Register) -> u8 {
        if let Some(number) = self.free_register(value) {
            return number;
        }
        let class = value.class() as usize;
        let unlocked = self.available.classes[class]
            .iter()
            .filter(|&&number| self.locked[class] >> number & 1 == 0);
        let (number, victim) = unlocked
            .filter_map(|&number| Some((number, self.contents[class][usize::from(number)]?)))
            .max_by_key(|(_, held)| {
                let Tracked { next_read, wanted_until, .. } = self.tracked[held.value.number()];
                let wanted = wanted_until > self.position as u32;
                (if wanted { next_read.min(wanted_until) } else { next_read }, held.saved)
            })
            .expect("no instruction reads every register of a class");
        self.spill(victim.value);
        number
    }

    /// The register that holds a value, which is loaded if need be.
    fn fetch(&mut self, value: Register) -> Register {
        let number = self.tracked[value.number()].location.unwrap_or_else(|| {
            let number = self.register_for(value);
            let load = self.load(value, number);
            self.output.push(load);
            self.hold(number, value, true);
            number
        });
        self.locked[value.class() as usize] |= 1 << number;
        machine(value.class(), number)
    }

    /// Notes when each value that an instruction reads is read next, and gives those that never are.
    fn advance(
        &mut self,
        instruction: &Instruction,
        point: &Point,
    ) -> ArrayVec<Register, { Instruction::MOST_READS }> {
        let (mut slot, mut dying) = (0, ArrayVec::new());
        instruction.for_each_read(|read| {
            let tracked = &mut self.tracked[read.number()];
            tracked.next_read = point.next_reads[slot];
            if let Some(number) = tracked.location {
                self.locked[read.class() as usize] |= 1 << number;
            }
            if point.last_reads >> slot & 1 == 1 {
                dying.push(read);
            }
            slot += 1;
        });
        dying
    }

    /// The instruction on machine registers, after emitting what brings its operands there.
    fn operands(&mut self, original: &Instruction) -> Instruction {
        let point = &self.liveness.points[self.position];
        let dying = self.advance(original, point);
        let mut instruction = original.clone();
        let destructive = instruction.is_destructive();
        if destructive && !dying.contains(&instruction.inputs[0]) {
            let expendable =
                (1..original.inputs.len()).filter(|&input| dying.contains(&original.inputs[input]));
            expendable.into_iter().any(|input| instruction.exchange(0, input));
        }
        instruction.fold_input(|input, _| {
            self.tracked[input.number()].location.is_none().then(|| self.memory(input))
        });

        // The input that is overwritten, or moved, need not be in a register first.
        let first = (destructive || instruction.opcode == Opcode::Move)
            .then(|| instruction.inputs.remove(0));
        instruction.map_reads(|read| self.fetch(read));
        let copy = first
            .zip(original.output)
            .map(|(first, output)| self.copy(first, output, dying.contains(&first)));
        for &value in &dying {
            self.release(value);
        }
        if let Some(output) = original.output {
            self.locked = [0; 3];
            let number = copy.unwrap_or_else(|| self.register_for(output));
            self.tracked[output.number()].next_read = point.first_read;
            self.hold(number, output, false);
            instruction.output = Some(machine(output.class(), number));
            if copy.is_some() {
                instruction.inputs.insert(0, machine(output.class(), number));
            }
        }
        // Only now, since the instruction may read a slot after a spill that makes room for its output.
        for value in dying {
            let tracked = &mut self.tracked[value.number()];
            self.free_slots.extend(tracked.slot.take_if(|_| !tracked.crosses_labels));
        }
        instruction
    }

    /// A register with the same contents as `value`, which `output` may overwrite.
    fn copy(&mut self, value: Register, output: Register, dying: bool) -> u8 {
        let location = self.tracked[value.number()].location;
        if let (Some(number), true) = (location, dying) {
            return number;
        }
        let number = self.register_for(output);
        let copy = match location {
            Some(source) => moving(value.class(), number, source),
            None => self.load(value, number),
        };
        self.output.push(copy);
        number
    }
}

fn machine(class: Class, number: u8) -> Register {
    Register::new(class, usize::from(number))
}

fn moving(class: Class, target: u8, source: u8) -> Instruction {
    Instruction::new(Opcode::Move, &[machine(class, source)]).with_output(machine(class, target))
}
