//! Brings an expression into the form that the other passes expect: no two binders share an id,
//! and each recursive group is a true cycle.

use super::shape::Binding;
use crate::{
    Alternative, Argument, Binder, Case, Expr, ExprKind, Pattern, Program, TyVar, Type, VarId,
    components,
};
use kikori_diagnostic::deeper;
use rustc_hash::FxHashMap;

/// Numbers the binders from `first`, which is above every free variable, and gives the next number.
pub(super) fn prepare(program: &Program, expr: &Expr, first: u32) -> (Expr, u32) {
    let mut renamer = Renamer::new(program, first);
    (renamer.expr(expr), renamer.next)
}

impl Program {
    /// Puts closed types in place of the type variables of an expression with no other free ones.
    pub fn substitute_types(&self, expr: &Expr, types: &[(TyVar, Type)]) -> Expr {
        let mut renamer = Renamer::new(self, 0);
        renamer.types.extend(types.iter().cloned());
        renamer.expr(expr)
    }
}

struct Renamer<'a> {
    program: &'a Program,
    next: u32,
    values: FxHashMap<VarId, VarId>,
    types: FxHashMap<TyVar, Type>,
    /// What each binder in scope replaced in the maps above.
    hidden_values: Vec<(VarId, VarId)>,
    hidden_types: Vec<(TyVar, Type)>,
}

impl<'a> Renamer<'a> {
    fn new(program: &'a Program, next: u32) -> Self {
        let (values, types) = Default::default();
        Self { program, next, values, types, hidden_values: Vec::new(), hidden_types: Vec::new() }
    }

    fn number(&mut self) -> u32 {
        self.next += 1;
        self.next - 1
    }

    fn ty(&self, ty: &Type) -> Type {
        if self.types.is_empty() {
            return ty.clone();
        }
        ty.substitute_with(&|variable| self.types.get(&variable).cloned())
    }

    fn bind(&mut self, binder: &Binder) -> Binder {
        let id = VarId(self.number());
        let hidden = self.values.insert(binder.id, id).unwrap_or(binder.id);
        self.hidden_values.push((binder.id, hidden));
        Binder { id, name: binder.name.clone(), ty: self.ty(&binder.ty) }
    }

    fn bind_type(&mut self, variable: TyVar) -> TyVar {
        let renamed = TyVar(self.number());
        let hidden = self.types.insert(variable, Type::Var(renamed)).unwrap_or(Type::Var(variable));
        self.hidden_types.push((variable, hidden));
        renamed
    }

    fn scope<T>(&mut self, rename: impl FnOnce(&mut Self) -> T) -> T {
        let (values, types) = (self.hidden_values.len(), self.hidden_types.len());
        let renamed = rename(self);
        self.values.extend(self.hidden_values.drain(values..).rev());
        self.types.extend(self.hidden_types.drain(types..).rev());
        renamed
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        let kind = match &*expr.kind {
            ExprKind::Local(id) => ExprKind::Local(*self.values.get(id).unwrap_or(id)),
            ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_) => return expr.clone(),
            ExprKind::App(..) => return deeper(|| expr.map_children(|child| self.expr(child))),
            ExprKind::TyApp(function, ty) => ExprKind::TyApp(self.expr(function), self.ty(ty)),
            ExprKind::LetRec(bindings, body) => {
                return deeper(|| self.scope(|this| this.recursive(bindings, body)));
            }
            kind => deeper(|| self.scope(|this| this.binding_form(kind))),
        };
        Expr::new(kind, expr.span)
    }

    fn binding_form(&mut self, kind: &ExprKind) -> ExprKind {
        match kind {
            ExprKind::Lam(binder, body) => ExprKind::Lam(self.bind(binder), self.expr(body)),
            ExprKind::TyLam(ty, body) => ExprKind::TyLam(self.bind_type(*ty), self.expr(body)),
            ExprKind::Let(binder, value, body) => {
                let value = self.expr(value);
                ExprKind::Let(self.bind(binder), value, self.expr(body))
            }
            ExprKind::Cast(inner, from, to) => {
                ExprKind::Cast(self.expr(inner), self.ty(from), self.ty(to))
            }
            ExprKind::Case(case) => ExprKind::Case(Case {
                scrutinee: self.expr(&case.scrutinee),
                binder: self.bind(&case.binder),
                result: self.ty(&case.result),
                alternatives: (case.alternatives.iter())
                    .map(|alternative| self.scope(|this| this.alternative(alternative)))
                    .collect(),
            }),
            other => other.clone(),
        }
    }

    fn alternative(&mut self, alternative: &Alternative) -> Alternative {
        let pattern = match &alternative.pattern {
            Pattern::Con(id, types, fields) => Pattern::Con(
                *id,
                types.iter().map(|&ty| self.bind_type(ty)).collect(),
                fields.iter().map(|field| self.bind(field)).collect(),
            ),
            other => other.clone(),
        };
        Alternative { pattern, body: self.expr(&alternative.body) }
    }

    fn recursive(&mut self, bindings: &[(Binder, Expr)], body: &Expr) -> Expr {
        let binders: Vec<_> = bindings.iter().map(|(binder, _)| self.bind(binder)).collect();
        let values: Vec<_> = bindings.iter().map(|(_, value)| self.expr(value)).collect();
        let body = self.expr(body);
        let bindings = binders.into_iter().zip(values).collect();
        cycles(bindings).into_iter().rfold(body, |body, group| {
            match &group[..] {
                [only] => self.with_fixed_dictionaries(only).unwrap_or(Binding::Recursive(group)),
                _ => Binding::Recursive(group),
            }
            .around(body)
        })
    }

    /// Turns `f = \dictionary -> ... f dictionary ...` into `f = \dictionary -> let f = ... f ...`,
    /// which is not recursive, so that inlining it specialises the loop.
    fn with_fixed_dictionaries(&mut self, (binder, value): &(Binder, Expr)) -> Option<Binding> {
        let (mut fixed, mut body, mut ty) = (Vec::new(), value, binder.ty.clone());
        loop {
            (body, ty) = match &*body.kind {
                ExprKind::TyLam(variable, inner) => (inner, ty.instantiate(&Type::Var(*variable))?),
                ExprKind::Lam(dictionary, inner) if self.program.is_dictionary(&dictionary.ty) => {
                    (inner, ty.as_function()?.1.clone())
                }
                _ => break,
            };
            fixed.push(body);
        }
        let lambdas: Vec<&Expr> = [value].into_iter().chain(fixed).collect();
        let lambdas = &lambdas[..lambdas.len() - 1];
        if lambdas.is_empty() {
            return None;
        }
        let inner = Binder { id: VarId(self.number()), name: binder.name.clone(), ty };
        let mut is_uniform = true;
        let body = redirect(body, binder.id, lambdas, inner.id, &mut is_uniform);
        let entry = Expr::local(inner.id, value.span);
        let looped = Binding::Recursive(vec![(inner, body)]).around(entry);
        let value =
            lambdas.iter().rfold(looped, |body, lambda| lambda.map_children(|_| body.clone()));
        is_uniform.then(|| Binding::Plain(binder.clone(), value))
    }
}

/// Replaces each call of `from` on the parameters of `lambdas` by `to`, and notes any other use.
fn redirect(expr: &Expr, from: VarId, lambdas: &[&Expr], to: VarId, is_uniform: &mut bool) -> Expr {
    if matches!(*expr.head().kind, ExprKind::Local(id) if id == from) {
        let (_, arguments) = expr.spine();
        let is_passed_on = |(lambda, argument): (&&Expr, &Argument)| match (&*lambda.kind, argument)
        {
            (ExprKind::TyLam(variable, _), Argument::Type(ty)) => *ty == Type::Var(*variable),
            (ExprKind::Lam(binder, _), Argument::Value(value)) => {
                matches!(*value.kind, ExprKind::Local(id) if id == binder.id)
            }
            _ => false,
        };
        if arguments.len() <= lambdas.len() {
            *is_uniform &=
                lambdas.iter().zip(&arguments).filter(|&pair| is_passed_on(pair)).count()
                    == lambdas.len();
            return Expr::local(to, expr.span);
        }
    }
    deeper(|| expr.map_children(|child| redirect(child, from, lambdas, to, is_uniform)))
}

/// The strongly connected groups of some bindings, each after those that it uses.
fn cycles(bindings: Vec<(Binder, Expr)>) -> Vec<Vec<(Binder, Expr)>> {
    if bindings.len() == 1 {
        return vec![bindings];
    }
    let positions: FxHashMap<_, _> = bindings.iter().map(|it| it.0.id).zip(0..).collect();
    let used = |(_, value): &(Binder, Expr)| {
        value.free_variables().iter().filter_map(|id| positions.get(id).copied()).collect()
    };
    let edges: Vec<_> = bindings.iter().map(used).collect();
    let group = |members: Vec<usize>| members.into_iter().map(|at| bindings[at].clone()).collect();
    components(&edges).into_iter().map(group).collect()
}
