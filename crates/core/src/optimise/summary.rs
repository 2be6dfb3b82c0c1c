//! What the optimiser learns of a definition, and keeps for the modules that import it.

use crate::{Expr, GlobalId, Lazy, Primitive, Type};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The optimiser's notes on a [`Program`](crate::Program).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Notes {
    summaries: Vec<Summary>,
    pub(super) fusible: BTreeMap<GlobalId, Fusible>,
    /// For each overloaded function, the copies made of it.
    pub(super) specialisations: BTreeMap<GlobalId, Lazy<Vec<Specialisation>>>,
}

impl Notes {
    pub(super) fn summary(&self, id: GlobalId) -> Summary {
        self.summaries.get(id.0 as usize).copied().unwrap_or_default()
    }

    pub(super) fn summary_mut(&mut self, id: GlobalId) -> &mut Summary {
        let index = id.0 as usize;
        if index >= self.summaries.len() {
            self.summaries.resize(index + 1, Summary::default());
        }
        &mut self.summaries[index]
    }
}

/// One of the user's functions on vectors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fusible {
    /// As the initial phase left it, when it could still fuse.
    pub body: Expr,
    /// How many levels of such functions it has taken in.
    pub depth: u32,
}

/// A copy of an overloaded function for certain types and dictionaries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Specialisation {
    /// With their variables numbered from 0, in order of appearance.
    pub types: Vec<Type>,
    /// The instances that the dictionaries are built from, from left to right.
    pub instances: Vec<GlobalId>,
    pub copy: GlobalId,
}

/// How far the optimiser is with a definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Progress {
    #[default]
    Unseen,
    Started,
    Finished,
}

/// The outer form of a definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Form {
    /// One that takes work to evaluate, which a copy would repeat.
    #[default]
    Thunk,
    Atom,
    Function,
    /// A constructor applied to things that take no work, or a string.
    Data,
}

/// What a caller may know of a global without looking at its definition.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Summary {
    pub progress: Progress,
    pub form: Form,
    /// With fewer arguments it does no work.
    pub arity: u32,
    pub size: u32,
    /// It is never inlined, so that inlining ends: every cycle of definitions has such a member.
    pub breaks_loop: bool,
    /// The arguments that a saturated call is certain to evaluate.
    pub strict: Arguments,
    /// A saturated call never returns.
    pub diverges: bool,
    /// For each of the first arguments that a saturated call uses at most once, how many
    /// arguments it gives that in turn.
    pub calls: [u8; 4],
}

impl Summary {
    pub fn of_primitive(primitive: Primitive) -> Summary {
        let evaluates = |&at: &usize| primitive.evaluates(at) || primitive == Primitive::Coerce;
        Summary {
            arity: primitive.arity() as u32,
            strict: (0..primitive.arity()).filter(evaluates).collect(),
            diverges: primitive.fails(),
            ..Summary::default()
        }
    }
}

/// A set of positions among a function's value arguments. It holds none past the 32nd.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Arguments(u32);

impl Arguments {
    pub fn contains(self, position: usize) -> bool {
        position < 32 && self.0 >> position & 1 == 1
    }
}

impl FromIterator<usize> for Arguments {
    fn from_iter<I: IntoIterator<Item = usize>>(positions: I) -> Self {
        Self(positions.into_iter().filter(|&at| at < 32).fold(0, |set, at| set | 1 << at))
    }
}
