//! The instructions for each operation.

use super::native::{FUSED, Form, Masking, PERMUTES, Row};
use super::table::*;
use crate::native::isa::{Selection, Shuffle, Signs, sized};
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Class, Instruction, Memory, Register};
use iced_x86::Code as Encoding;
use kikori_kernel::Type::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use kikori_kernel::{Binary, Compare, Scalar, Type, Unary};

fn floating(ty: Type, single: Row, double: Row) -> Row {
    if ty == F32 { single } else { double }
}

const fn on_masks(encoding: Encoding) -> Row {
    Row::common(Form::InRegisters, 0, encoding)
}

impl Code {
    fn sign_bits(&mut self, ty: Type) -> Register {
        self.splat(ty.bytes(), 1 << (ty.bits() - 1))
    }

    fn float(&mut self, ty: Type, number: f64) -> Register {
        self.splat(ty.bytes(), Scalar::from_f64(ty, number).bits())
    }

    fn and(&mut self, a: Register, size: usize, bits: u64) -> Register {
        let bits = self.splat(size, bits);
        self.op(PAND, &[a, bits])
    }

    /// There is no such instruction, so the even and the odd bytes are multiplied as words.
    fn multiply_bytes(&mut self, a: Register, b: Register) -> Register {
        let even = self.op(PMULLW, &[a, b]);
        let odd = [self.op_with(PSRLW, &[a], 8), self.and(b, 2, 0xff00)];
        let halves = [self.and(even, 2, 0x00ff), self.op(PMULLW, &odd)];
        self.op(POR, &halves)
    }

    /// AVX2 multiplies only halves.
    fn multiply_quads(&mut self, a: Register, b: Register) -> Register {
        let [high_a, high_b] = [a, b].map(|factor| self.op_with(PSRLQ, &[factor], 32));
        let crossed = [self.op(PMULUDQ, &[high_a, b]), self.op(PMULUDQ, &[a, high_b])];
        let middle = self.op(PADDQ, &crossed);
        let terms = [self.op_with(PSLLQ, &[middle], 32), self.op(PMULUDQ, &[a, b])];
        self.op(PADDQ, &terms)
    }

    fn multiply_high(&mut self, ty: Type, a: Register, b: Register) -> Register {
        let row = if ty == I32 { PMULDQ } else { PMULUDQ };
        let odd = [a, b].map(|factor| self.op_with(PSHUFD, &[factor], 0b11_11_01_01));
        let products = [self.op(row, &[a, b]), self.op(row, &odd)];
        self.shuffle(&Shuffle::from_fn(self.width, |byte| Some((products[byte / 4 % 2], byte | 4))))
    }

    fn compare_integers(&mut self, op: Compare, ty: Type, a: Register, b: Register) -> Register {
        let size = ty.bytes();
        match op {
            Compare::Eq => self.op(sized(size, [PCMPEQB, PCMPEQW, PCMPEQD, PCMPEQQ]), &[a, b]),
            Compare::Lt if ty.is_signed() => {
                self.op(sized(size, [PCMPGTB, PCMPGTW, PCMPGTD, PCMPGTQ]), &[b, a])
            }
            Compare::Lt => {
                let sign = self.sign_bits(ty);
                let [a, b] = [a, b].map(|operand| self.op(PXOR, &[operand, sign]));
                self.compare_integers(op, ty.signed(), a, b)
            }
            Compare::Le if size < 8 => {
                let least = self.binary(Binary::Min, ty, a, b);
                self.compare_integers(Compare::Eq, ty, least, a)
            }
            Compare::Ne | Compare::Le => {
                let opposite = self.compare_integers(
                    if op == Compare::Ne { Compare::Eq } else { Compare::Lt },
                    ty,
                    b,
                    a,
                );
                self.unary(Unary::Not, ty, opposite)
            }
        }
    }

    /// `value` where the float `a` is a number, and 0 where it is NaN.
    fn unless_nan(&mut self, ty: Type, a: Register, value: Register) -> Register {
        let (ordered, zero) = (self.compare(Compare::Eq, ty, a, a), self.splat(1, 0));
        self.select(ty.bytes(), ordered, value, zero)
    }

    /// Packing works within 128 bits, which leaves the sources' lanes interleaved.
    fn pack(&mut self, to: Type, from: Type, parts: &[Register]) -> Register {
        let packed = match (to, parts) {
            (_, &[a, b, c, d]) => {
                let words = [self.op(PACKSSDW, &[a, b]), self.op(PACKSSDW, &[c, d])];
                self.op(if to == I8 { PACKSSWB } else { PACKUSWB }, &words)
            }
            (I8, _) => self.op(PACKSSWB, parts),
            (U8, _) => self.op(PACKUSWB, parts),
            (I16, _) => self.op(PACKSSDW, parts),
            _ => self.op(PACKUSDW, parts),
        };
        let ratio = from.bytes() / to.bytes();
        let (share, run) = (self.width / ratio, 16 / ratio);
        let place = |byte: usize| byte % share / run * 16 + byte / share * run + byte % run;
        self.shuffle(&Shuffle::from_fn(self.width, |byte| Some((packed, place(byte)))))
    }
}

pub fn masked_move(size: usize) -> Row {
    sized(size, [MOVDQU8_LOAD, MOVDQU16_LOAD, MASKMOVPS_LOAD, MASKMOVPD_LOAD])
}

impl Selection for Code {
    fn mask_class(&self) -> Class {
        if self.is_wide() { Class::Mask } else { Class::Vector }
    }

    fn unary(&mut self, op: Unary, ty: Type, a: Register) -> Register {
        // Bit 3 keeps the inexact flag clear.
        let mut round = |mode: u8| self.op_with(floating(ty, ROUNDPS, ROUNDPD), &[a], mode | 8);
        match op {
            Unary::Round => round(0),
            Unary::Floor => round(1),
            Unary::Ceil => round(2),
            Unary::Trunc => round(3),
            Unary::Sqrt => self.op(floating(ty, SQRTPS, SQRTPD), &[a]),
            Unary::Not if a.class() == Class::Mask => {
                self.mask_op(on_masks(Encoding::VEX_Knotq_kr_kr), &[a], None)
            }
            Unary::Not | Unary::Neg if op == Unary::Not || ty.is_float() => {
                let flipped =
                    if op == Unary::Not { self.splat(1, 0xff) } else { self.sign_bits(ty) };
                self.op(PXOR, &[a, flipped])
            }
            Unary::Not | Unary::Neg => {
                let zero = self.splat(1, 0);
                self.binary(Binary::Sub, ty, zero, a)
            }
            Unary::Abs if ty.is_float() => self.and(a, ty.bytes(), u64::MAX >> (65 - ty.bits())),
            Unary::Abs if ty.is_signed() => {
                self.op(sized(ty.bytes(), [PABSB, PABSW, PABSD, PABSQ]), &[a])
            }
            Unary::Abs => a,
            Unary::LeadingZeros => self.op(sized(ty.bytes(), [PLZCNTD, PLZCNTQ]), &[a]),
            Unary::PopCount => unreachable!("the legaliser expands it"),
        }
    }

    fn binary(&mut self, op: Binary, ty: Type, a: Register, b: Register) -> Register {
        use Binary::*;
        if a.class() == Class::Mask {
            let encoding = match op {
                And => Encoding::VEX_Kandq_kr_kr_kr,
                Or => Encoding::VEX_Korq_kr_kr_kr,
                _ => Encoding::VEX_Kxorq_kr_kr_kr,
            };
            return self.mask_op(on_masks(encoding), &[a, b], None);
        }
        let size = ty.bytes();
        let row = match (op, ty) {
            (And, _) => PAND,
            (Or, _) => POR,
            (Xor, _) => PXOR,
            (Add, F32 | F64) => floating(ty, ADDPS, ADDPD),
            (Sub, F32 | F64) => floating(ty, SUBPS, SUBPD),
            (Mul, F32 | F64) => floating(ty, MULPS, MULPD),
            (Div, F32 | F64) => floating(ty, DIVPS, DIVPD),
            (Min, F32 | F64) => floating(ty, MINPS, MINPD),
            (Max, F32 | F64) => floating(ty, MAXPS, MAXPD),
            (Add, _) => sized(size, [PADDB, PADDW, PADDD, PADDQ]),
            (Sub, _) => sized(size, [PSUBB, PSUBW, PSUBD, PSUBQ]),
            (Mul, I8 | U8) => return self.multiply_bytes(a, b),
            (Mul, I64 | U64) if !self.is_wide() => return self.multiply_quads(a, b),
            (Mul, _) => sized(size, [PMULLW, PMULLD, PMULLQ]),
            (MulHigh, I16) => PMULHW,
            (MulHigh, U16) => PMULHUW,
            (MulHigh, I32 | U32) => return self.multiply_high(ty, a, b),
            (AddSat, I8) => PADDSB,
            (AddSat, U8) => PADDUSB,
            (AddSat, I16) => PADDSW,
            (AddSat, U16) => PADDUSW,
            (SubSat, I8) => PSUBSB,
            (SubSat, U8) => PSUBUSB,
            (SubSat, I16) => PSUBSW,
            (SubSat, U16) => PSUBUSW,
            (Average, U8) => PAVGB,
            (Average, U16) => PAVGW,
            (Min | Max, I64 | U64) if !self.is_wide() => {
                let less = self.compare(Compare::Lt, ty, a, b);
                return if op == Min {
                    self.select(size, less, a, b)
                } else {
                    self.select(size, less, b, a)
                };
            }
            (Min, _) if ty.is_signed() => sized(size, [PMINSB, PMINSW, PMINSD, PMINSQ]),
            (Min, _) => sized(size, [PMINUB, PMINUW, PMINUD, PMINUQ]),
            (Max, _) if ty.is_signed() => sized(size, [PMAXSB, PMAXSW, PMAXSD, PMAXSQ]),
            (Max, _) => sized(size, [PMAXUB, PMAXUW, PMAXUD, PMAXUQ]),
            (Shl, _) => sized(size, [PSLLVW, PSLLVD, PSLLVQ]),
            (Shr, _) if ty.is_signed() => sized(size, [PSRAVW, PSRAVD, PSRAVQ]),
            (Shr, _) => sized(size, [PSRLVW, PSRLVD, PSRLVQ]),
            _ => unreachable!("the legaliser expands {op:?} on {ty:?}"),
        };
        self.op(row, &[a, b])
    }

    fn shift(&mut self, op: Binary, ty: Type, a: Register, count: u32) -> Register {
        let rows = match (op, ty) {
            (Binary::Shr, I8) => {
                let (shifted, sign) = (self.shift(op, U8, a, count), self.splat(1, 0x80 >> count));
                let biased = self.op(PXOR, &[shifted, sign]);
                return self.op(PSUBB, &[biased, sign]);
            }
            (_, I8 | U8) => {
                let words = self.shift(op, U16, a, count);
                return self.and(
                    words,
                    1,
                    if op == Binary::Shl { 0xff << count } else { 0xff >> count },
                );
            }
            (Binary::Shl, _) => [PSLLW, PSLLD, PSLLQ],
            _ if ty.is_signed() => [PSRAW, PSRAD, PSRAQ],
            _ => [PSRLW, PSRLD, PSRLQ],
        };
        let row = sized(ty.bytes(), rows);
        self.op_with(
            if self.is_wide() { Row { form: Form::Plain, ..row } } else { row },
            &[a],
            count as u8,
        )
    }

    fn multiply_halves(
        &mut self,
        ty: Type,
        halves: Type,
        a: Register,
        b: Register,
    ) -> Option<Register> {
        (ty.bytes() == 8).then(|| self.op(if halves == I32 { PMULDQ } else { PMULUDQ }, &[a, b]))
    }

    fn sum_bytes(&mut self, a: Register) -> Register {
        let zero = self.splat(1, 0);
        self.op(PSADBW, &[a, zero])
    }

    fn multiplies_pairs(&self) -> bool {
        true
    }

    fn multiply_pairs(&mut self, a: Register, b: Register) -> Register {
        self.op(PMADDWD, &[a, b])
    }

    fn prefers_integer_extremes(&self, size: usize) -> bool {
        self.is_wide() || size < 8
    }

    fn fma(&mut self, ty: Type, signs: Signs, operands: [Register; 3]) -> Register {
        let family = usize::from(ty == F64) << 2
            | usize::from(signs.addend) << 1
            | usize::from(signs.product);
        self.op(FUSED[family][2], &operands)
    }

    /// Each order of the operands gives the second for a tie or a NaN. Uniting the two results' bits
    /// keeps any NaN, and the sign of a negative zero.
    fn extreme(&mut self, op: Binary, ty: Type, a: Register, b: Register) -> Register {
        let orders = [self.binary(op, ty, a, b), self.binary(op, ty, b, a)];
        let united = self.op(POR, &orders);
        if op == Binary::Min {
            return united;
        }
        let (difference, sign) = (self.op(PXOR, &orders), self.sign_bits(ty));
        let excess = self.op(PAND, &[difference, sign]);
        self.op(PXOR, &[united, excess])
    }

    fn compare(&mut self, op: Compare, ty: Type, a: Register, b: Register) -> Register {
        let row = match ty {
            F32 | F64 => floating(ty, CMPPS, CMPPD),
            _ if !self.is_wide() => return self.compare_integers(op, ty, a, b),
            _ if ty.is_signed() => sized(ty.bytes(), [PCMPB, PCMPW, PCMPD, PCMPQ]),
            _ => sized(ty.bytes(), [PCMPUB, PCMPUW, PCMPUD, PCMPUQ]),
        };
        let predicate = match op {
            Compare::Eq => 0,
            Compare::Lt => 1,
            Compare::Le => 2,
            Compare::Ne => 4,
        };
        self.emit(self.mask_class(), self.instruction(row, Masking::None, &[a, b], Some(predicate)))
    }

    fn select(&mut self, size: usize, mask: Register, set: Register, clear: Register) -> Register {
        match (self.is_wide(), self.is_zero(set), self.is_zero(clear)) {
            (true, _, true) => self.masked(masked_move(size), Masking::Zero, &[mask, set]),
            (true, ..) => {
                let row = sized(size, [PBLENDMB, PBLENDMW, PBLENDMD, PBLENDMQ]);
                self.masked(row, Masking::Select, &[mask, clear, set])
            }
            (false, _, true) => self.op(PAND, &[mask, set]),
            (false, true, _) => self.op(PANDN, &[mask, clear]),
            _ => self.masked(
                sized(size, [PBLENDVB, PBLENDVB, BLENDVPS, BLENDVPD]),
                Masking::Trailing,
                &[mask, clear, set],
            ),
        }
    }

    /// Out of range, the instructions give the least signed or the greatest unsigned integer.
    fn convert(&mut self, to: Type, from: Type, a: Register, fits: bool) -> Register {
        let row = match (from, to) {
            (I32, _) => CVTDQ2PS,
            (U32, _) => CVTUDQ2PS,
            (I64, _) => CVTQQ2PD,
            (U64, _) => CVTUQQ2PD,
            (_, I32) => CVTTPS2DQ,
            (_, U32) => CVTTPS2UDQ,
            (_, I64) => CVTTPD2QQ,
            _ => CVTTPD2UQQ,
        };
        if fits || to.is_float() {
            return self.op(row, &[a]);
        }
        if !to.is_signed() {
            let zero = self.splat(1, 0);
            let positive = self.binary(Binary::Max, from, a, zero);
            return self.op(row, &[positive]);
        }
        let truncated = self.op(row, &[a]);
        let truncated = self.unless_nan(from, a, truncated);
        let limit = self.float(from, -to.limits().0 as f64);
        let (beyond, greatest) = (
            self.compare(Compare::Le, from, limit, a),
            self.splat(to.bytes(), to.limits().1 as u64),
        );
        if self.is_wide() {
            self.select(to.bytes(), beyond, greatest, truncated)
        } else {
            self.op(PXOR, &[truncated, beyond])
        }
    }

    fn widen(&mut self, to: Type, from: Type, low: Register) -> Register {
        let row = match (from, to) {
            (F32, _) => CVTPS2PD,
            (I32, F64) => CVTDQ2PD,
            (U32, F64) => CVTUDQ2PD,
            (I8, _) => sized(to.bytes(), [PMOVSXBW, PMOVSXBD, PMOVSXBQ]),
            (I16, _) => sized(to.bytes(), [PMOVSXWD, PMOVSXWQ]),
            (I32, _) => PMOVSXDQ,
            (U16, _) => sized(to.bytes(), [PMOVZXWD, PMOVZXWQ]),
            (U32, _) => PMOVZXDQ,
            _ => sized(to.bytes(), [PMOVZXBW, PMOVZXBD, PMOVZXBQ]),
        };
        self.op(row, &[low])
    }

    fn narrow(&mut self, to: Type, from: Type, parts: &[Register]) -> Register {
        if to.is_integer() && from.is_integer() {
            return self.pack(to, from, parts);
        }
        let halves = [parts[0], parts[1]].map(|part| match (from, to) {
            (F64, F32) => self.op(CVTPD2PS, &[part]),
            (F64, _) => {
                let (number, greatest) =
                    (self.unless_nan(F64, part, part), self.float(F64, i32::MAX.into()));
                let clamped = self.op(MINPD, &[number, greatest]);
                self.op(CVTTPD2DQ, &[clamped])
            }
            (I64, _) => self.op(CVTQQ2PS, &[part]),
            _ => self.op(CVTUQQ2PS, &[part]),
        });
        self.op_with(INSERTI128, &halves, 1)
    }

    fn permute(&mut self, shuffle: &Shuffle) -> Register {
        self.permute_bytes(shuffle)
    }

    fn table_registers(&self, size: usize) -> usize {
        match (self.is_wide(), size) {
            (true, 1) => 4,
            (true, _) => 2,
            (false, _) => usize::from(size == 4),
        }
    }

    fn look_up(&mut self, size: usize, table: &[Register], positions: Register) -> Register {
        match *table {
            [only] => self.op(sized(size, [PERMB, PERMW, PERMD, PERMQ]), &[positions, only]),
            [low, high] => self.op(sized(size, PERMUTES)[0], &[low, positions, high]),
            _ => {
                let [low, high] =
                    [&table[..2], &table[2..]].map(|half| self.look_up(size, half, positions));
                let upper =
                    self.mask_op(on_masks(Encoding::EVEX_Vpmovb2m_kr_zmm), &[positions], None);
                self.select(size, upper, high, low)
            }
        }
    }

    fn gathers(&self) -> bool {
        self.is_wide()
    }

    fn gather(&mut self, [size, index]: [usize; 2], mask: Register, table: Memory) -> Register {
        let encoding = match (size, index) {
            (4, _) => Encoding::EVEX_Vpgatherdd_zmm_k1_vm32z,
            (_, 4) => Encoding::EVEX_Vpgatherdq_zmm_k1_vm32y,
            _ => Encoding::EVEX_Vpgatherqq_zmm_k1_vm64z,
        };
        let row = Row::common(Form::Gathering((size / index) as u8), size as u8, encoding);
        let zeros = self.splat(1, 0);
        let gather = self.instruction(row, Masking::Merge, &[zeros, mask], None);
        self.emit(Class::Vector, gather.with_memory(table))
    }

    fn compresses(&self) -> bool {
        self.is_wide()
    }

    fn compress(&mut self, size: usize, mask: Register, lanes: Register) -> Register {
        use Encoding::*;
        let encodings = [
            EVEX_Vpcompressb_zmmm512_k1z_zmm,
            EVEX_Vpcompressw_zmmm512_k1z_zmm,
            EVEX_Vpcompressd_zmmm512_k1z_zmm,
            EVEX_Vpcompressq_zmmm512_k1z_zmm,
        ];
        let row = Row::common(Form::InRegisters, size as u8, sized(size, encodings));
        self.masked(row, Masking::Zero, &[mask, lanes])
    }

    fn count_lanes(&mut self, size: usize, mask: Register) -> Register {
        use Encoding::*;
        let moves = [VEX_Kmovq_r64_kr, VEX_Kmovd_r32_kr, VEX_Kmovw_r32_kr, VEX_Kmovb_r32_kr];
        let rows = [(sized(size, moves), if size == 1 { 8 } else { 4 }), (Popcnt_r64_rm64, 8)];
        rows.into_iter().fold(mask, |operand, (encoding, bytes)| {
            let row = Row::common(Form::Lane, bytes, encoding);
            self.emit(Class::General, self.instruction(row, Masking::None, &[operand], None))
        })
    }

    fn broadcast(&mut self, size: usize, general: Register) -> Register {
        if self.is_wide() {
            let rows = [
                PBROADCASTB_GENERAL,
                PBROADCASTW_GENERAL,
                PBROADCASTD_GENERAL,
                PBROADCASTQ_GENERAL,
            ];
            return self.op(sized(size, rows), &[general]);
        }
        let lane = self.op(Row::common(Form::Lane, 8, Encoding::VEX_Vmovq_xmm_rm64), &[general]);
        self.op(sized(size, [PBROADCASTB, PBROADCASTW, PBROADCASTD, PBROADCASTQ]), &[lane])
    }

    fn broadcast_element(&mut self, size: usize, element: Memory) -> Register {
        let row = sized(size, [PBROADCASTB, PBROADCASTW, PBROADCASTD, PBROADCASTQ]);
        self.emit(
            Class::Vector,
            self.instruction(row, Masking::None, &[], None).with_memory(element),
        )
    }

    fn first_lane(&mut self, size: usize, a: Register) -> Register {
        use Encoding::*;
        let (avx2, avx512, immediate) = match size {
            1 => (VEX_Vpextrb_r32m8_xmm_imm8, EVEX_Vpextrb_r32m8_xmm_imm8, Some(0)),
            2 => (VEX_Vpextrw_r32_xmm_imm8, EVEX_Vpextrw_r32_xmm_imm8, Some(0)),
            4 => (VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm, None),
            _ => (VEX_Vmovq_rm64_xmm, EVEX_Vmovq_rm64_xmm, None),
        };
        let row = Row { form: Form::Lane, size: size as u8, avx2, avx512 };
        self.emit(Class::General, self.instruction(row, Masking::None, &[a], immediate))
    }

    fn resize_mask(
        &mut self,
        to: usize,
        from: usize,
        masks: &[Register],
        skipped: usize,
    ) -> Register {
        use Encoding::*;
        match masks {
            _ if !self.is_wide() => self.resize_vector_mask(to, from, masks, skipped),
            &[mask] if skipped == 0 => mask,
            [_] => self.mask_op(on_masks(VEX_Kshiftrq_kr_kr_imm8), masks, Some(skipped as u8)),
            _ => {
                let (low, high) = masks.split_at(masks.len() / 2);
                let halves = [high, low].map(|half| self.resize_mask(2 * to, from, half, 0));
                let join = sized(
                    2 * to,
                    [VEX_Kunpckdq_kr_kr_kr, VEX_Kunpckwd_kr_kr_kr, VEX_Kunpckbw_kr_kr_kr],
                );
                self.mask_op(on_masks(join), &halves, None)
            }
        }
    }

    fn can_mask(&self, size: usize) -> bool {
        self.is_wide() || size >= 4
    }

    fn access_masked(&self, size: usize, mask: Register, value: Option<Register>) -> Instruction {
        let masking = |wide| if self.is_wide() { wide } else { Masking::None };
        let stores = [MOVDQU8_STORE, MOVDQU16_STORE, MASKMOVPS_STORE, MASKMOVPD_STORE];
        match value {
            Some(value) => self.instruction(
                sized(size, stores),
                masking(Masking::Select),
                &[mask, value],
                None,
            ),
            None => self.instruction(masked_move(size), masking(Masking::Zero), &[mask], None),
        }
    }

    fn fuse(
        &self,
        user: &Instruction,
        input: usize,
        definition: &Instruction,
    ) -> Option<Instruction> {
        self.fuse_pair(user, input, definition)
    }
}
