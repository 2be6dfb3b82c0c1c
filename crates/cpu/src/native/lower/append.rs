//! Appending the elements that a condition keeps, with no branch on it.
//!
//! What is not kept may be written too, just past the end, where the next that is kept replaces it.
//! The end is never past the element's own position, so all of that is within the array.

use super::Lowering;
use crate::native::isa::Selection;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{
    Arithmetic, Class, Instruction, Memory, Opcode, Register,
};
use kikori_kernel::{Binary, OutputId, Place, Type, Value};

/// The outputs with elements of one size that one condition appends to.
#[derive(Clone)]
pub struct Append {
    condition: Value,
    size: usize,
    columns: Vec<(OutputId, Value)>,
    /// A variable: the position of the next element.
    end: Register,
}

impl Append {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.columns.iter().map(|&(_, value)| value).chain([self.condition])
    }
}

impl Lowering<'_> {
    pub(super) fn start_appends(&mut self) {
        for scatter in &self.kernel.scatters {
            let Place::Next(condition) = scatter.place else { continue };
            let (size, column) =
                (self.kernel.ty(scatter.value).bytes(), (scatter.output, scatter.value));
            match self.appends.iter_mut().find(|it| (it.condition, it.size) == (condition, size)) {
                Some(append) => append.columns.push(column),
                None => {
                    let end = self.code.variable(Code::ARGUMENTS[0]);
                    self.appends.push(Append { condition, size, columns: vec![column], end });
                }
            }
        }
    }

    pub(super) fn append_all(&mut self) {
        for append in &self.appends.clone() {
            if self.code.compresses() { self.by_registers(append) } else { self.by_lanes(append) }
        }
    }

    fn end_of(&mut self, append: &Append, output: OutputId) -> Memory {
        Memory::of(self.output(output)).indexed(append.end, append.size)
    }

    fn by_registers(&mut self, append: &Append) {
        let (size, width) = (append.size, self.code.width);
        let masks = self.sized(append.condition, size);
        let columns: Vec<_> = append.columns.iter().map(|&(_, it)| self.storable(it)).collect();
        for part in 0..self.part_count(size) {
            self.serve(part * width / size);
            let active = self.active(size, part);
            let kept = active.map_or(masks.at(part), |active| {
                self.code.binary(Binary::And, Type::U8, masks.at(part), active)
            });
            for (&(output, _), column) in append.columns.iter().zip(&columns) {
                let packed = self.code.compress(size, kept, column.at(part));
                let store = match active {
                    Some(active) => self.code.access_masked(size, active, Some(packed)),
                    None => Instruction::new(Opcode::Store(width as u8), &[packed]),
                };
                let end = self.end_of(append, output);
                self.code.effect(store.with_memory(end));
            }
            // Setting a variable also keeps these stores, which overlap the next, in their order.
            let count = self.code.count_lanes(size, kept);
            self.code.update(Arithmetic::Add, append.end, count);
        }
    }

    fn by_lanes(&mut self, append: &Append) {
        let mut set_aside = |value| {
            let parts = self.storable(value);
            self.set_aside(&parts)
        };
        let columns: Vec<_> = append.columns.iter().map(|&(_, value)| set_aside(value)).collect();
        let (flags, size) = (set_aside(append.condition), append.size);
        let counting = self.code.start_counting();
        self.serve(0);
        for (&(output, _), column) in append.columns.iter().zip(columns) {
            let element =
                self.code.load(Class::General, size, column.indexed(counting.counter, size));
            let end = self.end_of(append, output);
            self.code.store(size, end, element);
        }
        let flag = self.code.load(Class::General, 1, flags.indexed(counting.counter, 1));
        self.code.update(Arithmetic::Add, append.end, flag);
        self.code.end_counting(counting, 1, self.elements());
    }
}
