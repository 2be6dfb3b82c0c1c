//! One long call, made a block at a time.
#![allow(unsafe_code)]

use crate::Compiled;
use crate::compiled::Record;
use kikori_kernel::reduce::Tree;
use kikori_kernel::{CallError, InputId, Scalar, Slice, SliceMut};

/// A call whose arrays are too long to hold. The index, scans and reductions carry on from block to
/// block, so the outputs and results have the bits of one call on everything.
pub struct Stream<'a> {
    compiled: &'a Compiled,
    parameters: Vec<Scalar>,
    /// The index of the next element.
    position: usize,
    trees: Vec<Tree>,
    states: Vec<Scalar>,
}

impl<'a> Stream<'a> {
    /// If the kernel has reductions, every block but the last has a multiple of this many elements.
    pub const GRANULE: usize = 4096;

    pub(crate) fn new(compiled: &'a Compiled, parameters: &[Scalar]) -> Self {
        let initial = compiled.routine().kernel().states.iter().map(|state| state.initial.index());
        let states = initial.filter_map(|parameter| parameters.get(parameter).copied()).collect();
        Self {
            compiled,
            parameters: parameters.to_vec(),
            position: 0,
            trees: compiled.routine().trees(),
            states,
        }
    }

    /// The index of the next element.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Runs the next `length` elements, on up to `threads` threads.
    ///
    /// The arrays are windows on the whole ones. `starts` gives the position of each window's first
    /// element, for the inputs and then the outputs. An input that is gathered from starts at 0.
    pub fn feed(
        &mut self,
        length: usize,
        inputs: &[Slice],
        outputs: &mut [SliceMut],
        starts: &[usize],
        threads: usize,
    ) -> Result<(), CallError> {
        let (routine, kernel) = (self.compiled.routine(), self.compiled.routine().kernel());
        let mut record = Record::new();
        let places = self.compiled.write_record(&mut record, &self.parameters, inputs, outputs)?;
        let range = self.position..self.position.checked_add(length).ok_or(CallError::Arguments)?;
        let in_step =
            self.trees.is_empty() || self.position.is_multiple_of(Self::GRANULE) || length == 0;
        if starts.len() != inputs.len() + outputs.len()
            || !in_step
            || range.end > isize::MAX as usize
        {
            return Err(CallError::Arguments);
        }
        let mut inputs = (0..inputs.len() as u32).map(InputId);
        if let Some(table) =
            inputs.find(|&input| starts[input.index()] > 0 && kernel.gathers(input))
        {
            return Err(CallError::Input(table));
        }
        self.compiled.check_bounds(&record, range.clone(), |array| starts[array])?;
        let types = kernel.inputs.iter().chain(&kernel.outputs);
        for ((address, ty), start) in
            record[kernel.parameters.len()..].iter_mut().zip(types).zip(starts)
        {
            *address = address.wrapping_sub(start.wrapping_mul(ty.bytes()) as u64);
        }

        if self.states.is_empty() {
            let threads = routine.useful_threads(length, threads);
            // SAFETY: the record has been checked.
            unsafe {
                routine.call_in_pieces(
                    record.as_ptr().cast(),
                    range.clone(),
                    Self::GRANULE,
                    threads,
                    &mut self.trees,
                )?
            };
        } else {
            for start in range.clone().step_by(Self::GRANULE) {
                let (record, results) = record.split_at_mut(places);
                results[self.trees.len()..]
                    .iter_mut()
                    .zip(&self.states)
                    .for_each(|(word, state)| *word = state.bits());
                let piece = start..range.end.min(start + Self::GRANULE);
                // SAFETY: the record has been checked.
                unsafe { routine.resume(record.as_ptr().cast(), piece, results.as_mut_ptr())? };
                routine.add_leaves(results, &mut self.trees);
                for (state, &bits) in self.states.iter_mut().zip(&results[self.trees.len()..]) {
                    *state = Scalar::from_bits(state.ty(), bits);
                }
            }
        }
        self.position = range.end;
        Ok(())
    }

    /// The reductions, then the states, of the elements so far.
    pub fn results(&self) -> Vec<Scalar> {
        self.trees.iter().map(Tree::total).chain(self.states.iter().copied()).collect()
    }
}
