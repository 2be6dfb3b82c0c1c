//! Calls into the caller's own memory.
#![allow(unsafe_code)]

use crate::executable::Allocated;
use crate::script::ArrayWords;
use crate::{Argument, Error, Executable, RawArgument, RawArray, Returned};
use kikori_kernel::plan::Operand;
use kikori_kernel::{Array, Scalar, SliceMut, Type};

/// What one thread needs to call an [`Executable`]: room for its scalars and temporaries.
///
/// Of the scalar code in front of the first kernel, a call with the integers and lengths of the call
/// before runs only what depends on floats, and only if one has changed. After an error, the outputs'
/// contents are unspecified.
pub struct Workspace {
    executable: Executable,
    frame: Box<[u64]>,
    temporaries: Vec<Option<Array>>,
    results: Box<[Scalar]>,
    threads: usize,
    /// Whether the frame is ready for the first launch, given the scalars and lengths that are in it.
    prepared: bool,
}

/// How [`Workspace::call_raw`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As [`Workspace::call`].
    Direct,
    /// As [`Workspace::call_parallel`].
    Parallel,
}

impl Workspace {
    /// As [`Executable::workspace`], but that rare launches are compiled when a call needs them.
    pub fn new(executable: &Executable) -> Self {
        let compiled = &executable.0;
        let mut workspace = Self {
            executable: executable.clone(),
            frame: compiled.script.blank.as_slice().into(),
            temporaries: compiled.temporaries.iter().map(|_| None).collect(),
            results: compiled.scalar_results.iter().map(|result| Scalar::zero(result.ty)).collect(),
            threads: 1,
            prepared: false,
        };
        workspace.set_threads(compiled.options.threads);
        workspace
    }

    /// What it calls.
    pub fn executable(&self) -> &Executable {
        &self.executable
    }

    /// Overrides [`Options::threads`](crate::Options::threads).
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = if threads == 0 { kikori_cpu::available_threads() } else { threads };
    }

    /// The length of each output for these arguments. No kernel runs.
    pub fn lengths(&mut self, arguments: &[Argument]) -> Result<Vec<usize>, Error> {
        Ok(self.shapes(arguments)?.map(|(_, length)| length).collect())
    }

    /// The type and the length of each output for these arguments, with no allocation.
    pub fn shapes(
        &mut self,
        arguments: &[Argument],
    ) -> Result<impl Iterator<Item = (Type, usize)> + use<'_>, Error> {
        self.bind(arguments.len(), |position| raw(arguments[position], |_| None))?;
        if !self.prepared {
            // SAFETY: the arguments are borrowed.
            unsafe { self.measure() }?;
        }
        let outputs = self.executable.0.outputs.iter();
        Ok(outputs.map(|output| (output.words.ty, output.words.len(&self.frame))))
    }

    /// The bytes that its temporaries take.
    pub fn bytes(&self) -> usize {
        self.temporaries.iter().flatten().map(|array| array.as_slice().bytes().len()).sum()
    }

    /// Makes room for the temporaries of a call with these arguments, and of any that needs less.
    pub fn reserve(&mut self, arguments: &[Argument]) -> Result<(), Error> {
        self.bind(arguments.len(), |position| raw(arguments[position], |_| None))?;
        // SAFETY: the arguments are borrowed.
        unsafe { self.prepare() }
    }

    /// Runs on this thread alone, and gives the scalar results.
    ///
    /// On the CPU this takes no lock and allocates nothing, so it suits an audio thread, provided
    /// that any temporaries have been [reserved](Self::reserve). An [`Argument::Output`] that
    /// would need a copy is refused.
    #[inline]
    pub fn call(
        &mut self,
        arguments: &[Argument],
        outputs: &mut [SliceMut],
    ) -> Result<&[Scalar], Error> {
        self.call_borrowed(arguments, outputs, Mode::Direct)
    }

    /// Runs on several threads if that pays, with the same results. An [`Argument::Output`] is
    /// copied if it must be.
    pub fn call_parallel(
        &mut self,
        arguments: &[Argument],
        outputs: &mut [SliceMut],
    ) -> Result<&[Scalar], Error> {
        self.call_borrowed(arguments, outputs, Mode::Parallel)
    }

    /// As [`Executable::call`].
    pub fn call_allocating(&mut self, arguments: &[Argument]) -> Result<Vec<Returned>, Error> {
        self.reserve(arguments)?;
        let outputs =
            self.executable.0.outputs.iter().map(|&output| allocate(output, &mut self.frame));
        let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?.into_iter();
        // SAFETY: the arguments are borrowed, and the outputs are new.
        unsafe { self.run(self.threads) }?;
        let mut scalars = self.results.iter().copied();
        let results = self.executable.plan().results.iter().filter_map(|result| match result {
            Operand::Scalar(_) => scalars.next().map(Returned::Scalar),
            Operand::Array(_) => outputs.next().map(Returned::Array),
        });
        Ok(results.collect())
    }

    /// Runs on arrays that may overlap in any way. Outputs that overlap each other are refused.
    ///
    /// # Safety
    /// Each array has as many elements as it says, those of the outputs may be written, and during
    /// the call nothing else writes any of them or reads the outputs.
    #[inline]
    pub unsafe fn call_raw(
        &mut self,
        arguments: &[RawArgument],
        outputs: &[RawArray],
        mode: Mode,
    ) -> Result<&[Scalar], Error> {
        self.bind(arguments.len(), |position| Some(arguments[position]))?;
        let mut copies = Vec::new();
        for (position, &output) in outputs.iter().enumerate() {
            if let Some(other) =
                outputs[..position].iter().position(|&other| output.overlaps(other))
            {
                return Err(Error::OutputsOverlap(other, position));
            }
            for (argument, &given) in arguments.iter().enumerate() {
                if let RawArgument::Array(array) = given
                    && array.overlaps(output)
                    && !(array.start == output.start
                        && self.executable.works_in_place(position, argument))
                {
                    // SAFETY: the caller's promise.
                    copies.push(unsafe { self.separate(position, argument, array, mode) }?);
                }
            }
        }
        // SAFETY: the caller's promise; what overlapped in a way that matters has been copied.
        unsafe { self.finish(outputs.iter().copied(), mode) }
    }

    #[inline(always)]
    fn call_borrowed(
        &mut self,
        arguments: &[Argument],
        outputs: &mut [SliceMut],
        mode: Mode,
    ) -> Result<&[Scalar], Error> {
        let output = |position: usize| outputs.get(position).map(|output| output.as_slice().into());
        self.bind(arguments.len(), |position| raw(arguments[position], output))?;
        let mut copies = Vec::new();
        for (argument, &given) in arguments.iter().enumerate() {
            if let Argument::Output(position) = given
                && !self.executable.works_in_place(position, argument)
            {
                let array = outputs[position].as_slice().into();
                // SAFETY: the output is borrowed.
                copies.push(unsafe { self.separate(position, argument, array, mode) }?);
            }
        }
        // SAFETY: all is borrowed, and an output that is an argument too has been dealt with.
        unsafe { self.finish(outputs.iter_mut().map(|output| output.reborrow().into()), mode) }
    }

    /// Points the frame to a copy of an argument, if the mode allows.
    #[cold]
    unsafe fn separate(
        &mut self,
        output: usize,
        argument: usize,
        array: RawArray,
        mode: Mode,
    ) -> Result<Array, Error> {
        if mode == Mode::Direct {
            return Err(Error::Overlap { output, argument });
        }
        // SAFETY: the caller has a valid array.
        let copy = Array::copy_of(unsafe { array.view() })?;
        self.executable.0.bind(
            &mut self.frame,
            argument,
            RawArgument::Array(copy.as_slice().into()),
        )?;
        Ok(copy)
    }

    #[inline(always)]
    fn bind(
        &mut self,
        count: usize,
        argument: impl Fn(usize) -> Option<RawArgument>,
    ) -> Result<(), Error> {
        let compiled = &*self.executable.0;
        compiled.check_argument_count(count)?;
        let (mut prepared, mut tuned) =
            (std::mem::take(&mut self.prepared) && !compiled.peeks, true);
        for position in 0..count {
            let argument = argument(position).ok_or_else(|| compiled.wrong_argument(position))?;
            let is_float =
                matches!(argument, RawArgument::Scalar(scalar) if scalar.ty().is_float());
            let changed = compiled.bind(&mut self.frame, position, argument)?;
            (prepared, tuned) = (prepared & (is_float | !changed), tuned & !changed);
        }
        self.prepared = prepared && (tuned || compiled.script.retune(&mut self.frame)?);
        Ok(())
    }

    /// Runs the code before the first launch.
    ///
    /// # Safety
    /// The arguments that were bound are alive.
    #[inline(always)]
    unsafe fn measure(&mut self) -> Result<(), Error> {
        let compiled = &*self.executable.0;
        // SAFETY: the caller's promise; this code reads no arrays but arguments and tables.
        let element = |frame: &[u64], array, index| unsafe { element(frame, array, index) };
        compiled.script.run(0, &mut self.frame, element)?;
        compiled.check_lengths(&self.frame)
    }

    /// Does all that comes before the first launch, unless it has been done. Safety as for `measure`.
    #[inline(always)]
    unsafe fn prepare(&mut self) -> Result<(), Error> {
        if self.prepared {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { self.measure() }?;
        let compiled = &*self.executable.0;
        for (&temporary, array) in compiled.temporaries.iter().zip(&mut self.temporaries) {
            // One that is too small is freed first, so that the two never add up.
            array.take_if(|array| array.len() < temporary.words.len(&self.frame));
            if array.is_none() {
                *array = Some(allocate(temporary, &mut self.frame)?);
            }
        }
        if let Some(first) = compiled.stages.first() {
            first.check(&self.frame)?;
        }
        self.prepared = true;
        Ok(())
    }

    /// # Safety
    /// As for `run`, but that the outputs are given here.
    #[inline(always)]
    unsafe fn finish(
        &mut self,
        outputs: impl ExactSizeIterator<Item = RawArray>,
        mode: Mode,
    ) -> Result<&[Scalar], Error> {
        self.executable.0.check_output_count(outputs.len())?;
        // SAFETY: the caller's promise.
        unsafe { self.prepare() }?;
        let compiled = &*self.executable.0;
        for (position, output) in outputs.enumerate() {
            compiled.check_output(&self.frame, position, output)?;
            compiled.outputs[position].words.point(&mut self.frame, output.start);
        }
        // SAFETY: the caller's promise.
        unsafe { self.run(if mode == Mode::Direct { 1 } else { self.threads }) }?;
        Ok(&self.results)
    }

    /// Runs the launches, and the code after each.
    ///
    /// # Safety
    /// The frame is prepared, and points to live arrays that overlap only as the plan allows.
    #[inline(always)]
    unsafe fn run(&mut self, threads: usize) -> Result<(), Error> {
        let (compiled, frame) = (&*self.executable.0, &mut *self.frame);
        for (number, stage) in compiled.stages.iter().enumerate() {
            if number > 0 && frame[stage.length] != 0 {
                stage.check(frame)?;
            }
            // SAFETY: the caller's promise, and the bounds have been checked.
            unsafe {
                stage.run(frame, threads)?;
                compiled
                    .script
                    .run(number + 1, frame, |frame, array, index| element(frame, array, index))?;
            }
        }
        for (result, word) in self.results.iter_mut().zip(&compiled.scalar_results) {
            *result = word.get(frame);
        }
        Ok(())
    }
}

#[inline(always)]
fn raw(argument: Argument, output: impl Fn(usize) -> Option<RawArray>) -> Option<RawArgument> {
    match argument {
        Argument::Scalar(scalar) => Some(RawArgument::Scalar(scalar)),
        Argument::Array(elements) => Some(RawArgument::Array(elements.into())),
        Argument::Output(position) => output(position).map(RawArgument::Array),
    }
}

/// # Safety
/// The frame points to a live array.
#[inline]
unsafe fn element(frame: &[u64], array: ArrayWords, index: usize) -> Result<Scalar, Error> {
    // SAFETY: the caller's promise.
    Ok(unsafe { array.get(frame).view() }.get(index).expect("the script checks the index"))
}

/// Makes an array of the length that the frame holds, and points the frame to it.
fn allocate(Allocated { words, is_filled }: Allocated, frame: &mut [u64]) -> Result<Array, Error> {
    let (ty, len) = (words.ty, words.len(frame));
    let mut array = if is_filled {
        // SAFETY: the plan writes all of the array before it reads any, or fails and shows nobody.
        unsafe { Array::uninitialised(ty, len) }
    } else {
        Array::zeroed(ty, len)
    }?;
    words.point(frame, array.as_mut_slice().as_mut_ptr());
    Ok(array)
}
