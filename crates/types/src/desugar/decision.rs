//! Choices: guards, conditionals and matches, which may fall through to what comes next.
//!
//! A choice first becomes a [`Decision`], in which a fall-through is a label. Once it is known how
//! often each label is used, the code that it stands for is put in its place or shared by a `let`.

use super::{Bindings, Desugarer, is_atom};
use crate::{
    environment::Entity,
    error::Result,
    resolved::Variable,
    ty::Ty,
    typed::{Choice, Term, TermKind},
};
use kikori_core::{Alternative, Binder, Case, Expr, ExprKind, Pattern, Type, VarId, builtin};
use kikori_diagnostic::{Span, deeper};
use kikori_syntax::Node;

pub(super) type Decision = Node<DecisionKind>;

pub(super) enum DecisionKind {
    Done(Expr),
    Jump(VarId),
    /// Each but the last may jump to its label, to go on with the next.
    Chain(Vec<(Decision, VarId)>, Decision),
    Let(Vec<Bindings>, Decision),
    /// A lazy binding, which a `case` takes over if it is evaluated at once.
    Bind(Binder, Expr, Decision),
    Switch(Expr, Binder, Vec<(Pattern, Decision)>),
}

impl Desugarer<'_> {
    pub(super) fn choose(&mut self, term: &Term, ty: Ty) -> Result<Expr> {
        // A choice that is an expression covers every case, so nothing jumps here.
        let nowhere = self.supply.fresh();
        let (result, decision) = (self.ty(ty, term.span)?, self.decide(term, nowhere)?);
        Ok(self.emit(&decision, &result))
    }

    /// The decision for a term that falls through to `next`.
    pub(super) fn decide(&mut self, term: &Term, next: VarId) -> Result<Decision> {
        let span = term.span;
        deeper(|| match &**term {
            TermKind::Let(groups, inner) => Ok(Decision::new(
                DecisionKind::Let(self.groups(groups)?, self.decide(inner, next)?),
                span,
            )),
            TermKind::Choose(_, Choice::FallThrough) => Ok(self.jump(next, span)),
            TermKind::Choose(_, Choice::FirstOf(choices)) => {
                self.first_of(choices, next, |this, choice, next| this.decide(choice, next))
            }
            TermKind::Choose(_, Choice::If(test, yes, _)) if self.is_true(test) => {
                self.decide(yes, next)
            }
            TermKind::Choose(_, Choice::If(test, yes, no)) => {
                let (test, yes, no) =
                    (self.expr(test)?, self.decide(yes, next)?, self.decide(no, next)?);
                Ok(self.branch(test, yes, no, span))
            }
            TermKind::Choose(_, Choice::Bind(binder, value, inner)) => {
                let (binder, value) = (self.binder(binder, span)?, self.expr(value)?);
                self.bind(binder, value, |this| this.decide(inner, next))
            }
            TermKind::Choose(_, Choice::Match(subjects, clauses, otherwise)) => {
                if let TermKind::Choose(_, Choice::FallThrough) = **otherwise {
                    return self.clauses(subjects, clauses, next, span);
                }
                self.first_of([None, Some(otherwise)], next, |this, part, next| match part {
                    None => this.clauses(subjects, clauses, next, span),
                    Some(otherwise) => this.decide(otherwise, next),
                })
            }
            _ => Ok(Decision::new(DecisionKind::Done(self.expr(term)?), span)),
        })
    }

    fn is_true(&self, test: &Term) -> bool {
        match **test {
            TermKind::Constructor(id) => id == builtin::TRUE,
            TermKind::Variable(Variable::Global(id)) => {
                self.frontend.standard_name(Entity::Value(id)) == "otherwise"
            }
            _ => false,
        }
    }

    pub(super) fn jump(&mut self, label: VarId, span: Span) -> Decision {
        *self.uses.entry(label).or_default() += 1;
        Decision::new(DecisionKind::Jump(label), span)
    }

    fn uses(&self, id: VarId) -> u32 {
        self.uses.get(&id).copied().unwrap_or_default()
    }

    /// Tries one item or more in turn, leaving out those that cannot be reached.
    pub(super) fn first_of<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        next: VarId,
        mut decide: impl FnMut(&mut Self, T, VarId) -> Result<Decision>,
    ) -> Result<Decision> {
        let (mut items, mut earlier) = (items.into_iter().peekable(), Vec::new());
        loop {
            let item = items.next().expect("there is an item, and the last one ends the loop");
            let label = if items.peek().is_some() { self.supply.fresh() } else { next };
            let decision = decide(self, item, label)?;
            if label != next && self.uses(label) > 0 {
                earlier.push((decision, label));
            } else if earlier.is_empty() {
                return Ok(decision);
            } else {
                let span = decision.span;
                return Ok(Decision::new(DecisionKind::Chain(earlier, decision), span));
            }
        }
    }

    pub(super) fn branch(
        &mut self,
        test: Expr,
        yes: Decision,
        no: Decision,
        span: Span,
    ) -> Decision {
        let binder = self.fresh("test", Type::Con(builtin::BOOL));
        let alternatives = [(builtin::FALSE, no), (builtin::TRUE, yes)];
        let alternatives =
            alternatives.map(|(truth, then)| (Pattern::Con(truth, vec![], vec![]), then));
        Decision::new(DecisionKind::Switch(test, binder, alternatives.into()), span)
    }

    /// Names a value for the decision that `inner` makes.
    pub(super) fn bind(
        &mut self,
        binder: Binder,
        value: Expr,
        inner: impl FnOnce(&mut Self) -> Result<Decision>,
    ) -> Result<Decision> {
        if is_atom(&value) {
            self.aliases.insert(binder.id, value);
            return inner(self);
        }
        let inner = inner(self)?;
        let span = inner.span;
        Ok(Decision::new(DecisionKind::Bind(binder, value, inner), span))
    }

    fn emit(&mut self, decision: &Decision, result: &Type) -> Expr {
        let span = decision.span;
        deeper(|| match &**decision {
            DecisionKind::Done(expr) => expr.clone(),
            DecisionKind::Jump(label) => match self.aliases.get(label) {
                Some(code) => code.clone(),
                None => self.make(ExprKind::Local(*label), span),
            },
            DecisionKind::Chain(earlier, last) => {
                let (mut code, mut shared) = (self.emit(last, result), Vec::new());
                for &(ref decision, id) in earlier.iter().rev() {
                    if self.uses(id) == 1 || is_atom(&code) || self.frontend.is_failure(&code) {
                        self.aliases.insert(id, code);
                    } else {
                        shared.push((Binder { id, name: "next".into(), ty: result.clone() }, code));
                    }
                    code = self.emit(decision, result);
                }
                shared.into_iter().rfold(code, |inner, (label, code)| {
                    self.make(ExprKind::Let(label, code, inner), span)
                })
            }
            DecisionKind::Let(groups, inner) => {
                let inner = self.emit(inner, result);
                self.within(groups, inner, span)
            }
            DecisionKind::Bind(binder, value, inner) => {
                self.emit_bind(binder, value, inner, result)
            }
            DecisionKind::Switch(subject, binder, alternatives) => {
                let scrutinee = match *subject.kind {
                    ExprKind::Local(id) => self.aliases.get(&id).unwrap_or(subject).clone(),
                    _ => subject.clone(),
                };
                self.emit_switch(scrutinee, binder, alternatives, result, span)
            }
        })
    }

    fn emit_switch(
        &mut self,
        scrutinee: Expr,
        binder: &Binder,
        alternatives: &[(Pattern, Decision)],
        result: &Type,
        span: Span,
    ) -> Expr {
        let alternative = |(pattern, then): &(Pattern, Decision)| Alternative {
            pattern: pattern.clone(),
            body: self.emit(then, result),
        };
        let alternatives = alternatives.iter().map(alternative).collect();
        self.make(
            ExprKind::Case(Case {
                scrutinee,
                binder: binder.clone(),
                result: result.clone(),
                alternatives,
            }),
            span,
        )
    }

    fn emit_bind(
        &mut self,
        binder: &Binder,
        value: &Expr,
        inner: &Decision,
        result: &Type,
    ) -> Expr {
        let mut first = inner;
        while let DecisionKind::Chain(earlier, _) = &**first {
            first = &earlier[0].0;
        }
        let evaluated = match &**first {
            DecisionKind::Switch(subject, ..) => {
                matches!(*subject.kind, ExprKind::Local(id) if id == binder.id)
            }
            _ => false,
        };
        if evaluated && self.uses(binder.id) == 1 {
            self.aliases.insert(binder.id, value.clone());
            return self.emit(inner, result);
        }
        let body = self.emit(inner, result);
        match evaluated {
            true => self.force(value.clone(), binder.clone(), body, result, inner.span),
            false => self.make(ExprKind::Let(binder.clone(), value.clone(), body), inner.span),
        }
    }
}
