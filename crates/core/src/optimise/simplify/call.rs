//! Calls of globals: what is tried, in order, and the rewrites that are built in.

use super::{Continuation, Simplifier, Site, Step};
use crate::{
    Argument, Body, Case, Expr, ExprKind, GlobalId, Literal, Primitive, Role, Type, builtin,
    optimise::{Phase, summary::Summary},
};
use kikori_diagnostic::deeper;
use kikori_kernel::Scalar;

/// The finished output, or the continuation back again for the next attempt.
pub(super) type Attempt = Result<Expr, Continuation>;

impl Simplifier<'_, '_> {
    /// Simplifies an occurrence of a global.
    pub(super) fn global(&mut self, id: GlobalId, site: Site, k: Continuation) -> Expr {
        let head = Expr::new(ExprKind::Global(id), site.span);
        let Some(phase) = self.phase else { return self.rebuild(head, k) };
        let k = match self.rewrite(id, site, phase, k) {
            Ok(rewritten) => return rewritten,
            Err(k) => k,
        };
        let summary = self.optimiser.summary(id, self.job.global);
        let global = &self.program()[id];
        let attempt = match (global.role, &global.body) {
            (Role::Selector(field), _) => self.select_method(id, field, site, phase, k),
            (_, Body::Primitive(primitive)) => self.fold(id, *primitive, site, k),
            (Role::Declared | Role::Generated, Body::Expr(_)) => self
                .inline(id, summary, site, phase, k)
                .or_else(|k| self.specialise(id, site, phase, k)),
            _ => Err(k),
        };
        attempt.unwrap_or_else(|k| self.call(head, summary, k))
    }

    /// Builds a call. One that never returns needs no context.
    fn call(&mut self, head: Expr, summary: Summary, mut k: Continuation) -> Expr {
        if !summary.diverges || k.given() < summary.arity {
            return self.rebuild(head, k);
        }
        let (mut call, mut missing) = (Vec::new(), summary.arity);
        while missing > 0 || matches!(k.next(), Some(Step::Instantiate(_))) {
            missing -= u32::from(matches!(k.next(), Some(Step::Apply(..))));
            call.extend(k.0.pop());
        }
        call.reverse();
        let failure = self.rebuild(head, Continuation(call));
        if !k.uses_value() {
            return self.rebuild(failure, k);
        }
        let result = self.result_type(&k, || self.type_of(&failure));
        self.absurd(failure, result)
    }

    /// Gives another type to an expression that never returns.
    pub(super) fn absurd(&mut self, failure: Expr, result: Type) -> Expr {
        let binder = self.fresh("_".into(), self.type_of(&failure));
        if binder.ty.equivalent(&result) {
            return failure;
        }
        let span = failure.span;
        let case = Case { scrutinee: failure, binder, result, alternatives: Vec::new() };
        Expr::new(ExprKind::Case(case), span)
    }

    /// Takes a method or a superclass from a dictionary whose instance is known.
    fn select_method(
        &mut self,
        id: GlobalId,
        field: u32,
        site: Site,
        phase: Phase,
        mut k: Continuation,
    ) -> Attempt {
        // A rule of the user's that looks for this method would otherwise never see it.
        if phase == Phase::Initial && self.optimiser.rules.user_looks_for(id) {
            self.await_phase(Some(Phase::Two));
            return Err(k);
        }
        let types =
            k.0.iter().rev().take_while(|step| matches!(step, Step::Instantiate(_))).count();
        let arguments = self.force_arguments(&mut k, types + 1);
        let Some(Argument::Value(dictionary)) = arguments.last() else { return Err(k) };
        let dictionary = self.look_through(dictionary).unwrap_or_else(|| dictionary.clone());
        let (instance, context) = dictionary.spine();
        let ExprKind::Global(instance) = *instance.kind else { return Err(k) };
        let Some(method) = self.optimiser.method(instance, field) else { return Err(k) };
        k.skip(arguments.len());
        self.note_builtin("Class op ", id, site, &arguments, || {
            Expr::new(ExprKind::Global(method), site.span).apply(context.clone())
        });
        k.push_arguments(context.into_iter(), site.span);
        Ok(deeper(|| self.global(method, site, k)))
    }

    /// Computes a primitive on constants.
    fn fold(
        &mut self,
        id: GlobalId,
        primitive: Primitive,
        site: Site,
        mut k: Continuation,
    ) -> Attempt {
        if !primitive.is_total() || k.given() as usize != primitive.arity() {
            return Err(k);
        }
        let arguments = self.force_arguments(&mut k, usize::MAX);
        let values: Vec<_> = arguments.iter().filter_map(Argument::value).cloned().collect();
        let is_constant =
            |value: &Expr| matches!(*value.kind, ExprKind::Literal(_) | ExprKind::Con(_));
        let folded = match (primitive, &arguments[..]) {
            (Primitive::Tag, [.., Argument::Value(value)]) => {
                self.constructed(value).map(|(id, _)| {
                    let tag = Scalar::from(i64::from(self.program()[id].tag));
                    Expr::new(ExprKind::Literal(Literal::Scalar(builtin::INT, tag)), site.span)
                })
            }
            (
                Primitive::Convert,
                [Argument::Type(a), Argument::Type(b), Argument::Value(value)],
            ) if a == b => Some(value.clone()),
            _ if values.len() == primitive.arity() && values.iter().all(is_constant) => {
                let call = Expr::new(ExprKind::Global(id), site.span).apply(arguments.clone());
                primitive.fold(&self.type_of(&call), &values).map(|kind| Expr::new(kind, site.span))
            }
            _ => None,
        };
        let Some(folded) = folded else { return Err(k) };
        k.skip(arguments.len());
        self.note_builtin("", id, site, &arguments, || folded.clone());
        Ok(self.resume(&folded, site, k))
    }

    /// Calls a copy of an overloaded function that is made for the dictionaries given to it.
    fn specialise(
        &mut self,
        id: GlobalId,
        site: Site,
        phase: Phase,
        mut k: Continuation,
    ) -> Attempt {
        let Some((count, start)) = self.optimiser.specialisable(id) else { return Err(k) };
        let arguments = self.force_arguments(&mut k, count);
        let mut dictionaries = arguments.iter().filter_map(Argument::value);
        if arguments.len() < count || !dictionaries.all(|it| self.is_constant_dictionary(it)) {
            return Err(k);
        }
        if phase < start {
            self.await_phase(Some(start));
            return Err(k);
        }
        let Some((copy, types)) = self.optimiser.specialise(id, &arguments, self.job) else {
            return Err(k);
        };
        k.skip(count);
        k.push_arguments(types.into_iter().map(Argument::Type), site.span);
        Ok(deeper(|| self.global(copy, site, k)))
    }
}
