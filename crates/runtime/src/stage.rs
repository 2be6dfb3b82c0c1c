//! One launch of a plan, compiled, with the places of its arguments in the frame.
#![allow(unsafe_code)]

use crate::device::Kind;
use crate::remote::{Place, Program, Queued};
use crate::script::{ArrayWords, ScalarWord, Script, Word};
use crate::{Error, Event, Fault, Options};
use kikori_cpu::{Layout, Routine, TableLength};
use kikori_kernel::plan::{Failure, Launch};
use kikori_kernel::{Address, Kernel, ParameterId, Scalar};
use std::sync::{Arc, OnceLock};

pub(crate) struct Stage {
    pub kernel: Kernel,
    pub length: Word,
    pub parameters: Vec<ScalarWord>,
    pub inputs: Vec<ArrayWords>,
    pub outputs: Vec<ArrayWords>,
    lag: Option<Word>,
    /// The first of the results' words.
    results: Word,
    /// The lengths of the arrays that are used at the index itself.
    plain_bounds: Vec<Word>,
    /// The other addresses, with the lengths of their arrays.
    other_bounds: Vec<(Address, Word)>,
    failures: Vec<Arc<Failure>>,
    options: Options,
    /// Empty until it is needed, for a rare launch.
    code: OnceLock<Result<Code, Error>>,
}

pub(crate) enum Code {
    Host(Box<Routine>),
    Remote(Box<Program>),
}

impl Stage {
    pub fn new(launch: &Launch, script: &Script, options: &Options) -> Result<Self, Error> {
        let kernel = launch.kernel.clone();
        let inputs: Vec<_> =
            launch.inputs.iter().map(|array| script.arrays[array.index()]).collect();
        let outputs: Vec<_> =
            launch.outputs.iter().map(|array| script.arrays[array.index()]).collect();
        let loads = kernel.loads().map(|(input, address)| (address, inputs[input.index()]));
        let stores = kernel.writes().map(|(output, address)| (address, outputs[output.index()]));
        let length = script.word(launch.length);
        let (mut plain_bounds, mut other_bounds) = (Vec::new(), Vec::new());
        for (address, array) in loads.chain(stores) {
            if *address != Address::ELEMENT {
                other_bounds.push((address.clone(), array.length));
            } else if array.length != length {
                plain_bounds.push(array.length);
            }
        }
        let stage = Self {
            kernel,
            length,
            parameters: launch
                .parameters
                .iter()
                .map(|value| script.scalars[value.index()])
                .collect(),
            inputs,
            outputs,
            lag: launch.lag.map(|lag| script.word(lag)),
            results: launch.results.first().map_or(0, |&first| script.word(first)),
            plain_bounds,
            other_bounds,
            failures: launch.failures.iter().cloned().map(Arc::new).collect(),
            options: options.clone(),
            code: OnceLock::new(),
        };
        if !launch.rare {
            stage.code()?;
        }
        Ok(stage)
    }

    #[inline]
    pub fn code(&self) -> Result<&Code, Error> {
        self.code.get_or_init(|| self.compile()).as_ref().map_err(Error::clone)
    }

    fn compile(&self) -> Result<Code, Error> {
        let instruction_set = match &self.options.device.0 {
            Kind::Host(instruction_set) => *instruction_set,
            Kind::Remote(remote) => {
                return Ok(Code::Remote(Box::new(Program::new(
                    remote,
                    &self.kernel,
                    &self.options,
                )?)));
            }
        };
        let offset = |word: Word| (word * size_of::<u64>()) as u32;
        let layout = Layout {
            parameters: self.parameters.iter().map(|scalar| offset(scalar.word)).collect(),
            inputs: self.inputs.iter().map(|array| offset(array.start)).collect(),
            outputs: self.outputs.iter().map(|array| offset(array.start)).collect(),
            lengths: (self.inputs.iter().chain(&self.outputs))
                .map(|array| TableLength::At(offset(array.length)))
                .collect(),
        };
        let denormals = self.options.denormals();
        let options = kikori_cpu::Options { instruction_set, denormals, ..Default::default() };
        Routine::new(&self.kernel, &options, layout)
            .map(|routine| Code::Host(Box::new(routine)))
            .map_err(|error| Error::Unavailable {
                device: self.options.device.name(),
                reason: error.to_string(),
            })
    }

    /// Checks that every load and store is within its array.
    #[inline]
    pub fn check(&self, frame: &[u64]) -> Result<(), Error> {
        let length = frame[self.length];
        let parameter = |id: ParameterId| frame[self.parameters[id.index()].word] as i64;
        let within = |(address, len): &(Address, Word)| {
            let extent = address.extent(&self.kernel.folds, length as usize, parameter);
            extent.is_none_or(|extent| extent.is_within(frame[*len] as usize))
        };
        if (length as i64) < 0 {
            Err(Error::NegativeLength(length as i64))
        } else if self.plain_bounds.iter().all(|&len| length <= frame[len])
            && self.other_bounds.iter().all(within)
        {
            Ok(())
        } else {
            Err(Error::OutOfBounds(self.kernel.name.clone()))
        }
    }

    /// Runs on the arrays that the frame points to.
    ///
    /// # Safety
    /// The frame has passed [`Stage::check`]. Its arrays are alive, nothing else is using the
    /// outputs, and they overlap no other array but as [`Kernel::may_alias`] allows.
    #[inline]
    pub unsafe fn run(&self, frame: &mut [u64], threads: usize) -> Result<(), Error> {
        let length = frame[self.length] as usize;
        if length == 0 {
            self.skip(frame);
            return Ok(());
        }
        let Code::Host(routine) = self.code()? else {
            // SAFETY: the caller's promise.
            return unsafe { self.run_remotely(frame) };
        };
        let record = frame.as_mut_ptr();
        // SAFETY: the caller's promise; the layout and the results' words are this frame's.
        let outcome = unsafe {
            let results = record.add(self.results);
            if let Some(lag) = self.lag {
                let lag = (*record.add(lag) as i64).max(1);
                routine.call_in_pieces(record.cast(), length, lag as usize)
            } else if threads == 1 {
                routine.call(record.cast(), length, results)
            } else {
                routine.call_parallel(record.cast(), length, results, threads)
            }
        };
        outcome.map_err(|fault| self.failure(fault))
    }

    #[inline(never)]
    unsafe fn run_remotely(&self, frame: &mut [u64]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let queued = unsafe { self.queue(frame, |array| Place::Host(array.get(frame)), &[]) }?;
        self.collect(queued, frame)
    }

    /// Starts on a remote device, unless there are no elements.
    ///
    /// # Safety
    /// As for [`Stage::run`], of the places that are on the host.
    pub unsafe fn queue(
        &self,
        frame: &[u64],
        place: impl Fn(ArrayWords) -> Place,
        after: &[Event],
    ) -> Result<Option<Queued>, Error> {
        let length = frame[self.length] as usize;
        if length == 0 {
            return Ok(None);
        }
        let Code::Remote(program) = self.code()? else { unreachable!("the device is remote") };
        let parameters = self.parameters.iter().map(|scalar| scalar.get(frame)).collect();
        let [inputs, outputs] = [&self.inputs, &self.outputs]
            .map(|arrays| arrays.iter().map(|&array| place(array)).collect());
        // SAFETY: the caller's promise.
        unsafe { program.launch(length, parameters, inputs, outputs, after) }.map(Some)
    }

    /// Waits for what [`Stage::queue`] started, and puts its results in the frame.
    pub fn collect(&self, queued: Option<Queued>, frame: &mut [u64]) -> Result<(), Error> {
        match queued {
            None => self.skip(frame),
            Some(queued) => self.put(&queued.wait()?.map_err(|fault| self.failure(fault))?, frame),
        }
        Ok(())
    }

    pub fn put(&self, results: &[Scalar], frame: &mut [u64]) {
        frame[self.results..]
            .iter_mut()
            .zip(results)
            .for_each(|(word, result)| *word = result.bits());
    }

    /// Gives the results of no elements.
    fn skip(&self, frame: &mut [u64]) {
        let kernel = &self.kernel;
        for (word, reduction) in (self.results..).zip(&kernel.reductions) {
            frame[word] = reduction.combine.identity(kernel.ty(reduction.value)).bits();
        }
        for (word, state) in (self.results + kernel.reductions.len()..).zip(&kernel.states) {
            frame[word] = frame[self.parameters[state.initial.index()].word];
        }
    }

    #[cold]
    fn failure(&self, Fault { index, fault }: Fault) -> Error {
        Error::Failed { failure: self.failures[fault].clone(), index: Some(index as u64) }
    }
}
