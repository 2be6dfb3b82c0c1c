//! The instructions that build objects and take them apart, and those on numbers.

use super::{
    code::UNMADE,
    cursor::{Cursor, Pause, Step, Trap, trap},
    external::External,
    word::{Object, Word},
};
use crate::{
    bytecode::Kind,
    immediate::{Immediate, narrowed},
};

/// Whether an instruction's last operand is in its payload.
pub(super) const CONSTANT: bool = true;
pub(super) const REGISTER: bool = false;

#[inline(always)]
fn tag(word: Word) -> Option<i64> {
    match word.of_kind(Kind::Constructor) {
        Some(constructor) => Some(constructor.header().info().into()),
        None => word.integer(),
    }
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn load(&mut self) -> Step {
        let slot = self.long() as usize;
        match self.machine.code.values.get(slot) {
            Some(&value) if value != UNMADE => self.give(value),
            _ => trap(Trap::Slow),
        }
    }

    #[inline(always)]
    pub fn built<const COUNT: usize>(&mut self) -> Step<Word> {
        let (count, header) = (self.count::<COUNT>(), self.header());
        let object = self.allocate(header, count)?;
        for index in 0..count {
            object.fields().set(index, self.operand());
        }
        Ok(object.into())
    }

    #[inline(always)]
    pub fn build<const COUNT: usize>(&mut self) -> Step {
        let object = self.built::<COUNT>()?;
        self.give(object)
    }

    #[inline(always)]
    pub fn return_built<const COUNT: usize>(&mut self) -> Step {
        let object = self.built::<COUNT>()?;
        self.finish(object)
    }

    #[inline(always)]
    fn set_field(&mut self, object: Object, index: usize) {
        object.fields().set(index, self.operand());
        self.machine.heap.note_write(object);
    }

    #[inline(always)]
    pub fn patch(&mut self) -> Step {
        let (index, object) = (self.long() as usize, self.operand().known_object());
        self.set_field(object, index);
        Ok(())
    }

    #[inline(always)]
    pub fn unpack<const COUNT: usize>(&mut self) -> Step {
        let (count, header, otherwise) = (self.count::<COUNT>(), self.header(), self.long());
        let register = self.short();
        let word = self.frame.get(register);
        match word.object() {
            Some(object) if object.header() == header => {
                for index in 0..count {
                    self.give(object.field(index))?;
                }
                Ok(())
            }
            _ if word.is_value() => self.go_to(otherwise),
            _ => Err(Pause::Unexpected(register)),
        }
    }

    #[inline(always)]
    pub fn field(&mut self) -> Step {
        let index = self.long() as usize;
        let has_field = |whole: &Object| index < whole.header().size();
        let whole = self.expect(|word| word.of_kind(Kind::Constructor).filter(has_field))?;
        self.give(whole.field(index))
    }

    #[inline(always)]
    pub fn tag(&mut self) -> Step {
        let tag = self.expect(tag)?;
        self.give_integer(tag)
    }

    /// The operand follows the table, so it is read first and the table after.
    #[inline(always)]
    pub fn switch(&mut self) -> Step {
        let size = self.long() as usize;
        self.skip(2 * (size + 1));
        let key = (self.expect(tag)? as u64).min(size as u64) as usize;
        self.retry();
        self.skip(4 + 2 * key);
        let target = self.long();
        self.go_to(target)
    }

    #[inline(always)]
    pub fn if_is(&mut self) -> Step {
        let (wanted, otherwise) = (Word(self.constant() as u64), self.long());
        let value = self.value()?;
        self.go_on_if(value == wanted, otherwise)
    }

    #[inline(always)]
    pub fn if_ready(&mut self) -> Step {
        let (otherwise, register) = (self.long(), self.short());
        let word = self.frame.get(register);
        if word.object().is_none() {
            return Ok(());
        }
        let word = word.followed();
        self.frame.set(register, word);
        self.go_on_if(word.is_value() && word.of_kind(Kind::External).is_none(), otherwise)
    }

    #[inline(always)]
    pub fn read_reference(&mut self) -> Step {
        let reference = self.expect(|word| word.of_kind(Kind::Reference))?;
        self.give(reference.field(0))
    }

    #[inline(always)]
    pub fn write_reference(&mut self) -> Step {
        let reference = self.expect(|word| word.of_kind(Kind::Reference))?;
        self.set_field(reference, 0);
        self.give(Word::ZERO)
    }

    #[inline(always)]
    pub fn length(&mut self) -> Step {
        let length = self.expect(External::array)?.len();
        self.give_integer(length as i64)
    }

    #[inline(always)]
    pub fn element(&mut self) -> Step {
        let (array, index) = (self.expect(External::array)?, self.expect(Word::integer)?);
        let Some(element) = array.as_slice().get(index as usize) else { return trap(Trap::Slow) };
        let number = Immediate::from_scalar(element);
        self.give_number(number.ok(), number.err().unwrap_or(0))
    }

    #[inline(always)]
    pub fn set_element(&mut self) -> Step {
        let (array, index) = (self.expect(External::array)?, self.expect(Word::integer)?);
        let bits = self.expect(|word| word.widened(array.ty()))?;
        if !array.set(index as usize, narrowed(bits, array.ty())) {
            return trap(Trap::Slow);
        }
        self.give(Word::ZERO)
    }

    #[inline(always)]
    pub fn give_integer(&mut self, integer: i64) -> Step {
        self.give_number(Immediate::from_integer(integer), integer as u64)
    }

    #[inline(always)]
    pub fn give_float(&mut self, float: f64) -> Step {
        self.give_number(Immediate::from_float(float), float.to_bits())
    }

    /// An operation that gives nothing where it needs the general way.
    #[inline(always)]
    pub fn partial<const IS_CONSTANT: bool>(
        &mut self,
        op: impl Fn(i64, i64) -> Option<i64>,
    ) -> Step {
        let result = if IS_CONSTANT {
            let constant = self.constant();
            op(self.expect(Word::integer)?, constant)
        } else {
            op(self.expect(Word::integer)?, self.expect(Word::integer)?)
        };
        match result {
            Some(result) => self.give_integer(result),
            None => trap(Trap::Slow),
        }
    }

    #[inline(always)]
    pub fn total<const IS_CONSTANT: bool>(&mut self, op: impl Fn(i64, i64) -> i64) -> Step {
        self.partial::<IS_CONSTANT>(|a, b| Some(op(a, b)))
    }

    #[inline(always)]
    pub fn floats(&mut self, op: impl Fn(f64, f64) -> f64) -> Step {
        let result = op(self.expect(Word::float)?, self.expect(Word::float)?);
        self.give_float(result)
    }

    /// An operation of one operand, which `open` reads, that gives a float.
    #[inline(always)]
    pub fn float<T>(&mut self, open: impl Fn(Word) -> Option<T>, op: impl Fn(T) -> f64) -> Step {
        let result = op(self.expect(open)?);
        self.give_float(result)
    }

    /// Likewise, giving an integer.
    #[inline(always)]
    pub fn integer<T>(&mut self, open: impl Fn(Word) -> Option<T>, op: impl Fn(T) -> i64) -> Step {
        let result = op(self.expect(open)?);
        self.give_integer(result)
    }

    #[inline(always)]
    pub fn compare<T>(
        &mut self,
        open: impl Fn(Word) -> Option<T>,
        holds: impl Fn(T, T) -> bool,
    ) -> Step {
        let otherwise = self.long();
        let holds = holds(self.expect(&open)?, self.expect(&open)?);
        self.go_on_if(holds, otherwise)
    }

    #[inline(always)]
    pub fn if_less_constant(&mut self) -> Step {
        let (bound, otherwise) = (self.constant(), self.long());
        let holds = self.expect(Word::integer)? < bound;
        self.go_on_if(holds, otherwise)
    }
}
