//! Allocated instructions to bytes.

use super::native::{Form, Masking, Native};
use crate::native::machine::Assembly;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{
    Arithmetic, Base, Class, Condition, Instruction, Label, Memory, Opcode, Register,
};
use iced_x86::Code::*;
use iced_x86::{Code as Encoding, Encoder, FastFormatter, OpKind, Register as Name};

const PAGE: usize = 4096;

/// The general registers that belong to the caller, but for the frame pointer.
const CALLEE_SAVED: [usize; 5] = [3, 12, 13, 14, 15];

#[derive(Clone, Copy)]
enum Operand {
    Register(Name),
    Memory(Memory),
    Immediate(OpKind, i64),
}

/// The low bytes of a register.
fn part(register: Register, bytes: usize) -> Operand {
    let number = register.number() as u32;
    Operand::Register(match (register.class(), bytes) {
        (Class::General, ..=4) => Name::EAX + number,
        (Class::General, _) => Name::RAX + number,
        (Class::Vector, ..=16) => Name::XMM0 + number,
        (Class::Vector, 32) => Name::YMM0 + number,
        (Class::Vector, _) => Name::ZMM0 + number,
        (Class::Mask, _) => Name::K0 + number,
    })
}

fn byte(value: i64) -> Operand {
    Operand::Immediate(OpKind::Immediate8, value)
}

fn number(value: i64) -> Operand {
    Operand::Immediate(OpKind::Immediate32to64, value)
}

struct Writer {
    encoder: Encoder,
    assembly: Assembly,
    /// The offset of each label.
    labels: Vec<usize>,
    /// The offset just past each branch, with its target.
    branches: Vec<(usize, Label)>,
    formatter: Option<FastFormatter>,
    /// The offset of the next instruction from the start of the pool.
    position: usize,
    width: usize,
    stack: usize,
    saved: Vec<Name>,
}

pub fn encode(code: &Code, assembly: Assembly) -> Option<Assembly> {
    let outputs = code.instructions.iter().filter_map(|instruction| instruction.output);
    let written = outputs
        .filter(|output| output.class() == Class::General)
        .fold(0, |set, output| set | 1 << output.number());
    let mut writer = Writer {
        encoder: Encoder::new(64),
        formatter: assembly.listing.is_some().then(FastFormatter::new),
        position: assembly.bytes.len(),
        width: code.width,
        stack: code.stack,
        saved: CALLEE_SAVED
            .iter()
            .filter(|&number| written >> number & 1 == 1)
            .map(|&n| Name::RAX + n as u32)
            .collect(),
        assembly,
        labels: vec![0; code.labels as usize],
        branches: Vec::new(),
    };
    writer.encoder.set_buffer(std::mem::take(&mut writer.assembly.bytes));
    writer.prologue();
    code.instructions.iter().for_each(|instruction| writer.instruction(instruction));

    // Every branch ends in the distance from its end to its label.
    let mut bytes = writer.encoder.take_buffer();
    for (end, label) in writer.branches {
        let distance =
            i32::try_from(writer.labels[label.0 as usize] as isize - end as isize).ok()?;
        bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
    }
    Some(Assembly { bytes, ..writer.assembly })
}

impl Writer {
    fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.position;
        self.assembly.list(|| format!("L{}:", label.0));
    }

    fn build(&self, encoding: Encoding, operands: &[Operand]) -> iced_x86::Instruction {
        let mut instruction = iced_x86::Instruction::new();
        instruction.set_code(encoding);
        for (slot, &operand) in (0..).zip(operands) {
            match operand {
                Operand::Register(name) => instruction.set_op_register(slot, name),
                Operand::Immediate(kind, value) => {
                    instruction.set_op_kind(slot, kind);
                    instruction.set_immediate_i64(slot, value);
                }
                Operand::Memory(Memory { base, index, scale, offset }) => {
                    let general = |register: Register| Name::RAX + register.number() as u32;
                    instruction.set_op_kind(slot, OpKind::Memory);
                    instruction.set_memory_base(match base {
                        Base::Register(base) => general(base),
                        Base::Stack => Name::RSP,
                        Base::Pool => Name::RIP,
                        Base::Record => Name::RDI,
                    });
                    instruction.set_memory_index(index.map_or(Name::None, general));
                    instruction.set_memory_index_scale(scale.into());
                    instruction.set_memory_displacement64(i64::from(offset) as u64);
                    // A size of 1 asks for the shortest that will do.
                    instruction.set_memory_displ_size(if base == Base::Pool {
                        8
                    } else {
                        (offset != 0).into()
                    });
                }
            }
        }
        instruction
    }

    fn write(&mut self, instruction: &iced_x86::Instruction, target: Option<Label>) {
        let length = self.encoder.encode(instruction, self.position as u64);
        self.position += length
            .unwrap_or_else(|error| panic!("{:?} has wrong operands: {error}", instruction.code()));
        if let Some(formatter) = &mut self.formatter {
            let mut text = String::new();
            formatter.options_mut().set_space_after_operand_separator(true);
            formatter.options_mut().set_use_hex_prefix(true);
            formatter.format(instruction, &mut text);
            if let (Some(Label(label)), Some((mnemonic, _))) = (target, text.split_once(' ')) {
                text = format!("{mnemonic} L{label}");
            } else if instruction.is_ip_rel_memory_operand() {
                text = text.replace('[', "[constants+");
            }
            self.assembly.list(|| format!("    {text}"));
        }
    }

    fn emit(&mut self, encoding: Encoding, operands: &[Operand]) {
        self.write(&self.build(encoding, operands), None);
    }

    fn branch(&mut self, encoding: Encoding, target: Label) {
        let instruction = iced_x86::Instruction::with_branch(encoding, self.position as u64);
        self.write(&instruction.expect("the encoding is a branch's"), Some(target));
        self.branches.push((self.position, target));
    }

    /// With a frame pointer, debuggers and profilers find the caller.
    fn prologue(&mut self) {
        let [frame, stack] = [Name::RBP, Name::RSP].map(Operand::Register);
        self.emit(Push_r64, &[frame]);
        self.emit(Mov_rm64_r64, &[frame, stack]);
        self.saved
            .clone()
            .into_iter()
            .for_each(|name| self.emit(Push_r64, &[Operand::Register(name)]));
        if self.stack > 0 {
            self.emit(And_rm64_imm32, &[stack, number(-(self.width as i64))]);
        }
        for taken in (0..self.stack).step_by(PAGE / 2) {
            self.emit(Sub_rm64_imm32, &[stack, number((self.stack - taken).min(PAGE / 2) as i64)]);
            if self.stack > PAGE / 2 {
                // A large frame must not step over the stack's guard page.
                self.emit(Mov_rm64_r64, &[Operand::Memory(Memory::at(Base::Stack, 0)), frame]);
            }
        }
    }

    fn epilogue(&mut self, result: Register) {
        self.emit(Mov_r64_rm64, &[Operand::Register(Name::RAX), part(result, 8)]);
        self.emit(VEX_Vzeroupper, &[]);
        if self.stack > 0 {
            let frame = Memory {
                offset: -8 * self.saved.len() as i32,
                ..Memory::of(Register::new(Class::General, 5))
            };
            self.emit(Lea_r64_m, &[Operand::Register(Name::RSP), Operand::Memory(frame)]);
        }
        for name in self.saved.clone().into_iter().rev().chain([Name::RBP]) {
            self.emit(Pop_r64, &[Operand::Register(name)]);
        }
        self.emit(Retnq, &[]);
    }

    /// Pads to a cache line with as few instructions as may be.
    fn align(&mut self) {
        let formatter = self.formatter.take();
        let rax = Register::new(Class::General, 0);
        while let gap @ 1.. = self.position.next_multiple_of(64) - self.position {
            match gap {
                8.. => self
                    .emit(Nop_rm32, &[Operand::Memory(Memory::of(rax).indexed(rax, 1).plus(PAGE))]),
                3.. => self.emit(Nop_rm32, &[Operand::Memory(Memory::of(rax))]),
                _ => self.emit(Nopd, &[]),
            }
        }
        self.formatter = formatter;
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { output, ref inputs, immediate, .. } = *instruction;
        let output = || output.expect("the opcode has an output");
        let memory = || Operand::Memory(instruction.memory.expect("the opcode has an address"));
        match instruction.opcode {
            Opcode::Label(label) | Opcode::Loop { top: label, hot: false } => self.place(label),
            Opcode::Loop { top, hot: true } => {
                self.align();
                self.place(top);
            }
            Opcode::Jump(label) => self.branch(Jmp_rel32_64, label),
            Opcode::Branch(condition, label) | Opcode::Rare(condition, label) => {
                let encoding = self.test(condition, instruction);
                self.branch(encoding, label);
            }
            Opcode::Return => self.epilogue(inputs[0]),
            Opcode::Move => {
                let bytes = if output().class() == Class::Vector { self.width } else { 8 };
                self.load(output(), bytes, part(inputs[0], bytes));
            }
            Opcode::Load(bytes) => self.load(output(), bytes.into(), memory()),
            Opcode::Store(bytes) => self.store(memory(), bytes.into(), inputs[0]),
            Opcode::Stream => {
                let encoding =
                    if self.width == 64 { EVEX_Vmovntps_m512_zmm } else { VEX_Vmovntps_m256_ymm };
                self.emit(encoding, &[memory(), part(inputs[0], self.width)]);
            }
            Opcode::Prefetch => self.emit(Prefetcht0_m8, &[memory()]),
            Opcode::Fence => self.emit(Sfence, &[]),
            Opcode::Set if u32::try_from(immediate).is_ok() => {
                self.emit(
                    Mov_r32_imm32,
                    &[part(output(), 4), Operand::Immediate(OpKind::Immediate32, immediate)],
                );
            }
            Opcode::Set => self.emit(
                Mov_r64_imm64,
                &[part(output(), 8), Operand::Immediate(OpKind::Immediate64, immediate)],
            ),
            Opcode::Address => self.emit(Lea_r64_m, &[part(output(), 8), memory()]),
            Opcode::Arithmetic(operation) => self.arithmetic(operation, instruction),
            Opcode::Native(native) => self.native(native, instruction),
        }
    }

    fn load(&mut self, target: Register, bytes: usize, source: Operand) {
        let (avx2, avx512) = match (target.class(), bytes) {
            (Class::General, 1) => (Movzx_r32_rm8, Movzx_r32_rm8),
            (Class::General, 2) => (Movzx_r32_rm16, Movzx_r32_rm16),
            (Class::General, 4) => (Mov_r32_rm32, Mov_r32_rm32),
            (Class::General, _) => (Mov_r64_rm64, Mov_r64_rm64),
            (Class::Mask, _) => (INVALID, VEX_Kmovq_kr_km64),
            (_, 4) => (VEX_Vmovd_xmm_rm32, EVEX_Vmovd_xmm_rm32),
            (_, 8) => (VEX_Vmovq_xmm_xmmm64, EVEX_Vmovq_xmm_xmmm64),
            (_, 16) => (VEX_Vmovups_xmm_xmmm128, EVEX_Vmovups_xmm_k1z_xmmm128),
            (_, 32) => (VEX_Vmovups_ymm_ymmm256, EVEX_Vmovups_ymm_k1z_ymmm256),
            _ => (INVALID, EVEX_Vmovups_zmm_k1z_zmmm512),
        };
        self.emit(if self.width == 64 { avx512 } else { avx2 }, &[part(target, bytes), source]);
    }

    fn store(&mut self, target: Operand, bytes: usize, source: Register) {
        let number = source.number() as u32;
        let (avx2, avx512) = match (source.class(), bytes) {
            // AH, CH, DH and BH come between BL and SPL.
            (Class::General, 1) => {
                return self.emit(
                    Mov_rm8_r8,
                    &[target, Operand::Register(Name::AL + number + 4 * u32::from(number >= 4))],
                );
            }
            (Class::General, 2) => {
                return self.emit(Mov_rm16_r16, &[target, Operand::Register(Name::AX + number)]);
            }
            (Class::General, 4) => (Mov_rm32_r32, Mov_rm32_r32),
            (Class::General, _) => (Mov_rm64_r64, Mov_rm64_r64),
            (Class::Mask, _) => (INVALID, VEX_Kmovq_m64_kr),
            (_, 1) => (VEX_Vpextrb_r32m8_xmm_imm8, EVEX_Vpextrb_r32m8_xmm_imm8),
            (_, 2) => (VEX_Vpextrw_r32m16_xmm_imm8, EVEX_Vpextrw_r32m16_xmm_imm8),
            (_, 4) => (VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm),
            (_, 8) => (VEX_Vmovq_xmmm64_xmm, EVEX_Vmovq_xmmm64_xmm),
            (_, 16) => (VEX_Vmovups_xmmm128_xmm, EVEX_Vmovups_xmmm128_k1z_xmm),
            (_, 32) => (VEX_Vmovups_ymmm256_ymm, EVEX_Vmovups_ymmm256_k1z_ymm),
            _ => (INVALID, EVEX_Vmovups_zmmm512_k1z_zmm),
        };
        let operands = [target, part(source, bytes), byte(0)];
        self.emit(
            if self.width == 64 { avx512 } else { avx2 },
            &operands[..2 + usize::from(bytes < 4)],
        );
    }

    /// Sets the flags, and gives the jump that is taken if the condition holds.
    fn test(&mut self, condition: Condition, instruction: &Instruction) -> Encoding {
        let (first, immediate) = (instruction.inputs[0], instruction.immediate);
        let masks =
            [VEX_Kortestq_kr_kr, VEX_Kortestd_kr_kr, VEX_Kortestw_kr_kr, VEX_Kortestb_kr_kr];
        match (first.class(), instruction.inputs.get(1)) {
            (Class::General, Some(&second)) => {
                self.emit(Cmp_r64_rm64, &[part(first, 8), part(second, 8)])
            }
            (Class::General, None) => {
                self.emit(Cmp_rm64_imm32, &[part(first, 8), number(immediate)])
            }
            (Class::Vector, _) => self.emit(VEX_Vptest_ymm_ymmm256, &[part(first, 32); 2]),
            (Class::Mask, _) => self.emit(masks[immediate.ilog2() as usize], &[part(first, 8); 2]),
        }
        match condition {
            Condition::Equal | Condition::NoLane => Je_rel32_64,
            Condition::NotEqual | Condition::AnyLane => Jne_rel32_64,
            Condition::Less => Jl_rel32_64,
            Condition::AtLeast => Jge_rel32_64,
            Condition::Below => Jb_rel32_64,
            Condition::NotBelow => Jae_rel32_64,
        }
    }

    fn arithmetic(&mut self, operation: Arithmetic, instruction: &Instruction) {
        let target = part(instruction.inputs[0], 8);
        let second = instruction.inputs.get(1).map(|&second| part(second, 8));
        let operands = [target, second.unwrap_or(number(instruction.immediate))];
        let (with_register, with_immediate) = match operation {
            Arithmetic::Add => (Add_r64_rm64, Add_rm64_imm32),
            Arithmetic::Sub => (Sub_r64_rm64, Sub_rm64_imm32),
            Arithmetic::And => (And_r64_rm64, And_rm64_imm32),
            Arithmetic::Or => (Or_r64_rm64, Or_rm64_imm32),
            Arithmetic::Mul if second.is_some() => (Imul_r64_rm64, INVALID),
            Arithmetic::Mul => {
                return self.emit(Imul_r64_rm64_imm32, &[target, target, operands[1]]);
            }
            Arithmetic::ShiftRight => {
                return self.emit(Shr_rm64_imm8, &[target, byte(instruction.immediate)]);
            }
            Arithmetic::Min => {
                self.emit(Cmp_r64_rm64, &operands);
                (Cmova_r64_rm64, INVALID)
            }
        };
        self.emit(if second.is_some() { with_register } else { with_immediate }, &operands);
    }

    fn native(&mut self, native: Native, instruction: &Instruction) {
        let mut inputs = &instruction.inputs[usize::from(native.is_destructive())..];
        let mask = (native.masking != Masking::None).then(|| inputs.split_off_first()).flatten();
        let mut memory = instruction.memory.map(Operand::Memory);
        let mut operands = arrayvec::ArrayVec::<_, 5>::new();
        operands.extend(
            instruction
                .output
                .map(|output| part(output, native.output_bytes()))
                .or_else(|| memory.take()),
        );
        for (position, &input) in inputs.iter().enumerate() {
            let last = position + 1 == inputs.len() && memory.is_none();
            operands.push(part(input, if last { native.last_bytes() } else { self.width }));
        }
        operands.extend(memory);
        match (native.form, native.masking, mask) {
            (Form::Logic(table), ..) => operands.push(byte(table.into())),
            (_, Masking::Trailing, Some(&mask)) => operands.push(part(mask, self.width)),
            _ if native.has_immediate => operands.push(byte(instruction.immediate)),
            _ => {}
        }
        let mut built = self.build(native.encoding, &operands);
        if let Some(mask) = mask.filter(|mask| mask.class() == Class::Mask) {
            built.set_op_mask(Name::K0 + mask.number() as u32);
            built.set_zeroing_masking(native.masking == Masking::Zero);
        }
        let index = instruction.memory.and_then(|memory| memory.index);
        let (Form::Gathering(fraction), Some(&mask), Some(index)) = (native.form, mask, index)
        else {
            return self.write(&built, None);
        };
        // Nothing else uses `k0`, so the mask waits there.
        let (mask, spare) = (part(mask, 8), Operand::Register(Name::K0));
        let first = if fraction == 1 { Name::ZMM0 } else { Name::YMM0 };
        built.set_memory_index(first + index.number() as u32);
        self.emit(VEX_Kmovq_kr_km64, &[spare, mask]);
        self.write(&built, None);
        self.emit(VEX_Kmovq_kr_km64, &[mask, spare]);
    }
}
