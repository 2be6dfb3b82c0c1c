//! The Core that calls a plan in place of an expression.

use crate::{
    plan::Planned,
    shape::{Part, Writer},
};
use kikori_core::{Argument, Expr, ExprKind, GlobalId, Pattern, TyVar, Type, VarId, builtin};

fn result_types(planned: &Planned, results: &[Part]) -> Vec<Type> {
    let lengths = planned.roomy.iter().map(|_| Type::Con(builtin::INT));
    results.iter().map(|part| part.ty.clone()).chain(lengths).collect()
}

/// The type of the global that holds a plan: see [`kikori_core::Body::Plan`].
pub fn plan_type(planned: &Planned, results: &[Part]) -> Type {
    let answer = Type::Var(TyVar(0));
    let success = Type::curried(result_types(planned, results), answer.clone());
    let arguments = planned.arguments.iter().map(|(part, _)| part.ty.clone());
    Type::forall([TyVar(0)], Type::curried(arguments.chain([answer.clone(), success]), answer))
}

/// What stands for an expression that has become a plan.
pub struct Splice<'a> {
    pub global: GlobalId,
    pub planned: &'a Planned,
    pub results: &'a [Part],
    pub ty: &'a Type,
    /// The expression as it was. The VM runs it if the plan fails, and so finds the exact error,
    /// or finds that the element that failed is one that nobody uses.
    pub original: &'a Expr,
}

impl Splice<'_> {
    /// An argument that Haskell might not evaluate is tried first: if it fails or takes long, the
    /// original runs instead.
    pub fn write(&self, writer: &mut Writer, is_evaluated: impl Fn(VarId) -> bool) -> Expr {
        let (fallback_binder, fallback) = writer.variable("unlowered", self.ty.clone());
        let types = result_types(self.planned, self.results).into_iter();
        let (binders, mut results): (Vec<_>, Vec<_>) =
            types.map(|ty| writer.variable("result", ty)).unzip();
        let lengths = results.split_off(self.results.len());
        for (&array, length) in self.planned.roomy.iter().zip(lengths) {
            results[array] = writer.take(length, results[array].clone(), &self.results[array].ty);
        }
        let success = Expr::lambda(binders, writer.assemble(self.ty, &mut results.into_iter()));

        let mut arguments = Vec::new();
        let mut doubtful = Vec::new();
        for (part, certain) in &self.planned.arguments {
            let value = writer.project(part);
            let plain =
                part.path.iter().all(|(_, step)| matches!(step, crate::shape::Step::Newtype));
            if *certain
                || plain && matches!(&*part.whole.kind, ExprKind::Local(id) if is_evaluated(*id))
            {
                arguments.push(value);
            } else {
                let (binder, variable) = writer.variable("argument", part.ty.clone());
                arguments.push(variable.clone());
                doubtful.push((binder, variable, value));
            }
        }
        let arguments =
            arguments.into_iter().chain([fallback.clone(), success]).map(Argument::Value);
        let head = writer.expr(ExprKind::Global(self.global));
        let mut call = head.apply([Argument::Type(self.ty.clone())].into_iter().chain(arguments));
        for (binder, variable, value) in doubtful.into_iter().rev() {
            let speculate = writer.expr(ExprKind::Global(writer.known.speculate));
            let tried =
                speculate.apply([Argument::Type(binder.ty.clone()), Argument::Value(variable)]);
            let reached = (Pattern::Con(builtin::TRUE, Vec::new(), Vec::new()), call);
            let tried = (tried, Type::Con(builtin::BOOL));
            let guarded = writer.case(tried, reached, Some(fallback.clone()), self.ty.clone());
            call = writer.expr(ExprKind::Let(binder, value, guarded));
        }
        writer.expr(ExprKind::Let(fallback_binder, self.original.clone(), call))
    }
}
