//! The loop over rows, in a routine whose last argument is a [`Rows`] and not the results.

use super::Lowering;
use crate::Rows;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Arithmetic, Class, Condition, Memory, Register};
use std::mem::offset_of;

impl Lowering<'_> {
    /// Repeats some code for each row, of which there is at least one.
    pub(super) fn for_each_row(&mut self, row: impl FnOnce(&mut Self)) {
        self.find_origins();
        let mut moving = Vec::new();
        for (&(array, ..), pointer) in &mut self.pointers {
            *pointer = self.code.variable(*pointer);
            moving.push((array, *pointer));
        }
        if !self.kernel.reductions.is_empty() {
            let first = self.field_of_rows(offset_of!(Rows, totals));
            let totals = *self.totals.insert(self.code.variable(first));
            moving.push((self.kernel.inputs.len() + self.kernel.outputs.len(), totals));
        }
        let count = self.field_of_rows(offset_of!(Rows, count));
        let (left, top) = (self.code.variable(count), self.code.start_loop(true));
        self.scoped(|this| {
            row(this);
            for (array, pointer) in moving {
                let stride = this.row_stride(array);
                this.code.update(Arithmetic::Add, pointer, stride);
            }
        });
        self.code.update(Arithmetic::Sub, left, 1);
        self.code.branch(left, Condition::NotEqual, 0, top);
    }

    /// How far an array moves from one row to the next.
    pub(super) fn row_stride(&mut self, array: usize) -> Register {
        let strides = self.field_of_rows(offset_of!(Rows, strides));
        self.code.load(Class::General, 8, Memory::of(strides).plus(8 * array))
    }

    fn field_of_rows(&mut self, offset: usize) -> Register {
        let field = Memory::of(Code::ARGUMENTS[2]).plus(offset);
        self.code.sharing(|code| code.load(Class::General, 8, field))
    }
}
