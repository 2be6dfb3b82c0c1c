//! The plan: kernels, with the scalar code and the arrays around them.

pub use crate::plan_builder::PlanBuilder;
use crate::{Address, InputId, Kernel, Op, Type, Value};
use serde::{Deserialize, Serialize};

/// A position in [`Plan::arrays`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ArrayId(pub u32);

impl ArrayId {
    /// Its position, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A function from scalars and arrays to scalars and arrays, as a list of steps.
///
/// Each scalar and array is defined once, by an argument or a step, before it is used. Every
/// [`Step::Allocate`] comes before the first [`Step::Launch`], so a caller can learn the lengths
/// of the results without running a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plan {
    /// For people. It may be any text.
    pub name: String,
    /// The type of each [`Value`].
    pub scalars: Vec<Type>,
    /// The element type of each [`ArrayId`].
    pub arrays: Vec<Type>,
    /// What the caller gives.
    pub arguments: Vec<Operand>,
    /// What is done, in order.
    pub steps: Vec<Step>,
    /// What the caller gets. The arrays are allocated ones, all different; the allocated arrays
    /// that are not here are the temporaries.
    pub results: Vec<Operand>,
}

/// An argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Operand {
    Scalar(Value),
    Array(ArrayId),
}

/// One step of a [`Plan`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Step {
    /// Sets a scalar. Elementary functions here are the platform's.
    Compute { target: Value, op: Op },
    /// Sets an `I64` to an array's length.
    Length { target: Value, array: ArrayId },
    /// Sets a scalar to the element at an `I64` position, or to 0 outside the array.
    Element { target: Value, array: ArrayId, index: Value },
    /// Ends the call if a `Bool` holds.
    Fail { when: Value, failure: Failure },
    /// Defines an array of an `I64` length, which later launches write.
    Allocate { array: ArrayId, length: Value },
    /// Defines an array of constants, given as their bytes in little-endian order.
    Table { array: ArrayId, bytes: Vec<u8> },
    /// Runs a kernel.
    Launch(Box<Launch>),
}

/// One pass over memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Launch {
    /// What runs.
    pub kernel: Kernel,
    /// The number of elements, an `I64` that is not negative.
    pub length: Value,
    /// One for each of the kernel's parameters.
    pub parameters: Vec<Value>,
    /// One for each of the kernel's inputs.
    pub inputs: Vec<ArrayId>,
    /// One for each of the kernel's outputs. None is also among `inputs`, unless there is a lag.
    pub outputs: Vec<ArrayId>,
    /// Where the reductions, then the final states, go.
    pub results: Vec<Value>,
    /// What each of the kernel's faults means.
    pub failures: Vec<Failure>,
    /// The length is 0 unless the data is unusual, so this counts as no pass.
    pub rare: bool,
    /// An `I64`: the elements run in pieces of at most this many, or else of one, and each piece
    /// may read what those before have written. The kernel has no scatters and no scalar results.
    pub lag: Option<Value>,
}

impl Launch {
    /// One that has no failures, is not rare and has no lag.
    pub fn new(
        kernel: Kernel,
        length: Value,
        parameters: Vec<Value>,
        inputs: Vec<ArrayId>,
        outputs: Vec<ArrayId>,
    ) -> Self {
        let (results, failures, rare, lag) = Default::default();
        Self { kernel, length, parameters, inputs, outputs, results, failures, rare, lag }
    }

    /// Whether its writes depend on the order of its elements, as only the CPU's can.
    pub fn writes_in_turn(&self) -> bool {
        self.lag.is_some() || !self.kernel.scatters.is_empty()
    }
}

/// Why a call ended early, in the terms of the user's program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Failure {
    /// The cause, such as "divide by zero".
    pub message: String,
    /// `FILE:LINE:COLUMN`, where it is known.
    pub place: Option<String>,
}

impl Failure {
    /// A failure with no known place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }
}

impl Plan {
    /// Whether some kernel reads an argument anywhere but at its own index.
    pub fn rearranges(&self, argument: usize) -> bool {
        self.launches().any(|Launch { kernel, inputs, .. }| {
            let is_it = |input: InputId| {
                self.arguments.get(argument) == Some(&Operand::Array(inputs[input.index()]))
            };
            kernel.loads().any(|(input, address)| is_it(input) && *address != Address::ELEMENT)
                || (0..inputs.len() as u32).map(InputId).any(|it| is_it(it) && kernel.gathers(it))
        })
    }

    /// Every launch, in order.
    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.steps.iter().filter_map(|step| match step {
            Step::Launch(launch) => Some(&**launch),
            _ => None,
        })
    }

    /// The launches that count as passes over memory.
    pub fn passes(&self) -> impl Iterator<Item = &Launch> {
        self.launches().filter(|launch| !launch.rare)
    }

    /// The arrays that are allocated but are not results.
    pub fn temporaries(&self) -> impl Iterator<Item = ArrayId> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Allocate { array, .. } if !self.results.contains(&Operand::Array(array)) => {
                Some(array)
            }
            _ => None,
        })
    }

    /// The type of a scalar, or of an array's elements.
    pub fn ty(&self, operand: Operand) -> Type {
        match operand {
            Operand::Scalar(value) => self.scalars[value.index()],
            Operand::Array(array) => self.arrays[array.index()],
        }
    }
}
