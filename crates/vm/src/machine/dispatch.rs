//! The inner loop.

use super::{
    Machine,
    control::ANY,
    cursor::{Cursor, Pause, Step, Trap, trap},
    data::{CONSTANT, REGISTER},
    word::Word,
};
use crate::bytecode::Opcode;
use std::ops::{BitAnd, BitOr, BitXor};

impl Machine {
    /// Runs the frame at the top of the stack until an instruction cannot go on by itself.
    #[inline(never)]
    pub(super) fn interpret(&mut self, fuel: &mut u64) -> Trap {
        let mut cursor = Cursor::resume(self, *fuel);
        let trap = loop {
            let mut step = cursor.step();
            if let Err(Pause::Unexpected(register)) = step {
                step = cursor.evaluate(register);
            }
            if let Err(Pause::Trap(trap)) = step {
                break trap;
            }
        };
        *fuel = cursor.suspend();
        trap
    }
}

impl Cursor<'_> {
    #[inline(always)]
    fn step(&mut self) -> Step {
        use Opcode::*;
        match self.opcode() {
            Constant => {
                let constant = Word(self.constant() as u64);
                self.give(constant)
            }
            Load => self.load(),
            Evaluate => self.value().map(drop),
            Enter => self.enter(),
            Return => {
                let value = self.operand();
                self.finish(value)
            }
            ReturnConstant => {
                let constant = Word(self.constant() as u64);
                self.finish(constant)
            }
            Jump => self.jump::<ANY>(),
            Jump0 => self.jump::<0>(),
            Jump1 => self.jump::<1>(),
            Jump2 => self.jump::<2>(),
            Jump3 => self.jump::<3>(),
            Jump4 => self.jump::<4>(),
            Call => self.call::<ANY>(),
            Call1 => self.call::<1>(),
            Call2 => self.call::<2>(),
            Call3 => self.call::<3>(),
            Call4 => self.call::<4>(),
            Apply => self.apply::<ANY, false>(),
            Apply1 => self.apply::<1, false>(),
            Apply2 => self.apply::<2, false>(),
            Apply3 => self.apply::<3, false>(),
            TailApply => self.apply::<ANY, true>(),
            TailApply1 => self.apply::<1, true>(),
            TailApply2 => self.apply::<2, true>(),
            TailApply3 => self.apply::<3, true>(),
            Mark => self.mark(),

            Build => self.build::<ANY>(),
            Build0 => self.build::<0>(),
            Build1 => self.build::<1>(),
            Build2 => self.build::<2>(),
            Build3 => self.build::<3>(),
            Build4 => self.build::<4>(),
            ReturnBuilt => self.return_built::<ANY>(),
            ReturnBuilt1 => self.return_built::<1>(),
            ReturnBuilt2 => self.return_built::<2>(),
            Patch => self.patch(),
            Match => self.unpack::<ANY>(),
            Match1 => self.unpack::<1>(),
            Match2 => self.unpack::<2>(),
            Match3 => self.unpack::<3>(),
            Match4 => self.unpack::<4>(),
            Field => self.field(),
            Tag => self.tag(),
            Switch => self.switch(),
            IfIs => self.if_is(),
            IfReady => self.if_ready(),
            ReadReference => self.read_reference(),
            WriteReference => self.write_reference(),
            Length => self.length(),
            Element => self.element(),
            SetElement => self.set_element(),

            Add => self.total::<REGISTER>(i64::wrapping_add),
            AddConstant => self.total::<CONSTANT>(i64::wrapping_add),
            Sub => self.total::<REGISTER>(i64::wrapping_sub),
            SubConstant => self.total::<CONSTANT>(i64::wrapping_sub),
            Mul => self.total::<REGISTER>(i64::wrapping_mul),
            MulConstant => self.total::<CONSTANT>(i64::wrapping_mul),
            AddExact => self.partial::<REGISTER>(i64::checked_add),
            AddExactConstant => self.partial::<CONSTANT>(i64::checked_add),
            SubExact => self.partial::<REGISTER>(i64::checked_sub),
            SubExactConstant => self.partial::<CONSTANT>(i64::checked_sub),
            MulExact => self.partial::<REGISTER>(i64::checked_mul),
            MulExactConstant => self.partial::<CONSTANT>(i64::checked_mul),
            Quot => self.partial::<REGISTER>(i64::checked_div),
            QuotConstant => self.partial::<CONSTANT>(i64::checked_div),
            Rem => self.partial::<REGISTER>(i64::checked_rem),
            RemConstant => self.partial::<CONSTANT>(i64::checked_rem),
            Div => self.partial::<REGISTER>(divide_down),
            DivConstant => self.partial::<CONSTANT>(divide_down),
            Mod => self.partial::<REGISTER>(modulo),
            ModConstant => self.partial::<CONSTANT>(modulo),
            QuotUnsigned => self.partial::<REGISTER>(unsigned(u64::checked_div)),
            QuotUnsignedConstant => self.partial::<CONSTANT>(unsigned(u64::checked_div)),
            RemUnsigned => self.partial::<REGISTER>(unsigned(u64::checked_rem)),
            RemUnsignedConstant => self.partial::<CONSTANT>(unsigned(u64::checked_rem)),
            And => self.total::<REGISTER>(i64::bitand),
            AndConstant => self.total::<CONSTANT>(i64::bitand),
            Or => self.total::<REGISTER>(i64::bitor),
            OrConstant => self.total::<CONSTANT>(i64::bitor),
            Xor => self.total::<REGISTER>(i64::bitxor),
            XorConstant => self.total::<CONSTANT>(i64::bitxor),
            Shl => self.partial::<REGISTER>(shift(i64::checked_shl)),
            ShlConstant => self.partial::<CONSTANT>(shift(i64::checked_shl)),
            Shr => self.partial::<REGISTER>(shift(i64::checked_shr)),
            ShrConstant => self.partial::<CONSTANT>(shift(i64::checked_shr)),
            ShrUnsigned => self.partial::<REGISTER>(shift(shift_in_zeros)),
            ShrUnsignedConstant => self.partial::<CONSTANT>(shift(shift_in_zeros)),
            Min => self.total::<REGISTER>(i64::min),
            MinConstant => self.total::<CONSTANT>(i64::min),
            Max => self.total::<REGISTER>(i64::max),
            MaxConstant => self.total::<CONSTANT>(i64::max),
            ExtendConstant => self.total::<CONSTANT>(|a, spare| a << (spare & 63) >> (spare & 63)),
            Abs => self.integer(Word::integer, i64::wrapping_abs),
            IfEqual => self.compare(Word::integer, |a, b| a == b),
            IfLess => self.compare(Word::integer, |a, b| a < b),
            IfLessConstant => self.if_less_constant(),
            IfAtMost => self.compare(Word::integer, |a, b| a <= b),
            IfLessUnsigned => self.compare(Word::integer, |a, b| (a as u64) < b as u64),
            IfAtMostUnsigned => self.compare(Word::integer, |a, b| a as u64 <= b as u64),

            AddDouble => self.floats(|a, b| a + b),
            SubDouble => self.floats(|a, b| a - b),
            MulDouble => self.floats(|a, b| a * b),
            DivDouble => self.floats(|a, b| a / b),
            AddSingle => self.floats(single(|a, b| a + b)),
            SubSingle => self.floats(single(|a, b| a - b)),
            MulSingle => self.floats(single(|a, b| a * b)),
            DivSingle => self.floats(single(|a, b| a / b)),
            NegFloat => self.float(Word::float, |a| -a),
            AbsFloat => self.float(Word::float, f64::abs),
            SqrtFloat => self.float(Word::float, f64::sqrt),
            IntegerToDouble => self.float(Word::integer, |a| a as f64),
            IntegerToSingle => self.float(Word::integer, |a| (a as f32).into()),
            FloatToInteger => self.integer(Word::float, |a| a as i64),
            FloatToSingle => self.float(Word::float, |a| (a as f32).into()),
            IfEqualFloat => self.compare(Word::float, |a, b| a == b),
            IfLessFloat => self.compare(Word::float, |a, b| a < b),
            IfAtMostFloat => self.compare(Word::float, |a, b| a <= b),

            Forward => {
                let entry = self.long();
                self.go_to(entry)
            }
            Barrier => {
                let value = self.pass_barrier();
                self.finish(value)
            }
            Resume => self.restore(),
            Adapt => match self.adapt()? {
                Some(partial) => self.finish(partial),
                None => Ok(()),
            },
            Compute | Serve | Stuck | Label | Link | Update | Stop => trap(Trap::Slow),
        }
    }
}

/// Whether truncation rounded a quotient up.
#[inline(always)]
fn rounded_up(remainder: i64, divisor: i64) -> bool {
    remainder != 0 && (remainder ^ divisor) < 0
}

#[inline(always)]
fn divide_down(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? - i64::from(rounded_up(a % b, b)))
}

#[inline(always)]
fn modulo(a: i64, b: i64) -> Option<i64> {
    let remainder = a.checked_rem(b)?;
    Some(if rounded_up(remainder, b) { remainder + b } else { remainder })
}

#[inline(always)]
fn shift_in_zeros(a: i64, count: u32) -> Option<i64> {
    Some((a as u64).checked_shr(count)? as i64)
}

#[inline(always)]
fn shift(op: impl Fn(i64, u32) -> Option<i64>) -> impl Fn(i64, i64) -> Option<i64> {
    move |a, count| op(a, count.try_into().ok()?)
}

#[inline(always)]
fn unsigned(op: impl Fn(u64, u64) -> Option<u64>) -> impl Fn(i64, i64) -> Option<i64> {
    move |a, b| Some(op(a as u64, b as u64)? as i64)
}

#[inline(always)]
fn single(op: impl Fn(f32, f32) -> f32) -> impl Fn(f64, f64) -> f64 {
    move |a, b| op(a as f32, b as f32).into()
}
