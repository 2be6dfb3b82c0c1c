//! From an evaluated expression to a plan: loops of one length merge into a kernel, and the scalar
//! code goes around them.

mod demand;
mod feedback;
mod kernel;
mod schedule;

use crate::{
    eval::{Evaluated, Leaf},
    graph::{Graph, Id, Node},
    hazard::FailureId,
    known::LONGEST,
    loops::Stored,
    refusal::{Reason, Refusal},
    shape::Part,
};
use demand::{Check, Demands};
use kikori_diagnostic::{Sources, Span, deeper};
use kikori_kernel::{
    Compare, Op, Plan, Type, Value,
    plan::{ArrayId, Failure, Operand, Step},
};
use rustc_hash::FxHashMap;

/// A plan, with where its arguments come from.
pub struct Planned {
    pub plan: Plan,
    /// Each argument, and whether Haskell is certain to evaluate it.
    pub arguments: Vec<(Part, bool)>,
    /// The results that are arrays with room to spare. Their true lengths follow the other results.
    pub roomy: Vec<usize>,
    /// Whether the plan may do work that a lazy caller, wanting only some results, would not.
    pub eager: bool,
}

struct Assembler<'a> {
    graph: Graph,
    demands: Demands,
    sources: &'a Sources,
    plan: Plan,
    scalars: FxHashMap<Id, Value>,
    arrays: FxHashMap<Stored, ArrayId>,
}

pub fn assemble(
    evaluated: Evaluated,
    name: &str,
    span: Span,
    sources: &Sources,
) -> Result<Planned, Refusal> {
    let Evaluated { mut graph, arguments, mut results, hazards, lazy } = evaluated;
    let roomy = add_late_lengths(&mut graph, &mut results);
    let mut demands = demand::demands(&mut graph, hazards, span)?;
    let schedule = schedule::schedule(&mut graph, &mut demands, &results);
    let passes = schedule.groups.iter().filter(|group| !group.rare).count();
    let independent = |leaf: &Leaf| matches!(*leaf, Leaf::Scalar(id) if graph.stage(id) == 0);
    let eager = lazy && (passes > 1 || results.iter().any(independent));

    let plan = Plan { name: name.to_owned(), ..Plan::default() };
    let (scalars, arrays) = Default::default();
    let mut assembler = Assembler { graph, demands, sources, plan, scalars, arrays };
    let arguments =
        arguments.into_iter().enumerate().map(|(n, part)| assembler.argument(n, part)).collect();
    let mut pending = std::mem::take(&mut assembler.demands.checks);
    pending.extend(schedule.groups.iter().map(|group| too_long(&mut assembler.graph, group)));
    assembler.check_ready(&mut pending, |graph, condition| graph.stage(condition) == 0);
    for group in &schedule.groups {
        group.stores.iter().try_for_each(|&array| assembler.allocate(array, group))?;
    }
    let mut pass = 0;
    for group in &schedule.groups {
        pass += u32::from(!group.rare);
        assembler.check_ready(&mut pending, |graph, condition| {
            schedule.level_of(graph, condition) < group.level
        });
        for member in &group.members {
            let mut checks = assembler.demands.runs[member].checks.clone();
            assembler.check_ready(&mut checks, |_, _| true);
        }
        let launch = kernel::launch(&mut assembler, group, (passes > 1).then_some(pass));
        assembler.plan.steps.push(Step::Launch(launch.into()));
    }
    assembler.check_ready(&mut pending, |_, _| true);
    assembler.plan.results = (results.into_iter())
        .map(|leaf| match leaf {
            Leaf::Scalar(id) => Operand::Scalar(assembler.scalar(id)),
            Leaf::Array(array) => Operand::Array(assembler.array(array)),
        })
        .collect();
    debug_assert_eq!(assembler.plan.verify(), Ok(()), "{}", assembler.plan);
    Ok(Planned { plan: assembler.plan, arguments, roomy, eager })
}

/// Adds to the results each array's length that only a loop can tell, and says which those are.
fn add_late_lengths(graph: &mut Graph, results: &mut Vec<Leaf>) -> Vec<usize> {
    let mut roomy = Vec::new();
    for position in 0..results.len() {
        let Leaf::Array(array) = results[position] else { continue };
        let length = graph.length(array);
        if graph.stage(length) != 0 {
            roomy.push(position);
            results.push(Leaf::Scalar(length));
        }
    }
    roomy
}

fn too_long(graph: &mut Graph, group: &schedule::Group) -> Check {
    let message = crate::known::too_long();
    graph.failures.push(crate::hazard::Failure { message, span: group.span });
    let longest = graph.int(LONGEST);
    (graph.compare(Compare::Lt, longest, group.length), FailureId(graph.failures.len() - 1))
}

impl Assembler<'_> {
    fn argument(&mut self, position: usize, part: Part) -> (Part, bool) {
        let operand = match (part.ty.lane(), part.ty.as_constructor()) {
            (Some(lane), _) => {
                let id = self.graph.intern(lane, Node::Argument(position));
                Operand::Scalar(self.new_scalar(id))
            }
            (_, array) => {
                let lane = array.and_then(|(_, element)| element[0].lane());
                let lane = lane.expect("an argument is a scalar or an array of them");
                Operand::Array(self.new_array(Stored::Argument(position, lane)))
            }
        };
        self.plan.arguments.push(operand);
        (part, self.demands.certain.contains(&position))
    }

    fn allocate(&mut self, array: Stored, group: &schedule::Group) -> Result<(), Refusal> {
        if let (Stored::Output(_, field), Some(base)) =
            (array, schedule::overwritten(&self.graph, group.members[0]))
        {
            self.arrays.insert(array, self.arrays[&Stored::Output(base, field)]);
            return Ok(());
        }
        // A loop that depends on another for whether it runs at all would allocate in vain.
        let own = self.graph.loops[group.members[0].0].length;
        let room = if self.graph.stage(own) == 0 && self.graph.stage(group.length) != 0 {
            None
        } else {
            self.graph.room_for(group.length)
        };
        let room = room.ok_or(Refusal { span: group.span, reason: Reason::LateLength })?;
        let (length, array) = (self.scalar(room), self.new_array(array));
        self.plan.steps.push(Step::Allocate { array, length });
        Ok(())
    }

    /// Makes those of the checks that can be made now.
    fn check_ready(&mut self, pending: &mut Vec<Check>, ready: impl Fn(&Graph, Id) -> bool) {
        let now: Vec<_> =
            pending.extract_if(.., |(condition, _)| ready(&self.graph, *condition)).collect();
        for (condition, failure) in now {
            if self.graph.truth(condition) == Some(false) {
                continue;
            }
            let when = self.scalar(condition);
            if !self
                .plan
                .steps
                .iter()
                .any(|step| matches!(step, Step::Fail { when: made, .. } if *made == when))
            {
                self.plan.steps.push(Step::Fail { when, failure: self.failure(failure) });
            }
        }
    }

    fn failure(&self, id: FailureId) -> Failure {
        let failure = &self.graph.failures[id.0];
        let place = self.sources.place(failure.span).map(|place| place.to_string());
        Failure { message: failure.message.clone(), place }
    }

    fn register(&mut self, ty: Type) -> Value {
        self.plan.scalars.push(ty);
        Value(self.plan.scalars.len() as u32 - 1)
    }

    fn new_scalar(&mut self, id: Id) -> Value {
        let register = self.register(self.graph.ty(id));
        self.scalars.insert(id, register);
        register
    }

    /// The register that holds a uniform node, after the steps that compute it.
    fn scalar(&mut self, id: Id) -> Value {
        if let Some(&register) = self.scalars.get(&id) {
            return register;
        }
        let step = deeper(|| match self.graph.node(id) {
            Node::Op(op) => {
                let op: Op = op.map_operands(|operand| self.scalar(operand));
                Step::Compute { target: self.new_scalar(id), op }
            }
            Node::Length(array) => {
                Step::Length { array: self.array(array), target: self.new_scalar(id) }
            }
            Node::Read(array, position) => {
                let (array, index) = (self.array(array), self.scalar(position));
                Step::Element { target: self.new_scalar(id), array, index }
            }
            other => unreachable!("{other:?} is set by an earlier step, or is not uniform"),
        });
        self.plan.steps.push(step);
        self.scalars[&id]
    }

    fn new_array(&mut self, array: Stored) -> ArrayId {
        let id = ArrayId(self.plan.arrays.len() as u32);
        self.plan.arrays.push(self.graph.element_type(array));
        self.arrays.insert(array, id);
        id
    }

    fn array(&mut self, array: Stored) -> ArrayId {
        if let Stored::Table(table) = array
            && !self.arrays.contains_key(&array)
        {
            let table = &self.graph.tables[table];
            let bytes = |element: &kikori_kernel::Scalar| {
                element.bits().to_le_bytes().into_iter().take(table.ty.bytes())
            };
            let bytes = table.elements.iter().flat_map(bytes).collect();
            let array = self.new_array(array);
            self.plan.steps.push(Step::Table { array, bytes });
        }
        self.arrays[&array]
    }
}
