//! The 197 opcodes, each written once in terms of kernel primitives.

use crate::formula::Formula;
use kikori_kernel::{Binary, Compare, Type, Unary};
use std::ops::Range;

/// One row of [`OPCODES`].
#[derive(Debug)]
pub struct Opcode {
    /// The name in text.
    pub name: &'static str,
    /// How a lane of each input is read. Where the sign makes no difference, it is unsigned.
    pub inputs: &'static [Type],
    /// A lane of each result.
    pub result: Type,
    pub(crate) effect: Effect,
}

/// What an opcode does to one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Gives its input.
    Move,
    /// Likewise. It differs only in how it spreads a scalar.
    Load,
    Unary(Unary),
    Binary(Binary),
    /// An operation for which it makes no difference where lanes end.
    Bitwise(Binary),
    /// `!a & b`.
    AndNot,
    /// A shift by a scalar.
    Shift(Binary),
    /// All ones where the comparison holds.
    Mask(Compare),
    /// All ones where `a > b`.
    MaskGreater,
    Convert,
    Saturate,
    /// The product in the result's type.
    WideProduct,
    /// These bytes of the inputs laid end to end, lowest first.
    Pick(&'static [u8]),
    /// The high half, then the low half.
    Split,
    /// Adds to an accumulator.
    Sum,
    /// Adds `|a - b|` to an accumulator.
    SumDistance,
    Fetch(Fetch),
    /// Several primitives.
    Formula(Formula),
}

/// The ways to read an array `s` elsewhere than at the index `i`, given scalars `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    /// `s[i + a]`.
    Offset,
    /// `s[i / 2]`.
    Doubled,
    /// The average of `s[i / 2]` and `s[(i + 1) / 2]`.
    Interpolated,
    /// `s[(a + i * b) >> 16]`.
    Nearest,
    /// That element blended with the next, byte by byte.
    Linear,
}

impl Opcode {
    /// The opcode that text calls `name`.
    pub fn named(name: &str) -> Option<&'static Opcode> {
        OPCODES.iter().find(|opcode| opcode.name == name)
    }

    /// `copyb`, `copyw`, `copyl` or `copyq`.
    pub(crate) fn copy(size: usize) -> &'static Opcode {
        let copies = |o: &&Opcode| o.effect == Effect::Move && o.result.bytes() == size;
        OPCODES.iter().find(copies).expect("every size has a copy")
    }

    /// The opcode that takes one half of an input of this size, or joins two such inputs.
    pub(crate) fn picking(size: usize, bytes: Range<usize>) -> &'static Opcode {
        let bytes: Vec<u8> = bytes.map(|byte| byte as u8).collect();
        let picks = |opcode: &&Opcode| {
            opcode.inputs[0].bytes() == size
                && matches!(opcode.effect, Effect::Pick(own) if own == bytes)
        };
        OPCODES.iter().find(picks).expect("every size can be halved and merged")
    }

    /// The number of operands that it writes. They come first.
    pub fn result_count(&self) -> usize {
        if matches!(self.effect, Effect::Split) { 2 } else { 1 }
    }

    /// The number of results and inputs.
    pub fn operand_count(&self) -> usize {
        self.result_count() + self.inputs.len()
    }

    /// A lane of the operand at this position.
    pub fn operand_type(&self, at: usize) -> Type {
        at.checked_sub(self.result_count()).map_or(self.result, |input| self.inputs[input])
    }

    /// Whether an input or the result is a float.
    pub fn uses_floats(&self) -> bool {
        self.result.is_float() || self.inputs[0].is_float()
    }

    /// Whether each byte of the result depends only on the same byte of the inputs.
    pub(crate) fn is_bytewise(&self) -> bool {
        matches!(self.effect, Effect::Move | Effect::Load | Effect::Bitwise(_) | Effect::AndNot)
    }
}

impl PartialEq for Opcode {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

macro_rules! opcodes {
    ($($name:ident($($input:ident),*) -> $result:ident = $effect:expr;)*) => {
        /// Every opcode, in the order of its number in bytecode.
        pub static OPCODES: [Opcode; 197] = {
            use {self::Fetch::*, self::Formula::*, Effect::*, kikori_kernel::{Binary::*, Compare::*, Unary::*}};
            [$(Opcode {
                name: stringify!($name),
                inputs: &[$(Type::$input),*],
                result: Type::$result,
                effect: $effect,
            },)*]
        };
    };
}

opcodes! {
    absb(I8) -> I8 = Unary(Abs);
    addb(U8, U8) -> U8 = Binary(Add);
    addssb(I8, I8) -> I8 = Binary(AddSat);
    addusb(U8, U8) -> U8 = Binary(AddSat);
    andb(U8, U8) -> U8 = Bitwise(And);
    andnb(U8, U8) -> U8 = AndNot;
    avgsb(I8, I8) -> I8 = Binary(Average);
    avgub(U8, U8) -> U8 = Binary(Average);
    cmpeqb(U8, U8) -> U8 = Mask(Eq);
    cmpgtsb(I8, I8) -> I8 = MaskGreater;
    copyb(U8) -> U8 = Move;
    loadb(U8) -> U8 = Load;
    loadoffb(U8, I32) -> U8 = Fetch(Offset);
    loadupdb(U8) -> U8 = Fetch(Doubled);
    loadupib(U8) -> U8 = Fetch(Interpolated);
    loadpb(U8) -> U8 = Load;
    ldresnearb(U8, I32, I32) -> U8 = Fetch(Nearest);
    ldresnearl(U32, I32, I32) -> U32 = Fetch(Nearest);
    ldreslinb(U8, I32, I32) -> U8 = Fetch(Linear);
    ldreslinl(U32, I32, I32) -> U32 = Fetch(Linear);
    maxsb(I8, I8) -> I8 = Binary(Max);
    maxub(U8, U8) -> U8 = Binary(Max);
    minsb(I8, I8) -> I8 = Binary(Min);
    minub(U8, U8) -> U8 = Binary(Min);
    mullb(U8, U8) -> U8 = Binary(Mul);
    mulhsb(I8, I8) -> I8 = Binary(MulHigh);
    mulhub(U8, U8) -> U8 = Binary(MulHigh);
    orb(U8, U8) -> U8 = Bitwise(Or);
    shlb(U8, U8) -> U8 = Shift(Shl);
    shrsb(I8, I8) -> I8 = Shift(Shr);
    shrub(U8, U8) -> U8 = Shift(Shr);
    signb(I8) -> I8 = Formula(Sign);
    storeb(U8) -> U8 = Move;
    subb(U8, U8) -> U8 = Binary(Sub);
    subssb(I8, I8) -> I8 = Binary(SubSat);
    subusb(U8, U8) -> U8 = Binary(SubSat);
    xorb(U8, U8) -> U8 = Bitwise(Xor);
    absw(I16) -> I16 = Unary(Abs);
    addw(U16, U16) -> U16 = Binary(Add);
    addssw(I16, I16) -> I16 = Binary(AddSat);
    addusw(U16, U16) -> U16 = Binary(AddSat);
    andw(U16, U16) -> U16 = Bitwise(And);
    andnw(U16, U16) -> U16 = AndNot;
    avgsw(I16, I16) -> I16 = Binary(Average);
    avguw(U16, U16) -> U16 = Binary(Average);
    cmpeqw(U16, U16) -> U16 = Mask(Eq);
    cmpgtsw(I16, I16) -> I16 = MaskGreater;
    copyw(U16) -> U16 = Move;
    div255w(U16) -> U16 = Formula(DivideBy255);
    divluw(U16, U16) -> U16 = Formula(DivideByLowByte);
    loadw(U16) -> U16 = Load;
    loadoffw(U16, I32) -> U16 = Fetch(Offset);
    loadpw(U16) -> U16 = Load;
    maxsw(I16, I16) -> I16 = Binary(Max);
    maxuw(U16, U16) -> U16 = Binary(Max);
    minsw(I16, I16) -> I16 = Binary(Min);
    minuw(U16, U16) -> U16 = Binary(Min);
    mullw(U16, U16) -> U16 = Binary(Mul);
    mulhsw(I16, I16) -> I16 = Binary(MulHigh);
    mulhuw(U16, U16) -> U16 = Binary(MulHigh);
    orw(U16, U16) -> U16 = Bitwise(Or);
    shlw(U16, U16) -> U16 = Shift(Shl);
    shrsw(I16, I16) -> I16 = Shift(Shr);
    shruw(U16, U16) -> U16 = Shift(Shr);
    signw(I16) -> I16 = Formula(Sign);
    storew(U16) -> U16 = Move;
    subw(U16, U16) -> U16 = Binary(Sub);
    subssw(I16, I16) -> I16 = Binary(SubSat);
    subusw(U16, U16) -> U16 = Binary(SubSat);
    xorw(U16, U16) -> U16 = Bitwise(Xor);
    absl(I32) -> I32 = Unary(Abs);
    addl(U32, U32) -> U32 = Binary(Add);
    addssl(I32, I32) -> I32 = Binary(AddSat);
    addusl(U32, U32) -> U32 = Binary(AddSat);
    andl(U32, U32) -> U32 = Bitwise(And);
    andnl(U32, U32) -> U32 = AndNot;
    avgsl(I32, I32) -> I32 = Binary(Average);
    avgul(U32, U32) -> U32 = Binary(Average);
    cmpeql(U32, U32) -> U32 = Mask(Eq);
    cmpgtsl(I32, I32) -> I32 = MaskGreater;
    copyl(U32) -> U32 = Move;
    loadl(U32) -> U32 = Load;
    loadoffl(U32, I32) -> U32 = Fetch(Offset);
    loadpl(U32) -> U32 = Load;
    maxsl(I32, I32) -> I32 = Binary(Max);
    maxul(U32, U32) -> U32 = Binary(Max);
    minsl(I32, I32) -> I32 = Binary(Min);
    minul(U32, U32) -> U32 = Binary(Min);
    mulll(U32, U32) -> U32 = Binary(Mul);
    mulhsl(I32, I32) -> I32 = Binary(MulHigh);
    mulhul(U32, U32) -> U32 = Binary(MulHigh);
    orl(U32, U32) -> U32 = Bitwise(Or);
    shll(U32, U32) -> U32 = Shift(Shl);
    shrsl(I32, I32) -> I32 = Shift(Shr);
    shrul(U32, U32) -> U32 = Shift(Shr);
    signl(I32) -> I32 = Formula(Sign);
    storel(U32) -> U32 = Move;
    subl(U32, U32) -> U32 = Binary(Sub);
    subssl(I32, I32) -> I32 = Binary(SubSat);
    subusl(U32, U32) -> U32 = Binary(SubSat);
    xorl(U32, U32) -> U32 = Bitwise(Xor);
    loadq(U64) -> U64 = Load;
    loadpq(U64) -> U64 = Load;
    storeq(U64) -> U64 = Move;
    splatw3q(U64) -> U64 = Pick(&[6, 7, 6, 7, 6, 7, 6, 7]);
    copyq(U64) -> U64 = Move;
    cmpeqq(U64, U64) -> U64 = Mask(Eq);
    cmpgtsq(I64, I64) -> I64 = MaskGreater;
    andq(U64, U64) -> U64 = Bitwise(And);
    andnq(U64, U64) -> U64 = AndNot;
    orq(U64, U64) -> U64 = Bitwise(Or);
    xorq(U64, U64) -> U64 = Bitwise(Xor);
    addq(U64, U64) -> U64 = Binary(Add);
    subq(U64, U64) -> U64 = Binary(Sub);
    shlq(U64, U64) -> U64 = Shift(Shl);
    shrsq(I64, I64) -> I64 = Shift(Shr);
    shruq(U64, U64) -> U64 = Shift(Shr);
    convsbw(I8) -> I16 = Convert;
    convubw(U8) -> U16 = Convert;
    splatbw(U8) -> U16 = Pick(&[0, 0]);
    splatbl(U8) -> U32 = Pick(&[0, 0, 0, 0]);
    convswl(I16) -> I32 = Convert;
    convuwl(U16) -> U32 = Convert;
    convslq(I32) -> I64 = Convert;
    convulq(U32) -> U64 = Convert;
    convwb(U16) -> U8 = Convert;
    convhwb(U16) -> U8 = Pick(&[1]);
    convssswb(I16) -> I8 = Saturate;
    convsuswb(I16) -> U8 = Saturate;
    convusswb(U16) -> I8 = Saturate;
    convuuswb(U16) -> U8 = Saturate;
    convlw(U32) -> U16 = Convert;
    convhlw(U32) -> U16 = Pick(&[2, 3]);
    convssslw(I32) -> I16 = Saturate;
    convsuslw(I32) -> U16 = Saturate;
    convusslw(U32) -> I16 = Saturate;
    convuuslw(U32) -> U16 = Saturate;
    convql(U64) -> U32 = Convert;
    convsssql(I64) -> I32 = Saturate;
    convsusql(I64) -> U32 = Saturate;
    convussql(U64) -> I32 = Saturate;
    convuusql(U64) -> U32 = Saturate;
    mulsbw(I8, I8) -> I16 = WideProduct;
    mulubw(U8, U8) -> U16 = WideProduct;
    mulswl(I16, I16) -> I32 = WideProduct;
    muluwl(U16, U16) -> U32 = WideProduct;
    mulslq(I32, I32) -> I64 = WideProduct;
    mululq(U32, U32) -> U64 = WideProduct;
    accw(U16) -> U16 = Sum;
    accl(U32) -> U32 = Sum;
    accsadubl(U8, U8) -> U32 = SumDistance;
    swapw(U16) -> U16 = Pick(&[1, 0]);
    swapl(U32) -> U32 = Pick(&[3, 2, 1, 0]);
    swapwl(U32) -> U32 = Pick(&[2, 3, 0, 1]);
    swapq(U64) -> U64 = Pick(&[7, 6, 5, 4, 3, 2, 1, 0]);
    swaplq(U64) -> U64 = Pick(&[4, 5, 6, 7, 0, 1, 2, 3]);
    select0wb(U16) -> U8 = Pick(&[0]);
    select1wb(U16) -> U8 = Pick(&[1]);
    select0lw(U32) -> U16 = Pick(&[0, 1]);
    select1lw(U32) -> U16 = Pick(&[2, 3]);
    select0ql(U64) -> U32 = Pick(&[0, 1, 2, 3]);
    select1ql(U64) -> U32 = Pick(&[4, 5, 6, 7]);
    mergelq(U32, U32) -> U64 = Pick(&[0, 1, 2, 3, 4, 5, 6, 7]);
    mergewl(U16, U16) -> U32 = Pick(&[0, 1, 2, 3]);
    mergebw(U8, U8) -> U16 = Pick(&[0, 1]);
    splitql(U64) -> U32 = Split;
    splitlw(U32) -> U16 = Split;
    splitwb(U16) -> U8 = Split;
    addf(F32, F32) -> F32 = Binary(Add);
    subf(F32, F32) -> F32 = Binary(Sub);
    mulf(F32, F32) -> F32 = Binary(Mul);
    divf(F32, F32) -> F32 = Binary(Div);
    sqrtf(F32) -> F32 = Unary(Sqrt);
    maxf(F32, F32) -> F32 = Formula(FirstNanOr(Max));
    minf(F32, F32) -> F32 = Formula(FirstNanOr(Min));
    cmpeqf(F32, F32) -> U32 = Mask(Eq);
    cmpltf(F32, F32) -> U32 = Mask(Lt);
    cmplef(F32, F32) -> U32 = Mask(Le);
    convfl(F32) -> I32 = Formula(Truncate);
    convlf(I32) -> F32 = Convert;
    addd(F64, F64) -> F64 = Binary(Add);
    subd(F64, F64) -> F64 = Binary(Sub);
    muld(F64, F64) -> F64 = Binary(Mul);
    divd(F64, F64) -> F64 = Binary(Div);
    sqrtd(F64) -> F64 = Unary(Sqrt);
    maxd(F64, F64) -> F64 = Formula(FirstNanOr(Max));
    mind(F64, F64) -> F64 = Formula(FirstNanOr(Min));
    cmpeqd(F64, F64) -> U64 = Mask(Eq);
    cmpltd(F64, F64) -> U64 = Mask(Lt);
    cmpled(F64, F64) -> U64 = Mask(Le);
    convdl(F64) -> I32 = Formula(Truncate);
    convld(I32) -> F64 = Convert;
    convfd(F32) -> F64 = Convert;
    convdf(F64) -> F32 = Convert;
    orf(F32, F32) -> F32 = Formula(OnFloatBits(Or));
    andf(F32, F32) -> F32 = Formula(OnFloatBits(And));
    convwf(I16) -> F32 = Convert;
}
