//! Ends runs that will not finish, and finds the place of their errors.

use super::{
    Machine,
    code::{RESUME, STOP, UNMADE, UPDATE},
    stack::Frame,
    trap::Floor,
    word::{Header, Return, Word},
};
use crate::{
    Error,
    bytecode::{Kind, Opcode},
    error::Result,
};
use kikori_diagnostic::Span;

impl Machine {
    /// The place in the user's code that is nearest to the top of the stack.
    fn place(&self) -> Span {
        let frames = self.stack.frames(0, self.stack.top, &self.code);
        frames.map(|frame| self.place_of(frame)).find(|span| !span.is_none()).unwrap_or(Span::NONE)
    }

    fn place_of(&self, Frame { registers, address, .. }: Frame) -> Span {
        let code = &self.code;
        let tail_call = code.marks.items[usize::from(address.mark())];
        if address.code() == UPDATE {
            return tail_call.or(code.at(registers.get(0).known_object().header().info()).span);
        }
        // A frame that waits for a result is already past the instruction that gives it.
        let site = code.site(address.code());
        let before = &code.instructions[site - 1];
        let is_call = matches!(before.opcode, Opcode::Call | Opcode::Apply | Opcode::Serve)
            || matches!(before.opcode, Opcode::Element | Opcode::SetElement);
        let is_awaited = is_call && before.results[0] as usize == address.register();
        tail_call.or(if is_awaited { before.span } else { code.instructions[site].span })
    }

    /// Drops a run's frames, and gives its error a place. The thunks that it was evaluating have
    /// let go of what they captured, so each keeps the error instead.
    #[cold]
    pub fn unwind(&mut self, floor: Floor, error: Error) -> Error {
        let error =
            if error.span.is_none() { Error { span: self.place(), ..error } } else { error };
        let mut failure = None;
        while self.stack.top > floor.0 {
            let frame = self.stack.pop(&self.code);
            if frame.address.code() == UPDATE {
                let number = *failure.get_or_insert_with(|| self.failures.number(&error) as u32);
                frame.registers.get(0).known_object().overwrite(Kind::Failed, number, Word::ZERO);
                self.failed = true;
                self.spoiled |= !error.kind.is_certain();
            }
        }
        error
    }

    /// Prepares for a run that is to owe nothing to the last one's failure.
    pub fn recover(&mut self) {
        if std::mem::take(&mut self.failed) {
            let spoiled = std::mem::take(&mut self.spoiled);
            for value in self.code.values.iter_mut().filter(|value| **value != UNMADE) {
                let is = |kind| value.followed().of_kind(kind).is_some();
                // A variable is kept, since making it again would lose its content.
                if is(Kind::Failed) || (spoiled && !is(Kind::Reference)) {
                    *value = UNMADE;
                }
            }
        }
        self.stack.shrink();
    }

    /// Drops a run's frames, but makes a thunk of each, so that the thunks that it was evaluating
    /// can go on later. The run must have stopped at an instruction, and not in a request.
    pub fn interrupt(&mut self) -> Result<()> {
        let awaited = self.height();
        self.operands.push(Word::ZERO);
        loop {
            let address = self.stack.frame(self.stack.top, &self.code).address.with_mark(0);
            if address.code() == STOP {
                self.stack.pop(&self.code);
                self.truncate(awaited);
                return Ok(());
            } else if address.code() == UPDATE {
                let thunk = self.stack.pop(&self.code).registers.get(0).known_object();
                thunk.overwrite(Kind::Indirection, 0, self.operands[awaited]);
                self.heap.note_write(thunk);
            } else {
                self.operands[awaited] = self.freeze(address, awaited)?;
            }
        }
    }

    /// A thunk that goes on with the top frame, once an operand has given it a value.
    fn freeze(&mut self, address: Return, awaited: usize) -> Result<Word> {
        let depth = self.code.depth(address.code());
        let thunk = self.allocate(Header::new(Kind::Thunk, 0, 2 + depth, RESUME))?;
        let (frame, registers) = (self.stack.pop(&self.code), thunk.fields().plus(2));
        thunk.fields().set(0, Word(address.0 << 1));
        thunk.fields().set(1, self.operands[awaited]);
        (0..depth).for_each(|register| registers.set(register, Word::ZERO));
        frame.for_each_live(&self.code, |live| registers.set(live, frame.registers.get(live)));
        Ok(thunk.into())
    }
}
