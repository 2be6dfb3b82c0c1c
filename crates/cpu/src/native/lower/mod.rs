//! From a kernel of supported primitives to instructions on virtual registers.
//!
//! The loop goes in steps of several elements, each in a lane. A value takes as many registers as
//! its type needs for those lanes. A uniform value takes one, all of whose lanes are equal; so does
//! each value of a scan's cycle, which is run for one element at a time.

mod access;
mod append;
mod bytes;
mod control;
mod cycle;
mod gather;
mod linear;
mod operate;
mod periodic;
mod prefix;
mod rare;
mod records;
mod reduce;
mod rows;
mod shape;
mod skeleton;
mod transpose;
mod values;
mod window;

pub use skeleton::FAULT_BITS;

use crate::native::isa;
use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Memory, Register};
use crate::stages::Stages;
use crate::{InstructionSet, Layout};
use kikori_kernel::{Item, Kernel, Node, Op, Range, Type, Value};

/// What lowering is given.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub kernel: &'a Kernel,
    pub ranges: &'a [Range],
    pub layout: &'a Layout,
    pub set: InstructionSet,
    /// Whether inputs are prefetched, and outputs written past the cache where their alignment allows.
    pub streaming: bool,
    /// Whether every position in a table of known length fits in 32 bits.
    pub short: bool,
    /// Whether the routine runs several rows.
    pub rows: bool,
}

/// The elements that the code being emitted works on.
#[derive(Clone, Copy)]
struct Step {
    lanes: usize,
    /// The lanes of one of the scheduler's groups.
    group: usize,
    /// The lanes of the smallest step that there can be.
    fewest: usize,
    /// The index of lane 0.
    index: Register,
    /// How many lanes have elements, if that may be fewer than all.
    count: Option<Register>,
    /// Whether only the operands of each item are at hand, and not what those were made of.
    shallow: bool,
    /// Whether every value is uniform: before the loop, or in a scan's cycle.
    scalar: bool,
    streaming: bool,
}

struct Lowering<'a> {
    job: Job<'a>,
    kernel: &'a Kernel,
    stages: &'a Stages,
    code: Code,
    step: Step,
    /// For each value, whether it is the same for every element.
    uniform: Vec<bool>,
    /// For each value, whether it is uniform or in a scan's cycle.
    scalar: Vec<bool>,
    views: Vec<bytes::View>,
    windows: &'a window::Windows,
    values: values::Values,
    pointers: access::Pointers,
    /// For each fold that is open, its counter and variables.
    folds: Vec<Option<control::Round>>,
    /// A variable for each state.
    states: Vec<Register>,
    accumulators: Vec<reduce::Accumulator>,
    appends: Vec<append::Append>,
    places: cycle::Places,
    records: records::Records,
    /// The space on the stack for records that wait to be transposed, and its bytes.
    staging: Option<(Memory, usize)>,
    /// In a routine for rows, where this row's results go.
    totals: Option<Register>,
}

pub fn lower(job: Job) -> Code {
    let kernel = job.kernel;
    let (stages, windows) = (Stages::new(kernel), window::Windows::new(kernel));
    let uniform = kernel.uniform();
    let mut scalar = uniform.clone();
    control::for_each_value(kernel, &stages.cycle, &mut |value| scalar[value.index()] = true);
    crate::stages::states_of(kernel).for_each(|(state, _)| scalar[state.index()] = true);
    let index = Code::ARGUMENTS[0];
    let mut lowering = Lowering {
        job,
        kernel,
        stages: &stages,
        code: Code::new(isa::vector_bytes(job.set)),
        step: Step {
            lanes: 1,
            group: 1,
            fewest: 1,
            index,
            count: None,
            shallow: true,
            scalar: true,
            streaming: false,
        },
        views: bytes::views(job, &scalar),
        uniform,
        scalar,
        windows: &windows,
        values: values::Values::new(kernel),
        pointers: access::Pointers::default(),
        folds: vec![None; kernel.folds.len()],
        states: Vec::new(),
        accumulators: Vec::new(),
        appends: Vec::new(),
        places: cycle::Places::default(),
        records: records::Records::default(),
        staging: None,
        totals: None,
    };
    lowering.routine();
    lowering.code
}

impl Job<'_> {
    /// The least and the greatest that an integer value can be.
    fn bounds(&self, value: Value) -> (i128, i128) {
        self.ranges[value.index()].integers()
    }

    /// A constant's bits.
    fn constant(&self, value: Value) -> Option<u64> {
        match self.kernel.node(value) {
            Node::Op(Op::Const(scalar)) => Some(scalar.bits()),
            _ => None,
        }
    }
}

impl Lowering<'_> {
    fn is_uniform(&self, value: Value) -> bool {
        self.uniform[value.index()]
    }

    fn items(&mut self, items: &[Item]) {
        for item in items {
            match *item {
                Item::Value(value) => self.value(value),
                Item::Fold { fold, ref body } => self.fold(fold, body),
                Item::Rare { select, ref body } => self.rare(select, body),
            }
        }
    }

    /// Defines a value, unless that is left until it is wanted, which it may never be.
    fn value(&mut self, value: Value) {
        let (ty, scalar) = (self.kernel.ty(value), self.scalar[value.index()]);
        let parts = match *self.kernel.node(value) {
            Node::Op(Op::Const(_)) | Node::State(_) | Node::Folded(..) => return,
            Node::Op(_) if self.is_view(value) && !scalar => return,
            Node::Op(_) if self.is_view(value) => self.view(value),
            Node::Op(op) => self.dot_product(value).unwrap_or_else(|| self.operate(ty, op)),
            Node::Load(..) if scalar => self.load_scalar(value),
            Node::Load(..) if ty != Type::Bool => return,
            Node::Load(..) => {
                let bytes = self.view(value);
                self.loaded(ty, bytes)
            }
            Node::Parameter(parameter) => self.parameter(parameter, ty),
            Node::Index => self.index(ty),
            Node::Gather(input, position) => self.gather(value, input, position),
            Node::Recall(output, position) => self.recall(ty, output, position),
            Node::Counter(fold) => self.counter(fold, ty),
            Node::Carried(fold, position) => self.carried(fold, position as usize),
        };
        self.define(value, parts);
    }
}
