//! The loops that make arrays, and whether a reader of one takes its element from memory or
//! computes it on the spot.

use super::{
    Caller, Evaluator,
    state::Tree,
    value::{Array, Eval, Stop, Thunk, Value},
};
use crate::{
    graph::{Id, Node},
    hazard::{Hazard, Hazards},
    known::LoopKind,
    loops::{LoopId, Stored, Table},
    refusal::Reason,
};
use kikori_kernel::{Combine, Compare, Op, Scalar, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most loops, one inside the other.
const MOST_NESTED: u32 = 8;

/// The most loops in a row in a plan for the VM. Each is evaluated through all that feed it, so a
/// long chain, as stepping through time makes, is better left as a loop that calls a short plan.
const MOST_BESIDE_VM: u32 = 48;

/// A recursion that starts a loop inside more branches than this is taken to go on while the data says.
const MOST_RECURSIVE_BRANCHES: u32 = 32;

/// The most rounds that a scan is run ahead of the loop that reads it.
const LONGEST_LEAD: i64 = 8;

/// The most operations spent on filling a table of constants now, rather than in each call.
const TABLE_BUDGET: usize = 1 << 20;

/// The most times that a state gains constructors before it is taken to have no fixed size.
const MOST_WIDENINGS: usize = 8;

/// How to compute a loop's element again, at another position.
#[derive(Clone)]
pub enum Recipe<'p> {
    Generate(Value<'p>),
    Scan {
        initial: Tree,
        before: Hazards,
        step: Value<'p>,
    },
    Constant(Rc<[Stored]>),
    /// It cannot be: it is read from memory.
    None,
}

impl<'p> Evaluator<'p> {
    pub(super) fn run_loop(&mut self, kind: LoopKind, arguments: &[Thunk]) -> Eval<Value<'p>> {
        match (kind, arguments) {
            (LoopKind::Generate, &[_, length, element]) => {
                let (length, element) = (self.scalar(length)?, self.force(element)?);
                let (id, fields) =
                    self.in_loop(length, false, |this, _, at| this.generated(&element, at))?;
                Ok(self.computed(id, &fields, Recipe::Generate(element)))
            }
            (LoopKind::Scan, &[_, length, initial, step]) => self.scan(length, initial, step),
            (LoopKind::Fold, &[_, length, initial, step]) => {
                self.fold(length, initial, step, false)
            }
            (LoopKind::LazyFold, &[length, initial, step]) => {
                self.fold(length, initial, step, true)
            }
            (LoopKind::Sum, &[_, length, element]) => self.tree_sum(Combine::Add, length, element),
            (LoopKind::Product, &[_, length, element]) => {
                self.tree_sum(Combine::Mul, length, element)
            }
            (LoopKind::Pack, &[_, length, element]) => self.pack(length, element),
            (LoopKind::Update, &[_, size, initial, rounds, step]) => {
                self.update([size, initial], rounds, step)
            }
            (LoopKind::Given, &[measure, usage, otherwise]) => {
                self.given(measure, usage, otherwise)
            }
            // Beside the VM a search goes in pieces, each a plan, so that it can stop early.
            (LoopKind::Search, _) if self.caller == Caller::Vm && self.open_loops == 0 => {
                self.refuse(Reason::NoGain)
            }
            (LoopKind::Search, &[whole, _]) => {
                let (whole, nothing) = (self.force(whole)?, self.ready(Value::World));
                self.apply(whole, &[nothing])
            }
            _ => {
                let reason = self.message(arguments[0]);
                self.refuse(Reason::Library(reason))
            }
        }
    }

    /// Where a failure cannot be told apart from a lazy value that nobody uses, the VM decides.
    pub(super) fn no_bottom<T>(&self, stop: Stop) -> Eval<T> {
        match stop {
            Stop::Bottom(_) => self.refuse(Reason::Fails),
            refused => Err(refused),
        }
    }

    /// Evaluates one round of a new loop, whose outputs are the scalars that `round` gives.
    pub(super) fn in_loop(
        &mut self,
        length: Id,
        repeated: bool,
        round: impl FnOnce(&mut Self, LoopId, Id) -> Eval<Tree>,
    ) -> Eval<(LoopId, Tree)> {
        let is_deep = self.open_branches > MOST_RECURSIVE_BRANCHES && !self.recursing.is_empty();
        if self.open_loops == MOST_NESTED || self.open_loops == 0 && is_deep {
            return self.refuse(Reason::Recursion);
        }
        self.outermost_loops += u32::from(self.open_loops == 0);
        if self.caller == Caller::Vm && self.outermost_loops > MOST_BESIDE_VM {
            return self.refuse(Reason::TooLarge);
        }
        let id = self.graph.open_loop(length, self.open_loops, repeated, self.span);
        self.graph.loops[id.0].branches = self.open_branches;
        self.open_loops += 1;
        let (fields, hazards) =
            self.isolated(|this| round(this, id, this.graph.loops[id.0].position));
        self.open_loops -= 1;
        let fields = fields.or_else(|stop| self.no_bottom(stop))?;
        self.add_hazards(id, hazards);
        self.graph.loops[id.0].outputs = fields.scalars();
        self.graph.finish_loop(id);
        Ok((id, fields))
    }

    fn add_hazards(&mut self, id: LoopId, hazards: Hazards) {
        self.graph.loops[id.0].hazards =
            self.graph.hazard(Hazard::Both(self.graph.loops[id.0].hazards, hazards));
    }

    /// Evaluates a loop with a state. `round` takes the state and the position, and gives the next
    /// state and the element. A round may make constructors that `initial` lacks; then it gains
    /// them, and the loop is evaluated again.
    pub(super) fn in_loop_with_state(
        &mut self,
        length: Id,
        repeated: bool,
        initial: &mut Tree,
        mut round: impl FnMut(&mut Self, Thunk, Id) -> Eval<(Tree, Tree)>,
    ) -> Eval<(LoopId, Tree)> {
        for _ in 0..MOST_WIDENINGS {
            let mut grew = false;
            let found = self.in_loop(length, repeated, |this, id, position| {
                let (states, current) = this.add_states(id, initial, id, 0);
                let (mut next, fields) = round(this, current, position)?;
                grew = this.align(initial, &mut next);
                if !grew {
                    this.set_next(&states, &next)?;
                }
                Ok(fields)
            })?;
            if !grew {
                return Ok(found);
            }
        }
        self.refuse(Reason::State)
    }

    pub(super) fn generated(&mut self, element: &Value<'p>, position: Id) -> Eval<Tree> {
        let position = self.ready(Value::Scalar(position));
        let value = self.apply(element.clone(), &[position])?;
        let value = self.ready(value);
        self.tree(value)
    }

    /// One round of a scan: the next state, and the element.
    pub(super) fn scanned(
        &mut self,
        step: &Value<'p>,
        state: Thunk,
        position: Id,
    ) -> Eval<(Tree, Tree)> {
        let position = self.ready(Value::Scalar(position));
        match self.apply(step.clone(), &[state, position])? {
            Value::Data(both) => Ok((self.tree(both[0].fields[0])?, self.tree(both[0].fields[1])?)),
            _ => self.refuse(Reason::State),
        }
    }

    fn scan(&mut self, length: Thunk, initial: Thunk, step: Thunk) -> Eval<Value<'p>> {
        let (length, step) = (self.scalar(length)?, self.force(step)?);
        let (initial, before) = self.isolated(|this| this.tree(initial));
        let mut initial = initial.or_else(|stop| self.no_bottom(stop))?;
        let (id, fields) =
            self.in_loop_with_state(length, false, &mut initial, |this, state, position| {
                // An empty scan never looks at its initial state.
                this.incur_all(before);
                this.scanned(&step, state, position)
            })?;
        Ok(self.computed(id, &fields, Recipe::Scan { initial, before, step }))
    }

    /// A loop's vector.
    pub(super) fn computed(&mut self, id: LoopId, fields: &Tree, recipe: Recipe<'p>) -> Value<'p> {
        self.recipes.insert(id, recipe);
        self.columns(fields, &mut (0..).map(|field| Array::Computed(id, field)))
    }

    /// An element's constructors, around the next of the arrays for each scalar.
    pub(super) fn columns(
        &mut self,
        element: &Tree,
        arrays: &mut impl Iterator<Item = Array>,
    ) -> Value<'p> {
        let Tree::Data(variants) = element else {
            return Value::Array(arrays.next().expect("the arrays never end").into());
        };
        let (constructor, _, trees) = &variants[0];
        let column = |tree| {
            let value = self.columns(tree, arrays);
            self.ready(value)
        };
        let fields: Vec<_> = trees.iter().map(column).collect();
        self.construct(*constructor, &fields)
    }

    pub(super) fn computed_element(
        &mut self,
        source: LoopId,
        field: usize,
        position: Id,
    ) -> Eval<Id> {
        if let Some((fields, hazards)) = self.elements.get(&(source, position)).cloned() {
            self.incur_all(hazards);
            return Ok(fields[field]);
        }
        let (fields, hazards) = self.isolated(|this| this.element_fields(source, position));
        self.incur_all(hazards);
        let fields: Rc<[Id]> = fields?.into();
        self.elements.insert((source, position), (fields.clone(), hazards));
        Ok(fields[field])
    }

    fn element_fields(&mut self, source: LoopId, position: Id) -> Eval<Vec<Id>> {
        let inner = self.graph.loops[source.0].is_inner();
        let arrays = match self.recipes[&source].clone() {
            Recipe::Generate(element)
                if inner || self.is_read_once(position) || self.is_view(source) =>
            {
                return Ok(self.generated(&element, position)?.scalars());
            }
            Recipe::Generate(_) => self.fill_now(source),
            Recipe::Constant(tables) => Some(tables),
            Recipe::None => None,
            Recipe::Scan { initial, before, step } => {
                if let Some(fields) = self.scan_element(source, position, initial, before, &step)? {
                    return Ok(fields);
                }
                None
            }
        };
        let arrays = match arrays {
            Some(tables) => tables,
            None if inner => return self.refuse(Reason::InnerVector),
            None => {
                self.incur(Hazard::Loop(source));
                (0..self.graph.loops[source.0].outputs.len())
                    .map(|it| Stored::Output(source, it))
                    .collect()
            }
        };
        Ok(arrays.iter().map(|&array| self.read(array, position)).collect())
    }

    /// Whether a position visits no element more than once.
    fn is_read_once(&mut self, position: Id) -> bool {
        self.graph.affine(position).is_some_and(|affine| match affine.steps[..] {
            [] => true,
            [(reader, _)] => !self.graph.loops[reader.0].repeated,
            _ => false,
        })
    }

    /// Whether a loop's elements cost no more to compute than to read.
    fn is_view(&self, source: LoopId) -> bool {
        self.graph.loops[source.0].outputs.iter().all(|&output| {
            let converted = match self.graph.node(output) {
                Node::Op(Op::Convert(operand)) => operand,
                _ => output,
            };
            self.graph.is_uniform(output)
                || match self.graph.node(converted) {
                    Node::Read(Stored::Argument(..), position) => {
                        self.graph.needed_by([position]).len() < 6
                    }
                    node => matches!(node, Node::Position(_)),
                }
        })
    }

    /// Runs a loop that needs nothing from the caller, and keeps its outputs as tables.
    fn fill_now(&mut self, source: LoopId) -> Option<Rc<[Stored]>> {
        let outputs = self.graph.loops[source.0].outputs.clone();
        let length =
            usize::try_from(self.graph.known_int(self.graph.loops[source.0].length)?).ok()?;
        let mut nodes = Vec::from_iter(self.graph.needed_by(outputs.iter().copied()));
        if length.saturating_mul(nodes.len()) > TABLE_BUDGET
            || self.graph.loops[source.0].hazards != Hazards::NONE
        {
            return None;
        }
        nodes.sort();
        let mut columns = vec![Vec::with_capacity(length); outputs.len()];
        let mut values = FxHashMap::default();
        for position in 0..length {
            for &id in &nodes {
                let value = match self.graph.node(id) {
                    Node::Op(op) => op.evaluate(self.graph.ty(id), |operand| values[&operand]),
                    Node::Position(_) => Scalar::from_bits(Type::I64, position as u64),
                    _ => return None,
                };
                values.insert(id, value);
            }
            columns
                .iter_mut()
                .zip(&outputs)
                .for_each(|(column, output)| column.push(values[output]));
        }
        let table = |(elements, output)| {
            self.graph.tables.push(Table { ty: self.graph.ty(output), elements });
            Stored::Table(self.graph.tables.len() - 1)
        };
        let tables: Rc<[Stored]> = columns.into_iter().zip(outputs).map(table).collect();
        self.recipes.insert(source, Recipe::Constant(tables.clone()));
        Some(tables)
    }

    /// A scan's element with no array: the last one, one near the start, or each in its turn.
    fn scan_element(
        &mut self,
        source: LoopId,
        position: Id,
        mut state: Tree,
        before: Hazards,
        step: &Value<'p>,
    ) -> Eval<Option<Vec<Id>>> {
        let length = self.graph.loops[source.0].length;
        if self.graph.plus(position, 1) == length && self.graph.is_uniform(length) {
            return Ok(Some(self.last_element(source)));
        }
        let (reader, lead) =
            match (self.graph.split_offset(position), self.graph.known_int(position)) {
                (_, Some(lead)) => (None, lead),
                ((base, lead), _) => match self.graph.node(base) {
                    Node::Position(reader) if self.may_run_inside(source, reader) => {
                        (Some(reader), lead)
                    }
                    _ => return Ok(None),
                },
            };
        if !(0..=LONGEST_LEAD).contains(&lead) {
            return Ok(None);
        }
        let shape = state.clone();
        // One round, which risks nothing past the scan's end.
        let round = |this: &mut Self, state: Thunk, position: Id| {
            let (outcome, hazards) = this.isolated(|this| {
                this.incur_all(before);
                this.scanned(step, state, position)
            });
            let inside = this.graph.compare(Compare::Lt, position, length);
            this.incur(Hazard::When(inside, hazards));
            let (mut next, fields) = outcome.or_else(|stop| this.no_bottom(stop))?;
            this.align(&mut shape.clone(), &mut next);
            Ok((next, fields))
        };
        let (fields, hazards) = self.isolated(|this| {
            for skipped in 0..lead {
                let (current, skipped) = (this.tree_thunk(&state), this.graph.int(skipped));
                state = round(this, current, skipped)?.0;
            }
            let Some(reader) = reader else {
                let current = this.tree_thunk(&state);
                return Ok(round(this, current, position)?.1);
            };
            let (states, current) = this.add_states(reader, &state, source, lead);
            let (next, fields) = round(this, current, position)?;
            this.set_next(&states, &next)?;
            Ok(fields)
        });
        // The scan advances in every round of its reader, whichever branch the read stands in.
        match reader {
            Some(reader) => self.add_hazards(reader, hazards),
            None => self.incur_all(hazards),
        }
        Ok(Some(fields?.scalars()))
    }

    /// A loop may run a copy of a scan that began before it did, unless it would do so many times.
    /// The copy runs whichever branch is taken, so in a branch it must risk nothing.
    fn may_run_inside(&mut self, scan: LoopId, reader: LoopId) -> bool {
        let in_branch = self.open_branches > self.graph.loops[reader.0].branches;
        let (scan, reader) = (&self.graph.loops[scan.0], &self.graph.loops[reader.0]);
        let fits =
            scan.outer < reader.own && reader.stage == 0 && (scan.is_inner() || !reader.repeated);
        let hazards = scan.hazards;
        fits && (!in_branch || self.graph.is_harmless(hazards))
    }

    fn last_element(&mut self, source: LoopId) -> Vec<Id> {
        self.incur(Hazard::Loop(source));
        let outputs = self.graph.loops[source.0].outputs.clone();
        let last = |output: Id| {
            let mut states = self.graph.loops[source.0].states.iter().copied();
            let held = states.find(|state| self.graph.states[state.0].next == output);
            let state = held.unwrap_or_else(|| {
                let zero = self.graph.zero(self.graph.ty(output));
                self.graph.add_private_state(source, zero)
            });
            self.graph.states[state.0].next = output;
            self.graph.final_state(source, state)
        };
        outputs.into_iter().map(last).collect()
    }
}
