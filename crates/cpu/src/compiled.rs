//! A compiled kernel that checks each call.
#![allow(unsafe_code)]

use crate::{CompileError, Fault, InstructionSet, Layout, Options, Routine};
use kikori_kernel::{Address, CallError, InputId, Kernel, OutputId, Scalar, Slice, SliceMut};
use smallvec::SmallVec;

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
    /// For each input, then each output, whether it is touched at [`Address::ELEMENT`].
    elementwise: Vec<bool>,
    /// The other addresses, each with its array's position in that order.
    addresses: Vec<(usize, Address)>,
    /// The inputs and outputs that may be one array, sorted.
    aliases: Vec<(usize, usize)>,
}

/// The words of [`Layout::words`], then the outputs' lengths, then room for the results.
type Record = SmallVec<[u64; 256]>;

impl Compiled {
    /// Optimises and translates a kernel.
    pub fn new(kernel: &Kernel, options: &Options) -> Result<Self, CompileError> {
        let routine = Routine::new(kernel, options, Layout::words(kernel))?;
        let (inputs, outputs) = (kernel.inputs.len(), kernel.outputs.len());
        let (mut elementwise, mut addresses) = (vec![false; inputs + outputs], Vec::new());
        let loads = kernel.loads().map(|(input, address)| (input.index(), address));
        for (array, address) in
            loads.chain(kernel.stores.iter().map(|s| (inputs + s.output.index(), &s.address)))
        {
            if *address == Address::ELEMENT {
                elementwise[array] = true;
            } else {
                addresses.push((array, address.clone()));
            }
        }
        let pairs = (0..inputs).flat_map(|input| (0..outputs).map(move |output| (input, output)));
        let aliases = pairs.filter(|&(input, output)| {
            kernel.may_alias(OutputId(output as u32), InputId(input as u32))
        });
        Ok(Self { routine, elementwise, addresses, aliases: aliases.collect() })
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
        if results.len() != self.routine.result_count() {
            return Err(CallError::Arguments);
        }
        let mut record = Record::new();
        let places = self.write_record(&mut record, parameters, inputs, outputs)?;
        self.check_bounds(&record, length)?;
        let start = record.as_mut_ptr();
        call(start.cast(), start.wrapping_add(places))?;
        for ((result, ty), &bits) in
            results.iter_mut().zip(self.routine.result_types()).zip(&record[places..])
        {
            *result = Scalar::from_bits(ty, bits);
        }
        Ok(())
    }

    /// Checks types and aliasing, and gives the position of the results in the record.
    #[inline]
    fn write_record<'a>(
        &self,
        record: &mut Record,
        parameters: &[Scalar],
        inputs: &[impl Into<Input<'a>> + Copy],
        outputs: &mut [SliceMut],
    ) -> Result<usize, CallError> {
        let kernel = self.routine.kernel();
        let mut fits = [parameters.len(), inputs.len(), outputs.len()]
            == [kernel.parameters.len(), kernel.inputs.len(), kernel.outputs.len()];
        let arrays = inputs.len() + outputs.len();
        let (places, count) = (parameters.len() + 2 * arrays, self.routine.result_count());
        record.resize(places + count, 0);
        let (values, rest) = record.split_at_mut(parameters.len());
        let (addresses, lengths) = rest.split_at_mut(arrays);
        for ((word, parameter), &ty) in values.iter_mut().zip(parameters).zip(&kernel.parameters) {
            fits &= parameter.ty() == ty;
            *word = parameter.bits();
        }
        for ((position, output), &ty) in
            (inputs.len()..).zip(outputs.iter_mut()).zip(&kernel.outputs)
        {
            fits &= output.ty() == ty;
            (addresses[position], lengths[position]) =
                (output.as_mut_ptr() as u64, output.len() as u64);
        }
        for ((position, &input), &ty) in inputs.iter().enumerate().zip(&kernel.inputs) {
            let array = match input.into() {
                Input::Array(array) => array,
                Input::Output(output) => {
                    let allowed = self.aliases.binary_search(&(position, output)).is_ok();
                    outputs.get(output).filter(|_| allowed).ok_or(CallError::Arguments)?.as_slice()
                }
            };
            fits &= array.ty() == ty;
            (addresses[position], lengths[position]) = (array.as_ptr() as u64, array.len() as u64);
        }
        if fits { Ok(places) } else { Err(CallError::Arguments) }
    }

    /// Checks that the loads and stores of `length` elements are within the arrays.
    #[inline]
    fn check_bounds(&self, record: &[u64], length: usize) -> Result<(), CallError> {
        let kernel = self.routine.kernel();
        let lengths = &record[kernel.parameters.len() + self.elementwise.len()..];
        let mut elementwise = self.elementwise.iter().zip(lengths);
        let short =
            elementwise.position(|(&touched, &available)| touched && (available as usize) < length);
        let outside = self.addresses.iter().find(|(array, address)| {
            let extent = address.extent(&kernel.folds, length, |id| record[id.index()] as i64);
            extent.is_some_and(|extent| !extent.is_within(lengths[*array] as usize))
        });
        let Some(array) = short.or(outside.map(|&(array, _)| array)) else { return Ok(()) };
        Err(match array.checked_sub(kernel.inputs.len()) {
            Some(output) => CallError::Output(OutputId(output as u32)),
            None => CallError::Input(InputId(array as u32)),
        })
    }
}
