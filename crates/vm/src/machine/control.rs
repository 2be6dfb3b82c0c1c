//! The instructions that call, return and evaluate.

use super::{
    code::{self, UPDATE},
    cursor::{Cursor, Pause, Step, Trap, trap},
    word::{Header, Object, Pointer, Return, Word},
};
use crate::{
    bytecode::{Kind, MOST_ARGUMENTS, MOST_REGISTERS},
    immediate::Immediate,
};

/// Stands for a count of registers that the instruction itself gives.
pub(super) const ANY: usize = usize::MAX;

/// The most operands that a form for a fixed count has.
const FEW: usize = 4;

/// Operands that are read before any is written, since their places may overlap.
enum Gathered {
    Few([Word; FEW]),
    Many(Pointer),
}

impl Gathered {
    #[inline(always)]
    fn get(&self, index: usize) -> Word {
        match self {
            Gathered::Few(words) => words[index],
            Gathered::Many(words) => words.get(index),
        }
    }
}

/// Copies what a closure captured into registers. Those after them are dead, and may be spoiled.
#[inline(always)]
fn unpack(closure: Object, size: usize, registers: Pointer) {
    registers.copy_from(closure.fields(), FEW);
    for index in FEW..size {
        registers.set(index, closure.field(index));
    }
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn count<const COUNT: usize>(&mut self) -> usize {
        if COUNT == ANY { self.short() } else { COUNT }
    }

    #[inline(always)]
    fn gather<const COUNT: usize>(&mut self, count: usize) -> Gathered {
        if COUNT == ANY {
            let spare = self.frame.plus(MOST_REGISTERS + 2 * MOST_ARGUMENTS);
            (0..count).for_each(|index| spare.set(index, self.operand()));
            return Gathered::Many(spare);
        }
        let mut words = [Word::ZERO; FEW];
        for word in &mut words[..count] {
            *word = self.operand();
        }
        Gathered::Few(words)
    }

    #[inline(always)]
    pub fn jump<const COUNT: usize>(&mut self) -> Step {
        self.burn_fuel()?;
        let (count, target) = (self.count::<COUNT>(), self.long());
        let arguments = self.gather::<COUNT>(count);
        for index in 0..count {
            self.give(arguments.get(index))?;
        }
        self.go_to(target)
    }

    /// Reads arguments, and makes them the start of a new frame or of this one.
    #[inline(always)]
    fn pass<const COUNT: usize, const TAIL: bool>(&mut self, count: usize) -> Step {
        if !TAIL {
            self.check_stack()?;
        }
        self.burn_fuel()?;
        let arguments = self.gather::<COUNT>(count);
        if !TAIL {
            self.frame = self.wait_for_result();
        }
        for index in 0..count {
            self.frame.set(index, arguments.get(index));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn call<const COUNT: usize>(&mut self) -> Step {
        let (count, entry) = (self.count::<COUNT>(), self.long());
        self.pass::<COUNT, false>(count)?;
        self.go_to(entry)
    }

    #[inline(always)]
    pub fn apply<const COUNT: usize, const TAIL: bool>(&mut self) -> Step {
        let count = self.count::<COUNT>();
        let function = self.expect(|word| word.object().filter(|_| word.is_value()))?;
        self.pass::<COUNT, TAIL>(count)?;
        self.frame.set(count, function);
        if function.header().is_function_of(count) {
            self.start(function, count)
        } else {
            self.go_to(code::adapt(count))
        }
    }

    /// Runs a function whose arguments, and then itself, start the frame.
    #[inline(always)]
    fn start(&mut self, function: Object, arity: usize) -> Step {
        let header = function.header();
        unpack(function, header.size(), self.frame.plus(arity + 1));
        self.go_to(header.info())
    }

    /// Gives nothing if the application goes on, or else the partial application to return.
    #[inline(always)]
    pub fn adapt(&mut self) -> Step<Option<Word>> {
        let count = self.long() as usize;
        let frame = self.frame;
        let function = frame.get(count).object().ok_or(Pause::Unexpected(count))?;
        let header = function.header();
        match (header.kind(), header.extra()) {
            (Kind::Function, arity) if arity == count => self.start(function, count)?,
            (Kind::Function, arity) if arity > count => {
                let partial = Header::new(Kind::Partial, 0, count + 1, 0);
                let partial = self.allocate(partial, count + 1)?;
                partial.fields().set(0, function);
                partial.fields().plus(1).copy_from(frame, count);
                return Ok(Some(partial.into()));
            }
            (Kind::Function, arity) => {
                self.check_stack()?;
                // The arguments left over wait in this frame for the function that they are for.
                let (rest, spare) = (count - arity, frame.plus(2 * MOST_ARGUMENTS + 2));
                spare.copy_from(frame, arity);
                frame.copy_from(frame.plus(arity), rest);
                frame.set(rest + 1, Return::new(code::adapt(rest), rest));
                self.frame = frame.plus(rest + 2);
                self.frame.copy_from(spare, arity);
                self.frame.set(arity, function);
                self.start(function, arity)?;
            }
            (Kind::Partial, _) if count <= MOST_ARGUMENTS => {
                let given = header.size() - 1;
                (0..count).rev().for_each(|index| frame.set(given + index, frame.get(index)));
                frame.copy_from(function.fields().plus(1), given);
                frame.set(given + count, function.field(0));
                self.go_to(code::adapt(given + count))?;
            }
            _ => return Err(Pause::Unexpected(count)),
        }
        Ok(None)
    }

    #[inline(always)]
    fn return_address(&self) -> Return {
        Return(self.frame.minus(1).get(0).0)
    }

    /// Returns a value, and overwrites the thunk that it is the value of.
    #[inline(always)]
    pub fn finish(&mut self, value: Word) -> Step {
        // One update follows another only if a barrier hid the first when the second was pushed.
        while self.return_address().code() == UPDATE {
            self.frame = self.frame.minus(2);
            self.redirect(self.frame.get(0), value);
        }
        let address = self.return_address();
        self.go_to(address.code())?;
        self.frame = self.frame.minus(1 + self.next_depth());
        self.frame.set(address.register(), value);
        Ok(())
    }

    #[inline(always)]
    fn redirect(&mut self, thunk: Word, value: Word) {
        let thunk = thunk.known_object();
        thunk.overwrite(Kind::Indirection, 0, value);
        self.machine.heap.note_write(thunk);
    }

    /// Runs a thunk in the frame, and leaves it holding on to nothing.
    #[inline(always)]
    fn open(&mut self, thunk: Object) -> Step {
        let header = thunk.header();
        unpack(thunk, header.size(), self.frame);
        thunk.overwrite(Kind::Blackhole, header.info(), Word::ZERO);
        self.go_to(header.info())
    }

    /// Starts a frame at an address that will overwrite a thunk, and runs the thunk above it.
    #[inline(always)]
    fn open_above_update(&mut self, thunk: Object, update: Pointer) -> Step {
        update.set(0, thunk);
        update.set(1, Return::new(UPDATE, Return::NO_REGISTER));
        self.frame = update.plus(2);
        self.open(thunk)
    }

    /// Deals with a register that an instruction did not expect, so that it can start again.
    #[inline(always)]
    pub fn evaluate(&mut self, register: usize) -> Step {
        let Some(object) = self.frame.get(register).object() else { return trap(Trap::Slow) };
        match object.header().kind() {
            Kind::Thunk | Kind::Selector => {
                self.check_stack()?;
                self.open_above_update(object, self.wait_here(register))
            }
            Kind::Indirection => {
                self.frame.set(register, object.field(0));
                self.retry();
                Ok(())
            }
            Kind::Blackhole | Kind::Failed => trap(Trap::Unfinished(register as u16)),
            _ => trap(Trap::Slow),
        }
    }

    #[inline(always)]
    pub fn enter(&mut self) -> Step {
        let register = self.short();
        let word = self.frame.get(register).followed();
        let Some(thunk) = word.object().filter(|_| !word.is_value()) else {
            return self.finish(word);
        };
        if thunk.header().kind() > Kind::Selector {
            return trap(Trap::Unfinished(register as u16));
        }
        if self.return_address().code() != UPDATE {
            self.check_stack()?;
            return self.open_above_update(thunk, self.frame);
        }
        // Two thunks with one value share a frame, so that a chain of them needs no stack.
        let outer = self.frame.minus(2).get(0);
        self.open(thunk)?;
        self.redirect(thunk.into(), outer);
        Ok(())
    }

    #[inline(always)]
    pub fn mark(&mut self) -> Step {
        let mark = self.short() as u16;
        self.frame.minus(1).set(0, self.return_address().with_mark(mark));
        Ok(())
    }

    /// Gives the value that was being returned, which has taken the place of the return address.
    #[inline(always)]
    pub fn pass_barrier(&mut self) -> Word {
        let value = self.frame.get(0);
        self.frame = self.frame.plus(1);
        self.machine.stack.lower_barrier(&self.machine.code);
        value
    }

    /// The frame holds a return address as an immediate, the value that it waits for, and then the
    /// registers of an interrupted frame.
    #[inline(always)]
    pub fn restore(&mut self) -> Step {
        let address = Return(self.frame.get(0).split().map_or(0, Immediate::integer) as u64);
        let awaited = self.frame.get(1);
        self.go_to(address.code())?;
        let depth = self.next_depth();
        self.frame.copy_from(self.frame.plus(2), depth);
        self.frame.set(depth, address);
        self.frame = self.frame.plus(depth + 1);
        self.frame.set(0, awaited);
        self.go_to(code::ENTER)
    }
}
