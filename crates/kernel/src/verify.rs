//! Checking that kernels and plans keep the rules that their documentation states.

use crate::analysis::open_folds;
use crate::plan::{ArrayId, Launch, Operand, Step};
use crate::*;

/// How a kernel breaks the rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum KernelError {
    #[error("{0} uses something that is not defined before it")]
    Undefined(Value),
    #[error("{0} has the wrong type, or an operand of the wrong type")]
    Mistyped(Value),
    #[error("{part} {index} refers to something that is missing or has the wrong type")]
    Part { part: &'static str, index: usize },
    #[error("{0} is in the body of a fold, but is used outside it")]
    Escapes(Value),
}

/// How a plan breaks the rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum PlanError {
    #[error("argument {0} is repeated or undeclared")]
    Argument(usize),
    #[error("step {0} uses something undefined or of the wrong type, or defines something twice")]
    Step(usize),
    #[error("step {0} allocates after a launch")]
    LateAllocation(usize),
    #[error("in the kernel of step {0}, {1}")]
    Kernel(usize, KernelError),
    #[error("result {0} is undefined, or is an array that is repeated or was not allocated")]
    Result(usize),
}

impl Op {
    /// Whether the operation takes operands of these types, and then gives a `ty`.
    pub fn is_well_typed(self, ty: Type, operand: impl Fn(Value) -> Type) -> bool {
        let all = |operands: &[Value]| operands.iter().all(|&value| operand(value) == ty);
        match self {
            Op::Const(scalar) => scalar.ty() == ty,
            Op::Unary(op, a) => op.accepts(ty) && all(&[a]),
            Op::Binary(op, a, b) => op.accepts(ty) && all(&[a, b]),
            Op::Compare(_, a, b) => ty == Type::Bool && operand(a) == operand(b),
            Op::Fma(a, b, c) => ty.is_float() && all(&[a, b, c]),
            Op::Select(condition, a, b) | Op::SelectRare(condition, a, b) => {
                operand(condition) == Type::Bool && all(&[a, b])
            }
            Op::Convert(_) => true,
            Op::Saturate(a) => ty.is_integer() && operand(a).is_integer(),
            Op::Bitcast(a) => {
                ty.bytes() == operand(a).bytes() && ty != Type::Bool && operand(a) != Type::Bool
            }
            Op::Math(_, a) => ty.is_float() && all(&[a]),
            Op::Math2(_, a, b) => ty.is_float() && all(&[a, b]),
        }
    }
}

fn check_each<T>(
    part: &'static str,
    items: &[T],
    valid: impl Fn(&T) -> bool,
) -> Result<(), KernelError> {
    let invalid = items.iter().position(|item| !valid(item));
    invalid.map_or(Ok(()), |index| Err(KernelError::Part { part, index }))
}

impl Kernel {
    /// Checks references, types and the scopes of folds. All else in this crate assumes them.
    pub fn verify(&self) -> Result<(), KernelError> {
        let ty = |value: Value| self.instructions.get(value.index()).map(|found| found.ty);
        let is = |value, expected: Option<&Type>| expected.is_some_and(|&e| ty(value) == Some(e));
        check_each("fold", &self.folds, |fold| {
            self.is_quantity(fold.rounds)
                && fold.carried.iter().all(|c| is(c.next, ty(c.initial).as_ref()))
        })?;
        check_each("store", &self.stores, |Store { output, address, value }| {
            is(*value, self.outputs.get(output.index()))
                && address.steps.is_empty()
                && self.is_address(address)
        })?;
        check_each("scatter", &self.scatters, |&Scatter { output, place, value }| {
            let wanted = if let Place::At(_) = place { Type::I64 } else { Type::Bool };
            is(value, self.outputs.get(output.index()))
                && is(place.operand(), Some(&wanted))
                && self.writes().filter(|&(to, _)| to == output).count() == 1
        })?;
        check_each("reduction", &self.reductions, |reduction| {
            ty(reduction.value).is_some_and(|ty| reduction.combine.binary().accepts(ty))
        })?;
        check_each("state", &self.states, |s| is(s.next, self.parameters.get(s.initial.index())))?;
        check_each("fault", &self.faults, |&fault| is(fault, Some(&Type::Bool)))?;
        self.values().try_for_each(|value| self.verify_instruction(value))?;
        self.verify_scopes()
    }

    fn verify_instruction(&self, value: Value) -> Result<(), KernelError> {
        let ty = self.ty(value);
        let same = |declared: Option<&Type>| declared.map(|&declared| declared == ty);
        let well_typed = || match *self.node(value) {
            Node::Op(op) => {
                let mut earlier = true;
                op.for_each_operand(|operand| earlier &= operand < value);
                earlier.then(|| op.is_well_typed(ty, |operand| self.ty(operand)))
            }
            Node::Parameter(parameter) => same(self.parameters.get(parameter.index())),
            Node::Index => Some(ty.is_integer()),
            Node::Load(input, ref address) => {
                same(self.inputs.get(input.index()).filter(|_| self.is_address(address)))
            }
            Node::Gather(input, position) => {
                let element = same(self.inputs.get(input.index()).filter(|_| position < value))?;
                Some(element && self.ty(position).is_integer())
            }
            Node::Recall(output, position) => {
                let updated = position < value && self.updates().any(|(to, ..)| to == output);
                let element = same(self.outputs.get(output.index()).filter(|_| updated))?;
                Some(element && self.ty(position) == Type::I64)
            }
            Node::State(state) => Some(self.ty(self.states.get(state.index())?.next) == ty),
            Node::Counter(fold) => self.folds.get(fold.index()).map(|_| ty.is_integer()),
            Node::Carried(fold, k) => {
                Some(self.ty(self.folds.get(fold.index())?.carried.get(k as usize)?.next) == ty)
            }
            Node::Folded(fold, k) => {
                let carried = &self.folds.get(fold.index())?.carried;
                let earlier = carried.iter().all(|c| c.initial < value && c.next < value);
                Some(self.ty(carried.get(k as usize).filter(|_| earlier)?.next) == ty)
            }
        };
        match well_typed() {
            None => Err(KernelError::Undefined(value)),
            Some(false) => Err(KernelError::Mistyped(value)),
            Some(true) => Ok(()),
        }
    }

    fn verify_scopes(&self) -> Result<(), KernelError> {
        let open = open_folds(self);
        let initial = (0..).map(FoldId).zip(&self.folds).flat_map(|(id, fold)| {
            let open = &open;
            fold.carried.iter().map(|c| c.initial).filter(move |v| open[v.index()].contains(&id))
        });
        let escaped =
            self.roots().filter(|root| !open[root.index()].is_empty()).chain(initial).next();
        escaped.map_or(Ok(()), |value| Err(KernelError::Escapes(value)))
    }

    fn is_quantity(&self, quantity: Quantity) -> bool {
        match quantity {
            Quantity::Const(_) => true,
            Quantity::Parameter(id) => self.parameters.get(id.index()) == Some(&Type::I64),
        }
    }

    fn is_address(&self, address: &Address) -> bool {
        let is_step =
            |&(fold, step): &(FoldId, _)| fold.index() < self.folds.len() && self.is_quantity(step);
        address.base.is_none_or(|base| self.is_quantity(Quantity::Parameter(base)))
            && address.steps.iter().all(is_step)
    }
}

impl Plan {
    /// Checks that everything is defined once and before its use, with the right type.
    pub fn verify(&self) -> Result<(), PlanError> {
        let mut defined = Defined {
            plan: self,
            scalars: vec![false; self.scalars.len()],
            arrays: vec![false; self.arrays.len()],
            allocated: vec![false; self.arrays.len()],
        };
        for (index, &argument) in self.arguments.iter().enumerate() {
            defined.define(argument).ok_or(PlanError::Argument(index))?;
        }
        let mut launched = false;
        for (index, step) in self.steps.iter().enumerate() {
            match step {
                Step::Allocate { .. } if launched => return Err(PlanError::LateAllocation(index)),
                Step::Launch(launch) => {
                    launched = true;
                    launch.kernel.verify().map_err(|error| PlanError::Kernel(index, error))?;
                }
                _ => {}
            }
            if defined.step(step) != Some(true) {
                return Err(PlanError::Step(index));
            }
        }
        let invalid = self.results.iter().position(|&result| match result {
            Operand::Scalar(value) => defined.scalar(value).is_none(),
            Operand::Array(array) => {
                !defined.allocated.get_mut(array.index()).is_some_and(std::mem::take)
            }
        });
        invalid.map_or(Ok(()), |index| Err(PlanError::Result(index)))
    }
}

/// What the steps so far have defined.
struct Defined<'a> {
    plan: &'a Plan,
    scalars: Vec<bool>,
    arrays: Vec<bool>,
    allocated: Vec<bool>,
}

impl Defined<'_> {
    fn define(&mut self, operand: Operand) -> Option<Type> {
        let defined = match operand {
            Operand::Scalar(value) => self.scalars.get_mut(value.index())?,
            Operand::Array(array) => self.arrays.get_mut(array.index())?,
        };
        (!std::mem::replace(defined, true)).then(|| self.plan.ty(operand))
    }

    fn scalar(&self, value: Value) -> Option<Type> {
        self.scalars.get(value.index())?.then(|| self.plan.scalars[value.index()])
    }

    fn array(&self, array: ArrayId) -> Option<Type> {
        self.arrays.get(array.index())?.then(|| self.plan.arrays[array.index()])
    }

    /// Whether the types are right, or `None` if a definition is missing or repeated.
    fn step(&mut self, step: &Step) -> Option<bool> {
        Some(match *step {
            Step::Compute { target, op } => {
                let mut known = true;
                op.for_each_operand(|operand| known &= self.scalar(operand).is_some());
                let ty = self.define(Operand::Scalar(target))?;
                known && op.is_well_typed(ty, |operand| self.plan.scalars[operand.index()])
            }
            Step::Length { target, array } => {
                self.array(array).and(self.define(Operand::Scalar(target)))? == Type::I64
            }
            Step::Element { target, array, index } => {
                self.scalar(index)? == Type::I64
                    && self.array(array)? == self.define(Operand::Scalar(target))?
            }
            Step::Fail { when, .. } => self.scalar(when)? == Type::Bool,
            Step::Allocate { array, length } => {
                self.define(Operand::Array(array))?;
                self.allocated[array.index()] = true;
                self.scalar(length)? == Type::I64
            }
            Step::Table { array, ref bytes } => {
                bytes.len().is_multiple_of(self.define(Operand::Array(array))?.bytes())
            }
            Step::Launch(ref launch) => self.launch(launch)?,
        })
    }

    fn launch(&mut self, launch: &Launch) -> Option<bool> {
        let Launch { kernel, parameters, inputs, outputs, results, .. } = launch;
        let declared = |types: &[Type]| types.iter().copied().map(Some).collect::<Vec<_>>();
        let writable = |(position, output): (usize, &ArrayId)| {
            self.allocated[output.index()]
                && (launch.lag.is_some() || !inputs.contains(output))
                && !outputs[..position].contains(output)
        };
        let operands = self.scalar(launch.length)? == Type::I64
            && parameters.iter().map(|&value| self.scalar(value)).eq(declared(&kernel.parameters))
            && inputs.iter().map(|&array| self.array(array)).eq(declared(&kernel.inputs))
            && outputs.iter().map(|&array| self.array(array)).eq(declared(&kernel.outputs))
            && outputs.iter().enumerate().all(writable)
            && launch.failures.len() == kernel.faults.len()
            && launch.lag.is_none_or(|lag| {
                self.scalar(lag) == Some(Type::I64)
                    && results.is_empty()
                    && kernel.scatters.is_empty()
            });
        let results = results.iter().map(|&value| self.define(Operand::Scalar(value)));
        Some(operands && results.eq(kernel.result_types().map(Some)))
    }
}
