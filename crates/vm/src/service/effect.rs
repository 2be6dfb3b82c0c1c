//! Input, output and the process.

use super::files::{Buffering, Mode};
use crate::{ErrorKind, Vm, error::Result, machine::Operand};
use kikori_core::Effect;
use smallvec::SmallVec;

impl Vm {
    pub(super) fn effect(&mut self, effect: Effect, first: Operand) -> Result<()> {
        match effect {
            Effect::SameRef => self.machine.push_scalar(self.machine.is_same(first, first + 1)),
            Effect::Open => {
                let modes = [Mode::Read, Mode::Write, Mode::Append, Mode::ReadWrite];
                let (mode, path) = (self.choice(first + 1, modes)?, self.message(first)?);
                self.machine.push_scalar(self.files.open(path, mode)?)
            }
            Effect::Close => {
                self.files.close(self.machine.int(first)?)?;
                self.machine.construct(0, 0)
            }
            Effect::Write => {
                self.write_string(self.machine.int(first)?, first + 1)?;
                self.machine.construct(0, 0)
            }
            Effect::Flush => {
                self.files.flush(self.machine.int(first)?)?;
                self.machine.construct(0, 0)
            }
            Effect::SetBuffering => {
                let kinds = [Buffering::None, Buffering::Lines, Buffering::Blocks];
                self.files
                    .set_buffering(self.machine.int(first)?, self.choice(first + 1, kinds)?)?;
                self.machine.construct(0, 0)
            }
            Effect::Read => {
                let most = self.machine.int(first + 1)?.try_into().unwrap_or(0);
                let text = self.files.read(self.machine.int(first)?, most)?;
                self.machine.push_text(&text)
            }
            Effect::AtEnd => {
                let is_at_end = self.files.is_at_end(self.machine.int(first)?)?;
                self.machine.push_scalar(is_at_end)
            }
            Effect::Arguments => {
                self.arguments.iter().try_for_each(|argument| self.machine.push_text(argument))?;
                self.machine.construct_list(self.arguments.len())
            }
            Effect::Variable => {
                let value = std::env::var_os(self.message(first)?);
                if let Some(value) = &value {
                    self.machine.push_text(&value.to_string_lossy())?;
                }
                self.machine.construct_list(value.iter().len())
            }
            Effect::CpuTime => {
                let used = cpu_time::ProcessTime::now().as_duration();
                self.machine.push_scalar(used.as_nanos() as i64)
            }
            Effect::Exit => Err(ErrorKind::Exit(self.machine.int(first)? as i32).into()),
            Effect::World | Effect::NewRef | Effect::ReadRef | Effect::WriteRef => {
                Err(ErrorKind::IllTyped.into())
            }
        }
    }

    /// Hands a lazy string to a file in the pieces that GHC does, so that one that fails halfway
    /// leaves the same output.
    fn write_string(&mut self, file: i64, string: Operand) -> Result<()> {
        const PIECE: usize = 2047;
        let buffering = self.files.buffering_for_writing(file)?;
        let (mut piece, mut count) = (SmallVec::<[u8; 256]>::new(), 0);
        while let Some(character) = self.next_character(string)? {
            match u8::try_from(character) {
                Ok(ascii @ ..0x80) => piece.push(ascii),
                _ => piece.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            count += 1;
            let is_complete = match buffering {
                Buffering::None => true,
                Buffering::Lines => count == PIECE || character == '\n',
                Buffering::Blocks => count == PIECE,
            };
            if is_complete {
                self.files.write(file, &piece)?;
                piece.clear();
                count = 0;
            }
        }
        self.files.write(file, &piece)?;
        self.files.end_write(file)
    }

    /// The choice whose position an operand gives.
    fn choice<T: Copy, const COUNT: usize>(&self, operand: Operand, all: [T; COUNT]) -> Result<T> {
        Ok(*all.get(self.machine.int(operand)? as usize).ok_or(ErrorKind::IllTyped)?)
    }
}
