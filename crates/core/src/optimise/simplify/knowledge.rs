//! What is known of the output: its types, and which parts are values.

use super::{Analysed, Simplifier};
use crate::{
    Binder, Expr, ExprKind, Literal, Role, Type, VarId,
    optimise::summary::{Form, Summary},
};
use std::{cell::OnceCell, rc::Rc};

/// A variable of the output.
pub(super) struct Local {
    pub binder: Binder,
    pub known: Known,
    /// With fewer arguments it does no work.
    pub arity: u32,
    pub evaluated: bool,
}

impl Local {
    pub fn new(binder: Binder) -> Local {
        Local { binder, known: Known::Nothing, arity: 0, evaluated: false }
    }
}

/// What a variable is bound to.
#[derive(Clone)]
pub(super) enum Known {
    Nothing,
    /// An atom, in the alternative being simplified.
    Alias(Expr),
    /// A constructor, an instance, a `CONLIKE` function or too few for some other function, applied
    /// to atoms; or a string.
    Copyable(Expr),
    Function(Rc<Function>),
    /// Work that is shared, and so is only for telling the user why a rule did not fire.
    Thunk(Expr),
}

/// A local function that is not recursive.
pub(super) struct Function {
    pub lambda: Expr,
    /// None if it is too large to inline anywhere.
    pub size: Option<u32>,
    pub input: OnceCell<Rc<Analysed>>,
}

impl Simplifier<'_, '_> {
    pub(super) fn about(&self, id: VarId) -> &Local {
        &self.locals[id.0 as usize]
    }

    pub(super) fn about_mut(&mut self, id: VarId) -> &mut Local {
        &mut self.locals[id.0 as usize]
    }

    pub(super) fn type_of(&self, output: &Expr) -> Type {
        let local = |id: VarId| self.locals.get(id.0 as usize).map(|local| local.binder.ty.clone());
        self.program().type_of(output, &local).expect("Core is well typed")
    }

    /// The summary of a global that has been seen; nothing is claimed of anything else.
    pub(super) fn summary_of(&self, head: &Expr) -> Summary {
        match *head.kind {
            ExprKind::Global(id) => self.program().notes.summary(id),
            _ => Summary::default(),
        }
    }

    pub(super) fn arity_of(&self, head: &Expr) -> u32 {
        match *head.kind {
            ExprKind::Local(id) => self.about(id).arity,
            ExprKind::Con(id) => self.program()[id].fields.len() as u32,
            _ => self.summary_of(head).arity,
        }
    }

    fn is_instance(&self, head: &Expr) -> bool {
        matches!(*head.kind, ExprKind::Global(id) if self.program()[id].role == Role::Instance)
    }

    /// Whether it is in weak head normal form.
    pub(super) fn is_value(&self, output: &Expr) -> bool {
        let (head, given) = output.callee();
        match &*head.kind {
            ExprKind::Con(_) => true,
            ExprKind::Literal(literal) => !matches!(literal, Literal::String(_)),
            ExprKind::Lam(..) => given == 0,
            ExprKind::Local(id) if given == 0 && self.about(*id).evaluated => true,
            _ => given < self.arity_of(head) || self.is_instance(head),
        }
    }

    /// Whether it would be [`Known::Copyable`] if its arguments were atoms.
    pub(super) fn is_copyable(&self, output: &Expr) -> bool {
        let (head, given) = output.callee();
        let is_conlike = matches!(*head.kind, ExprKind::Global(id)
            if self.program()[id].inlining.conlike && given <= self.arity_of(head));
        let is_polymorphic = matches!(*output.kind, ExprKind::TyLam(..));
        given > 0 && !is_polymorphic && (is_conlike || self.is_value(output))
    }

    /// Whether it is a dictionary made of instances alone.
    pub(super) fn is_constant_dictionary(&self, output: &Expr) -> bool {
        self.is_instance(output.head()) && output.operands().all(|d| self.is_constant_dictionary(d))
    }

    /// Whether evaluating some input or output is certain to fail.
    pub(super) fn diverges(&self, expr: &Expr) -> bool {
        let (head, given) = expr.callee();
        let summary = self.summary_of(head);
        (summary.diverges && given >= summary.arity)
            || matches!(&*head.kind, ExprKind::Case(case) if case.alternatives.is_empty())
    }

    /// What a variable is bound to, if a copy of that repeats no work.
    pub(super) fn look_through(&mut self, variable: &Expr) -> Option<Expr> {
        match *variable.kind {
            ExprKind::Local(id) => match &self.about(id).known {
                Known::Alias(value) | Known::Copyable(value) => Some(value.clone()),
                Known::Function(function) => Some(function.lambda.clone()),
                Known::Nothing | Known::Thunk(_) => None,
            },
            ExprKind::Global(id) if self.summary_of(variable).form != Form::Thunk => {
                self.global_value(id, variable.span)
            }
            _ => None,
        }
    }
}
