//! The instructions for each operation.

use super::native::{Native, SELECTS, arranged, native};
use crate::native::isa::{Pick, Selection, Shuffle, Signs, interleaved, sized};
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Class, Instruction, Memory, Opcode, Register};
use dynasmrt::DynasmApi;
use kikori_kernel::Type::{F32, F64, I64, U32, U64};
use kikori_kernel::{Binary, Compare, Type, Unary};

/// The instruction for a type: among all integers, those of up to 32 bits, or the floats.
macro_rules! on {
    ($ty:expr, $shape:ident $name:ident) => {
        sized($ty.bytes(), arranged!($shape $name: B16 H8 S4 D2))
    };
    ($ty:expr, small $shape:ident $name:ident) => {
        sized(2 * $ty.bytes(), arranged!($shape $name: B16 H8 S4))
    };
    ($ty:expr, float $shape:ident $name:ident) => {
        sized($ty.bytes(), arranged!($shape $name: S4 D2))
    };
}

const ZIPS: [[Native; 4]; 2] =
    [arranged!(binary zip1: B16 H8 S4 D2), arranged!(binary zip2: B16 H8 S4 D2)];
const UNZIPS: [[Native; 4]; 2] =
    [arranged!(binary uzp1: B16 H8 S4 D2), arranged!(binary uzp2: B16 H8 S4 D2)];
const SLIDE: Native = native!(d n m i: ext V(d).B16, V(n).B16, V(m).B16, i);

/// The extensions of the low half and of the high half: unsigned, then signed.
const EXTENSIONS: [[[Native; 3]; 2]; 2] = [
    [
        arranged!(resizing uxtl: H8 B8, S4 H4, D2 S2),
        arranged!(resizing uxtl2: H8 B16, S4 H8, D2 S4),
    ],
    [
        arranged!(resizing sxtl: H8 B8, S4 H4, D2 S2),
        arranged!(resizing sxtl2: H8 B16, S4 H8, D2 S4),
    ],
];

/// The double-width products, likewise.
const PRODUCTS: [[[Native; 3]; 2]; 2] = [
    [arranged!(long umull: H8 B8, S4 H4, D2 S2), arranged!(long umull2: H8 B16, S4 H8, D2 S4)],
    [arranged!(long smull: H8 B8, S4 H4, D2 S2), arranged!(long smull2: H8 B16, S4 H8, D2 S4)],
];

const PAIR_SUMS: [Native; 3] = arranged!(resizing uaddlp: H8 B16, S4 H8, D2 S4);

impl Code {
    /// The products of the low halves of 64-bit lanes.
    fn multiply_low(&mut self, signed: bool, a: Register, b: Register) -> Register {
        let halves =
            [a, b].map(|factor| self.op(native!(d n _ _: xtn V(d).S2, V(n).D2), &[factor]));
        self.op(PRODUCTS[usize::from(signed)][0][2], &halves)
    }

    fn multiply_quads(&mut self, a: Register, b: Register) -> Register {
        let swapped = self.op(native!(d n _ _: rev64 V(d).S4, V(n).S4), &[b]);
        let crossed = self.binary(Binary::Mul, U32, a, swapped);
        let middle = self.op(PAIR_SUMS[2], &[crossed]);
        let (high, low) =
            (self.shift(Binary::Shl, U64, middle, 32), self.multiply_low(false, a, b));
        self.binary(Binary::Add, U64, high, low)
    }

    /// The instructions read a signed byte of each count, and shift right by a negative one.
    fn shift_by_lanes(&mut self, op: Binary, ty: Type, a: Register, counts: Register) -> Register {
        let width = self.splat(ty.bytes(), ty.bits().into());
        let counts = self.binary(Binary::Min, ty.unsigned(), counts, width);
        let counts = if op == Binary::Shr { self.unary(Unary::Neg, ty, counts) } else { counts };
        self.op(
            if ty.is_signed() { on!(ty, binary sshl) } else { on!(ty, binary ushl) },
            &[a, counts],
        )
    }
}

impl Selection for Code {
    fn mask_class(&self) -> Class {
        Class::Vector
    }

    fn unary(&mut self, op: Unary, ty: Type, a: Register) -> Register {
        let native = match op {
            Unary::Neg if ty.is_float() => on!(ty, float unary fneg),
            Unary::Abs if ty.is_float() => on!(ty, float unary fabs),
            Unary::Neg => on!(ty, unary neg),
            Unary::Abs if ty.is_signed() => on!(ty, unary abs),
            Unary::Abs => return a,
            Unary::Not => native!(d n _ _: not V(d).B16, V(n).B16),
            Unary::Sqrt => on!(ty, float unary fsqrt),
            Unary::Floor => on!(ty, float unary frintm),
            Unary::Ceil => on!(ty, float unary frintp),
            Unary::Trunc => on!(ty, float unary frintz),
            Unary::Round => on!(ty, float unary frintn),
            Unary::LeadingZeros => on!(ty, small unary clz),
            Unary::PopCount => {
                let bytes = self.op(native!(d n _ _: cnt V(d).B16, V(n).B16), &[a]);
                return PAIR_SUMS[..ty.bytes().ilog2() as usize]
                    .iter()
                    .fold(bytes, |counts, &sum| self.op(sum, &[counts]));
            }
        };
        self.op(native, &[a])
    }

    fn binary(&mut self, op: Binary, ty: Type, a: Register, b: Register) -> Register {
        use Binary::*;
        let signed = ty.is_signed();
        let native = match (op, ty) {
            (And, _) => native!(d n m _: and V(d).B16, V(n).B16, V(m).B16),
            (Or, _) => native!(d n m _: orr V(d).B16, V(n).B16, V(m).B16),
            (Xor, _) => native!(d n m _: eor V(d).B16, V(n).B16, V(m).B16),
            (Add, F32 | F64) => on!(ty, float binary fadd),
            (Sub, F32 | F64) => on!(ty, float binary fsub),
            (Mul, F32 | F64) => on!(ty, float binary fmul),
            (Div, F32 | F64) => on!(ty, float binary fdiv),
            (Add, _) => on!(ty, binary add),
            (Sub, _) => on!(ty, binary sub),
            (Mul, I64 | U64) => return self.multiply_quads(a, b),
            (Mul, _) => on!(ty, small binary mul),
            (MulHigh, _) => {
                let products = PRODUCTS[usize::from(signed)]
                    .map(|half| self.op(sized(2 * ty.bytes(), half), &[a, b]));
                return self.op(sized(ty.bytes(), UNZIPS[1]), &products);
            }
            (AddSat, _) if signed => on!(ty, binary sqadd),
            (AddSat, _) => on!(ty, binary uqadd),
            (SubSat, _) if signed => on!(ty, binary sqsub),
            (SubSat, _) => on!(ty, binary uqsub),
            (Average, _) if signed => on!(ty, small binary srhadd),
            (Average, _) => on!(ty, small binary urhadd),
            (Min | Max, F32 | F64 | I64 | U64) => {
                let wins = if op == Min {
                    self.compare(Compare::Lt, ty, a, b)
                } else {
                    self.compare(Compare::Lt, ty, b, a)
                };
                return self.select(ty.bytes(), wins, a, b);
            }
            (Min, _) if signed => on!(ty, small binary smin),
            (Min, _) => on!(ty, small binary umin),
            (Max, _) if signed => on!(ty, small binary smax),
            (Max, _) => on!(ty, small binary umax),
            (Shl | Shr, _) => return self.shift_by_lanes(op, ty, a, b),
            _ => unreachable!("the legaliser expands {op:?} on {ty:?}"),
        };
        self.op(native, &[a, b])
    }

    fn shift(&mut self, op: Binary, ty: Type, a: Register, count: u32) -> Register {
        let native = match op {
            Binary::Shl => on!(ty, shift shl),
            _ if ty.is_signed() => on!(ty, shift sshr),
            _ => on!(ty, shift ushr),
        };
        self.op_with(native, &[a], count)
    }

    fn multiply_halves(
        &mut self,
        ty: Type,
        halves: Type,
        a: Register,
        b: Register,
    ) -> Option<Register> {
        (ty.bytes() == 8).then(|| self.multiply_low(halves.is_signed(), a, b))
    }

    fn sum_bytes(&mut self, a: Register) -> Register {
        PAIR_SUMS.into_iter().fold(a, |sums, pairs| self.op(pairs, &[sums]))
    }

    fn fma(&mut self, ty: Type, signs: Signs, [a, b, c]: [Register; 3]) -> Register {
        let addend = if signs.addend { self.unary(Unary::Neg, ty, c) } else { c };
        let native =
            if signs.product { on!(ty, float binary fmls) } else { on!(ty, float binary fmla) };
        self.op(native.overwriting(), &[addend, a, b])
    }

    fn extreme(&mut self, op: Binary, ty: Type, a: Register, b: Register) -> Register {
        self.op(
            if op == Binary::Min { on!(ty, float binary fmin) } else { on!(ty, float binary fmax) },
            &[a, b],
        )
    }

    fn compare(&mut self, op: Compare, ty: Type, a: Register, b: Register) -> Register {
        let reversed = match op {
            Compare::Ne => {
                let equal = self.compare(Compare::Eq, ty, a, b);
                return self.unary(Unary::Not, ty, equal);
            }
            Compare::Eq if ty.is_float() => on!(ty, float binary fcmeq),
            Compare::Lt if ty.is_float() => on!(ty, float binary fcmgt),
            Compare::Le if ty.is_float() => on!(ty, float binary fcmge),
            Compare::Eq => on!(ty, binary cmeq),
            Compare::Lt if ty.is_signed() => on!(ty, binary cmgt),
            Compare::Le if ty.is_signed() => on!(ty, binary cmge),
            Compare::Lt => on!(ty, binary cmhi),
            Compare::Le => on!(ty, binary cmhs),
        };
        self.op(reversed, &[b, a])
    }

    fn select(&mut self, _: usize, mask: Register, set: Register, clear: Register) -> Register {
        match (self.is_zero(set), self.is_zero(clear)) {
            (_, true) => self.binary(Binary::And, U64, mask, set),
            (true, _) => {
                self.op(native!(d n m _: bic V(d).B16, V(n).B16, V(m).B16), &[clear, mask])
            }
            _ => self.op(SELECTS[0], &[clear, set, mask]),
        }
    }

    fn convert(&mut self, to: Type, from: Type, a: Register, _: bool) -> Register {
        let native = match (to.is_float(), to.is_signed() || from.is_signed()) {
            (true, true) => on!(to, float unary scvtf),
            (true, false) => on!(to, float unary ucvtf),
            (false, true) => on!(to, float unary fcvtzs),
            (false, false) => on!(to, float unary fcvtzu),
        };
        self.op(native, &[a])
    }

    fn widen(&mut self, to: Type, from: Type, low: Register) -> Register {
        if from == F32 {
            return self.op(native!(d n _ _: fcvtl V(d).D2, V(n).S2), &[low]);
        }
        let steps = &EXTENSIONS[usize::from(from.is_signed())][0]
            [from.bytes().ilog2() as usize..to.bytes().ilog2() as usize];
        let wide = steps.iter().fold(low, |narrow, &step| self.op(step, &[narrow]));
        if to.is_float() {
            self.convert(to, to.with_sign(from.is_signed()), wide, true)
        } else {
            wide
        }
    }

    fn narrow(&mut self, to: Type, from: Type, parts: &[Register]) -> Register {
        let middle = Type::integer(to.is_signed(), 2 * to.bytes())
            .expect("the type is narrower than another");
        let (first, second) = parts.split_at(parts.len() / 2);
        let (from, [low, high]) = match (from, parts.len()) {
            (F64, _) if to.is_integer() => {
                (middle, [first, second].map(|half| self.convert(middle, from, half[0], false)))
            }
            (_, 2) => (from, [parts[0], parts[1]]),
            _ => (middle, [first, second].map(|half| self.narrow(middle, from, half))),
        };
        let halves = match (from.is_signed(), to.is_signed()) {
            _ if to == F32 => [
                [native!(d n _ _: fcvtn V(d).S2, V(n).D2); 3],
                [native!(d n _ _: fcvtn2 V(d).S4, V(n).D2); 3],
            ],
            (true, true) => [
                arranged!(resizing sqxtn: B8 H8, H4 S4, S2 D2),
                arranged!(resizing sqxtn2: B16 H8, H8 S4, S4 D2),
            ],
            (true, false) => [
                arranged!(resizing sqxtun: B8 H8, H4 S4, S2 D2),
                arranged!(resizing sqxtun2: B16 H8, H8 S4, S4 D2),
            ],
            (false, _) => [
                arranged!(resizing uqxtn: B8 H8, H4 S4, S2 D2),
                arranged!(resizing uqxtn2: B16 H8, H8 S4, S4 D2),
            ],
        };
        let low = self.op(sized(from.bytes(), halves[0]), &[low]);
        self.op(sized(from.bytes(), halves[1]).overwriting(), &[low, high])
    }

    fn permute(&mut self, shuffle: &Shuffle) -> Register {
        if let Pick::Byte(_, distance) = shuffle.picks()[0]
            && let Some(operands) = shuffle.matches(|byte| {
                ((byte + usize::from(distance)) / 16, (byte + usize::from(distance)) % 16)
            })
        {
            return self.op_with(SLIDE, &operands, distance.into());
        }
        for (size, half) in [1, 2, 4, 8].into_iter().flat_map(|size| [(size, 0), (size, 1)]) {
            let zipped = |byte| (interleaved(size, byte).0, 8 * half + interleaved(size, byte).1);
            let unzipped =
                |byte: usize| (byte / 8, (2 * (byte % 8 / size) + half) * size + byte % size);
            let zip = shuffle.matches(zipped).map(|operands| (ZIPS, operands));
            if let Some((natives, operands)) =
                zip.or_else(|| Some((UNZIPS, shuffle.matches(unzipped)?)))
            {
                return self.op(sized(size, natives[half]), &operands);
            }
        }
        // An index that is out of range gives 0 in the first look-up, and changes nothing in the others.
        let mut merged = None;
        for (number, &source) in shuffle.sources.iter().enumerate() {
            let index = self.lanes(1, |position| match shuffle.picks()[position] {
                Pick::Byte(source, byte) if usize::from(source) == number => byte.into(),
                _ => 0xff,
            });
            merged = Some(match merged {
                None => self
                    .op(native!(d n m _: tbl V(d).B16, {V(n).B16 * 1}, V(m).B16), &[source, index]),
                Some(merged) => self.op(
                    native!(d n m _: tbx V(d).B16, {V(n).B16 * 1}, V(m).B16).overwriting(),
                    &[merged, source, index],
                ),
            });
        }
        merged.expect("there is a source")
    }

    fn broadcast(&mut self, size: usize, general: Register) -> Register {
        let natives = [
            native!(d n _ _: dup V(d).B16, W(n)),
            native!(d n _ _: dup V(d).H8, W(n)),
            native!(d n _ _: dup V(d).S4, W(n)),
            native!(d n _ _: dup V(d).D2, X(n)),
        ];
        self.op(sized(size, natives), &[general])
    }

    fn broadcast_element(&mut self, size: usize, element: Memory) -> Register {
        let natives = [
            native!(d n _ _: ld1r {V(d).B16 * 1}, [XSP(n)]),
            native!(d n _ _: ld1r {V(d).H8 * 1}, [XSP(n)]),
            native!(d n _ _: ld1r {V(d).S4 * 1}, [XSP(n)]),
            native!(d n _ _: ld1r {V(d).D2 * 1}, [XSP(n)]),
        ];
        self.emit(
            Class::Vector,
            Instruction::new(Opcode::Native(sized(size, natives)), &[]).with_memory(element),
        )
    }

    fn first_lane(&mut self, size: usize, a: Register) -> Register {
        let natives = [
            native!(d n _ _: umov W(d), V(n).B[0]),
            native!(d n _ _: umov W(d), V(n).H[0]),
            native!(d n _ _: umov W(d), V(n).S[0]),
            native!(d n _ _: umov X(d), V(n).D[0]),
        ];
        self.emit(Class::General, Instruction::new(Opcode::Native(sized(size, natives)), &[a]))
    }

    fn resize_mask(
        &mut self,
        to: usize,
        from: usize,
        masks: &[Register],
        skipped: usize,
    ) -> Register {
        self.resize_vector_mask(to, from, masks, skipped)
    }

    /// Extends the high half of a register where it is.
    fn fuse(&self, user: &Instruction, _: usize, definition: &Instruction) -> Option<Instruction> {
        let pairs = EXTENSIONS.iter().flat_map(|[low, high]| low.iter().zip(high));
        let high = (definition.opcode == Opcode::Native(SLIDE) && definition.immediate == 8)
            .then(|| pairs.clone().find(|&(&low, _)| user.opcode == Opcode::Native(low)))??
            .1;
        let same = definition.inputs[0] == definition.inputs[1];
        same.then(|| Instruction {
            opcode: Opcode::Native(*high),
            inputs: definition.inputs[..1].iter().copied().collect(),
            ..user.clone()
        })
    }
}
