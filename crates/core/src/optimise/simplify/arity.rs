//! Finds how many more parameters a function can be given without repeating work.

use super::{Simplifier, Usage};
use crate::{
    Binder, Body, Expr, ExprKind, Role, Type, VarId,
    optimise::{
        Phase,
        eta::{expand, is_action, parameter_types},
    },
};
use kikori_diagnostic::deeper;

/// How many expressions are looked at to tell that one is cheap.
const CHEAPNESS_EFFORT: u32 = 40;

impl Simplifier<'_, '_> {
    /// Expands the value of a local variable.
    pub(super) fn expand_binding(&mut self, binder: &Binder, value: Expr, usage: Usage) -> Expr {
        let is_function = value.is_lambda();
        if self.phase.is_none()
            || !(is_function || (usage.is_at_most_once() && usage.arguments > 0))
        {
            return value;
        }
        let parameters = parameter_types(self.program(), &binder.ty);
        let mut arity = usage.arguments;
        if is_function {
            arity = arity.max(self.cheap_arity(&value, &parameters, |this, assumed| {
                this.about_mut(binder.id).arity = assumed;
            }));
        }
        self.expand(value, &binder.ty, &parameters, arity)
    }

    /// Expands the definition being simplified.
    pub(super) fn expand_definition(&mut self, value: Expr) -> Expr {
        if value.is_atom() {
            return value;
        }
        let id = self.job.global;
        let ty = (*self.program()[id].ty).clone();
        let parameters = parameter_types(self.program(), &ty);
        let assume =
            |this: &mut Self, arity| this.optimiser.program.notes.summary_mut(id).arity = arity;
        let arity = self.cheap_arity(&value, &parameters, assume);
        let value = self.expand(value, &ty, &parameters, arity);
        assume(self, value.arity());
        value
    }

    fn expand(&mut self, value: Expr, ty: &Type, parameters: &[Type], mut arity: u32) -> Expr {
        let manifest = value.arity();
        arity = arity.max(manifest).min(parameters.len() as u32);
        arity += u32::from(arity > 0 && is_action(parameters, arity));
        // An expansion leaves work for another pass, and the last phase may have none.
        if arity <= manifest || self.phase == Some(Phase::Final) {
            return value;
        }
        let mut next = self.locals.len() as u32;
        let expanded = expand(self.program(), &value, ty, arity, &mut || {
            next += 1;
            VarId(next - 1)
        });
        for added in expanded.parameters().0.into_iter().skip(manifest as usize) {
            self.fresh(added.name.clone(), added.ty.clone());
        }
        self.progressed |= expanded.arity() > manifest;
        expanded
    }

    /// The greatest arity that holds if recursive calls are assumed to have it.
    fn cheap_arity(
        &mut self,
        value: &Expr,
        parameters: &[Type],
        assume: impl Fn(&mut Self, u32),
    ) -> u32 {
        let (manifest, mut arity) = (value.arity(), parameters.len() as u32);
        while arity > manifest {
            assume(self, arity);
            match self.awaited_arguments(value, &mut Vec::new()) {
                found if found >= arity => break,
                found => arity = found,
            }
        }
        arity
    }

    /// How many arguments an expression takes before it does real work. `functions` holds that
    /// number for the local functions passed on the way.
    fn awaited_arguments(&self, expr: &Expr, functions: &mut Vec<(VarId, u32)>) -> u32 {
        let is_cheap = |expr| self.is_cheap(expr, &mut { CHEAPNESS_EFFORT });
        deeper(|| match &*expr.erased().kind {
            _ if self.diverges(expr) => u32::MAX,
            ExprKind::Lam(_, body) => self.awaited_arguments(body, functions).saturating_add(1),
            ExprKind::Let(binder, value, body) if is_cheap(value) => {
                let awaited = self.awaited_arguments(value, functions);
                functions.push((binder.id, awaited));
                self.awaited_arguments(body, functions)
            }
            ExprKind::LetRec(bindings, body) if bindings.iter().all(|it| it.1.is_lambda()) => {
                functions.extend(bindings.iter().map(|(binder, value)| (binder.id, value.arity())));
                self.awaited_arguments(body, functions)
            }
            ExprKind::Case(case) if is_cheap(&case.scrutinee) => {
                let mut fewest = u32::MAX;
                for alternative in &case.alternatives {
                    if fewest > 0 {
                        fewest = fewest.min(self.awaited_arguments(&alternative.body, functions));
                    }
                }
                fewest
            }
            ExprKind::Let(..) | ExprKind::LetRec(..) | ExprKind::Case(_) => 0,
            _ if !expr.operands().all(is_cheap) => 0,
            _ => {
                let (head, given) = expr.callee();
                let local = functions
                    .iter()
                    .rfind(|it| matches!(*head.kind, ExprKind::Local(id) if id == it.0));
                local.map_or_else(|| self.arity_of(head), |it| it.1).saturating_sub(given)
            }
        })
    }

    /// Whether evaluating it again takes only a few steps.
    fn is_cheap(&self, expr: &Expr, effort: &mut u32) -> bool {
        let Some(left) = effort.checked_sub(1) else { return false };
        *effort = left;
        let (head, given) = expr.callee();
        let is_cheap_head = match &*head.kind {
            ExprKind::Lam(..) => given == 0,
            ExprKind::Let(_, value, body) => {
                given == 0 && self.is_cheap(value, effort) && self.is_cheap(body, effort)
            }
            ExprKind::LetRec(..) => false,
            ExprKind::Case(case) => {
                given == 0
                    && self.is_cheap(&case.scrutinee, effort)
                    && case.alternatives.iter().all(|it| self.is_cheap(&it.body, effort))
            }
            _ if given == 0 || self.is_value(expr) => true,
            _ if self.diverges(expr) => return true,
            ExprKind::Global(id) => match (&self.program()[*id].body, self.program()[*id].role) {
                (Body::Primitive(primitive), _) => primitive.is_cheap(),
                (_, role) => matches!(role, Role::Selector(_)) && given == 1,
            },
            _ => false,
        };
        is_cheap_head && expr.operands().all(|operand| self.is_cheap(operand, effort))
    }
}
