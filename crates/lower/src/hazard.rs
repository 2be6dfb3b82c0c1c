//! What evaluating an expression risks, apart from its value.
//!
//! A kernel computes both sides of a branch, so every value in the graph is total. What is partial
//! is recorded here instead, under the conditions of the branches that it stands in. A thunk keeps
//! its hazards beside its value, and each place that forces it incurs them again.

use crate::{
    graph::{Graph, Id, Node},
    loops::{LoopId, Scope},
};
use kikori_diagnostic::Span;
use rustc_hash::FxHashSet;

/// A position in [`Graph::hazards`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hazards(pub u32);

impl Hazards {
    pub const NONE: Hazards = Hazards(0);
}

/// A position in [`Graph::failures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FailureId(pub usize);

/// A run-time error's message and place.
pub struct Failure {
    pub message: String,
    pub span: Span,
}

/// One risk, or a combination of them.
#[derive(Clone, Copy, Debug)]
pub enum Hazard {
    None,
    /// The first, then the second.
    Both(Hazards, Hazards),
    /// Only where a condition holds.
    When(Id, Hazards),
    /// Only if the caller looks at a lazy field of the result.
    Perhaps(Hazards),
    Fail(FailureId),
    /// A read whose position is inside its array, wherever this hazard is incurred.
    Read(Id),
    /// A loop runs.
    Loop(LoopId),
    /// The plan's argument at this position is evaluated.
    Demand(usize),
}

/// A hazard, with what follows from its parts.
pub struct Recorded {
    hazard: Hazard,
    scope: Scope,
    is_idle: bool,
}

impl Recorded {
    pub const NONE: Recorded = Recorded { hazard: Hazard::None, scope: 0, is_idle: true };
}

impl Graph {
    /// Records a hazard, with the loops that it depends on.
    pub fn hazard(&mut self, hazard: Hazard) -> Hazards {
        let scope = match hazard {
            Hazard::None | Hazard::When(_, Hazards::NONE) | Hazard::Perhaps(Hazards::NONE) => {
                return Hazards::NONE;
            }
            Hazard::Both(only, Hazards::NONE) | Hazard::Both(Hazards::NONE, only) => return only,
            Hazard::Both(first, second) => self.hazard_scope(first) | self.hazard_scope(second),
            Hazard::When(condition, inner) => match self.truth(condition) {
                Some(true) => return inner,
                Some(false) => return Hazards::NONE,
                None => self.scope(condition) | self.hazard_scope(inner),
            },
            Hazard::Perhaps(inner) => self.hazard_scope(inner),
            Hazard::Read(node) => self.scope(node),
            Hazard::Loop(id) => self.loops[id.0].outer,
            Hazard::Fail(_) | Hazard::Demand(_) => 0,
        };
        let is_idle = match hazard {
            Hazard::Both(first, second) => self.is_idle(first) && self.is_idle(second),
            Hazard::When(_, inner) | Hazard::Perhaps(inner) => self.is_idle(inner),
            other => !matches!(other, Hazard::Fail(_) | Hazard::Loop(_)),
        };
        self.hazards.push(Recorded { hazard, scope, is_idle });
        Hazards(self.hazards.len() as u32 - 1)
    }

    pub fn hazard_at(&self, hazards: Hazards) -> Hazard {
        self.hazards[hazards.0 as usize].hazard
    }

    pub fn hazard_scope(&self, hazards: Hazards) -> Scope {
        self.hazards[hazards.0 as usize].scope
    }

    /// Whether it neither fails nor runs a loop. It then tells a plan nothing from inside a branch.
    pub fn is_idle(&self, hazards: Hazards) -> bool {
        self.hazards[hazards.0 as usize].is_idle
    }

    /// Every hazard in a combination, those of the loops that it runs included, each once.
    pub fn each_hazard(&self, root: Hazards) -> Vec<Hazard> {
        let (mut pending, mut seen, mut found) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(hazards) = pending.pop() {
            if !seen.insert(hazards) {
                continue;
            }
            let hazard = self.hazard_at(hazards);
            match hazard {
                Hazard::Both(first, second) => pending.extend([first, second]),
                Hazard::When(_, inner) | Hazard::Perhaps(inner) => pending.push(inner),
                Hazard::Loop(id) => pending.push(self.loops[id.0].hazards),
                _ => {}
            }
            found.push(hazard);
        }
        found
    }

    /// Whether it neither fails, nor runs a loop, nor reads what may not be there.
    pub fn is_harmless(&mut self, hazards: Hazards) -> bool {
        self.each_hazard(hazards).into_iter().all(|hazard| match hazard {
            Hazard::Fail(_) | Hazard::Loop(_) => false,
            Hazard::Read(read) => {
                matches!(self.node(read), Node::Read(array, position) if self.is_inside(array, position))
            }
            _ => true,
        })
    }

    pub fn may_fail(&self, hazards: Hazards) -> bool {
        self.each_hazard(hazards).iter().any(|hazard| matches!(hazard, Hazard::Fail(_)))
    }
}
