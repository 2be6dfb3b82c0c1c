//! A compiled kernel that checks each call.
#![allow(unsafe_code)]

use crate::layout::accesses;
use crate::{CompileError, Fault, InstructionSet, Layout, Options, Routine};
use kikori_kernel::{
    Address, CallError, InputId, Kernel, Node, OutputId, Scalar, Slice, SliceMut, Type,
};
use std::mem::MaybeUninit;

/// What a kernel reads, in a call that may work in place.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// An array that the call does not write.
    Array(Slice<'a>),
    /// One of the call's outputs, as it was before the call.
    Output(usize),
}

impl<'a> From<Slice<'a>> for Input<'a> {
    #[inline]
    fn from(array: Slice<'a>) -> Self {
        Self::Array(array)
    }
}

/// A compiled kernel. Its calls check types, bounds and aliasing.
pub struct Compiled {
    routine: Routine,
    /// Each load and store, with its array's position among the inputs, then the outputs.
    addresses: Vec<(usize, Address)>,
    /// Whether all are at [`Address::ELEMENT`].
    elementwise: bool,
    /// For each input, whether it is gathered from.
    gathered: Vec<bool>,
}

/// The most words of a record, with its results, that a call keeps on the stack.
const STACK_WORDS: usize = 256;

impl Compiled {
    /// Optimises and translates a kernel.
    pub fn new(kernel: &Kernel, options: &Options) -> Result<Self, CompileError> {
        let routine = Routine::new(kernel, options, Layout::words(kernel))?;
        let addresses: Vec<_> =
            accesses(kernel).map(|(array, address)| (array, address.clone())).collect();
        let elementwise = kernel.scatters.is_empty()
            && addresses.iter().all(|(_, address)| *address == Address::ELEMENT);
        let mut gathered = vec![false; kernel.inputs.len()];
        for instruction in &kernel.instructions {
            if let Node::Gather(input, _) = instruction.node {
                gathered[input.index()] = true;
            }
        }
        Ok(Self { routine, addresses, elementwise, gathered })
    }

    /// The unchecked routine. Its layout is [`Layout::words`].
    #[inline]
    pub fn routine(&self) -> &Routine {
        &self.routine
    }

    /// See [`Routine::instruction_set`].
    pub fn instruction_set(&self) -> InstructionSet {
        self.routine.instruction_set()
    }

    /// See [`Routine::listing`].
    pub fn listing(&self) -> String {
        self.routine.listing()
    }

    /// Runs `length` elements on this thread, with no lock or allocation. `results` has a place for
    /// each reduction, then for each final state.
    #[inline]
    pub fn call(
        &self,
        length: usize,
        parameters: &[Scalar],
        inputs: &[Slice],
        outputs: &mut [SliceMut],
        results: &mut [Scalar],
    ) -> Result<(), CallError> {
        self.run(length, parameters, inputs, outputs, results, |record, results| {
            // SAFETY: `run` has checked the record.
            unsafe { self.routine.call(record, length, results) }
        })
    }

    /// As [`Compiled::call`], but an input may be an output, where [`Kernel::may_alias`] allows.
    pub fn call_in_place(
        &self,
        length: usize,
        parameters: &[Scalar],
        inputs: &[Input],
        outputs: &mut [SliceMut],
        results: &mut [Scalar],
    ) -> Result<(), CallError> {
        self.call_parallel(length, parameters, inputs, outputs, results, 1)
    }

    /// As [`Compiled::call_in_place`], with the same bits, on up to `threads` threads if there is
    /// enough work. The inputs are [`Slice`]s or [`Input`]s.
    pub fn call_parallel<'a>(
        &self,
        length: usize,
        parameters: &[Scalar],
        inputs: &[impl Into<Input<'a>> + Copy],
        outputs: &mut [SliceMut],
        results: &mut [Scalar],
        threads: usize,
    ) -> Result<(), CallError> {
        self.run(length, parameters, inputs, outputs, results, |record, results| {
            // SAFETY: `run` has checked the record.
            unsafe { self.routine.call_parallel(record, length, results, threads) }
        })
    }

    /// Writes a record, checks it, and calls with it.
    #[inline]
    fn run<'a>(
        &self,
        length: usize,
        parameters: &[Scalar],
        inputs: &[impl Into<Input<'a>> + Copy],
        outputs: &mut [SliceMut],
        results: &mut [Scalar],
        call: impl FnOnce(*const u8, *mut u64) -> Result<(), Fault>,
    ) -> Result<(), CallError> {
        let kernel = self.routine.kernel();
        if parameters.len() != kernel.parameters.len()
            || inputs.len() != kernel.inputs.len()
            || outputs.len() != kernel.outputs.len()
            || results.len() != self.routine.result_count()
        {
            return Err(CallError::Arguments);
        }
        // The words of `Layout::words`, then the results.
        let arrays = inputs.len() + outputs.len();
        let (places, mut stack, mut heap) =
            (parameters.len() + 2 * arrays, [MaybeUninit::uninit(); STACK_WORDS], Vec::new());
        let record = stack.get_mut(..places + results.len()).unwrap_or_else(|| {
            heap.reserve(places + results.len());
            heap.spare_capacity_mut()
        });
        let (mut typed, mut long_enough) = (true, true);
        for ((word, parameter), &ty) in record.iter_mut().zip(parameters).zip(&kernel.parameters) {
            typed &= parameter.ty() == ty;
            word.write(parameter.bits());
        }
        let mut bind = |array: usize, elements: Slice, ty: Type| {
            typed &= elements.ty() == ty;
            long_enough &= elements.len() >= length;
            record[parameters.len() + array].write(elements.as_ptr().expose_provenance() as u64);
            record[parameters.len() + arrays + array].write(elements.len() as u64);
        };
        for (position, (&input, &ty)) in inputs.iter().zip(&kernel.inputs).enumerate() {
            match input.into() {
                Input::Array(elements) => bind(position, elements, ty),
                Input::Output(output) if self.may_alias(position, output) => {
                    bind(position, outputs[output].as_slice(), ty)
                }
                Input::Output(_) => return Err(CallError::Arguments),
            }
        }
        for (position, (output, &ty)) in outputs.iter().zip(&kernel.outputs).enumerate() {
            bind(inputs.len() + position, output.as_slice(), ty);
        }
        if !typed {
            return Err(CallError::Arguments);
        }
        let record = record.as_mut_ptr().cast::<u64>();
        if !(long_enough && self.elementwise) {
            // SAFETY: these words have just been written.
            self.check_bounds(unsafe { std::slice::from_raw_parts(record, places) }, length)?;
        }

        call(record.cast(), record.wrapping_add(places))?;
        for (position, (result, ty)) in
            results.iter_mut().zip(self.routine.result_types()).enumerate()
        {
            // SAFETY: the call has written each result.
            *result = Scalar::from_bits(ty, unsafe { record.add(places + position).read() });
        }
        Ok(())
    }

    fn may_alias(&self, input: usize, output: usize) -> bool {
        let kernel = self.routine.kernel();
        output < kernel.outputs.len()
            && (self.elementwise
                && !self.gathered[input]
                && kernel.inputs[input].bytes() == kernel.outputs[output].bytes()
                || kernel.may_alias(OutputId(output as u32), InputId(input as u32)))
    }

    /// Checks that the loads and stores of `length` elements are within the arrays.
    fn check_bounds(&self, record: &[u64], length: usize) -> Result<(), CallError> {
        let kernel = self.routine.kernel();
        let lengths =
            &record[kernel.parameters.len() + kernel.inputs.len() + kernel.outputs.len()..];
        let outside = self.addresses.iter().find(|(array, address)| {
            let extent = address.extent(&kernel.folds, length, |id| record[id.index()] as i64);
            extent.is_some_and(|extent| !extent.is_within(lengths[*array] as usize))
        });
        let Some(&(array, _)) = outside else { return Ok(()) };
        Err(match array.checked_sub(kernel.inputs.len()) {
            Some(output) => CallError::Output(OutputId(output as u32)),
            None => CallError::Input(InputId(array as u32)),
        })
    }
}
