//! What the machine asks for and cannot do by itself: text, arrays, files, plans and natives.
//!
//! A service finds its arguments on the operand stack, and pushes its result.

mod effect;
mod files;
mod plan;
mod streams;

pub use streams::{Capture, Streams};
pub(crate) use {files::Files, plan::Plans};

use crate::{ErrorKind, SharedArray, Vm, bytecode::Service, error::Result, machine::Operand};
use kikori_core::{ArrayOp, Primitive, TextOp};
use kikori_kernel::Type as Lane;
use unicode_properties::UnicodeGeneralCategory;

/// The calls and jumps that [`Primitive::Speculate`] may take: a tenth of a second or so.
const SPECULATION_BUDGET: u64 = 10_000_000;
/// The most bytes in a string that is needed whole, such as a path or an error's message.
const LONGEST_MESSAGE: usize = 1 << 20;

impl Vm {
    pub(crate) fn serve(&mut self, service: &Service, first: Operand) -> Result<()> {
        match *service {
            Service::Plan(global, ref plan) => self.call_plan(global, plan, first),
            Service::Native(ref import) => self.call_native(import, first),
            Service::Primitive(Primitive::Text(op), lane) => self.text(op, lane, first),
            Service::Primitive(Primitive::Array(op), lane) => self.array(op, lane, first),
            Service::Primitive(Primitive::Effect(effect), _) => self.effect(effect, first),
            Service::Primitive(Primitive::Raise, _) => {
                Err(ErrorKind::Raised(self.message(first)?).into())
            }
            Service::Primitive(Primitive::Speculate, _) => {
                let is_value = self.machine.is_evaluated(first) || self.speculate()?;
                self.machine.push_scalar(is_value)
            }
            Service::Primitive(..) => Err(ErrorKind::IllTyped.into()),
        }
    }

    fn speculate(&mut self) -> Result<bool> {
        match self.run(0, SPECULATION_BUDGET) {
            Err(error) if !error.kind.is_limit() => Ok(false),
            outcome => outcome,
        }
    }

    /// Pushes the head of a list and leaves its tail in its place, unless it is empty.
    #[inline]
    pub(crate) fn next_element(&mut self, list: Operand) -> Result<bool> {
        self.burn_fuel()?;
        self.force(list)?;
        Ok(self.machine.push_head(list))
    }

    /// Takes the first character of a string. A surrogate becomes the replacement character.
    #[inline]
    pub(crate) fn next_character(&mut self, string: Operand) -> Result<Option<char>> {
        let head = self.machine.height();
        if !self.next_element(string)? {
            return Ok(None);
        }
        self.force(head)?;
        let character = char::from_u32(self.machine.int(head)? as u32);
        self.machine.truncate(head);
        Ok(Some(character.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }

    /// A string, cut short if it is very long.
    fn message(&mut self, string: Operand) -> Result<String> {
        let mut text = String::new();
        while text.len() < LONGEST_MESSAGE
            && let Some(character) = self.next_character(string)?
        {
            text.push(character);
        }
        Ok(text)
    }

    fn text(&mut self, op: TextOp, lane: Option<Lane>, first: Operand) -> Result<()> {
        let machine = &mut self.machine;
        match op {
            TextOp::ShowInt | TextOp::ShowInteger => match machine.int(first) {
                Ok(small) => machine.prepend(itoa::Buffer::new().format(small)),
                Err(_) => machine.prepend(&machine.integer(first)?.to_string()),
            },
            TextOp::FloatDigits => {
                let float = machine.scalar(first, lane.ok_or(ErrorKind::IllTyped)?)?;
                machine.push_text(&match float.get::<f32>() {
                    Some(single) => format!("{single:e}"),
                    None => format!("{:e}", float.to_f64()),
                })
            }
            TextOp::Category => {
                const SURROGATE: i64 = 27;
                let character = char::from_u32(machine.int(first)? as u32);
                machine.push_scalar(character.map_or(SURROGATE, |it| it.general_category() as i64))
            }
            TextOp::ToUpper | TextOp::ToLower => {
                let code = machine.int(first)? as u32;
                // Haskell maps one character to one, so `ß` has no capital.
                let changed = char::from_u32(code).and_then(|character| match op {
                    TextOp::ToLower => character.to_lowercase().next(),
                    _ => Some(character.to_uppercase()).filter(|it| it.len() == 1)?.next(),
                });
                machine.push_scalar(changed.map_or(code, u32::from))
            }
        }
    }

    /// Instructions of their own read and write elements, and come here only to fail.
    fn array(&mut self, op: ArrayOp, lane: Option<Lane>, first: Operand) -> Result<()> {
        let machine = &mut self.machine;
        match op {
            ArrayOp::New => {
                let length = machine.int(first)?.max(0).try_into().unwrap_or(usize::MAX);
                let buffer = machine.new_array(lane.ok_or(ErrorKind::IllTyped)?, length, true)?;
                machine.push_array(SharedArray::own(buffer))
            }
            ArrayOp::Slice => {
                let (start, count) = (machine.int(first)?, machine.int(first + 1)?);
                let whole = machine.array(first + 2)?;
                let range = usize::try_from(start).ok().zip(usize::try_from(count).ok());
                let part = range.and_then(|(at, count)| whole.slice(at..at.checked_add(count)?));
                machine.push_array(part.ok_or(ErrorKind::Slice {
                    start,
                    count,
                    length: whole.len(),
                })?)
            }
            ArrayOp::Copy if machine.array(first)?.copy_from(machine.array(first + 1)?) => {
                machine.construct(0, 0)
            }
            ArrayOp::Index | ArrayOp::Peek | ArrayOp::Write => {
                let (length, index) = (machine.array(first)?.len(), machine.int(first + 1)?);
                Err(ErrorKind::Index { index, length }.into())
            }
            ArrayOp::TooLong => Err(ErrorKind::TooLong { limit: machine.int(first)? }.into()),
            ArrayOp::Copy | ArrayOp::Length => Err(ErrorKind::IllTyped.into()),
        }
    }
}
