//! Rules as the simplifier uses them: indexed, normalised, and ranked by how specific they are.

mod index;
mod matching;
mod warnings;

pub(super) use index::{Head, Index};
pub(super) use matching::{Match, Mismatch, Target, match_call};
pub use warnings::rule_warnings;

use super::{Optimiser, prepare::prepare, session::Job, simplify::normalise, usage::Analysed};
use crate::{Argument, Binder, Equation, Expr, ExprKind, GlobalId, Program, TyVar, Type, VarId};
use std::rc::Rc;

/// A rule, ready to match and to fire.
pub(super) struct Pattern {
    pub types: Vec<TyVar>,
    pub variables: Vec<Binder>,
    /// The left side, and its arguments.
    pub call: Expr,
    pub arguments: Vec<Argument>,
    /// Every binder of the left side, quantified or not.
    pub binders: Vec<Binder>,
    /// The right side, as a function of the quantified types and values.
    pub right: Rc<Analysed>,
}

/// One side of a rule as a function of what is quantified.
fn closed(program: &Program, equation: &Equation, side: &Expr) -> Expr {
    let function = Expr::lambda(equation.variables.iter().cloned(), side.clone());
    prepare(program, &Expr::type_lambda(equation.types.iter().copied(), function), 0).0
}

impl Pattern {
    /// `left` is the [closed] left side.
    fn new(program: &Program, equation: &Equation, left: &Expr) -> Pattern {
        let (mut types, mut variables, mut call) = (Vec::new(), Vec::new(), left);
        for _ in 0..equation.types.len() + equation.variables.len() {
            match &*call.kind {
                ExprKind::TyLam(variable, _) => types.push(*variable),
                ExprKind::Lam(binder, _) => variables.push(binder.clone()),
                _ => unreachable!("the simplifier keeps a function's parameters"),
            }
            call.for_each_child(|body| call = body);
        }
        let mut binders = Vec::new();
        left.walk(&mut |expr| expr.for_each_binder(|binder| binders.push(binder.clone())));
        let right = Rc::new(Analysed::new(program, closed(program, equation, &equation.right), 0));
        Pattern { types, variables, call: call.clone(), arguments: call.spine().1, binders, right }
    }

    /// Whether this matches every call that `other` matches.
    fn covers(&self, other: &Pattern, program: &Program) -> bool {
        match_call(self, &other.arguments, &mut LeftSide { program, pattern: other }).is_ok()
    }
}

/// A left side as the code to match.
struct LeftSide<'a> {
    program: &'a Program,
    pattern: &'a Pattern,
}

impl Target for LeftSide<'_> {
    fn program(&self) -> &Program {
        self.program
    }

    fn unfold(&mut self, _: &Expr) -> Option<Expr> {
        None
    }

    fn type_of_local(&self, id: VarId) -> Option<Type> {
        self.pattern.binders.iter().find(|binder| binder.id == id).map(|binder| binder.ty.clone())
    }
}

impl Optimiser<'_> {
    pub(super) fn rules_for(&mut self, head: GlobalId) -> Option<Rc<Head>> {
        self.rules.head(self.program, head)
    }

    /// A rule, with its left side in the form that the simplifier gives to the code it will meet.
    pub(super) fn pattern(&mut self, rule: usize, job: &mut Job) -> Rc<Pattern> {
        if let Some(pattern) = self.patterns.get(&rule) {
            return pattern.clone();
        }
        let equation = (*self.program.rules[rule].equation).clone();
        let written = closed(self.program, &equation, &equation.left);
        let normal = normalise(self, job, written.clone());
        let mut pattern = Pattern::new(self.program, &equation, &normal);
        if !matches!(*pattern.call.head().kind, ExprKind::Global(_)) {
            pattern = Pattern::new(self.program, &equation, &written);
        }
        self.patterns.entry(rule).or_insert(Rc::new(pattern)).clone()
    }

    /// Of rules that match one call, the first than which no other is more specific. The user's
    /// come before the library's.
    pub(super) fn most_specific(
        &mut self,
        mut matches: Vec<(usize, Match)>,
        job: &mut Job,
    ) -> Option<(usize, Match)> {
        matches.sort_by_key(|&(rule, _)| self.program.rules[rule].span.is_none());
        let patterns: Vec<_> = matches.iter().map(|&(rule, _)| self.pattern(rule, job)).collect();
        let beats =
            |a: &Pattern, b: &Pattern| b.covers(a, self.program) && !a.covers(b, self.program);
        let is_unbeaten = |ours: &Rc<Pattern>| {
            !patterns.iter().any(|it| !Rc::ptr_eq(it, ours) && beats(it, ours))
        };
        let winner = patterns.iter().position(is_unbeaten)?;
        Some(matches.swap_remove(winner))
    }
}
