//! The outer loop: starts runs, and does what instructions cannot do by themselves.

use super::{
    Machine, Operand,
    code::{self, ENTER, STOP},
    cursor::Trap,
    stack::Frame,
    word::{Return, Word},
};
use crate::{
    Error, ErrorKind,
    bytecode::{Instruction, Kind, MOST_ARGUMENTS, Opcode, Operation, Payload, Service},
    error::Result,
};
use kikori_core::Number;
use kikori_kernel::Scalar;
use smallvec::SmallVec;
use std::borrow::Cow;

/// Why a run has come back to its caller.
pub(crate) enum Event {
    /// Its value is the top operand.
    Finished,
    /// The arguments are the operands from this one on. See [`Machine::reply`].
    Request(Service, Operand),
    OutOfFuel,
}

/// The height of the stack under a run.
#[derive(Clone, Copy)]
pub(crate) struct Floor(pub(super) usize);

/// Arithmetic on big integers burns a unit of fuel for this many bits, and, as its time does, more
/// than in proportion for more.
const BITS_PER_FUEL: u64 = 256;
/// A product takes up to this many times its own size while it is being worked out.
const ROOM_TO_MULTIPLY: u64 = 16;

impl Machine {
    /// Sets up a run that applies an operand to those above it, if any, and takes them all.
    pub fn begin(&mut self, arguments: usize) -> Result<Floor> {
        assert!(arguments <= MOST_ARGUMENTS);
        self.stack.make_room()?;
        let floor = Floor(self.stack.top);
        self.stack.push(Return::new(STOP, 0), &self.code);
        let frame = self.stack.at(self.stack.top);
        (0..arguments).rev().for_each(|index| frame.set(index, self.pop()));
        frame.set(arguments, self.pop());
        self.wait_at(if arguments == 0 { ENTER } else { code::adapt(arguments) });
        Ok(floor)
    }

    fn wait_at(&mut self, offset: u32) {
        self.stack.push(Return::new(offset, Return::NO_REGISTER), &self.code);
    }

    /// Goes on with the last run that was begun. After an error it must be unwound.
    #[inline]
    pub fn run(&mut self, fuel: &mut u64) -> Result<Event> {
        loop {
            match self.interpret(fuel) {
                Trap::Heap => self.collect()?,
                Trap::Stack => self.stack.make_room()?,
                Trap::Fuel => return Ok(Event::OutOfFuel),
                Trap::Unfinished(register) => return Err(self.unfinished(register.into())),
                Trap::Slow => {
                    if let Some(event) = self.slow(fuel)? {
                        return Ok(event);
                    }
                }
            }
        }
    }

    /// Takes the top operand as the result of the last request, and drops those from `first` on.
    #[inline]
    pub fn reply(&mut self, first: Operand) {
        let (result, frame) = (self.pop(), self.stack.pop(&self.code));
        self.truncate(first);
        frame.registers.set(frame.address.register(), result);
        self.wait_at(frame.address.code());
    }

    fn top_frame(&self) -> Frame {
        self.stack.frame(self.stack.top, &self.code)
    }

    #[cold]
    fn unfinished(&self, register: usize) -> Error {
        let header = self.top_frame().registers.get(register).followed().known_object().header();
        match header.kind() {
            Kind::Failed => self.failures.items[header.info() as usize].clone(),
            _ => ErrorKind::Loop.into(),
        }
    }

    /// Does the instruction at which the top frame waits, in the general way.
    #[inline]
    fn slow(&mut self, fuel: &mut u64) -> Result<Option<Event>> {
        let frame = self.top_frame();
        let site = self.code.site(frame.address.code());
        let Instruction { opcode, payload, operands, .. } = &self.code.instructions[site];
        let is_strict = |index| match payload {
            Payload::Service(service) => service.evaluates(index),
            _ => true,
        };
        let first = self.operands.len();
        for (index, &register) in operands.iter().enumerate() {
            let word = frame.registers.get(register as usize).followed();
            frame.registers.set(register as usize, word);
            if !word.is_value() && is_strict(index) {
                self.operands.truncate(first);
                self.evaluate_in_place(register as usize)?;
                return Ok(None);
            }
            self.operands.push(word);
        }
        match (*opcode, payload) {
            (Opcode::Stop, _) => {
                self.operands.push(frame.registers.get(0));
                self.stack.pop(&self.code);
                return Ok(Some(Event::Finished));
            }
            (_, Payload::Service(service)) => {
                let request = Event::Request(service.clone(), first);
                self.await_result(site);
                return Ok(Some(request));
            }
            // A chain of thunks can square an integer many times with no call or jump between.
            (_, Payload::Operation(..)) if *fuel == 0 => {
                self.operands.truncate(first);
                return Ok(Some(Event::OutOfFuel));
            }
            (_, &Payload::Operation(operation, constant)) => {
                self.compute(operation, constant, first, fuel)?;
                self.complete(site);
            }
            (Opcode::Load, Payload::Static(wanted)) => {
                self.push_static(&wanted.clone())?;
                self.complete(site);
            }
            (Opcode::Link, &Payload::Global(global)) => _ = self.code.link(global)?,
            _ => return Err(ErrorKind::IllTyped.into()),
        }
        Ok(None)
    }

    /// Makes the top frame wait for a register's value, and then start its instruction again.
    fn evaluate_in_place(&mut self, register: usize) -> Result<()> {
        self.stack.make_room()?;
        let frame = self.stack.pop(&self.code);
        self.stack.push(Return::new(frame.address.code(), register), &self.code);
        self.stack.at(self.stack.top).set(0, frame.registers.get(register));
        self.wait_at(ENTER);
        Ok(())
    }

    /// Makes the top frame wait after its instruction, so that it keeps no argument alive.
    #[inline]
    fn await_result(&mut self, site: usize) {
        let result = self.code.instructions[site].results[0] as usize;
        self.stack.pop(&self.code);
        self.stack.push(Return::new(self.code.offsets[site + 1], result), &self.code);
    }

    /// Ends an instruction with the top operand as its result, or as the outcome of its test.
    #[inline]
    fn complete(&mut self, site: usize) {
        let Some(&otherwise) = self.code.instructions[site].targets.first() else {
            self.await_result(site);
            return self.reply(self.height());
        };
        let next = if self.pop() == Word::ZERO { otherwise as usize } else { site + 1 };
        self.stack.pop(&self.code);
        self.wait_at(self.code.offsets[next]);
    }

    /// Replaces the operands from `first` on by the result of an operation on them.
    fn compute(
        &mut self,
        Operation { primitive, operand: lane, result }: Operation,
        constant: Option<i64>,
        first: Operand,
        fuel: &mut u64,
    ) -> Result<()> {
        let mut numbers = SmallVec::<[Number; 2]>::new();
        for operand in first..self.height() {
            numbers.push(self.number(operand, lane)?);
        }
        if let Some(constant) = constant.filter(|_| numbers.len() < primitive.arity()) {
            numbers.push(match lane {
                Some(lane) => Number::Scalar(Scalar::from_bits(lane, constant as u64)),
                None => Number::Integer(Cow::Owned(constant.into())),
            });
        }
        let bits = primitive.result_bits(&numbers);
        let working_bytes = (bits / 8).saturating_mul(ROOM_TO_MULTIPLY);
        self.check_size(working_bytes.try_into().unwrap_or(usize::MAX))?;
        let units = bits / BITS_PER_FUEL;
        *fuel = fuel.saturating_sub(units.saturating_mul(units.isqrt()));
        let result = primitive.compute(result, &numbers).ok_or(ErrorKind::IllTyped)?;
        drop(numbers);
        self.truncate(first);
        match result {
            Number::Scalar(scalar) => self.push_scalar(scalar),
            Number::Integer(integer) => self.push_integer(integer.into_owned()),
        }
    }
}
