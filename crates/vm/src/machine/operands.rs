//! The operand stack, through which the rest of the crate makes and reads values.

use super::{
    Machine,
    code::UNMADE,
    external::External,
    word::{Header, Object, Word},
};
use crate::{
    ErrorKind,
    array::SharedArray,
    bytecode::{Kind, MOST_REGISTERS, Static},
    error::Result,
    immediate::{Immediate, narrowed},
};
use kikori_core::{GlobalId, Literal, Number};
use kikori_kernel::{Array, Scalar, Type as Lane};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::borrow::Cow;

/// A position on the operand stack.
pub(crate) type Operand = usize;

/// After external values have taken this much, the young ones are collected. So an array that a
/// loop drops is used again while it is still in the cache.
const EXTERNAL_NURSERY: usize = 256 << 10;

/// The tag of `(:)`.
const CONS: u32 = 1;

impl Machine {
    /// The position of the next operand to be pushed.
    pub fn height(&self) -> Operand {
        self.operands.len()
    }

    pub fn truncate(&mut self, height: Operand) {
        self.operands.truncate(height);
    }

    pub(super) fn pop(&mut self) -> Word {
        self.operands.pop().expect("an operand was pushed")
    }

    /// Moves the top operand to an earlier position.
    pub fn pop_into(&mut self, operand: Operand) {
        self.operands[operand] = self.pop();
    }

    pub fn push_copy(&mut self, operand: Operand) {
        self.operands.push(self.operands[operand]);
    }

    /// Keeps an operand's value for the host, as the last of those held.
    pub fn hold(&mut self, operand: Operand) {
        self.held.push(self.operands[operand]);
    }

    pub fn push_held(&mut self, index: usize) {
        self.operands.push(self.held[index]);
    }

    pub fn held_array(&self, index: usize) -> Option<&SharedArray> {
        External::array(self.held[index].followed())
    }

    pub fn release_held(&mut self, count: usize) {
        self.held.truncate(count);
    }

    /// An object whose fields the caller sets before anything else is allocated.
    pub(super) fn allocate(&mut self, header: Header) -> Result<Object> {
        if !self.heap.has_room(1 + header.size()) {
            self.collect()?;
        }
        Ok(self.heap.allocate(header))
    }

    /// Replaces the top operands, as many as a header says, by an object of them.
    fn pack(&mut self, header: Header) -> Result<()> {
        let object = self.allocate(header)?;
        let fields = self.operands.drain(self.operands.len() - header.size()..);
        fields.enumerate().for_each(|(index, field)| object.fields().set(index, field));
        self.operands.push(object.into());
        Ok(())
    }

    /// Replaces the top operands by a constructor that has them as its fields.
    pub fn construct(&mut self, tag: u32, size: usize) -> Result<()> {
        match size {
            0 => self.operands.push(Immediate::tag(tag).into()),
            1..=MOST_REGISTERS => self.pack(Header::new(Kind::Constructor, 0, size, tag))?,
            _ => return Err(ErrorKind::TooWide { limit: MOST_REGISTERS }.into()),
        }
        Ok(())
    }

    /// Replaces the top operands by a list of them.
    pub fn construct_list(&mut self, length: usize) -> Result<()> {
        self.construct(0, 0)?;
        (0..length).try_for_each(|_| self.construct(CONS, 2))
    }

    /// Puts text before the list at the top.
    pub fn prepend(&mut self, text: &str) -> Result<()> {
        for character in text.chars().rev() {
            let cell = self.allocate(Header::new(Kind::Constructor, 0, 2, CONS))?;
            cell.fields().set(0, Immediate::tag(character.into()));
            cell.fields().set(1, self.pop());
            self.operands.push(cell.into());
        }
        Ok(())
    }

    pub fn push_text(&mut self, text: &str) -> Result<()> {
        self.construct(0, 0)?;
        self.prepend(text)
    }

    pub fn push_scalar(&mut self, scalar: impl Into<Scalar>) -> Result<()> {
        let word = match Immediate::from_scalar(scalar.into()) {
            Ok(immediate) => immediate.into(),
            Err(bits) => {
                let wide = self.allocate(Header::new(Kind::Wide, 0, 1, 0))?;
                wide.fields().set(0, Word(bits));
                wide.into()
            }
        };
        self.operands.push(word);
        Ok(())
    }

    pub fn push_integer(&mut self, integer: BigInt) -> Result<()> {
        match integer.to_i64() {
            Some(small) => self.push_scalar(small),
            None => {
                self.expect_external((integer.bits() / 8) as usize)?;
                self.push_external(External::Integer(integer))
            }
        }
    }

    /// An array that was counted by [`Machine::expect_external`], or a slice of one.
    pub fn push_array(&mut self, array: SharedArray) -> Result<()> {
        self.push_external(External::Array(array))
    }

    fn push_external(&mut self, external: External) -> Result<()> {
        let object = self.allocate(External::HEADER)?;
        external.store(object);
        self.heap.young_externals.push(object);
        self.operands.push(object.into());
        Ok(())
    }

    /// Counts memory that is about to be taken outside the heap, after a collection if one is due.
    pub fn expect_external(&mut self, bytes: usize) -> Result<()> {
        if self.heap.fresh_external_bytes >= EXTERNAL_NURSERY {
            self.collect()?;
        }
        self.heap.fresh_external_bytes = self.heap.fresh_external_bytes.saturating_add(bytes);
        Ok(())
    }

    /// Refuses a size that the heap could never hold.
    pub fn check_size(&self, bytes: usize) -> Result<()> {
        let limit = self.heap.limit;
        if bytes > limit { Err(ErrorKind::HeapExhausted { limit }.into()) } else { Ok(()) }
    }

    /// An array to be filled, which holds zeros if `zeroed` and any numbers if not.
    pub fn new_array(&mut self, ty: Lane, length: usize, zeroed: bool) -> Result<Array> {
        let bytes = length.saturating_mul(ty.bytes());
        self.check_size(bytes)?;
        self.expect_external(bytes)?;
        self.heap.statistics.array_bytes += bytes as u64;
        self.heap.pool.take(ty, length, zeroed)
    }

    /// Makes sure that no array refers to memory that the host has lent.
    pub fn end_loans(&mut self) {
        let is_lent = |&it: &Object| External::array(it.into()).is_some_and(SharedArray::is_lent);
        for collect in [Self::collect, Self::collect_all] {
            if self.heap.externals().any(|it| is_lent(&it)) {
                // What a failed collection leaves is copied too.
                let _ = collect(self);
            }
        }
        for object in self.heap.externals().filter(is_lent) {
            let External::Array(array) = External::take(object) else { unreachable!() };
            let copy = array.export().unwrap_or_else(|_| SharedArray::empty(array.ty()));
            External::Array(copy).store(object);
        }
    }

    /// Pushes a global as it is, evaluated or not.
    pub fn push_global(&mut self, global: GlobalId) -> Result<()> {
        match self.code.source.arity(global) {
            0 => self.push_static(&Static::Global(global)),
            arity => self.push_closure(Kind::Function, arity as u8, 0, global),
        }
    }

    fn push_closure(&mut self, kind: Kind, arity: u8, size: usize, global: GlobalId) -> Result<()> {
        self.operands.extend(std::iter::repeat_n(Word::ZERO, size));
        let entry = self.code.link(global)?;
        self.pack(Header::new(kind, arity, size, entry))
    }

    pub(super) fn push_static(&mut self, wanted: &Static) -> Result<()> {
        let slot = self.code.slot(wanted);
        if self.code.values[slot] != UNMADE {
            self.operands.push(self.code.values[slot]);
            return Ok(());
        }
        match wanted {
            Static::Global(global) => self.push_closure(Kind::Thunk, 0, 1, *global)?,
            Static::Literal(literal) => match &**literal {
                Literal::Scalar(_, scalar) => self.push_scalar(*scalar)?,
                Literal::Integer(integer) => self.push_integer(integer.clone())?,
                Literal::String(text) => self.push_text(text)?,
            },
        }
        self.code.values[slot] = self.operands[self.height() - 1];
        Ok(())
    }

    /// Whether an operand is a value, as the readers below need it to be.
    pub fn is_evaluated(&mut self, operand: Operand) -> bool {
        let word = &mut self.operands[operand];
        *word = word.followed();
        word.is_value()
    }

    pub fn scalar(&self, operand: Operand, lane: Lane) -> Result<Scalar> {
        Ok(narrowed(self.operands[operand].widened(lane).ok_or(ErrorKind::IllTyped)?, lane))
    }

    pub fn int(&self, operand: Operand) -> Result<i64> {
        Ok(self.operands[operand].integer().ok_or(ErrorKind::IllTyped)?)
    }

    pub fn integer(&self, operand: Operand) -> Result<Cow<'_, BigInt>> {
        match External::of(self.operands[operand]) {
            Some(External::Integer(integer)) => Ok(Cow::Borrowed(integer)),
            _ => Ok(Cow::Owned(self.int(operand)?.into())),
        }
    }

    /// A scalar, or an `Integer` if there is no lane.
    pub(super) fn number(&self, operand: Operand, lane: Option<Lane>) -> Result<Number<'_>> {
        Ok(match lane {
            Some(lane) => Number::Scalar(self.scalar(operand, lane)?),
            None => Number::Integer(self.integer(operand)?),
        })
    }

    pub fn array(&self, operand: Operand) -> Result<&SharedArray> {
        Ok(External::array(self.operands[operand]).ok_or(ErrorKind::IllTyped)?)
    }

    pub fn is_same(&self, first: Operand, second: Operand) -> bool {
        self.operands[first] == self.operands[second]
    }

    /// Pushes a constructor's fields, and gives its tag.
    pub fn push_fields(&mut self, operand: Operand) -> Result<u32> {
        let Some(constructor) = self.operands[operand].of_kind(Kind::Constructor) else {
            return Ok(self.int(operand)? as u32);
        };
        let header = constructor.header();
        self.operands.extend((0..header.size()).map(|index| constructor.field(index)));
        Ok(header.info())
    }

    /// Pushes the head of a list and leaves its tail in its place, unless it is empty.
    pub fn push_head(&mut self, list: Operand) -> bool {
        let cell = self.operands[list].of_kind(Kind::Constructor);
        let Some(cell) = cell.filter(|cell| cell.header().size() == 2) else { return false };
        self.operands[list] = cell.field(1);
        self.operands.push(cell.field(0));
        true
    }
}
