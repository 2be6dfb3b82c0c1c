//! Allocated instructions to bytes.

use super::native::{Assembler, Native, native};
use crate::native::machine::Assembly;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{
    Arithmetic, Base, Class, Condition, Instruction, Label, Memory, Opcode, Register,
};
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, dynasm};

const RECORD: u8 = 0;
const POOL: u8 = 15;
/// For an address, and for a constant.
const SCRATCH: [u8; 2] = [16, 17];
const STACK: u8 = 31;

/// The most that the stack pointer moves between touches, so as not to step over a guard page.
const STACK_STEP: usize = 2048;

/// The loads, or the stores, of each size: with a scaled offset, and with a small one of any sign.
macro_rules! accesses {
    ($($scaled:ident $unscaled:ident $class:ident),*) => {
        [$([native!(d n _ i: $scaled $class(d), [XSP(n), i]), native!(d n _ i: $unscaled $class(d), [XSP(n), i as i32])]),*]
    };
}

struct Writer {
    assembler: Assembler,
    assembly: Assembly,
    labels: Vec<DynamicLabel>,
    saves_vectors: bool,
}

fn number(register: Register) -> u8 {
    register.number() as u8
}

/// A line of dynasm's syntax, with its operands filled in, in Arm's.
fn text(native: Native, registers: [u8; 3], immediate: u32) -> String {
    let (mnemonic, operands) =
        native.text.split_once(char::is_whitespace).unwrap_or((native.text, ""));
    let mut operands: String = operands.split_whitespace().collect();
    for (name, register) in ["(d)", "(n)", "(m)"].into_iter().zip(registers) {
        operands = operands.replace(name, &register.to_string());
    }
    let immediate = format!(",#{}", immediate as i32);
    let spellings = [
        (",iasi32", &*immediate),
        (",i", &immediate),
        ("XSP31", "sp"),
        ("XSP", "x"),
        ("*1", ""),
        (",", ", "),
    ];
    let lanes = [
        (".B16", ".16b"),
        (".B8", ".8b"),
        (".H8", ".8h"),
        (".H4", ".4h"),
        (".S4", ".4s"),
        (".S2", ".2s"),
        (".D2", ".2d"),
    ];
    let operands =
        spellings.iter().chain(&lanes).fold(operands, |text, (from, to)| text.replace(from, to));
    format!("    {mnemonic} {}", operands.to_lowercase())
}

pub fn encode(code: &Code, mut assembly: Assembly) -> Option<Assembly> {
    let mut assembler = Assembler::new(0);
    let pool = assembler.new_dynamic_label();
    assembler.dynamic_label(pool);
    assembler.extend(&assembly.bytes);
    let labels = (0..code.labels).map(|_| assembler.new_dynamic_label()).collect();
    let mut outputs = code.instructions.iter().filter_map(|instruction| instruction.output);
    let saves_vectors =
        outputs.any(|output| output.class() == Class::Vector && (8..16).contains(&output.number()));

    dynasm!(assembler; .arch aarch64; adr X(POOL), =>pool);
    assembly.list(|| format!("    adr x{POOL}, constants"));
    let mut writer = Writer { assembler, assembly, labels, saves_vectors };
    writer.prologue(code.stack);
    code.instructions.iter().for_each(|instruction| writer.instruction(instruction));
    Some(Assembly { bytes: writer.assembler.finalize().ok()?, ..writer.assembly })
}

impl Writer {
    fn emit(&mut self, native: Native, operands: &[u8], immediate: u32) {
        let registers =
            std::array::from_fn(|position| operands.get(position).copied().unwrap_or(0));
        (native.encode)(&mut self.assembler, registers, immediate);
        self.assembly.list(|| text(native, registers, immediate));
    }

    /// With a frame record, debuggers and profilers find the caller.
    fn prologue(&mut self, stack: usize) {
        self.emit(native!(_ _ _ _: stp x29, x30, [sp, -80]!), &[], 0);
        self.emit(native!(_ _ _ _: mov x29, sp), &[], 0);
        self.saved_vectors(native!(d n _ i: stp D(d), D(n), [x29, i as i32]));
        for taken in (0..stack).step_by(STACK_STEP) {
            self.emit(native!(_ _ _ i: sub sp, sp, i), &[], (stack - taken).min(STACK_STEP) as u32);
            if stack > STACK_STEP {
                self.emit(native!(_ _ _ _: str xzr, [sp]), &[], 0);
            }
        }
    }

    fn saved_vectors(&mut self, access: Native) {
        for first in (8..if self.saves_vectors { 16 } else { 8 }).step_by(2) {
            self.emit(access, &[first, first + 1], 8 * u32::from(first - 6));
        }
    }

    fn epilogue(&mut self, result: Register) {
        self.emit(native!(_ n _ _: mov x0, X(n)), &[0, number(result)], 0);
        self.saved_vectors(native!(d n _ i: ldp D(d), D(n), [x29, i as i32]));
        self.emit(native!(_ _ _ _: mov sp, x29), &[], 0);
        self.emit(native!(_ _ _ _: ldp x29, x30, [sp], 80), &[], 0);
        self.emit(native!(_ _ _ _: ret), &[], 0);
    }

    fn set(&mut self, target: u8, value: i64) -> u8 {
        let pieces = [
            native!(d _ _ i: movz X(d), i),
            native!(d _ _ i: movk X(d), i, LSL 16),
            native!(d _ _ i: movk X(d), i, LSL 32),
            native!(d _ _ i: movk X(d), i, LSL 48),
        ];
        for (piece, native) in pieces.into_iter().enumerate() {
            let bits = (value >> (16 * piece)) as u16;
            if piece == 0 || bits != 0 {
                self.emit(native, &[target], bits.into());
            }
        }
        target
    }

    fn add(&mut self, target: u8, source: u8, addend: i64) {
        match addend {
            0..4096 => {
                self.emit(native!(d n _ i: add XSP(d), XSP(n), i), &[target, source], addend as u32)
            }
            -4095..0 => self.emit(
                native!(d n _ i: sub XSP(d), XSP(n), i),
                &[target, source],
                -addend as u32,
            ),
            _ => {
                let addend = self.set(SCRATCH[1], addend);
                self.emit(
                    native!(d n m _: add XSP(d), XSP(n), X(m), UXTX 0),
                    &[target, source, addend],
                    0,
                );
            }
        }
    }

    /// A register that has an address but for its offset: its base, or `spare`.
    fn without_offset(&mut self, memory: Memory, spare: u8) -> u8 {
        let base = match memory.base {
            Base::Register(base) => number(base),
            Base::Stack => STACK,
            Base::Pool => POOL,
            Base::Record => RECORD,
        };
        let Some(index) = memory.index else { return base };
        let scaled = [
            native!(d n m _: add XSP(d), XSP(n), X(m), UXTX 0),
            native!(d n m _: add XSP(d), XSP(n), X(m), UXTX 1),
            native!(d n m _: add XSP(d), XSP(n), X(m), UXTX 2),
            native!(d n m _: add XSP(d), XSP(n), X(m), UXTX 3),
        ];
        self.emit(scaled[memory.scale.ilog2() as usize], &[spare, base, number(index)], 0);
        spare
    }

    fn address(&mut self, memory: Memory, target: u8) -> u8 {
        let base = self.without_offset(memory, target);
        if base != target || memory.offset != 0 {
            self.add(target, base, memory.offset.into());
        }
        target
    }

    fn access(&mut self, loading: bool, bytes: u8, register: Register, memory: Memory) {
        let size = bytes.ilog2() as usize;
        let [scaled, unscaled] = match (register.class(), loading) {
            (Class::General, true) => {
                accesses!(ldrb ldurb W, ldrh ldurh W, ldr ldur W, ldr ldur X)[size]
            }
            (Class::General, false) => {
                accesses!(strb sturb W, strh sturh W, str stur W, str stur X)[size]
            }
            (_, true) => {
                accesses!(ldr ldur B, ldr ldur H, ldr ldur S, ldr ldur D, ldr ldur Q)[size]
            }
            (_, false) => {
                accesses!(str stur B, str stur H, str stur S, str stur D, str stur Q)[size]
            }
        };
        let (native, base, offset) = match memory.offset {
            offset @ 0.. if offset % i32::from(bytes) == 0 && offset >> size < 4096 => {
                (scaled, self.without_offset(memory, SCRATCH[0]), offset)
            }
            offset @ -256..256 => (unscaled, self.without_offset(memory, SCRATCH[0]), offset),
            _ => (scaled, self.address(memory, SCRATCH[0]), 0),
        };
        self.emit(native, &[number(register), base], offset as u32);
    }

    /// The second operand of a general instruction, in a register.
    fn second(&mut self, instruction: &Instruction) -> u8 {
        instruction
            .inputs
            .get(1)
            .map_or_else(|| self.set(SCRATCH[1], instruction.immediate), |&second| number(second))
    }

    fn branch(&mut self, condition: Option<Condition>, Label(label): Label) {
        let (assembler, target) = (&mut self.assembler, self.labels[label as usize]);
        macro_rules! to {
            ($($mnemonic:tt)*) => {{
                dynasm!(assembler; .arch aarch64; $($mnemonic)* =>target);
                concat!($(stringify!($mnemonic)),*)
            }};
        }
        let mnemonic = match condition {
            None => to!(b),
            Some(Condition::Equal | Condition::NoLane) => to!(b.eq),
            Some(Condition::NotEqual | Condition::AnyLane) => to!(b.ne),
            Some(Condition::Less) => to!(b.lt),
            Some(Condition::AtLeast) => to!(b.ge),
            Some(Condition::Below) => to!(b.lo),
            Some(Condition::NotBelow) => to!(b.hs),
        };
        self.assembly.list(|| format!("    {mnemonic} L{label}"));
    }

    fn test(&mut self, instruction: &Instruction) {
        let first = instruction.inputs[0];
        if first.class() == Class::General {
            let second = self.second(instruction);
            return self.emit(native!(d n _ _: cmp X(d), X(n)), &[number(first), second], 0);
        }
        self.emit(native!(d _ _ _: umaxp v31.S4, V(d).S4, V(d).S4), &[number(first)], 0);
        self.emit(native!(_ _ _ _: fmov x16, d31), &[], 0);
        self.emit(native!(_ _ _ _: cmp x16, 0), &[], 0);
    }

    fn arithmetic(&mut self, operation: Arithmetic, instruction: &Instruction) {
        let target = number(instruction.inputs[0]);
        if operation == Arithmetic::Add && instruction.inputs.len() == 1 {
            return self.add(target, target, instruction.immediate);
        }
        let operands = [target, self.second(instruction)];
        let native = match operation {
            Arithmetic::Add => native!(d n _ _: add X(d), X(d), X(n)),
            Arithmetic::Sub => native!(d n _ _: sub X(d), X(d), X(n)),
            Arithmetic::Mul => native!(d n _ _: mul X(d), X(d), X(n)),
            Arithmetic::And => native!(d n _ _: and X(d), X(d), X(n)),
            Arithmetic::Or => native!(d n _ _: orr X(d), X(d), X(n)),
            Arithmetic::ShiftRight => native!(d n _ _: lsr X(d), X(d), X(n)),
            Arithmetic::Min => {
                self.test(instruction);
                native!(d n _ _: csel X(d), X(d), X(n), lo)
            }
        };
        self.emit(native, &operands, 0);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { output, ref inputs, immediate, .. } = *instruction;
        let output = || output.expect("the opcode has an output");
        let memory = || instruction.memory.expect("the opcode has an address");
        match instruction.opcode {
            Opcode::Label(Label(label)) | Opcode::Loop { top: Label(label), .. } => {
                self.assembler.dynamic_label(self.labels[label as usize]);
                self.assembly.list(|| format!("L{label}:"));
            }
            Opcode::Jump(label) => self.branch(None, label),
            Opcode::Branch(condition, label) | Opcode::Rare(condition, label) => {
                self.test(instruction);
                self.branch(Some(condition), label);
            }
            Opcode::Return => self.epilogue(inputs[0]),
            Opcode::Move => {
                let copies =
                    [native!(d n _ _: mov X(d), X(n)), native!(d n _ _: mov V(d).B16, V(n).B16)];
                self.emit(copies[output().class() as usize], &[output(), inputs[0]].map(number), 0);
            }
            Opcode::Load(bytes) => self.access(true, bytes, output(), memory()),
            Opcode::Store(bytes) => self.access(false, bytes, inputs[0], memory()),
            // Arm's processors notice long runs of accesses, and fetch ahead or bypass the cache by themselves.
            Opcode::Stream => self.access(false, 16, inputs[0], memory()),
            Opcode::Prefetch | Opcode::Fence => {}
            Opcode::Set => _ = self.set(number(output()), immediate),
            Opcode::Address => _ = self.address(memory(), number(output())),
            Opcode::Arithmetic(operation) => self.arithmetic(operation, instruction),
            Opcode::Native(native) => {
                let address = instruction.memory.map(|memory| self.address(memory, SCRATCH[0]));
                let inputs = inputs.iter().skip(native.destructive.into()).copied();
                let operands: Vec<_> =
                    [output()].into_iter().chain(inputs).map(number).chain(address).collect();
                self.emit(native, &operands, immediate as u32);
            }
        }
    }
}
