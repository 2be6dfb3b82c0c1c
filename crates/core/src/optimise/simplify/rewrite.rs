//! Firing rules.

use super::{Binding, Continuation, Operand, Simplifier, Site, Step, call::Attempt};
use crate::{
    Alternative, Argument, Case, Expr, ExprKind, GlobalId, Type, VarId,
    optimise::{
        Fired, OptimiseError, Phase, Record,
        rules::{Match, Target, match_call},
        session::CHAIN_STRETCH,
        shape::under_lets,
    },
};
use kikori_diagnostic::deeper;

/// A rule looks past so many `let`s and `case`s in front of an argument, and the rules of one pass
/// past so many more in all.
const SHORT_PREFIX: usize = 32;
pub(super) const SPARE_PREFIX: usize = 100_000;

impl Simplifier<'_, '_> {
    pub(super) fn rewrite(
        &mut self,
        id: GlobalId,
        site: Site,
        phase: Phase,
        mut k: Continuation,
    ) -> Attempt {
        let Some(head) = self.optimiser.rules_for(id) else { return Err(k) };
        self.await_phase(head.next_start(phase));
        let explains = self.optimiser.options.record == Record::NearMisses;
        if self.optimiser.failure.is_some() || !(explains || head.is_active(phase)) {
            return Err(k);
        }
        let arguments = self.force_arguments(&mut k, head.most_arguments);
        if arguments.len() < head.fewest_arguments || !self.afford_prefixes(&arguments) {
            return Err(k);
        }
        let mut matches = Vec::new();
        for rule in head.candidates(&arguments, self) {
            if self.job.sees(self.program(), rule)
                && self.program().rules[rule].activation.allows(phase)
            {
                let pattern = self.optimiser.pattern(rule, self.job);
                matches
                    .extend(match_call(&pattern, &arguments, self).ok().map(|found| (rule, found)));
            }
        }
        if let Some((rule, found)) = self.optimiser.most_specific(matches, self.job) {
            return self.fire(rule, found, site, &arguments, k);
        }
        if let Some(position) = self.hidden_by_case(id, &arguments) {
            return Ok(self.evaluate_first(id, site, position, &arguments, k));
        }
        if explains {
            head.rules.iter().for_each(|&rule| self.note_miss(rule, site, phase, &arguments));
        }
        Err(k)
    }

    /// What is in front of an argument moves in front of the call, which may be the argument of the
    /// next. So a long chain would move its first bindings once for each link. It is cut instead,
    /// and the next pass, which has inlined them, joins the pieces.
    fn afford_prefixes(&mut self, arguments: &[Argument]) -> bool {
        let most = SHORT_PREFIX + self.spare_prefix;
        let values = arguments.iter().filter_map(Argument::value);
        let parts =
            values.flat_map(|it| std::iter::successors(Some(it), |it| self.body_of(it)).skip(1));
        let length = parts.take(most + 1).count();
        if length > most {
            self.progressed = true;
            return false;
        }
        self.spare_prefix -= length.saturating_sub(SHORT_PREFIX);
        true
    }

    /// What follows a `let`, or a `case` that has only one way through.
    fn body_of<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        match &*expr.kind {
            ExprKind::Let(_, _, body) | ExprKind::LetRec(_, body) => Some(body),
            ExprKind::Case(case) => {
                let mut live = case.alternatives.iter().filter(|it| !self.diverges(&it.body));
                live.next().filter(|_| live.next().is_none()).map(|only| &only.body)
            }
            _ => None,
        }
    }

    fn fire(
        &mut self,
        rule: usize,
        found: Match,
        site: Site,
        arguments: &[Argument],
        mut k: Continuation,
    ) -> Attempt {
        let rewrites = self.frame(site.frame).rewrites + 1;
        if !self.job.spend_firing(rewrites, arguments) {
            self.optimiser.failure = Some(self.endless(rule, site));
            return Err(k);
        }
        let pattern = self.optimiser.pattern(rule, self.job);
        let head = self.program().rules[rule].head;
        self.note_firing(
            Fired::Rule(rule),
            head,
            site,
            &arguments[..pattern.arguments.len()],
            |this| {
                this.quietly(|this| {
                    let mut k = Continuation::default();
                    k.push_arguments(found.arguments.iter().cloned(), site.span);
                    this.enter(pattern.right.clone(), site, k)
                })
            },
        );
        self.progressed = true;
        self.floats.extend(found.floats);
        k.skip(pattern.arguments.len());
        k.push_arguments(found.arguments.into_iter(), site.span);
        let frame = self.open_frame(Some(pattern.right.clone()), site);
        let opened = &mut self.frames[frame.0 as usize];
        (opened.rewrite, opened.rewrites, opened.inlinings) =
            (Some((rule, site.frame)), rewrites, 0);
        Ok(self.simplify(&pattern.right.expr, frame, k))
    }

    /// The error for a chain of firings that `last` would make too long.
    fn endless(&self, last: usize, site: Site) -> OptimiseError {
        let earlier = |&(_, frame): &(usize, _)| self.frame(frame).rewrite;
        let chain: Vec<_> = std::iter::successors(Some((last, site.frame)), earlier)
            .map(|(rule, _)| rule)
            .take(CHAIN_STRETCH as usize)
            .collect();
        let mut cycle: Vec<usize> = Vec::new();
        for &rule in chain.iter().rev() {
            let repeats = chain.iter().filter(|&&other| other == rule).count() > 1;
            if (repeats || rule == last) && !cycle.contains(&rule) {
                cycle.push(rule);
            }
        }
        let first = (0..cycle.len()).min_by_key(|&at| cycle[at]).unwrap_or_default();
        cycle.rotate_left(first);
        OptimiseError::endless(self.program(), self.job.global, &cycle, self.job.firings)
    }

    /// The position of an argument that the function is certain to evaluate, and that ends in a
    /// call after a `case` with only one way through.
    fn hidden_by_case(&mut self, id: GlobalId, arguments: &[Argument]) -> Option<usize> {
        let values = arguments.iter().enumerate().filter_map(|(at, it)| Some((at, it.value()?)));
        let is_case = |value: &Expr| matches!(*under_lets(value).kind, ExprKind::Case(_));
        values.clone().find(|(_, value)| is_case(value))?;
        let summary = self.optimiser.summary(id, self.job.global);
        if (values.clone().count() as u32) < summary.arity {
            return None;
        }
        let ends_in_call = |value: &Expr| {
            let last = std::iter::successors(Some(value), |it| self.body_of(it)).last();
            last.is_some_and(|it| matches!(*it.head().kind, ExprKind::Global(_)))
        };
        let mut values = values.enumerate();
        let found = values
            .find(|(n, (_, it))| summary.strict.contains(*n) && is_case(it) && ends_in_call(it));
        found.map(|(_, (position, _))| position)
    }

    /// Turns `f (case a of p -> b)` into `case a of p -> f b`, where rules may match.
    fn evaluate_first(
        &mut self,
        id: GlobalId,
        site: Site,
        position: usize,
        arguments: &[Argument],
        k: Continuation,
    ) -> Expr {
        let Argument::Value(argument) = &arguments[position] else {
            unreachable!("a type holds no case")
        };
        let function = Expr::new(ExprKind::Global(id), site.span);
        let result = self.result_type(&k, || self.type_of(&function));
        self.progressed = true;
        self.around_last(argument, &result, move |this, last| {
            let mut k = k;
            let step = k.0.len() - 1 - position;
            k.0[step] = Step::Apply(Operand::Done(last.clone()), site.span);
            this.global(id, site, k)
        })
    }

    /// Replaces the one result of some `let`s and `case`s with what `change` makes of it.
    fn around_last(
        &mut self,
        mut expr: &Expr,
        result: &Type,
        change: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) -> Expr {
        while let Some((binding, body)) = Binding::of(expr) {
            self.floats.push(binding);
            expr = body;
        }
        let ExprKind::Case(case) = &*expr.kind else { return change(self, expr) };
        let mut change = Some(change);
        let mut alternatives = Vec::new();
        for Alternative { pattern, body } in &case.alternatives {
            let body = match change.take_if(|_| !self.diverges(body)) {
                Some(change) => {
                    deeper(|| self.scope(|this| this.around_last(body, result, change)))
                }
                None => self.absurd(body.clone(), result.clone()),
            };
            alternatives.push(Alternative { pattern: pattern.clone(), body });
        }
        let (scrutinee, binder) = (case.scrutinee.clone(), case.binder.clone());
        let case = Case { scrutinee, binder, result: result.clone(), alternatives };
        Expr::new(ExprKind::Case(case), expr.span)
    }
}

impl Target for Simplifier<'_, '_> {
    fn program(&self) -> &crate::Program {
        self.optimiser.program
    }

    fn unfold(&mut self, variable: &Expr) -> Option<Expr> {
        self.look_through(variable)
    }

    fn type_of_local(&self, id: VarId) -> Option<Type> {
        self.locals.get(id.0 as usize).map(|local| local.binder.ty.clone())
    }
}
