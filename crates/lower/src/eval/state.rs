//! A loop's state as a fixed list of scalars, whatever records and alternatives it is made of.

use super::{
    Evaluator,
    value::{Eval, Thunk, Value, Variant},
};
use crate::{
    graph::Id,
    hazard::Hazard,
    loops::{LoopId, Origin, StateId},
    refusal::Reason,
};
use kikori_core::ConId;
use kikori_kernel::Type;

/// A state has at most this many scalars and constructors.
const LARGEST: usize = 1024;

/// A state's scalars, arranged as in its value.
#[derive(Clone)]
pub enum Tree {
    Scalar(Id),
    Data(Vec<(ConId, Id, Vec<Tree>)>),
}

impl Tree {
    /// Adds the constructors that only `other` has, as ones that this does not take, and says
    /// whether there were any.
    pub fn widen(&mut self, other: &Tree, zero: &mut impl FnMut(Id) -> Id) -> bool {
        let (Tree::Data(own), Tree::Data(others)) = (self, other) else { return false };
        let mut grew = false;
        for (constructor, when, fields) in others {
            match own.iter_mut().find(|(own, ..)| own == constructor) {
                Some((.., own)) => {
                    own.iter_mut()
                        .zip(fields)
                        .for_each(|(own, other)| grew |= own.widen(other, zero));
                }
                None => {
                    let fields = fields.iter().map(|field| field.map(zero, true)).collect();
                    own.push((*constructor, zero(*when), fields));
                    grew = true;
                }
            }
        }
        own.sort_by_key(|(constructor, ..)| *constructor);
        grew
    }

    /// Changes each scalar in order. Where there is one constructor, no scalar says which it is,
    /// and its condition changes only if `all`.
    pub fn map(&self, change: &mut impl FnMut(Id) -> Id, all: bool) -> Tree {
        match self {
            Tree::Scalar(id) => Tree::Scalar(change(*id)),
            Tree::Data(variants) => Tree::Data(
                (variants.iter())
                    .map(|(constructor, when, fields)| {
                        let when = if all || variants.len() > 1 { change(*when) } else { *when };
                        (*constructor, when, fields.iter().map(|it| it.map(change, all)).collect())
                    })
                    .collect(),
            ),
        }
    }

    pub fn scalars(&self) -> Vec<Id> {
        let mut scalars = Vec::new();
        let mut note = |id| {
            scalars.push(id);
            id
        };
        self.map(&mut note, false);
        scalars
    }

    /// The same arrangement of other scalars.
    pub fn with(&self, scalars: impl IntoIterator<Item = Id>) -> Tree {
        let mut scalars = scalars.into_iter();
        self.map(&mut |id| scalars.next().unwrap_or(id), false)
    }
}

impl<'p> Evaluator<'p> {
    /// Evaluates all of a state.
    pub(super) fn tree(&mut self, state: Thunk) -> Eval<Tree> {
        self.tree_within(state, &mut { LARGEST })
    }

    fn tree_within(&mut self, state: Thunk, room: &mut usize) -> Eval<Tree> {
        *room = room.checked_sub(1).map_or_else(|| self.refuse(Reason::State), Ok)?;
        match self.force(state)? {
            Value::Scalar(id) => Ok(Tree::Scalar(id)),
            Value::Data(variants) => {
                let mut trees = Vec::new();
                for Variant { constructor, when, fields } in variants.iter() {
                    let (fields, hazards) = self.isolated(|this| {
                        let field = |&it| this.step(this.span, |this| this.tree_within(it, room));
                        fields.iter().map(field).collect::<Eval<_>>()
                    });
                    self.incur(Hazard::When(*when, hazards));
                    trees.push((*constructor, *when, fields.or_else(|stop| self.no_bottom(stop))?));
                }
                trees.sort_by_key(|(constructor, ..)| *constructor);
                Ok(Tree::Data(trees))
            }
            Value::Integer(_) | Value::Whole(_) => self.refuse(Reason::Integer),
            _ => self.refuse(Reason::State),
        }
    }

    pub(super) fn tree_value(&mut self, tree: &Tree) -> Value<'p> {
        match tree {
            Tree::Scalar(id) => Value::Scalar(*id),
            Tree::Data(variants) => {
                let only = (variants.len() == 1).then(|| self.graph.bool(true));
                let variants = variants.iter().map(|(constructor, when, fields)| {
                    let fields = fields.iter().map(|field| self.tree_thunk(field)).collect();
                    Variant { constructor: *constructor, when: only.unwrap_or(*when), fields }
                });
                Value::Data(variants.collect())
            }
        }
    }

    pub(super) fn tree_thunk(&mut self, tree: &Tree) -> Thunk {
        let value = kikori_diagnostic::deeper(|| self.tree_value(tree));
        self.ready(value)
    }

    /// Gives each of two states the other's constructors, and says whether the first grew.
    pub(super) fn align(&mut self, initial: &mut Tree, next: &mut Tree) -> bool {
        let mut zero = |id| self.graph.zero(self.graph.ty(id));
        next.widen(initial, &mut zero);
        initial.widen(next, &mut zero)
    }

    /// Gives a loop a state for each scalar of `initial`, as the copy of `scan` that runs `lead`
    /// rounds ahead, and gives them with the value that a round starts from.
    pub(super) fn add_states(
        &mut self,
        owner: LoopId,
        initial: &Tree,
        scan: LoopId,
        lead: i64,
    ) -> (Vec<StateId>, Thunk) {
        let add = |(slot, id)| self.graph.add_state(owner, id, Origin { scan, slot, lead });
        let states: Vec<_> = initial.scalars().into_iter().enumerate().map(add).collect();
        let current = initial.with(states.iter().map(|state| self.graph.states[state.0].current));
        (states, self.tree_thunk(&current))
    }

    pub(super) fn set_next(&mut self, states: &[StateId], next: &Tree) -> Eval<()> {
        let scalars = next.scalars();
        let types = |ids: &mut dyn Iterator<Item = Id>| {
            ids.map(|id| self.graph.ty(id)).collect::<Vec<Type>>()
        };
        let mut current = states.iter().map(|state| self.graph.states[state.0].current);
        // Only a constructor that hides a type can differ here.
        if types(&mut current) != types(&mut scalars.iter().copied()) {
            return self.refuse(Reason::State);
        }
        for (state, next) in states.iter().zip(scalars) {
            self.graph.states[state.0].next = next;
        }
        Ok(())
    }
}
