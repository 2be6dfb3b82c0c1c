//! A plan compiled for a device.

use crate::script::{ArrayWords, ScalarWord, Script};
use crate::stage::{Code, Stage};
use crate::{Argument, Device, Error, RawArgument, RawArray, Returned, Workspace, usage};
use kikori_kernel::plan::{Launch, Operand, Step};
use kikori_kernel::{Array, Denormals, Plan, Slice};
use std::sync::Arc;

/// How to compile a plan, and where to run it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where kernels run.
    pub device: Device,
    /// The most threads that a parallel call uses on the CPU; 0 means all that there are.
    pub threads: usize,
    /// Whether denormal floats count as zero.
    pub flush_denormals: bool,
    /// On a GPU, what is done about virtual arrays; `None` leaves it to the device.
    pub virtual_arrays: Option<VirtualArrays>,
}

/// What is done about values that depend on the index and the parameters alone, such as an oscillator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VirtualArrays {
    /// The device computes them in each launch.
    Computed,
    /// The CPU computes them, and the device keeps them for as long as the parameters stay the same.
    Supplied,
}

impl Options {
    pub(crate) fn denormals(&self) -> Denormals {
        if self.flush_denormals { Denormals::Flush } else { Denormals::Keep }
    }
}

/// A plan that is ready to run. It is cheap to clone, and any number of threads may use it at once.
///
/// The arrays among the plan's results are its *outputs*, and are counted apart from the scalars.
#[derive(Clone)]
pub struct Executable(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub plan: Arc<Plan>,
    pub options: Options,
    pub script: Script,
    pub stages: Vec<Stage>,
    pub arguments: Vec<Slot>,
    pub outputs: Vec<Allocated>,
    pub temporaries: Vec<Allocated>,
    pub tables: Vec<(ArrayWords, Array)>,
    pub scalar_results: Vec<ScalarWord>,
    /// For each output, then each argument, whether they may start at one address.
    in_place: Vec<bool>,
    /// Whether the code before the first launch reads elements, and not only scalars and lengths.
    pub peeks: bool,
    pub can_queue_ahead: bool,
}

/// Where a frame holds an argument.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Scalar(ScalarWord),
    Array(ArrayWords),
}

/// An output or a temporary.
#[derive(Clone, Copy)]
pub(crate) struct Allocated {
    pub words: ArrayWords,
    /// Whether its memory is certain to be written before it is read.
    pub is_filled: bool,
}

impl Executable {
    /// Verifies and compiles a plan. Its rare launches are left until they are needed.
    /// A plan with a launch that [writes in turn](Launch::writes_in_turn) never goes to a GPU.
    pub fn new(plan: Arc<Plan>, options: &Options) -> Result<Self, Error> {
        plan.verify()?;
        let mut options = options.clone();
        if options.device.remote().is_some() && plan.launches().any(Launch::writes_in_turn) {
            options.device = Device::default();
        }
        let mut script = Script::new(&plan, options.denormals());
        let stages = plan
            .launches()
            .map(|launch| Stage::new(launch, &script, &options))
            .collect::<Result<_, _>>()?;
        let (mut allocated, mut tables) = (vec![None; plan.arrays.len()], Vec::new());
        for step in &plan.steps {
            match *step {
                Step::Allocate { array, length } => {
                    let (words, is_filled) =
                        (script.arrays[array.index()], usage::is_filled(&plan, array, length));
                    allocated[array.index()] = Some(Allocated { words, is_filled });
                }
                Step::Table { array, ref bytes } => {
                    let words = script.arrays[array.index()];
                    let table =
                        Array::copy_of(Slice::from_bytes(words.ty, bytes).expect("verified"))?;
                    words.point(&mut script.blank, table.as_slice().as_ptr());
                    tables.push((words, table));
                }
                _ => {}
            }
        }
        let (mut outputs, mut scalar_results) = (Vec::<Allocated>::new(), Vec::new());
        for result in &plan.results {
            match result {
                Operand::Scalar(value) => scalar_results.push(script.scalars[value.index()]),
                Operand::Array(array) => outputs.extend(allocated[array.index()].take()),
            }
        }
        let slot = |argument: &Operand| match argument {
            Operand::Scalar(value) => Slot::Scalar(script.scalars[value.index()]),
            Operand::Array(array) => Slot::Array(script.arrays[array.index()]),
        };
        let pairs = outputs
            .iter()
            .flat_map(|output| plan.arguments.iter().map(move |argument| (output, argument)));
        let in_place = pairs.map(|(output, argument)| {
            matches!(*argument, Operand::Array(array) if usage::works_in_place(&plan, output.words.id, array))
        });
        Ok(Self(Arc::new(Compiled {
            options,
            stages,
            arguments: plan.arguments.iter().map(slot).collect(),
            in_place: in_place.collect(),
            outputs,
            temporaries: allocated.into_iter().flatten().collect(),
            tables,
            scalar_results,
            peeks: usage::steps(&plan).any(|step| matches!(step, (0, Step::Element { .. }))),
            can_queue_ahead: usage::can_queue_ahead(&plan),
            script,
            plan: plan.clone(),
        })))
    }

    /// What it runs.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.0.plan
    }

    /// How it was compiled.
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// The length of each output for these arguments. No kernel runs.
    pub fn lengths(&self, arguments: &[Argument]) -> Result<Vec<usize>, Error> {
        Workspace::new(self).lengths(arguments)
    }

    /// Runs the plan, on several threads if that pays, and gives its results in order.
    pub fn call(&self, arguments: &[Argument]) -> Result<Vec<Returned>, Error> {
        Workspace::new(self).call_allocating(arguments)
    }

    /// What one thread needs to make calls into its own memory. This compiles the rare launches.
    pub fn workspace(&self) -> Workspace {
        // A rare launch that cannot be compiled reports that if it is ever needed.
        self.0.stages.iter().for_each(|stage| drop(stage.code()));
        Workspace::new(self)
    }

    /// Whether an argument may be an output as well, without a copy.
    #[inline]
    pub fn works_in_place(&self, output: usize, argument: usize) -> bool {
        let arguments = self.0.arguments.len();
        argument < arguments && self.0.in_place.get(output * arguments + argument) == Some(&true)
    }

    /// The machine code of each launch, as assembly text. Other devices show the kernels.
    pub fn assembly(&self) -> Result<String, Error> {
        let listings = self.0.stages.iter().map(|stage| match stage.code()? {
            Code::Host(routine) => Ok(routine.listing()),
            Code::Remote(_) => Ok(stage.kernel.to_string()),
        });
        Ok(listings.collect::<Result<Vec<_>, Error>>()?.join("\n"))
    }
}

impl std::fmt::Debug for Executable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} on {}", self.0.plan.name, self.0.options.device.name())
    }
}

impl Compiled {
    #[inline]
    pub fn check_argument_count(&self, found: usize) -> Result<(), Error> {
        let expected = self.arguments.len();
        if found == expected { Ok(()) } else { Err(Error::ArgumentCount { expected, found }) }
    }

    #[inline]
    pub fn check_output_count(&self, found: usize) -> Result<(), Error> {
        let expected = self.outputs.len();
        if found == expected { Ok(()) } else { Err(Error::OutputCount { expected, found }) }
    }

    /// Puts an argument in a frame, and tells whether a scalar or a length changed.
    #[inline]
    pub fn bind(
        &self,
        frame: &mut [u64],
        position: usize,
        argument: RawArgument,
    ) -> Result<bool, Error> {
        use RawArgument::{Array, Scalar};
        let (word, bits) = match (self.arguments[position], argument) {
            (Slot::Scalar(slot), Scalar(scalar)) if slot.ty == scalar.ty() => {
                (slot.word, scalar.bits())
            }
            (Slot::Array(slot), Array(array)) if slot.ty == array.ty => {
                slot.point(frame, array.start);
                (slot.length, array.len as u64)
            }
            _ => return Err(self.wrong_argument(position)),
        };
        Ok(std::mem::replace(&mut frame[word], bits) != bits)
    }

    #[cold]
    pub fn wrong_argument(&self, position: usize) -> Error {
        let argument = self.plan.arguments[position];
        Error::Argument {
            position,
            ty: self.plan.ty(argument),
            array: matches!(argument, Operand::Array(_)),
        }
    }

    /// Checks the lengths that the code before the first launch has found.
    #[inline]
    pub fn check_lengths(&self, frame: &[u64]) -> Result<(), Error> {
        let mut lengths = self
            .outputs
            .iter()
            .chain(&self.temporaries)
            .map(|array| frame[array.words.length] as i64);
        lengths
            .find(|&length| length < 0)
            .map_or(Ok(()), |length| Err(Error::NegativeLength(length)))
    }

    /// Checks an output's type and length.
    #[inline]
    pub fn check_output(
        &self,
        frame: &[u64],
        position: usize,
        output: RawArray,
    ) -> Result<(), Error> {
        let words = self.outputs[position].words;
        if output.ty != words.ty {
            Err(Error::OutputType { position, expected: words.ty, found: output.ty })
        } else if output.len != words.len(frame) {
            Err(Error::OutputLength { position, expected: words.len(frame), found: output.len })
        } else {
            Ok(())
        }
    }
}
