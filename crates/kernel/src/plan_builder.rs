//! Making plans.

use crate::builder::append;
use crate::plan::{ArrayId, Failure, Launch, Operand, Step};
use crate::{Compare, Kernel, Op, Plan, Scalar, Slice, Type, Value};
use rustc_hash::FxHashMap;

/// Appends steps to a plan. It shares equal scalar operations.
#[derive(Clone, Debug, Default)]
pub struct PlanBuilder {
    plan: Plan,
    computed: FxHashMap<(Type, Op), Value>,
    lengths: FxHashMap<ArrayId, Value>,
}

impl PlanBuilder {
    /// Starts an empty plan.
    pub fn new(name: impl Into<String>) -> Self {
        Self { plan: Plan { name: name.into(), ..Plan::default() }, ..Self::default() }
    }

    /// The plan, with these results.
    pub fn finish(self, results: Vec<Operand>) -> Plan {
        Plan { results, ..self.plan }
    }

    /// The plan that ends with this launch, and gives its outputs, then its scalar results.
    pub fn finish_with(mut self, launch: Launch) -> Plan {
        let mut results: Vec<_> = launch.outputs.iter().copied().map(Operand::Array).collect();
        results.extend(self.launch(launch).into_iter().map(Operand::Scalar));
        self.finish(results)
    }

    /// Declares the next argument, a scalar.
    pub fn scalar_argument(&mut self, ty: Type) -> Value {
        let value = self.new_scalar(ty);
        self.plan.arguments.push(Operand::Scalar(value));
        value
    }

    /// Declares the next argument, an array.
    pub fn array_argument(&mut self, ty: Type) -> ArrayId {
        let array = self.new_array(ty);
        self.plan.arguments.push(Operand::Array(array));
        array
    }

    /// [`Step::Compute`], with a result of type `ty`.
    pub fn compute(&mut self, ty: Type, op: Op) -> Value {
        *self.computed.entry((ty, op)).or_insert_with(|| {
            let target = Value(append(&mut self.plan.scalars, ty));
            self.plan.steps.push(Step::Compute { target, op });
            target
        })
    }

    /// A constant: a [`Scalar`] or a Rust number.
    pub fn constant(&mut self, scalar: impl Into<Scalar>) -> Value {
        let scalar = scalar.into();
        self.compute(scalar.ty(), Op::Const(scalar))
    }

    /// [`Step::Length`].
    pub fn length(&mut self, array: ArrayId) -> Value {
        *self.lengths.entry(array).or_insert_with(|| {
            let target = Value(append(&mut self.plan.scalars, Type::I64));
            self.plan.steps.push(Step::Length { target, array });
            target
        })
    }

    /// [`Step::Element`].
    pub fn element(&mut self, array: ArrayId, index: Value) -> Value {
        let target = self.new_scalar(self.plan.arrays[array.index()]);
        self.plan.steps.push(Step::Element { target, array, index });
        target
    }

    /// [`Step::Fail`].
    pub fn fail(&mut self, when: Value, failure: Failure) {
        self.plan.steps.push(Step::Fail { when, failure });
    }

    /// [`Step::Allocate`].
    pub fn allocate(&mut self, ty: Type, length: Value) -> ArrayId {
        let array = self.new_array(ty);
        self.plan.steps.push(Step::Allocate { array, length });
        self.lengths.insert(array, length);
        array
    }

    /// [`Step::Table`].
    pub fn table(&mut self, elements: Slice) -> ArrayId {
        let array = self.new_array(elements.ty());
        let bytes =
            |scalar: Scalar| scalar.bits().to_le_bytes().into_iter().take(elements.ty().bytes());
        self.plan
            .steps
            .push(Step::Table { array, bytes: elements.iter().flat_map(bytes).collect() });
        array
    }

    /// [`Step::Launch`]. It fills in [`Launch::results`], and gives them.
    pub fn launch(&mut self, mut launch: Launch) -> Vec<Value> {
        let results: Vec<_> = launch.kernel.result_types().map(|ty| self.new_scalar(ty)).collect();
        launch.results.clone_from(&results);
        self.plan.steps.push(Step::Launch(Box::new(launch)));
        results
    }

    fn new_scalar(&mut self, ty: Type) -> Value {
        Value(append(&mut self.plan.scalars, ty))
    }

    fn new_array(&mut self, ty: Type) -> ArrayId {
        ArrayId(append(&mut self.plan.arrays, ty))
    }
}

impl Plan {
    /// One kernel over equally long arrays, with a failure for each of its faults.
    ///
    /// The arguments are its inputs (or, if it has none, an `I64` length), then its parameters.
    /// The results are its outputs, then its scalar results.
    pub fn elementwise(kernel: Kernel, failures: Vec<Failure>) -> Plan {
        let mut plan = PlanBuilder::new(kernel.name.clone());
        let inputs: Vec<_> = kernel.inputs.iter().map(|&ty| plan.array_argument(ty)).collect();
        let length = if let Some(&first) = inputs.first() {
            plan.length(first)
        } else {
            let (length, zero) = (plan.scalar_argument(Type::I64), plan.constant(0_i64));
            let negative = plan.compute(Type::Bool, Op::Compare(Compare::Lt, length, zero));
            plan.fail(negative, Failure::new("the length is negative"));
            length
        };
        for &input in inputs.iter().skip(1) {
            let other = plan.length(input);
            let differs = plan.compute(Type::Bool, Op::Compare(Compare::Ne, length, other));
            plan.fail(differs, Failure::new("the arrays differ in length"));
        }
        let parameters = kernel.parameters.iter().map(|&ty| plan.scalar_argument(ty)).collect();
        let outputs = kernel.outputs.iter().map(|&ty| plan.allocate(ty, length)).collect();
        plan.finish_with(Launch {
            failures,
            ..Launch::new(kernel, length, parameters, inputs, outputs)
        })
    }

    /// One kernel over arrays of any lengths, with a failure for each of its faults.
    ///
    /// The arguments are the number of elements, the length of each output, its parameters and its
    /// inputs. The results are as for [`Plan::elementwise`].
    pub fn of_kernel(kernel: Kernel, failures: Vec<Failure>) -> Plan {
        let mut plan = PlanBuilder::new(kernel.name.clone());
        let length = plan.scalar_argument(Type::I64);
        let allocate = |&ty| {
            let length = plan.scalar_argument(Type::I64);
            plan.allocate(ty, length)
        };
        let outputs = kernel.outputs.iter().map(allocate).collect();
        let parameters = kernel.parameters.iter().map(|&ty| plan.scalar_argument(ty)).collect();
        let inputs = kernel.inputs.iter().map(|&ty| plan.array_argument(ty)).collect();
        plan.finish_with(Launch {
            failures,
            ..Launch::new(kernel, length, parameters, inputs, outputs)
        })
    }
}
