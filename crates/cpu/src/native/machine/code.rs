//! A routine under construction: instructions on virtual registers, with its constants and stack.

use super::instruction::{
    Arithmetic, Base, Class, Condition, Instruction, Label, Memory, Opcode, Register,
};
use crate::native::isa::Selection;
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

/// The bytes of the widest vector of any instruction set.
pub const WIDEST: usize = 64;

/// What is known of a virtual register.
#[derive(Clone, Copy, Debug)]
pub struct Virtual {
    pub class: Class,
    /// Where its value always is, if no instruction defines it.
    pub home: Option<(Base, u32)>,
    /// Whether more than one instruction sets it.
    pub variable: bool,
}

/// The second operand of arithmetic or of a comparison on general registers.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    Constant(i64),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<usize> for Operand {
    fn from(constant: usize) -> Self {
        Self::Constant(constant as i64)
    }
}

/// A routine under construction.
pub struct Code {
    /// The bytes of a vector register.
    pub width: usize,
    pub instructions: Vec<Instruction>,
    pub registers: Vec<Virtual>,
    pub labels: u32,
    /// Whole vectors.
    pub pool: Vec<u8>,
    /// The bytes of stack taken so far.
    pub stack: usize,
    /// The group that new vector instructions get.
    pub group: u32,
    /// Whether each group starts half way through the one before.
    pub staggered: bool,
    constants: FxHashMap<(Class, [u8; WIDEST]), Register>,
    /// The results of [`Code::sharing`] that are certain to have been computed by now.
    known: FxHashMap<Instruction, Register>,
    learnt: Vec<Instruction>,
    /// Whether [`Code::emit`] looks for, and remembers, each instruction.
    pub sharing: bool,
}

impl Code {
    /// The caller's arguments after the record: the first index, the end, and where results go.
    pub const ARGUMENTS: [Register; 3] = [
        Register::new(Class::General, 0),
        Register::new(Class::General, 1),
        Register::new(Class::General, 2),
    ];

    pub fn new(width: usize) -> Self {
        let mut registers = Vec::with_capacity(256);
        registers.resize(
            Self::ARGUMENTS.len(),
            Virtual { class: Class::General, home: None, variable: false },
        );
        Self {
            width,
            instructions: Vec::with_capacity(256),
            registers,
            labels: 0,
            pool: Vec::with_capacity(16 * width),
            stack: 0,
            group: 0,
            staggered: false,
            constants: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            known: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            learnt: Vec::with_capacity(28),
            sharing: false,
        }
    }

    fn register(&mut self, class: Class, home: Option<(Base, u32)>) -> Register {
        self.registers.push(Virtual { class, home, variable: false });
        Register::new(class, self.registers.len() - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// Appends an instruction that has no output, or that sets a variable.
    pub fn effect(&mut self, instruction: Instruction) {
        let general = instruction.output.is_some_and(|output| output.class() == Class::General);
        self.instructions
            .push(Instruction { group: if general { 0 } else { self.group }, ..instruction });
    }

    /// Appends an instruction, and gives its output.
    pub fn emit(&mut self, class: Class, instruction: Instruction) -> Register {
        if self.sharing {
            if let Some(&output) = self.known.get(&instruction) {
                return output;
            }
            self.learnt.push(instruction.clone());
            self.known.insert(instruction.clone(), Register::new(class, self.registers.len()));
        }
        let output = self.register(class, None);
        self.effect(instruction.with_output(output));
        output
    }

    /// Emits pure instructions, but for those that have been shared in this scope already.
    pub fn sharing<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.sharing, true);
        let result = emit(self);
        self.sharing = outer;
        result
    }

    /// Marks the start of code that may be skipped or repeated.
    pub fn open_scope(&self) -> usize {
        self.learnt.len()
    }

    /// Forgets what was shared since the mark.
    pub fn close_scope(&mut self, mark: usize) {
        for instruction in self.learnt.drain(mark..) {
            self.known.remove(&instruction);
        }
    }

    /// A constant of a class, given by its low bytes.
    fn constant(&mut self, class: Class, bytes: [u8; WIDEST]) -> Register {
        if let Some(&register) = self.constants.get(&(class, bytes)) {
            return register;
        }
        let register = self.register(class, Some((Base::Pool, self.pool.len() as u32)));
        self.pool.extend_from_slice(&bytes[..self.width]);
        self.constants.insert((class, bytes), register);
        register
    }

    /// A constant vector whose lanes have `size` bytes.
    pub fn lanes(&mut self, size: usize, mut lane: impl FnMut(usize) -> u64) -> Register {
        let mut bytes = [0; WIDEST + 8];
        for position in 0..self.width / size {
            bytes[position * size..][..8].copy_from_slice(&lane(position).to_le_bytes());
        }
        bytes[self.width..].fill(0);
        self.constant(Class::Vector, *bytes.first_chunk().expect("there are spare bytes"))
    }

    /// A constant vector whose lanes are equal.
    pub fn splat(&mut self, size: usize, bits: u64) -> Register {
        let lane = u64::MAX >> (64 - 8 * size);
        let word = (bits & lane) * (u64::MAX / lane);
        self.lanes(8, |_| word)
    }

    /// A constant mask for lanes of `size` bytes.
    pub fn mask(&mut self, size: usize, set: impl Fn(usize) -> bool) -> Register {
        if self.mask_class() == Class::Vector {
            return self.lanes(size, |lane| if set(lane) { u64::MAX } else { 0 });
        }
        let bits =
            (0..self.width / size).rev().fold(0, |bits, lane| bits << 1 | u64::from(set(lane)));
        let mut bytes = [0; WIDEST];
        bytes[..8].copy_from_slice(&bits.to_le_bytes());
        self.constant(Class::Mask, bytes)
    }

    pub fn is_zero(&self, register: Register) -> bool {
        let Some((Base::Pool, offset)) = self.registers[register.number()].home else {
            return false;
        };
        self.pool[offset as usize..][..self.width].iter().all(|&byte| byte == 0)
    }

    /// The word at an offset in the caller's record.
    pub fn word(&mut self, offset: u32) -> Register {
        self.register(Class::General, Some((Base::Record, offset)))
    }

    /// Space on the stack, aligned for vectors.
    pub fn scratch(&mut self, bytes: usize) -> Memory {
        let memory = Memory::at(Base::Stack, self.stack);
        self.stack += bytes.next_multiple_of(self.width);
        memory
    }

    /// A register that may be assigned again.
    pub fn variable(&mut self, initial: Register) -> Register {
        let variable = self.emit(initial.class(), Instruction::new(Opcode::Move, &[initial]));
        self.registers[variable.number()].variable = true;
        variable
    }

    pub fn assign(&mut self, variable: Register, value: Register) {
        if variable != value {
            self.effect(Instruction::new(Opcode::Move, &[value]).with_output(variable));
        }
    }

    /// Assigns all at once, so that a value may be one of the variables.
    pub fn assign_all(&mut self, assignments: impl IntoIterator<Item = (Register, Register)>) {
        let mut assignments: Vec<_> =
            assignments.into_iter().filter(|(variable, value)| variable != value).collect();
        for (_, value) in &mut assignments {
            if self.registers[value.number()].variable {
                *value = self.emit(value.class(), Instruction::new(Opcode::Move, &[*value]));
            }
        }
        assignments.into_iter().for_each(|(variable, value)| self.assign(variable, value));
    }

    pub fn load(&mut self, class: Class, bytes: usize, memory: Memory) -> Register {
        self.emit(class, Instruction::new(Opcode::Load(bytes as u8), &[]).with_memory(memory))
    }

    pub fn store(&mut self, bytes: usize, memory: Memory, value: Register) {
        self.effect(Instruction::new(Opcode::Store(bytes as u8), &[value]).with_memory(memory));
    }

    /// A constant in a general register.
    pub fn number(&mut self, value: i64) -> Register {
        self.emit(Class::General, Instruction::new(Opcode::Set, &[]).with_immediate(value))
    }

    /// An address, shared with others in this scope.
    pub fn address(&mut self, memory: Memory) -> Register {
        self.sharing(|code| {
            code.emit(Class::General, Instruction::new(Opcode::Address, &[]).with_memory(memory))
        })
    }

    /// The address `pointer + count * bytes`.
    pub fn advance(&mut self, pointer: Register, count: Register, bytes: i64) -> Register {
        if let 1 | 2 | 4 | 8 = bytes {
            return self.address(Memory::of(pointer).indexed(count, bytes as usize));
        }
        let distance =
            self.sharing(|code| code.compute(Arithmetic::Mul, count, Operand::Constant(bytes)));
        self.advance(pointer, distance, 1)
    }

    /// The lesser of a count and a constant.
    pub fn at_most(&mut self, count: Register, limit: usize) -> Register {
        let limit = self.number(limit as i64);
        self.compute(Arithmetic::Min, limit, count)
    }

    /// An instruction on two general operands. Immediates have 32 bits.
    fn on_generals(&mut self, opcode: Opcode, first: Register, second: Operand) -> Instruction {
        let mut inputs = ArrayVec::<_, 2>::from_iter([first]);
        let mut immediate = 0;
        match second {
            Operand::Register(register) => inputs.push(register),
            Operand::Constant(constant) if i32::try_from(constant).is_ok() => immediate = constant,
            Operand::Constant(constant) => inputs.push(self.number(constant)),
        }
        Instruction::new(opcode, &inputs).with_immediate(immediate)
    }

    pub fn compute(
        &mut self,
        operation: Arithmetic,
        first: Register,
        second: impl Into<Operand>,
    ) -> Register {
        let instruction = self.on_generals(Opcode::Arithmetic(operation), first, second.into());
        self.emit(Class::General, instruction)
    }

    /// Replaces a variable by the result of arithmetic on it.
    pub fn update(
        &mut self,
        operation: Arithmetic,
        variable: Register,
        second: impl Into<Operand>,
    ) {
        let instruction = self.on_generals(Opcode::Arithmetic(operation), variable, second.into());
        self.effect(instruction.with_output(variable));
    }

    pub fn control(&mut self, opcode: Opcode) {
        self.effect(Instruction::new(opcode, &[]));
    }

    pub fn branch(
        &mut self,
        first: Register,
        condition: Condition,
        second: impl Into<Operand>,
        target: Label,
    ) {
        let instruction = self.on_generals(Opcode::Branch(condition, target), first, second.into());
        self.effect(instruction);
    }

    /// Tests the lanes of a mask for lanes of `size` bytes.
    pub fn test_lanes(&mut self, opcode: Opcode, size: usize, mask: Register) {
        self.effect(Instruction::new(opcode, &[mask]).with_immediate(size as i64));
    }

    pub fn place(&mut self, label: Label) {
        self.control(Opcode::Label(label));
    }

    /// Starts a loop, and gives the label that its last instruction must branch to.
    pub fn start_loop(&mut self, hot: bool) -> Label {
        let top = self.label();
        self.control(Opcode::Loop { top, hot });
        top
    }

    /// Starts a loop whose counter goes up from 0. It runs at least once.
    pub fn start_counting(&mut self) -> Counting {
        let zero = self.number(0);
        let counter = self.variable(zero);
        Counting { counter, top: self.start_loop(true), scope: self.open_scope() }
    }

    /// Ends the loop, which repeats while its counter, increased by `step`, is below `limit`.
    pub fn end_counting(&mut self, counting: Counting, step: usize, limit: impl Into<Operand>) {
        self.update(Arithmetic::Add, counting.counter, step);
        self.branch(counting.counter, Condition::Less, limit, counting.top);
        self.close_scope(counting.scope);
    }
}

/// A counted loop that has been started.
pub struct Counting {
    pub counter: Register,
    top: Label,
    scope: usize,
}
