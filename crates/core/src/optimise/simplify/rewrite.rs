//! Firing rules, and noting for the user what fired and what nearly did.

use super::{Binding, Continuation, Known, Operand, Simplifier, Site, Step, call::Attempt};
use crate::{
    Alternative, Argument, Binder, Case, Expr, ExprKind, GlobalId, Type, VarId,
    optimise::{
        Cause, Fired, Firing, OptimiseError, Phase, Record,
        rules::{Match, Mismatch, Target, match_call},
        session::CHAIN_STRETCH,
        shape::under_lets,
        summary::Form,
        unfolding::Version,
    },
};
use kikori_diagnostic::{Span, deeper};

/// The most characters of an expression that a near miss quotes.
const QUOTED: usize = 60;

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
        if arguments.len() < head.fewest_arguments {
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
        let ends_in_call = |mut value: &Expr| loop {
            let ExprKind::Case(case) = &*under_lets(value).kind else {
                return matches!(*under_lets(value).head().kind, ExprKind::Global(_));
            };
            let mut live = case.alternatives.iter().filter(|it| !self.diverges(&it.body));
            match (live.next(), live.next()) {
                (Some(only), None) => value = &only.body,
                _ => return false,
            }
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

    pub(super) fn note_builtin(
        &mut self,
        kind: &str,
        head: GlobalId,
        site: Site,
        arguments: &[Argument],
        result: impl FnOnce() -> Expr,
    ) {
        if matches!(self.optimiser.options.record, Record::Firings | Record::Rewrites) {
            let name = format!("{kind}{}", self.program()[head].name);
            self.note_firing(Fired::Builtin(name), head, site, arguments, |_| result());
        }
    }

    fn note_firing(
        &mut self,
        rule: Fired,
        head: GlobalId,
        site: Site,
        arguments: &[Argument],
        result: impl FnOnce(&mut Self) -> Expr,
    ) {
        let (record, Some(phase)) = (self.optimiser.options.record, self.phase) else { return };
        // A loop of rules is reported as an error, which needs no more than its start.
        if record == Record::Nothing || self.frame(site.frame).rewrites > CHAIN_STRETCH {
            return;
        }
        let rewrite = (record == Record::Rewrites).then(|| {
            let before =
                Expr::new(ExprKind::Global(head), site.span).apply(arguments.iter().cloned());
            [before, result(self)].map(|expr| {
                let free = self.free_binders(&expr);
                let shown = self.program().show_expr(&expr).within(&free);
                // Choosing a method changes nothing but types and dictionaries.
                if matches!(rule, Fired::Builtin(_)) { shown.with_types() } else { shown }
                    .to_string()
            })
        });
        let firing = Firing { rule, function: self.job.global, span: site.span, phase, rewrite };
        self.optimiser.trace.firings.push(firing);
        self.job.misses.settle(head, site.span);
    }

    fn free_binders(&self, output: &Expr) -> Vec<Binder> {
        let binder = |id: VarId| self.locals.get(id.0 as usize).map(|local| local.binder.clone());
        output.free_variables().into_iter().filter_map(binder).collect()
    }

    fn quote(&self, output: &Expr) -> String {
        self.program().show_expr(output).within(&self.free_binders(output)).abridged(QUOTED)
    }

    /// Notes why a rule does not rewrite a call of its head.
    fn note_miss(&mut self, rule: usize, site: Site, phase: Phase, arguments: &[Argument]) {
        if !self.job.sees(self.program(), rule) || site.span.is_none() {
            return;
        }
        let pattern = self.optimiser.pattern(rule, self.job);
        if arguments.len() < pattern.arguments.len() {
            return;
        }
        let cause = match match_call(&pattern, arguments, self) {
            Ok(_) => Cause::WrongPhase { matched: phase },
            Err((_, Mismatch::Escapes(variable))) => Cause::Escapes { variable },
            Err((position, Mismatch::Type(wanted, found))) => Cause::Differs {
                argument: self.ordinal(arguments, position),
                wanted: format!("type {}", self.program().show_type(&wanted)),
                found: format!("type {}", self.program().show_type(&found)),
            },
            Err((position, Mismatch::Term(wanted, found))) => {
                self.why_hidden(&wanted, &found).unwrap_or_else(|| Cause::Differs {
                    argument: self.ordinal(arguments, position),
                    wanted: self
                        .program()
                        .show_expr(&wanted)
                        .within(&pattern.binders)
                        .abridged(QUOTED),
                    found: self.quote(&found),
                })
            }
        };
        self.job.misses.note(self.optimiser.program, rule, site.span, cause);
    }

    /// The number, from 1, of an argument among those that the user wrote; 0 for any other.
    fn ordinal(&self, arguments: &[Argument], position: usize) -> usize {
        let is_written = |argument: &&Argument| matches!(argument, Argument::Value(it) if !self.program().is_dictionary(&self.type_of(it)));
        arguments[..=position].iter().filter(is_written).count()
    }

    /// Why `found` does not show the call that a rule wants, if it is or was such a call.
    fn why_hidden(&mut self, wanted: &Expr, found: &Expr) -> Option<Cause> {
        let ExprKind::Global(function) = *wanted.head().kind else { return None };
        let definition = match *found.kind {
            ExprKind::Local(id) => match &self.about(id).known {
                Known::Thunk(value) => Some(value.clone()),
                _ => None,
            },
            ExprKind::Global(id) if self.summary_of(found).form == Form::Thunk => {
                self.optimiser.earliest(id)
            }
            _ => None,
        };
        let mut last = definition.as_ref().map(under_lets);
        while let Some(ExprKind::Case(case)) = last.map(|expr| &*expr.kind) {
            let live = case.alternatives.iter().find(|it| !self.diverges(&it.body));
            last = live.map(|it| under_lets(&it.body));
        }
        if last.is_some_and(|it| matches!(*it.head().kind, ExprKind::Global(id) if id == function))
        {
            return Some(Cause::Shared { value: self.quote(found) });
        }
        let mut own = self.program()[function].span;
        self.program()[function].written()?.walk(&mut |part| own = covering(own, part.span));
        let was_here = |&(inlined, call): &(GlobalId, Span)| {
            inlined == function && (contains(call, found.span) || contains(own, found.span))
        };
        self.job.inlined.iter().any(was_here).then_some(Cause::Inlined { function })
    }

    pub(super) fn note_inlining(
        &mut self,
        id: GlobalId,
        version: Version,
        site: Site,
        k: &Continuation,
    ) {
        if self.optimiser.options.record == Record::Nothing {
            return;
        }
        if version != Version::Written {
            self.optimiser.trace.copies.push((self.job.global, id));
        }
        let call = k.operands().map(|operand| operand.expr().span).fold(site.span, covering);
        self.job.inlined.push((id, call));
        self.job.misses.head_inlined(self.optimiser.program, id, site.span);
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

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

/// `span`, widened to hold another in its file.
fn covering(span: Span, other: Span) -> Span {
    if span.file == other.file {
        Span { start: span.start.min(other.start), ..span.to(other) }
    } else {
        span
    }
}
