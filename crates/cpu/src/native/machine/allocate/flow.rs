//! What the allocator does where control flow forks, joins and loops.

use super::{Allocator, Contents, Held, moving};
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Class, Instruction, Label, Opcode, Register};
use crate::native::machine::liveness::Set;
use std::cmp::Reverse;

pub struct Flow {
    /// What the registers hold at each label that has been reached.
    expected: Vec<Option<Box<Contents>>>,
    /// Whether control can fall into the current instruction.
    reachable: bool,
    /// For each rare section that is open: where it ends, and where it starts in the output.
    rare: Vec<(Label, usize)>,
    pub out_of_line: Vec<Instruction>,
    /// For each virtual register, what the loop being planned gains by holding it. Otherwise 0.
    worth: Vec<u32>,
}

/// The worth of a register that the loop sets.
const SET_IN_LOOP: u32 = u32::MAX;

impl Flow {
    pub fn new(code: &Code) -> Self {
        Self {
            expected: vec![None; code.labels as usize],
            reachable: true,
            rare: Vec::new(),
            out_of_line: Vec::new(),
            worth: vec![0; code.registers.len()],
        }
    }
}

impl Allocator<'_> {
    pub(super) fn control(&mut self, instruction: &Instruction, all: &[Instruction]) {
        let mut allocated = self.operands_of_branch(instruction);
        match instruction.opcode {
            Opcode::Label(label) => self.arrive(label),
            Opcode::Loop { top, hot } => {
                self.plan_loop(top, hot, all);
                self.conform(top);
                self.output.push(allocated);
            }
            Opcode::Jump(label) => self.jump(label),
            Opcode::Branch(condition, label) => {
                let branch = self.output.len();
                self.output.push(allocated);
                self.conform(label);
                // What conforms to the label must not run on the other path.
                if self.output.len() > branch + 1 {
                    let past = self.code.label();
                    self.output[branch].opcode = Opcode::Branch(condition.negated(), past);
                    self.output.extend(
                        [Opcode::Jump(label), Opcode::Label(past)]
                            .map(|op| Instruction::new(op, &[])),
                    );
                }
            }
            Opcode::Rare(condition, end) => {
                let start = self.code.label();
                allocated.opcode = Opcode::Branch(condition, start);
                self.output.push(allocated);
                self.conform(end);
                self.flow.rare.push((end, self.output.len()));
                self.output.push(Instruction::new(Opcode::Label(start), &[]));
            }
            _ => {
                self.output.push(allocated);
                self.flow.reachable = false;
            }
        }
        self.keep_only(self.liveness.after(self.position));
    }

    fn operands_of_branch(&mut self, instruction: &Instruction) -> Instruction {
        self.advance(instruction, &self.liveness.points[self.position]);
        let mut allocated = instruction.clone();
        allocated.map_reads(|read| self.fetch(read));
        allocated
    }

    fn keep_only(&mut self, live: Set) {
        for slot in self.contents.as_flattened_mut() {
            if let Some(held) = slot.take_if(|held| !live.contains(held.value)) {
                self.tracked[held.value.number()].location = None;
            }
        }
    }

    fn jump(&mut self, label: Label) {
        self.conform(label);
        self.output.push(Instruction::new(Opcode::Jump(label), &[]));
        self.flow.reachable = false;
    }

    fn arrive(&mut self, label: Label) {
        let rare = self.flow.rare.pop_if(|(end, _)| *end == label);
        match (self.flow.reachable, rare) {
            (true, Some(_)) => self.jump(label),
            (true, None) => self.conform(label),
            (false, _) => {}
        }
        if let Some((_, start)) = rare {
            self.flow.out_of_line.extend(self.output.drain(start..));
        }
        self.contents
            .iter()
            .flatten()
            .flatten()
            .for_each(|held| self.tracked[held.value.number()].location = None);
        self.contents = **self.flow.expected[label.0 as usize]
            .as_ref()
            .expect("every label is reached from above");
        for class in &self.contents {
            for (number, held) in class.iter().enumerate() {
                held.inspect(|held| {
                    self.tracked[held.value.number()].location = Some(number as u8)
                });
            }
        }
        self.flow.reachable = true;
        self.output.push(Instruction::new(Opcode::Label(label), &[]));
    }

    /// Emits what makes the registers as a label expects them, without recording any change.
    fn conform(&mut self, label: Label) {
        let live = self.liveness.at(label);
        let mut current = self.contents;
        current
            .as_flattened_mut()
            .iter_mut()
            .for_each(|slot| *slot = slot.filter(|held| live.contains(held.value)));
        let expected =
            **self.flow.expected[label.0 as usize].get_or_insert_with(|| Box::new(current));
        for class in Class::ALL {
            let (current, expected) = (&current[class as usize], &expected[class as usize]);
            if current != expected {
                self.rearrange(class, current, expected);
            }
        }
    }

    fn rearrange(
        &mut self,
        class: Class,
        current: &[Option<Held>; 32],
        expected: &[Option<Held>; 32],
    ) {
        let held = |registers: &[Option<Held>; 32]| -> Vec<(u8, Held)> {
            (0..).zip(registers).filter_map(|(number, held)| Some((number, (*held)?))).collect()
        };
        let (current, expected) = (held(current), held(expected));
        for &(number, Held { value, saved }) in &current {
            if !saved && !expected.iter().any(|(_, wanted)| wanted.value == value && !wanted.saved)
            {
                let store = self.store(value, number);
                self.output.push(store);
            }
        }
        let (mut moves, mut loads) = (Vec::new(), Vec::new());
        for &(target, Held { value, .. }) in &expected {
            match current.iter().find(|(_, held)| held.value == value) {
                Some(&(source, _)) if source == target => {}
                Some(&(source, held)) => moves.push((target, source, held)),
                None => loads.push((target, value)),
            }
        }
        while !moves.is_empty() {
            let ready = moves
                .iter()
                .position(|(target, ..)| moves.iter().all(|(_, source, _)| source != target));
            let (target, source, held) = moves.swap_remove(ready.unwrap_or(0));
            if ready.is_some() {
                self.output.push(moving(class, target, source));
                continue;
            }
            // Only cycles remain: one member waits in a spare register, or else in memory.
            let is_spare = |number: &&u8| expected.iter().all(|(wanted, _)| wanted != *number);
            if let Some(&spare) = self.available.classes[class as usize].iter().find(is_spare) {
                self.output.push(moving(class, spare, source));
                moves.push((target, spare, held));
                continue;
            }
            if !held.saved {
                let store = self.store(held.value, source);
                self.output.push(store);
            }
            loads.push((target, held.value));
        }
        for (target, value) in loads {
            let load = self.load(value, target);
            self.output.push(load);
        }
    }

    /// Notes in `worth` how much a loop's body reads each register. Gives the body's peak pressure.
    fn survey(&mut self, body: std::ops::RangeInclusive<usize>, all: &[Instruction]) -> [u32; 3] {
        let (mut peak, mut inner_ends) = ([0; 3], Vec::new());
        for position in body {
            let (instruction, point) = (&all[position], &self.liveness.points[position]);
            let worth = &mut self.flow.worth;
            instruction.output.inspect(|output| worth[output.number()] = SET_IN_LOOP);
            if !point.rare {
                peak = std::array::from_fn(|class| point.pressure[class].max(peak[class]));
                let weight = 1 << (3 * inner_ends.len().min(4));
                let weight =
                    if instruction.foldable_bytes().is_some() { weight } else { 2 * weight };
                instruction.for_each_read(|read| {
                    worth[read.number()] = worth[read.number()].saturating_add(weight)
                });
            }
            if let Opcode::Loop { top, .. } = instruction.opcode {
                inner_ends.push(self.liveness.spans[top.0 as usize].1);
            }
            inner_ends.pop_if(|end| *end == position);
        }
        peak
    }

    /// Gives the registers that a loop's own values leave over to the invariants that it reads most.
    fn plan_loop(&mut self, top: Label, hot: bool, all: &[Instruction]) {
        let end = self.liveness.spans[top.0 as usize].1;
        let peak = self.survey(self.position + 1..=end, all);
        let live = self.liveness.at(top).numbers().map(|number| {
            let value = Register::new(self.code.registers[number].class, number);
            (self.flow.worth[number], self.tracked[number].location.is_some(), value)
        });
        let mut live: Vec<_> = live.collect();
        live.sort_by_key(|&(worth, resident, _)| Reverse((worth, resident)));
        self.flow.worth.fill(0);

        for class in Class::ALL {
            let of_class = || live.iter().copied().filter(|(.., value)| value.class() == class);
            let variables = of_class().filter(|&(worth, ..)| worth == SET_IN_LOOP).count();
            let invariants = of_class().count() - variables;
            let wanted = of_class().filter(|&(worth, ..)| worth > 0).count();
            let temporaries =
                (peak[class as usize] as usize).saturating_sub(invariants + variables);
            let total = self.available.classes[class as usize].len();
            // One register serves a destructive instruction, and another any invariant left in memory.
            let mut room = total.saturating_sub(temporaries + 1);
            if wanted > room {
                room = room.saturating_sub(1).max(variables.min(total / 2));
            }
            let candidates =
                || of_class().filter(|&(worth, resident, _)| resident || hot && worth > 0);
            candidates().skip(room).for_each(|(.., value)| self.spill(value));
            for (worth, _, value) in candidates().take(room) {
                let number = self.fetch(value).number();
                let tracked = &mut self.tracked[value.number()];
                if worth > 0 {
                    tracked.wanted_until = tracked.wanted_until.max(end as u32);
                    tracked.next_read = tracked.next_read.min(end as u32);
                }
                if worth == SET_IN_LOOP {
                    self.contents[class as usize][number] = Some(Held { value, saved: false });
                }
            }
        }
    }
}
