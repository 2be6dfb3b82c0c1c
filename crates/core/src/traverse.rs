//! Building expressions, and walking them without regard to their form.

use crate::{
    Alternative, Argument, Binder, Case, Expr, ExprKind, GlobalId, Pattern, TyVar, VarId, builtin,
};
use kikori_diagnostic::{Span, deeper};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::Arc;

impl Argument {
    /// The expression, unless it is a type.
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Argument::Value(value) => Some(value),
            Argument::Type(_) => None,
        }
    }
}

impl Pattern {
    /// The fields that it binds.
    pub fn binders(&self) -> &[Binder] {
        match self {
            Pattern::Con(_, _, fields) => fields,
            _ => &[],
        }
    }
}

impl Expr {
    /// `\binders -> body`, at the body's span.
    pub fn lambda(binders: impl IntoIterator<Item = Binder>, body: Expr) -> Expr {
        let (binders, span): (Vec<_>, _) = (binders.into_iter().collect(), body.span);
        binders.into_iter().rfold(body, |body, binder| Expr::new(ExprKind::Lam(binder, body), span))
    }

    /// `body` made polymorphic in `variables`, at its span.
    pub fn type_lambda(variables: impl IntoIterator<Item = TyVar>, body: Expr) -> Expr {
        let (variables, span): (Vec<_>, _) = (variables.into_iter().collect(), body.span);
        variables.into_iter().rfold(body, |body, ty| Expr::new(ExprKind::TyLam(ty, body), span))
    }

    /// The head of an application, without building its [`spine`](Expr::spine).
    pub fn head(&self) -> &Expr {
        let mut head = self;
        while let ExprKind::App(function, _) | ExprKind::TyApp(function, _) = &*head.kind {
            head = function;
        }
        head
    }

    /// Visits the expressions directly inside this one, from left to right.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match &*self.kind {
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_) => {}
            ExprKind::App(first, second) | ExprKind::Let(_, first, second) => {
                visit(first);
                visit(second);
            }
            ExprKind::TyApp(inner, _)
            | ExprKind::Lam(_, inner)
            | ExprKind::TyLam(_, inner)
            | ExprKind::Cast(inner, ..) => visit(inner),
            ExprKind::LetRec(bindings, body) => {
                bindings.iter().for_each(|(_, value)| visit(value));
                visit(body);
            }
            ExprKind::Case(case) => {
                visit(&case.scrutinee);
                case.alternatives.iter().for_each(|alternative| visit(&alternative.body));
            }
        }
    }

    /// Visits the variables that this expression itself binds.
    pub fn for_each_binder<'a>(&'a self, mut visit: impl FnMut(&'a Binder)) {
        match &*self.kind {
            ExprKind::Lam(binder, _) | ExprKind::Let(binder, ..) => visit(binder),
            ExprKind::LetRec(bindings, _) => bindings.iter().for_each(|(binder, _)| visit(binder)),
            ExprKind::Case(case) => {
                visit(&case.binder);
                case.alternatives.iter().flat_map(|it| it.pattern.binders()).for_each(visit);
            }
            _ => {}
        }
    }

    /// The same form around changed children, which are taken from left to right.
    pub fn map_children(&self, mut change: impl FnMut(&Expr) -> Expr) -> Expr {
        let kind = match &*self.kind {
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_) => {
                return self.clone();
            }
            ExprKind::App(function, value) => ExprKind::App(change(function), change(value)),
            ExprKind::TyApp(function, ty) => ExprKind::TyApp(change(function), ty.clone()),
            ExprKind::Lam(binder, body) => ExprKind::Lam(binder.clone(), change(body)),
            ExprKind::TyLam(variable, body) => ExprKind::TyLam(*variable, change(body)),
            ExprKind::Let(binder, value, body) => {
                ExprKind::Let(binder.clone(), change(value), change(body))
            }
            ExprKind::LetRec(bindings, body) => ExprKind::LetRec(
                bindings.iter().map(|(binder, value)| (binder.clone(), change(value))).collect(),
                change(body),
            ),
            ExprKind::Case(case) => ExprKind::Case(Case {
                scrutinee: change(&case.scrutinee),
                binder: case.binder.clone(),
                result: case.result.clone(),
                alternatives: (case.alternatives.iter())
                    .map(|old| Alternative {
                        pattern: old.pattern.clone(),
                        body: change(&old.body),
                    })
                    .collect(),
            }),
            ExprKind::Cast(inner, from, to) => {
                ExprKind::Cast(change(inner), from.clone(), to.clone())
            }
        };
        Expr::new(kind, self.span)
    }

    /// Visits this expression and all inside it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        deeper(|| self.for_each_child(|child| child.walk(visit)));
    }

    /// The globals that it mentions, each once, from left to right.
    pub fn globals(&self) -> Vec<GlobalId> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        self.walk(&mut |expr| match *expr.kind {
            ExprKind::Global(global) if seen.insert(global) => found.push(global),
            _ => {}
        });
        found
    }

    /// Its free local variables, each once, from left to right.
    pub fn free_variables(&self) -> Vec<VarId> {
        let mut search = FreeVariables::default();
        search.expr(self);
        search.found
    }
}

#[derive(Default)]
struct FreeVariables {
    /// How many binders hide each variable. One that was found counts as hidden from then on.
    hidden: FxHashMap<VarId, u32>,
    found: Vec<VarId>,
}

impl FreeVariables {
    fn expr(&mut self, expr: &Expr) {
        deeper(|| match &*expr.kind {
            ExprKind::Local(variable) => {
                let hidden = self.hidden.entry(*variable).or_default();
                if *hidden == 0 {
                    *hidden = 1;
                    self.found.push(*variable);
                }
            }
            ExprKind::Lam(binder, body) => self.under([binder], |this| this.expr(body)),
            ExprKind::Let(binder, value, body) => {
                self.expr(value);
                self.under([binder], |this| this.expr(body));
            }
            ExprKind::LetRec(bindings, _) => {
                let binders = bindings.iter().map(|(binder, _)| binder);
                self.under(binders, |this| expr.for_each_child(|child| this.expr(child)));
            }
            ExprKind::Case(case) => {
                self.expr(&case.scrutinee);
                for Alternative { pattern, body } in &case.alternatives {
                    let binders = pattern.binders().iter().chain([&case.binder]);
                    self.under(binders, |this| this.expr(body));
                }
            }
            _ => expr.for_each_child(|child| self.expr(child)),
        })
    }

    fn under<'a>(
        &mut self,
        binders: impl IntoIterator<Item = &'a Binder> + Clone,
        search: impl FnOnce(&mut Self),
    ) {
        binders.clone().into_iter().for_each(|b| *self.hidden.entry(b.id).or_default() += 1);
        search(self);
        binders.into_iter().for_each(|b| *self.hidden.entry(b.id).or_default() -= 1);
    }
}

// A long list or `do` block is as deep as it is long, so these three must grow the stack too.

impl Drop for Expr {
    fn drop(&mut self) {
        let is_leaf = matches!(
            *self.kind,
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_)
        );
        if !is_leaf
            && Arc::strong_count(&self.kind) == 1
            && let Some(kind) = Arc::get_mut(&mut self.kind)
        {
            deeper(|| *kind = ExprKind::Con(builtin::NIL));
        }
    }
}

impl Serialize for Expr {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let span = (!self.span.is_none()).then_some(self.span);
        deeper(|| (&*self.kind, span).serialize(serializer))
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (kind, span) = deeper(|| <(ExprKind, Option<Span>)>::deserialize(deserializer))?;
        Ok(Expr::new(kind, span.unwrap_or(Span::NONE)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;

    fn local(id: u32) -> Expr {
        Expr::new(ExprKind::Local(VarId(id)), Span::NONE)
    }

    #[test]
    fn a_shadowed_variable_is_still_free_outside() {
        let binder = Binder { id: VarId(0), name: "x".into(), ty: Type::Con(builtin::INT) };
        let function = Expr::lambda([binder], local(0).apply([Argument::Value(local(1))]));
        assert_eq!(function.free_variables(), [VarId(1)]);
        let call = function.apply([Argument::Value(local(0))]);
        assert_eq!(call.free_variables(), [VarId(1), VarId(0)]);
    }

    #[test]
    fn a_very_deep_expression_is_encoded_decoded_and_dropped() {
        let deep = (0..100_000).fold(local(1), |rest, _| local(0).apply([Argument::Value(rest)]));
        let decoded: Expr = postcard::from_bytes(&postcard::to_stdvec(&deep).unwrap()).unwrap();
        assert_eq!(decoded.free_variables(), [VarId(0), VarId(1)]);
    }
}
