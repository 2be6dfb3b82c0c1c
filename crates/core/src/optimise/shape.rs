//! What can be told of an expression at a glance.

use crate::{Binder, Expr, ExprKind, Literal, Pattern, TyVar, Type, VarId};
use kikori_diagnostic::{Span, deeper};

impl Expr {
    pub(super) fn local(id: VarId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(id), span)
    }

    /// This expression seen at another type, with no cast directly inside a cast.
    pub(super) fn cast(self, from: Type, to: Type) -> Expr {
        match &*self.kind {
            ExprKind::Cast(inner, original, _) if original.equivalent(&to) => inner.clone(),
            ExprKind::Cast(inner, original, _) => {
                Expr::new(ExprKind::Cast(inner.clone(), original.clone(), to), self.span)
            }
            _ => Expr::new(ExprKind::Cast(self.clone(), from, to), self.span),
        }
    }

    /// The expression inside all that exists only for the sake of types.
    pub(super) fn erased(&self) -> &Expr {
        let mut expr = self;
        while let ExprKind::Cast(inner, ..)
        | ExprKind::TyApp(inner, _)
        | ExprKind::TyLam(_, inner) = &*expr.kind
        {
            expr = inner;
        }
        expr
    }

    /// The head of a call and the number of its value arguments, ignoring types and casts.
    pub(super) fn callee(&self) -> (&Expr, u32) {
        let (mut head, mut arguments) = (self.erased(), 0);
        while let ExprKind::App(function, _) = &*head.kind {
            (head, arguments) = (function.erased(), arguments + 1);
        }
        (head, arguments)
    }

    /// The value arguments that [`Expr::callee`] counts, from right to left.
    pub(super) fn operands(&self) -> impl Iterator<Item = &Expr> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let ExprKind::App(function, argument) = &*rest.erased().kind else { return None };
            rest = function;
            Some(argument)
        })
    }

    /// The parameters of a function, and its body, ignoring types and casts.
    pub(super) fn parameters(&self) -> (Vec<&Binder>, &Expr) {
        let (mut parameters, mut body) = (Vec::new(), self);
        while let ExprKind::Lam(binder, inner) = &*body.erased().kind {
            parameters.push(binder);
            body = inner;
        }
        (parameters, body)
    }

    /// The number of [`Expr::parameters`].
    pub(super) fn arity(&self) -> u32 {
        let (mut count, mut body) = (0, self);
        while let ExprKind::Lam(_, inner) = &*body.erased().kind {
            (count, body) = (count + 1, inner);
        }
        count
    }

    /// The number of parameters before the first cast: those that a call in Haskell can give.
    pub(super) fn written_arity(&self) -> u32 {
        let (mut count, mut body) = (0, self);
        loop {
            (count, body) = match &*body.kind {
                ExprKind::Lam(_, inner) => (count + 1, inner),
                ExprKind::TyLam(_, inner) => (count, inner),
                _ => return count,
            }
        }
    }

    pub(super) fn is_lambda(&self) -> bool {
        matches!(*self.erased().kind, ExprKind::Lam(..))
    }

    /// `p` for `case p of (_, field) -> field`. While that is a thunk of its own, the collector
    /// frees the other fields as soon as `p` is evaluated; inside a larger thunk it would hold them.
    pub(super) fn selects_from(&self) -> Option<VarId> {
        let ExprKind::Case(case) = &*self.kind else { return None };
        let [only] = &case.alternatives[..] else { return None };
        match (&*case.scrutinee.kind, &*only.body.kind) {
            (ExprKind::Local(whole), ExprKind::Local(field)) => {
                only.pattern.binders().iter().any(|binder| binder.id == *field).then_some(*whole)
            }
            _ => None,
        }
    }

    /// Whether a copy costs neither work nor code.
    pub(super) fn is_atom(&self) -> bool {
        match &*self.erased().kind {
            ExprKind::Literal(Literal::String(text)) => text.is_empty(),
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_) => {
                true
            }
            _ => false,
        }
    }

    /// The number of arguments, bindings and alternatives, if it is at most `limit`.
    pub(super) fn size_within(&self, limit: u32) -> Option<u32> {
        fn spend(expr: &Expr, left: &mut i64) {
            *left -= match &*expr.kind {
                ExprKind::App(..) | ExprKind::Lam(..) | ExprKind::Let(..) => 1,
                ExprKind::LetRec(bindings, _) => 4 * bindings.len() as i64,
                ExprKind::Case(case) => case.alternatives.len() as i64,
                ExprKind::Literal(Literal::String(text)) => 1 + text.len() as i64 / 32,
                ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Con(_) => return,
                _ => 0,
            };
            if *left >= 0 {
                deeper(|| expr.for_each_child(|child| spend(child, left)));
            }
        }
        let mut left = i64::from(limit);
        spend(self, &mut left);
        (left >= 0).then(|| limit - left as u32)
    }

    pub(super) fn size(&self) -> u32 {
        self.size_within(u32::MAX).unwrap_or(u32::MAX)
    }

    /// Whether a type inside mentions a type variable that nothing inside binds again.
    pub(super) fn mentions_type(&self, variable: TyVar) -> bool {
        let mut found = false;
        self.walk(&mut |expr| {
            let mut note = |ty: &Type| found |= ty.mentions(variable);
            match &*expr.kind {
                ExprKind::TyApp(_, ty) => note(ty),
                ExprKind::Lam(binder, _) | ExprKind::Let(binder, ..) => note(&binder.ty),
                ExprKind::LetRec(all, _) => all.iter().for_each(|(binder, _)| note(&binder.ty)),
                ExprKind::Case(case) => [&case.binder.ty, &case.result].into_iter().for_each(note),
                ExprKind::Cast(_, from, to) => [from, to].into_iter().for_each(note),
                _ => {}
            }
        });
        found
    }
}

impl Pattern {
    /// Whether two patterns choose the same values.
    pub(super) fn coincides(&self, other: &Pattern) -> bool {
        match (self, other) {
            (Pattern::Con(a, ..), Pattern::Con(b, ..)) => a == b,
            (Pattern::Scalar(a), Pattern::Scalar(b)) => a == b,
            (Pattern::Default, Pattern::Default) => true,
            _ => false,
        }
    }
}

/// A `let` without its body.
#[derive(Clone)]
pub(super) enum Binding {
    Plain(Binder, Expr),
    Recursive(Vec<(Binder, Expr)>),
}

impl Binding {
    /// The binding at the top of an expression, and its body.
    pub fn of(expr: &Expr) -> Option<(Binding, &Expr)> {
        match &*expr.kind {
            ExprKind::Let(binder, value, body) => {
                Some((Binding::Plain(binder.clone(), value.clone()), body))
            }
            ExprKind::LetRec(bindings, body) => Some((Binding::Recursive(bindings.clone()), body)),
            _ => None,
        }
    }

    pub fn around(self, body: Expr) -> Expr {
        let span = body.span;
        let kind = match self {
            Binding::Plain(binder, value) => ExprKind::Let(binder, value, body),
            Binding::Recursive(bindings) => ExprKind::LetRec(bindings, body),
        };
        Expr::new(kind, span)
    }
}

/// The expression inside a run of `let`s.
pub(super) fn under_lets(mut expr: &Expr) -> &Expr {
    while let ExprKind::Let(_, _, body) | ExprKind::LetRec(_, body) = &*expr.kind {
        expr = body;
    }
    expr
}
