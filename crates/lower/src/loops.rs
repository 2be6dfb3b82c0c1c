//! The loops and the arrays in memory that evaluation finds.

use crate::{graph::Id, hazard::Hazards};
use kikori_diagnostic::Span;
use kikori_kernel::{Combine, Scalar, Type};

/// A position in [`Graph::loops`](crate::graph::Graph::loops).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub usize);

/// A position in [`Graph::states`](crate::graph::Graph::states).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(pub usize);

/// A set of the loops that are open at one time, a bit for each depth.
pub type Scope = u64;

/// One loop. It becomes a kernel, or part of one, unless it is [inner](Loop::is_inner).
#[derive(Clone, Debug)]
pub struct Loop {
    pub span: Span,
    pub length: Id,
    /// The node that counts its rounds.
    pub position: Id,
    /// Its own bit in a [`Scope`].
    pub own: Scope,
    /// The enclosing loops whose positions it depends on.
    pub outer: Scope,
    /// Whether it is expected to be inner, and so to read each element many times over.
    pub repeated: bool,
    /// The number of branches around it.
    pub branches: u32,
    /// Its place among the finished loops, from 1. It depends only on those before it.
    pub stage: u32,
    /// What one round risks.
    pub hazards: Hazards,
    /// The fields of the element that a round makes.
    pub outputs: Vec<Id>,
    pub writes: Writes,
    pub states: Vec<StateId>,
    pub reductions: Vec<(Combine, Id)>,
    /// It runs only when the data is unusual.
    pub rare: bool,
}

/// Where a loop's elements go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writes {
    /// Each to its own position.
    InPlace,
    /// Those for which a condition holds, one after the other. Its first reduction counts them.
    Packed(Id),
    /// Over the elements of an earlier loop, which nothing else reads, at a position.
    Over(LoopId, Id),
}

impl Writes {
    /// The condition or the position.
    pub fn operand(self) -> Option<Id> {
        match self {
            Writes::InPlace => None,
            Writes::Packed(operand) | Writes::Over(_, operand) => Some(operand),
        }
    }
}

impl Loop {
    /// Whether it runs anew for each element of another loop.
    pub fn is_inner(&self) -> bool {
        self.outer != 0
    }
}

/// A scalar that each round of a loop hands to the next.
#[derive(Clone, Debug)]
pub struct State {
    /// Its value at the start of a round.
    pub current: Id,
    pub initial: Id,
    pub next: Id,
    pub origin: Origin,
}

/// Each loop that consumes a scan runs a copy of it. In one kernel, states of one origin are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub scan: LoopId,
    /// Which of the scan's states it is.
    pub slot: usize,
    /// How many rounds it runs ahead of its loop.
    pub lead: i64,
}

/// An array in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stored {
    /// The plan's argument at this position.
    Argument(usize, Type),
    /// One of a loop's [`Loop::outputs`].
    Output(LoopId, usize),
    /// A position in [`Graph::tables`](crate::graph::Graph::tables).
    Table(usize),
}

/// An array of constants.
pub struct Table {
    pub ty: Type,
    pub elements: Vec<Scalar>,
}
