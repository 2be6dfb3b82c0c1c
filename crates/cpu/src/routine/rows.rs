//! Running a kernel on each row of a matrix.

use super::{Fault, Routine};
use crate::engine::{Engine, Variant};
use crate::float_mode::FloatMode;
use kikori_kernel::{Scalar, SliceMut};

/// Rows that lie at equal distances. Machine code reads this as it is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Rows {
    /// How many there are.
    pub count: usize,
    /// The elements of each.
    pub length: usize,
    /// The elements of all the calls that make up the work, which decide whether it fits in the cache.
    pub among: usize,
    /// The bytes from one row to the next: in each input, in each output and, if the kernel has
    /// results, in `totals`.
    pub strides: *const isize,
    /// Where the first row's results go, end to end, each in as many bytes as its type has.
    pub totals: *mut u8,
}

impl Routine {
    /// Runs each row as [`Routine::call`] would, until one has a fault. The record has the addresses
    /// of the first.
    ///
    /// # Safety
    /// See [`Routine`], for each row. The record is writable, and is left as it was.
    #[inline]
    pub unsafe fn call_rows(&self, record: *mut u8, rows: &Rows) -> Result<(), Fault> {
        let is_plain = (1..=self.usual_length).contains(&rows.length)
            && rows.count > 0
            && self.kernel.states.is_empty()
            && self.kernel.scatters.is_empty()
            && self.tables.is_empty()
            && matches!(self.usual, Engine::Native(_));
        let streaming = rows.among > self.usual_length;
        let place = &self.rows[usize::from(streaming)];
        // SAFETY: the caller's promise; and code for rows only reads its last argument.
        unsafe {
            match is_plain.then(|| self.translation(place, Variant::Rows { streaming })) {
                Some(Engine::Native(code)) => {
                    let _mode = FloatMode::enter(self.float_mode);
                    code.run(record, 0..rows.length, std::ptr::from_ref(rows).cast_mut().cast())
                }
                _ => self.call_each_row(record, rows),
            }
        }
    }

    #[inline(never)]
    unsafe fn call_each_row(&self, record: *mut u8, rows: &Rows) -> Result<(), Fault> {
        let offsets = || self.layout.inputs.iter().chain(&self.layout.outputs).enumerate();
        let advance = |steps: isize| {
            for (array, &offset) in offsets() {
                // SAFETY: the record has an address at this offset, and each array has a stride.
                unsafe {
                    let address = record.add(offset as usize).cast::<*mut u8>();
                    let distance = rows.strides.add(array).read().wrapping_mul(steps);
                    address.write_unaligned(address.read_unaligned().wrapping_offset(distance));
                }
            }
        };
        let (mut results, mut done) = (self.results(), 0);
        let outcome = (0..rows.count as isize).try_for_each(|row| {
            // SAFETY: the caller's promise, for this row.
            unsafe { self.call(record, rows.length, results.as_mut_ptr())? };
            let mut place = rows.totals;
            for (&bits, ty) in results.iter().zip(self.result_types()) {
                // SAFETY: with results there is a last stride, and room for them in each row.
                unsafe {
                    let distance = rows.strides.add(offsets().count()).read() * row;
                    let mut total = SliceMut::from_raw_parts(ty, place.offset(distance), 1);
                    total.set(0, Scalar::from_bits(ty, bits));
                }
                place = place.wrapping_add(ty.bytes());
            }
            advance(1);
            done += 1;
            Ok(())
        });
        advance(-done);
        outcome
    }
}
