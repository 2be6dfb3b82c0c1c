//! One function or thunk under construction, with as many registers as it likes.

use crate::bytecode::{Instruction, Opcode, Payload, Register, Registers};
use rustc_hash::FxHashMap;

/// A target, until positions are known.
pub(super) type Label = u32;

/// Each register is written by one instruction, which comes before those that read it.
#[derive(Default)]
pub(super) struct Builder {
    pub instructions: Vec<Instruction>,
    /// Rare paths, which go after the rest.
    pub cold: Vec<Instruction>,
    /// The registers that the routine starts with, in order.
    pub parameters: Vec<Register>,
    /// The registers of the enclosing routine that fill the last of the parameters.
    pub captured: Registers,
    pub labels: u32,
    captures: FxHashMap<Register, Register>,
    /// Whether each register holds a value on the path being written.
    evaluated: Vec<bool>,
    /// The registers that were evaluated in place on that path.
    trail: Vec<Register>,
}

impl Builder {
    pub fn register(&mut self, evaluated: bool) -> Register {
        self.evaluated.push(evaluated);
        self.evaluated.len() as Register - 1
    }

    pub fn registers(&self) -> usize {
        self.evaluated.len()
    }

    pub fn parameter(&mut self, evaluated: bool) -> Register {
        let register = self.register(evaluated);
        self.parameters.push(register);
        register
    }

    /// The copy here of a register of the enclosing routine.
    pub fn capture(&mut self, outer: Register, evaluated: bool) -> Register {
        if let Some(&inner) = self.captures.get(&outer) {
            return inner;
        }
        let inner = self.parameter(evaluated);
        self.captures.insert(outer, inner);
        self.captured.push(outer);
        inner
    }

    pub fn is_evaluated(&self, register: Register) -> bool {
        self.evaluated[register as usize]
    }

    pub fn note_evaluated(&mut self, register: Register) {
        if !std::mem::replace(&mut self.evaluated[register as usize], true) {
            self.trail.push(register);
        }
    }

    /// A point to come back to when one path is written, and another starts from there.
    pub fn fork(&self) -> usize {
        self.trail.len()
    }

    pub fn back_to(&mut self, fork: usize) {
        for register in self.trail.drain(fork..) {
            self.evaluated[register as usize] = false;
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    pub fn place(&mut self, label: Label, parameters: &[Register]) {
        let mut mark = Instruction::new(Opcode::Label, Payload::Index(label));
        mark.results = parameters.into();
        self.instructions.push(mark);
    }

    /// Adds an instruction that evaluates its first `strict` operands itself, and so takes the
    /// place of the evaluations just before it.
    pub fn push(&mut self, instruction: Instruction, strict: usize) {
        for &operand in instruction.operands[..strict].iter().rev() {
            let evaluates = |last: &mut Instruction| {
                last.opcode == Opcode::Evaluate && last.operands[0] == operand
            };
            self.instructions.pop_if(evaluates);
            self.note_evaluated(operand);
        }
        self.instructions.push(instruction);
    }

    /// Moves the instructions from a position on out of the usual path.
    pub fn chill(&mut self, from: usize) {
        self.cold.extend(self.instructions.drain(from..));
    }
}
