//! One group of loops as a kernel, and its launch.

use super::{Assembler, feedback, schedule::Group};
use crate::{
    graph::{Id, Node},
    loops::{LoopId, Origin, StateId, Stored, Writes},
};
use kikori_diagnostic::deeper;
use kikori_kernel::{
    self as kernel, Address, Binary, Carried, Fold, FoldId, InputId, Instruction, Kernel, Op,
    OutputId, ParameterId, Place, Quantity, Reduction, Scatter, State, Store, Type, Value,
    plan::Launch,
};
use rustc_hash::FxHashMap;

struct Extractor<'a, 'b> {
    assembler: &'a mut Assembler<'b>,
    members: &'a [LoopId],
    /// See [`Launch::lag`].
    lag: Option<Id>,
    kernel: Kernel,
    values: FxHashMap<Id, Value>,
    instructions: FxHashMap<Instruction, Value>,
    parameters: Vec<Id>,
    /// The parameters that any instruction may read.
    shared: FxHashMap<Id, ParameterId>,
    inputs: Vec<Stored>,
    /// The scans' states, in the kernel's order. Their next values are filled in last.
    states: Vec<(Origin, StateId)>,
    folds: FxHashMap<LoopId, FoldId>,
    carried: FxHashMap<StateId, (FoldId, u32)>,
}

/// Builds the kernel, after the steps that compute its parameters. `pass` tells kernels apart.
pub fn launch(assembler: &mut Assembler, group: &Group, pass: Option<u32>) -> Launch {
    let name = match pass {
        _ if group.rare => format!("{}.exact", assembler.plan.name),
        Some(pass) => format!("{}.{pass}", assembler.plan.name),
        None => assembler.plan.name.clone(),
    };
    let mut extractor = Extractor {
        lag: feedback::lag(&mut assembler.graph, &assembler.demands, group.members[0]),
        assembler,
        members: &group.members,
        kernel: Kernel { name, ..Kernel::default() },
        values: FxHashMap::default(),
        instructions: FxHashMap::default(),
        parameters: Vec::new(),
        shared: FxHashMap::default(),
        inputs: Vec::new(),
        states: Vec::new(),
        folds: FxHashMap::default(),
        carried: FxHashMap::default(),
    };
    group.stores.iter().for_each(|&array| extractor.store(array));
    let given: Vec<_> = group.results.iter().map(|&id| extractor.result(id)).collect();
    let failures = extractor.faults();
    extractor.close_states();

    let Extractor { assembler, kernel, parameters, inputs, lag, .. } = extractor;
    let values =
        kernel.reductions.iter().map(|it| it.value).chain(kernel.states.iter().map(|it| it.next));
    let results: Vec<_> =
        values.map(|it| assembler.register(kernel.instructions[it.0 as usize].ty)).collect();
    let launch = Launch {
        length: assembler.scalar(group.length),
        parameters: parameters.into_iter().map(|id| assembler.scalar(id)).collect(),
        inputs: inputs.into_iter().map(|array| assembler.array(array)).collect(),
        outputs: group.stores.iter().map(|&array| assembler.array(array)).collect(),
        results,
        failures,
        rare: group.rare,
        lag: lag.map(|lag| assembler.scalar(lag)),
        kernel,
    };
    for (&id, given) in group.results.iter().zip(given) {
        let position = match given {
            Given::Reduction(n) => n,
            Given::State(n) => launch.kernel.reductions.len() + n,
        };
        assembler.scalars.insert(id, launch.results[position]);
    }
    launch
}

/// Which of a kernel's scalar results a node is.
enum Given {
    Reduction(usize),
    State(usize),
}

/// The position of an item in a list, to which it is added if it is new.
fn position_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Extractor<'_, '_> {
    fn store(&mut self, array: Stored) {
        let Stored::Output(source, field) = array else { return };
        let value = self.value(self.assembler.graph.loops[source.0].outputs[field]);
        let output = OutputId(self.kernel.outputs.len() as u32);
        self.kernel.outputs.push(self.assembler.graph.element_type(array));
        let place = match self.assembler.graph.loops[source.0].writes {
            Writes::Packed(kept) => Place::Next(self.value(kept)),
            Writes::Over(_, position) if self.lag.is_none() => Place::At(self.value(position)),
            _ => {
                return self.kernel.stores.push(Store { output, address: Address::ELEMENT, value });
            }
        };
        self.kernel.scatters.push(Scatter { output, place, value });
    }

    fn input(&mut self, array: Stored) -> InputId {
        let input = InputId(position_in(&mut self.inputs, array) as u32);
        self.kernel.inputs.resize(self.inputs.len(), self.assembler.graph.element_type(array));
        input
    }

    fn result(&mut self, id: Id) -> Given {
        match self.assembler.graph.node(id) {
            Node::Reduced(source, n) => {
                let (combine, share) = self.assembler.graph.loops[source.0].reductions[n];
                let reduction = Reduction { combine, value: self.value(share) };
                Given::Reduction(position_in(&mut self.kernel.reductions, reduction))
            }
            Node::Final(_, state) => Given::State(self.state(state)),
            other => unreachable!("{other:?} is no result of a loop"),
        }
    }

    fn faults(&mut self) -> Vec<kernel::plan::Failure> {
        let mut failures = Vec::new();
        for member in self.members {
            for (condition, failure) in self.assembler.demands.runs[member].faults.clone() {
                let fault = self.value(condition);
                if position_in(&mut self.kernel.faults, fault) == failures.len() {
                    failures.push(self.assembler.failure(failure));
                }
            }
        }
        failures
    }

    fn state(&mut self, state: StateId) -> usize {
        let origin = self.assembler.graph.states[state.0].origin;
        self.states.iter().position(|&(other, _)| other == origin).unwrap_or_else(|| {
            self.states.push((origin, state));
            self.states.len() - 1
        })
    }

    /// A state's next value may need further states, which join the end of the list.
    fn close_states(&mut self) {
        while let Some(&(_, state)) = self.states.get(self.kernel.states.len()) {
            let state = self.assembler.graph.states[state.0].clone();
            // A caller that continues a scan sets this parameter, so nothing else may read it.
            let initial = self.new_parameter(state.initial);
            let next = self.value(state.next);
            self.kernel.states.push(State { initial, next });
        }
    }

    fn new_parameter(&mut self, id: Id) -> ParameterId {
        self.parameters.push(id);
        self.kernel.parameters.push(self.assembler.graph.ty(id));
        ParameterId(self.parameters.len() as u32 - 1)
    }

    fn quantity(&mut self, id: Id) -> Quantity {
        match self.assembler.graph.known_int(id) {
            Some(constant) => Quantity::Const(constant),
            None => Quantity::Parameter(self.parameter(id)),
        }
    }

    fn parameter(&mut self, id: Id) -> ParameterId {
        let known = self.shared.get(&id).copied();
        let parameter = known.unwrap_or_else(|| self.new_parameter(id));
        self.shared.insert(id, parameter);
        parameter
    }

    fn emit(&mut self, ty: Type, node: kernel::Node) -> Value {
        *self.instructions.entry(Instruction { ty, node }).or_insert_with_key(|instruction| {
            self.kernel.instructions.push(instruction.clone());
            Value(self.kernel.instructions.len() as u32 - 1)
        })
    }

    fn value(&mut self, id: Id) -> Value {
        if let Some(&value) = self.values.get(&id) {
            return value;
        }
        let node = deeper(|| self.node(id));
        let value = self.emit(self.assembler.graph.ty(id), node);
        self.values.insert(id, value);
        value
    }

    fn node(&mut self, id: Id) -> kernel::Node {
        let graph = &self.assembler.graph;
        match graph.node(id) {
            // Cheap uniform operations stay in the kernel, whose optimiser learns ranges from them.
            Node::Op(op) if !(graph.is_uniform(id) && is_slow_in_lanes(op, graph.ty(id))) => {
                kernel::Node::Op(op.map_operands(|operand| self.value(operand)))
            }
            _ if graph.is_uniform(id) => kernel::Node::Parameter(self.parameter(id)),
            Node::Read(array, position) => {
                let input = self.input(array);
                match self.address(id, array, position) {
                    Some(address) => kernel::Node::Load(input, address),
                    None => kernel::Node::Gather(input, self.value(position)),
                }
            }
            Node::Recall(owner, field, position) if self.lag.is_some() => {
                kernel::Node::Gather(self.input(Stored::Output(owner, field)), self.value(position))
            }
            // The loop is alone in its kernel, and all of its fields are outputs.
            Node::Recall(_, field, position) => {
                kernel::Node::Recall(OutputId(field as u32), self.value(position))
            }
            Node::Position(owner) => {
                self.folds.get(&owner).map_or(kernel::Node::Index, |&it| kernel::Node::Counter(it))
            }
            Node::State(state) => match self.carried.get(&state) {
                Some(&(fold, n)) => kernel::Node::Carried(fold, n),
                None => kernel::Node::State(kernel::StateId(self.state(state) as u32)),
            },
            Node::Final(inner, state) => {
                self.fold(inner);
                let (fold, n) = self.carried[&state];
                kernel::Node::Folded(fold, n)
            }
            other => unreachable!("{other:?} is uniform"),
        }
    }

    /// The address of a read that stays inside its array, and moves by a known stride.
    fn address(&mut self, read: Id, array: Stored, position: Id) -> Option<Address> {
        let Assembler { graph, demands, .. } = &mut *self.assembler;
        let vouched = self.members.iter().any(|&member| demands.loads.contains(&(member, read)));
        // The output of a loop that may not run may be empty.
        let whole =
            !matches!(array, Stored::Output(source, _) if !demands.runs[&source].guard.is_empty());
        (vouched || whole && graph.is_inside(array, position)).then_some(())?;
        let affine = graph.affine(position)?;
        let (inner, own): (Vec<_>, Vec<_>) =
            affine.steps.iter().partition(|(owner, _)| self.folds.contains_key(owner));
        let stride = own
            .iter()
            .map(|&&(_, step): &&(LoopId, Id)| graph.known_int(step))
            .sum::<Option<i64>>()?;
        let (base, offset) = match graph.known_int(affine.start) {
            Some(offset) => (None, offset),
            None => {
                let (base, offset) = graph.split_offset(affine.start);
                (Some(self.parameter(base)), offset)
            }
        };
        let steps = inner
            .into_iter()
            .map(|&(owner, step)| (self.folds[&owner], self.quantity(step)))
            .collect();
        Some(Address { stride, base, offset, steps })
    }

    fn fold(&mut self, inner: LoopId) {
        if self.folds.contains_key(&inner) {
            return;
        }
        let Assembler { graph, demands, .. } = &mut *self.assembler;
        let (length, ids) = (graph.loops[inner.0].length, graph.loops[inner.0].states.clone());
        let states: Vec<_> = ids.iter().map(|id| graph.states[id.0].clone()).collect();
        let zero = graph.int(0);
        let guard = demands.inner_guards.get(&inner);
        let rounds = guard.map_or(length, |&guard| graph.select(guard, length, zero));
        let rounds = self.quantity(rounds);
        let initial: Vec<_> = states.iter().map(|state| self.value(state.initial)).collect();
        let fold = FoldId(self.kernel.folds.len() as u32);
        self.kernel.folds.push(Fold { rounds, carried: Vec::new() });
        self.folds.insert(inner, fold);
        self.carried.extend(ids.into_iter().zip((0..).map(|n| (fold, n))));
        let carried = states
            .iter()
            .zip(initial)
            .map(|(state, initial)| Carried { initial, next: self.value(state.next) });
        self.kernel.folds[fold.0 as usize].carried = carried.collect();
    }
}

/// Whether the plan's scalar code does this better, once. Its maths is also the VM's.
fn is_slow_in_lanes(op: Op, ty: Type) -> bool {
    match op {
        Op::Binary(Binary::Div | Binary::Rem | Binary::DivFloor | Binary::Mod, ..) => {
            ty.is_integer()
        }
        _ => matches!(op, Op::Math(..) | Op::Math2(..)),
    }
}
