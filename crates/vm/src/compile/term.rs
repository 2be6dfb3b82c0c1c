//! Core without types, with unique variables, saturated primitives and marked join points.

use crate::{
    bytecode::{Operation, Service, Static},
    immediate::Immediate,
};
use kikori_core::GlobalId;
use kikori_diagnostic::Span;
use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variable(pub usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct TermId(usize);

#[derive(Debug)]
pub(super) enum Term {
    Variable(Variable),
    Immediate(Immediate),
    Static(Static),
    /// A global function, with its arity.
    Function(GlobalId, usize),
    Apply(TermId, Vec<TermId>),
    /// A constructor's tag, and at least one field.
    Construct(u32, Vec<TermId>),
    Field(TermId, u32),
    Compute(Operation, Vec<TermId>),
    Serve(Service, Vec<TermId>),
    /// Runs a [`Term::Serve`], and puts its result in `Done`.
    Act(TermId),
    Lambda(Vec<Variable>, TermId),
    Let(Variable, TermId, TermId),
    LetRec(Vec<(Variable, TermId)>, TermId),
    /// Bindings that are only ever tail-called with all their arguments, and a body.
    Join(Vec<JoinPoint>, TermId),
    Case(TermId, Variable, Vec<(Test, TermId)>),
    /// A primitive at types that it does not have.
    Stuck,
}

#[derive(Debug)]
pub(super) struct JoinPoint {
    pub name: Variable,
    pub parameters: Vec<Variable>,
    pub body: TermId,
}

/// The pattern of an alternative.
#[derive(Debug)]
pub(super) enum Test {
    Constructor(u32, Vec<Variable>),
    Immediate(Immediate),
    /// An integer that fits no immediate.
    Wide(Static),
    Default,
}

/// The terms of one global.
#[derive(Default)]
pub(super) struct Terms {
    nodes: Vec<(Term, Span)>,
    /// How often each variable occurs.
    pub uses: Vec<u32>,
}

impl Terms {
    pub fn add(&mut self, term: Term, span: Span) -> TermId {
        self.nodes.push((term, span));
        TermId(self.nodes.len() - 1)
    }

    pub fn span(&self, term: TermId) -> Span {
        self.nodes[term.0].1
    }

    pub fn is_used(&self, variable: Variable) -> bool {
        self.uses[variable.0] > 0
    }
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, term: TermId) -> &Term {
        &self.nodes[term.0].0
    }
}
