//! The state of the running machine, kept in the processor's registers, and its reading of code.
#![allow(unsafe_code)]

use super::{
    Machine,
    word::{Header, Object, Pointer, Return, Word, rarely},
};
use crate::{
    bytecode::{Kind, Opcode},
    immediate::Immediate,
};

/// Why the machine has stopped at an instruction, which has done nothing yet.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trap {
    /// The instruction needs more than its quick way.
    Slow,
    /// The register holds a thunk that is being evaluated, or that has failed.
    Unfinished(u16),
    Heap,
    Stack,
    Fuel,
}

/// Why an instruction did not complete.
pub(super) enum Pause {
    /// The register did not hold what was expected. It may need evaluating.
    Unexpected(usize),
    Trap(Trap),
}

pub(super) type Step<T = ()> = Result<T, Pause>;

#[inline(always)]
pub(super) fn trap<T>(trap: Trap) -> Step<T> {
    rarely();
    Err(Pause::Trap(trap))
}

pub(super) struct Cursor<'a> {
    pub machine: &'a mut Machine,
    /// The code, which does not change while a cursor exists.
    base: *const u16,
    /// The start of the instruction being run.
    current: *const u16,
    /// The next unit to read: after an instruction, the start of the next to run.
    next: *const u16,
    pub frame: Pointer,
    /// The next free word of the nursery.
    pub free: Pointer,
    fuel: u64,
}

impl<'a> Cursor<'a> {
    /// Takes up the frame at the top of the stack.
    #[inline(always)]
    pub fn resume(machine: &'a mut Machine, fuel: u64) -> Self {
        let frame = machine.stack.pop(&machine.code);
        let base = machine.code.units.as_ptr();
        let next = base.wrapping_add(frame.address.code() as usize);
        let free = machine.heap.next;
        Self { machine, base, current: next, next, frame: frame.registers, free, fuel }
    }

    /// Leaves the frame waiting at the current instruction, and gives the fuel that is left.
    #[inline(always)]
    pub fn suspend(self) -> u64 {
        let end = self.wait_here(Return::NO_REGISTER);
        self.machine.stack.top = self.machine.stack.position(end);
        self.machine.heap.next = self.free;
        self.fuel
    }

    #[inline(always)]
    fn read<T>(&mut self) -> T {
        let place = self.next;
        self.next = place.wrapping_byte_add(size_of::<T>());
        // SAFETY: each opcode's handler reads the numbers that the linker packs for it.
        unsafe { place.cast::<T>().read_unaligned() }
    }

    /// Starts on the next instruction.
    #[inline(always)]
    pub fn opcode(&mut self) -> Opcode {
        self.current = self.next;
        let opcode = self.read::<Opcode>();
        self.skip(1);
        opcode
    }

    /// Goes back to the start of the instruction.
    #[inline(always)]
    pub fn retry(&mut self) {
        self.next = self.current;
    }

    #[inline(always)]
    pub fn skip(&mut self, units: usize) {
        self.next = self.next.wrapping_add(units);
    }

    /// A register or a count.
    #[inline(always)]
    pub fn short(&mut self) -> usize {
        self.read::<u16>().into()
    }

    /// An index or an offset in the code.
    #[inline(always)]
    pub fn long(&mut self) -> u32 {
        self.read()
    }

    #[inline(always)]
    pub fn constant(&mut self) -> i64 {
        self.read()
    }

    #[inline(always)]
    pub fn header(&mut self) -> Header {
        let bits = self.read::<u64>();
        Header(if cfg!(target_endian = "big") { bits.rotate_left(32) } else { bits })
    }

    /// The content of the next register.
    #[inline(always)]
    pub fn operand(&mut self) -> Word {
        let register = self.short();
        self.frame.get(register)
    }

    /// What `open` finds in the next register.
    #[inline(always)]
    pub fn expect<T>(&mut self, open: impl FnOnce(Word) -> Option<T>) -> Step<T> {
        let register = self.short();
        open(self.frame.get(register)).ok_or(Pause::Unexpected(register))
    }

    #[inline(always)]
    pub fn value(&mut self) -> Step<Word> {
        self.expect(|word| word.is_value().then_some(word))
    }

    /// Sets the next register.
    #[inline(always)]
    pub fn give(&mut self, result: impl Into<Word>) -> Step {
        let register = self.short();
        self.frame.set(register, result);
        Ok(())
    }

    /// Gives a number: its immediate if it has one, or else its bits in a box.
    #[inline(always)]
    pub fn give_number(&mut self, immediate: Option<Immediate>, bits: u64) -> Step {
        if let Some(immediate) = immediate {
            return self.give(immediate);
        }
        rarely();
        let object = self.allocate(Header::new(Kind::Wide, 0, 1, 0), 1)?;
        object.fields().set(0, Word(bits));
        self.give(object)
    }

    /// An object of a header's size, whose fields the caller sets.
    #[inline(always)]
    pub fn allocate(&mut self, header: Header, size: usize) -> Step<Object> {
        let object = Object(self.free);
        let free = object.fields().plus(size);
        if free > self.machine.heap.end {
            return trap(Trap::Heap);
        }
        self.free = free;
        object.set_header(header);
        Ok(object)
    }

    #[inline(always)]
    pub fn go_to(&mut self, offset: u32) -> Step {
        self.next = self.base.wrapping_add(offset as usize);
        Ok(())
    }

    #[inline(always)]
    pub fn go_on_if(&mut self, holds: bool, otherwise: u32) -> Step {
        if holds { Ok(()) } else { self.go_to(otherwise) }
    }

    /// Every endless run passes here.
    #[inline(always)]
    pub fn burn_fuel(&mut self) -> Step {
        let Some(left) = self.fuel.checked_sub(1) else { return trap(Trap::Fuel) };
        self.fuel = left;
        Ok(())
    }

    #[inline(always)]
    pub fn check_stack(&self) -> Step {
        if self.frame > self.machine.stack.limit { trap(Trap::Stack) } else { Ok(()) }
    }

    #[inline(always)]
    fn depth_at(instruction: *const u16) -> usize {
        // SAFETY: this is the start of an instruction, whose second unit is its depth.
        unsafe { instruction.add(1).read() }.into()
    }

    /// The size of the frame of the instruction that is to run next.
    #[inline(always)]
    pub fn next_depth(&self) -> usize {
        Self::depth_at(self.next)
    }

    /// Ends the frame with a return address, and gives the start of the frame above.
    #[inline(always)]
    fn wait_at(&self, instruction: *const u16, register: usize) -> Pointer {
        let offset = (instruction.addr() - self.base.addr()) / size_of::<u16>();
        let end = self.frame.plus(Self::depth_at(instruction));
        end.set(0, Return::new(offset as u32, register));
        end.plus(1)
    }

    /// Waits for a value in a register, to start the current instruction again.
    #[inline(always)]
    pub fn wait_here(&self, register: usize) -> Pointer {
        self.wait_at(self.current, register)
    }

    /// Waits for the instruction's result, whose register is all that remains to be read.
    #[inline(always)]
    pub fn wait_for_result(&mut self) -> Pointer {
        let register = self.short();
        self.wait_at(self.next, register)
    }
}
