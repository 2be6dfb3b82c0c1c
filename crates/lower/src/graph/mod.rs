//! The scalar operations that evaluation leaves, as a graph in which equal nodes are one.

mod affine;
mod bounds;
mod simplify;
mod somewhere;

use crate::{
    hazard::{Failure, Hazards, Recorded},
    loops::{Loop, LoopId, Origin, Scope, State, StateId, Stored, Table, Writes},
};
use bounds::Range;
use kikori_diagnostic::Span;
use kikori_kernel::{Op, Scalar, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// A node of the [`Graph`]. Its operands have lower ids, but for a state's next value.
pub type Id = kikori_kernel::Value;

/// Where a scalar comes from. Every node is total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Op(Op),
    /// The plan's argument at this position.
    Argument(usize),
    /// The length of an argument.
    Length(Stored),
    /// The element at a position, or 0 outside the array.
    Read(Stored, Id),
    /// A field of what a loop is writing over, at a position, as its rounds so far have left it.
    Recall(LoopId, usize, Id),
    Position(LoopId),
    State(StateId),
    /// A state after its loop's last round.
    Final(LoopId, StateId),
    /// One of a loop's reductions.
    Reduced(LoopId, usize),
}

struct Entry {
    node: Node,
    ty: Type,
    scope: Scope,
    stage: u32,
    range: Range,
}

/// Everything that evaluation has found.
pub struct Graph {
    entries: Vec<Entry>,
    interned: FxHashMap<(Node, Type), Id>,
    pub loops: Vec<Loop>,
    finished_loops: u32,
    pub states: Vec<State>,
    pub tables: Vec<Table>,
    pub hazards: Vec<Recorded>,
    pub failures: Vec<Failure>,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            interned: FxHashMap::default(),
            loops: Vec::new(),
            finished_loops: 0,
            states: Vec::new(),
            tables: Vec::new(),
            hazards: vec![Recorded::NONE],
            failures: Vec::new(),
        }
    }
}

impl Graph {
    fn entry(&self, id: Id) -> &Entry {
        &self.entries[id.0 as usize]
    }

    pub fn node(&self, id: Id) -> Node {
        self.entry(id).node
    }

    pub fn ty(&self, id: Id) -> Type {
        self.entry(id).ty
    }

    /// The open loops whose rounds it varies with.
    pub fn scope(&self, id: Id) -> Scope {
        self.entry(id).scope
    }

    pub fn is_uniform(&self, id: Id) -> bool {
        self.scope(id) == 0
    }

    /// The [`Loop::stage`] of the last loop whose results it needs, or 0.
    pub fn stage(&self, id: Id) -> u32 {
        self.entry(id).stage
    }

    pub fn constant(&self, id: Id) -> Option<Scalar> {
        match self.node(id) {
            Node::Op(Op::Const(value)) => Some(value),
            _ => None,
        }
    }

    pub fn truth(&self, id: Id) -> Option<bool> {
        self.constant(id).map(|value| value.bits() != 0)
    }

    /// The value of a constant `I64`.
    pub fn known_int(&self, id: Id) -> Option<i64> {
        self.constant(id).filter(|value| value.ty() == Type::I64).map(|value| value.bits() as i64)
    }

    pub fn scalar(&mut self, value: Scalar) -> Id {
        self.intern(value.ty(), Node::Op(Op::Const(value)))
    }

    pub fn int(&mut self, value: i64) -> Id {
        self.scalar(Scalar::from_bits(Type::I64, value as u64))
    }

    pub fn bool(&mut self, value: bool) -> Id {
        self.scalar(Scalar::from_bits(Type::Bool, value.into()))
    }

    pub fn zero(&mut self, ty: Type) -> Id {
        self.scalar(Scalar::from_bits(ty, 0))
    }

    /// The node as it is, with no simplification.
    pub fn intern(&mut self, ty: Type, node: Node) -> Id {
        if let Some(&id) = self.interned.get(&(node, ty)) {
            return id;
        }
        let (mut scope, mut stage) = (0, 0);
        let mut depend = |id| {
            scope |= self.scope(id);
            stage = stage.max(self.stage(id));
        };
        match node {
            Node::Op(op) => op.for_each_operand(depend),
            Node::Read(array, position) => {
                depend(position);
                if let Stored::Output(source, _) = array {
                    stage = stage.max(self.loops[source.0].stage);
                }
            }
            Node::Recall(id, _, position) => {
                depend(position);
                scope |= self.loops[id.0].own;
            }
            Node::Position(id) => scope = self.loops[id.0].own,
            Node::Final(id, _) | Node::Reduced(id, _) => {
                (scope, stage) = (self.loops[id.0].outer, self.loops[id.0].stage);
            }
            Node::Argument(_) | Node::Length(_) | Node::State(_) => {}
        }
        let id = kikori_kernel::Value(self.entries.len() as u32);
        self.entries.push(Entry { node, ty, scope, stage, range: self.range_of(ty, node) });
        self.interned.insert((node, ty), id);
        id
    }

    /// From now on, building this condition or its opposite gives a constant.
    pub fn assume(&mut self, condition: Id) {
        for (node, holds) in [(self.not(condition), false), (condition, true)] {
            if self.constant(node).is_none() {
                let truth = self.bool(holds);
                self.interned.insert((self.node(node), Type::Bool), truth);
            }
        }
    }

    pub fn element_type(&self, array: Stored) -> Type {
        match array {
            Stored::Argument(_, ty) => ty,
            Stored::Output(source, field) => self.ty(self.loops[source.0].outputs[field]),
            Stored::Table(table) => self.tables[table].ty,
        }
    }

    pub fn length(&mut self, array: Stored) -> Id {
        match array {
            Stored::Argument(..) => self.intern(Type::I64, Node::Length(array)),
            Stored::Output(source, _) => match self.loops[source.0].writes {
                Writes::InPlace => self.loops[source.0].length,
                Writes::Packed(_) => self.intern(Type::I64, Node::Reduced(source, 0)),
                Writes::Over(base, _) => self.loops[base.0].length,
            },
            Stored::Table(table) => self.int(self.tables[table].elements.len() as i64),
        }
    }

    /// Starts a loop inside `depth` others, which is less than the bits of a [`Scope`].
    pub fn open_loop(&mut self, length: Id, depth: u32, repeated: bool, span: Span) -> LoopId {
        let id = LoopId(self.loops.len());
        self.loops.push(Loop {
            span,
            length,
            position: length,
            own: 1 << depth,
            outer: 0,
            repeated,
            branches: 0,
            stage: 0,
            hazards: Hazards::NONE,
            outputs: Vec::new(),
            writes: Writes::InPlace,
            states: Vec::new(),
            reductions: Vec::new(),
            rare: false,
        });
        self.loops[id.0].position = self.intern(Type::I64, Node::Position(id));
        id
    }

    /// Ends a loop, and works out which of the loops around it depends on.
    pub fn finish_loop(&mut self, id: LoopId) {
        let scope = self.roots(id).fold(0, |scope, root| scope | self.scope(root));
        let scope = scope | self.hazard_scope(self.loops[id.0].hazards);
        self.finished_loops += 1;
        let finished = &mut self.loops[id.0];
        finished.outer = scope & (finished.own - 1);
        finished.stage = self.finished_loops;
    }

    /// The values that a loop is defined by, its hazards apart.
    fn roots(&self, id: LoopId) -> impl Iterator<Item = Id> {
        let Loop { length, outputs, writes, states, reductions, .. } = &self.loops[id.0];
        let states = states.iter().map(|state| &self.states[state.0]);
        (outputs.iter().chain([length]).copied())
            .chain(writes.operand())
            .chain(states.flat_map(|state| [state.initial, state.next]))
            .chain(reductions.iter().map(|&(_, share)| share))
    }

    /// Gives a loop a state, which stays as it is until its next value is set.
    pub fn add_state(&mut self, owner: LoopId, initial: Id, origin: Origin) -> StateId {
        let id = StateId(self.states.len());
        let current = self.intern(self.ty(initial), Node::State(id));
        self.entries[current.0 as usize].scope = self.loops[owner.0].own;
        self.states.push(State { current, initial, next: current, origin });
        self.loops[owner.0].states.push(id);
        id
    }

    /// A state of the loop's own, which no copy of the loop shares.
    pub fn add_private_state(&mut self, owner: LoopId, initial: Id) -> StateId {
        let slot = usize::MAX - self.states.len();
        self.add_state(owner, initial, Origin { scan: owner, slot, lead: 0 })
    }

    pub fn final_state(&mut self, owner: LoopId, state: StateId) -> Id {
        self.intern(self.ty(self.states[state.0].current), Node::Final(owner, state))
    }

    /// The nodes that computing these needs in one round, each once. It looks inside inner loops,
    /// but not behind a state or the result of another kernel.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
        let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                match self.node(id) {
                    Node::Op(op) => op.for_each_operand(|operand| pending.push(operand)),
                    Node::Read(_, position) | Node::Recall(.., position) => pending.push(position),
                    Node::Final(inner, _) if self.loops[inner.0].is_inner() => {
                        pending.extend(self.roots(inner));
                    }
                    _ => {}
                }
            }
        }
        seen
    }
}
