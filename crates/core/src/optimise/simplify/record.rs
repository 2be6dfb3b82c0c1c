//! Noting for the user which rules fired, and why others did not.

use super::{Continuation, Known, Simplifier, Site};
use crate::{
    Argument, Binder, Expr, ExprKind, GlobalId, VarId,
    optimise::{
        Cause, Fired, Firing, Phase, Record,
        rules::{Mismatch, match_call},
        session::CHAIN_STRETCH,
        shape::under_lets,
        summary::Form,
        unfolding::Version,
    },
};
use kikori_diagnostic::Span;

/// The most characters of an expression that a near miss quotes.
const QUOTED: usize = 60;

impl Simplifier<'_, '_> {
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

    pub(super) fn note_firing(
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
    pub(super) fn note_miss(
        &mut self,
        rule: usize,
        site: Site,
        phase: Phase,
        arguments: &[Argument],
    ) {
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
        let values = arguments[..=position].iter().filter_map(Argument::value);
        values.filter(|it| !self.program().is_dictionary(&self.type_of(it))).count()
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
