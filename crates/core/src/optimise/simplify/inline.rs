//! Whether to put a function's definition in place of a call.

use super::{
    Continuation, FrameId, Known, Operand, Replacement, Simplifier, Site, call::Attempt,
    knowledge::Function,
};
use crate::{
    Expr, ExprKind, GlobalId, Role,
    optimise::{
        Phase,
        summary::{Form, Summary},
        unfolding::Version,
    },
};
use kikori_diagnostic::Span;

/// The size that is inlined for no other gain than saving the call, in code that may run often.
const ALLOWANCE: u32 = 24;

/// The same, in code that runs once, where it only serves to show rules what is inside.
const ALLOWANCE_RUN_ONCE: u32 = 12;

/// What a larger size is worth if a function, or a constructor or literal, is given.
const FUNCTION_BONUS: u32 = 30;
const DATA_BONUS: u32 = 8;

/// The largest size inlined for a caller to fuse its vectors.
const LARGEST_FUSED: u32 = 2000;

/// The largest value that rules and `case` see inside of.
const LARGEST_VALUE: u32 = 60;

/// Unfoldings nest no deeper in one pass, so that a function applied to itself ends.
const DEEPEST: u32 = 100;

/// What is known of an argument.
#[derive(Clone, Copy, PartialEq)]
enum Interest {
    Nothing,
    Data,
    Function,
    Dictionary,
}

impl Simplifier<'_, '_> {
    pub(super) fn inline(
        &mut self,
        id: GlobalId,
        summary: Summary,
        site: Site,
        phase: Phase,
        k: Continuation,
    ) -> Attempt {
        let global = &self.program()[id];
        let (pragma, is_library) = (global.inlining, global.span.is_none());
        let is_used = pragma.eager || summary.form == Form::Atom || k.given() > 0;
        if summary.breaks_loop || !(is_used || self.optimiser.is_dictionary(id)) {
            return Err(k);
        }
        if !pragma.activation.allows(phase) {
            self.await_phase(pragma.activation.start());
            return Err(k);
        }
        let version = self.optimiser.version(id, phase);
        let fuses = version == Version::Fusible;
        let limit = match version {
            Version::Written => u32::MAX,
            _ if fuses => LARGEST_FUSED,
            _ if self.optimiser.is_dictionary(id) => LARGEST_VALUE,
            _ => self.allowance(&k, if self.repeats { ALLOWANCE } else { ALLOWANCE_RUN_ONCE }),
        };
        // The summary saves decoding a large definition from the library.
        if version == Version::Optimised && summary.size > limit {
            return Err(k);
        }
        let unfolding = self.optimiser.unfolding(id, version);
        let is_saturated = k.given() >= unfolding.written_arity;
        let is_wanted = match unfolding.form {
            _ if pragma.eager && is_saturated => true,
            // A rule may look for a partial application of the user's function.
            _ if pragma.eager && !is_library && phase < Phase::Zero => {
                self.await_phase(Some(Phase::Zero).filter(|_| k.given() > 0));
                false
            }
            _ if pragma.eager => k.given() > 0,
            _ if unfolding.size > limit => false,
            _ if self.optimiser.is_dictionary(id) => is_saturated,
            Form::Atom => true,
            Form::Function => is_saturated || (!fuses && self.is_given(Interest::Function, &k)),
            Form::Data | Form::Thunk => false,
        };
        if !is_wanted || !self.afford(unfolding.size, site) {
            return Err(k);
        }
        if let Some(depth) = self.program().notes.fusible.get(&id).map(|it| it.depth) {
            self.job.fusion_depth = self.job.fusion_depth.max(depth + 1);
        }
        self.note_inlining(id, version, site, &k);
        self.progressed |= unfolding.form != Form::Atom;
        Ok(self.enter(unfolding.input.clone(), site, k))
    }

    pub(super) fn is_worth_inlining(
        &mut self,
        function: &Function,
        site: Site,
        k: &Continuation,
    ) -> bool {
        let Some(size) = function.size else { return false };
        let arity = function.lambda.written_arity();
        let is_wanted = self.is_given(Interest::Dictionary, k)
            || (k.given() >= arity && size <= self.allowance(k, arity + 2));
        is_wanted && self.afford(size, site)
    }

    fn afford(&mut self, size: u32, site: Site) -> bool {
        self.frame(site.frame).inlinings < DEEPEST && self.job.spend_growth(size)
    }

    /// The largest size worth inlining in a context.
    fn allowance(&self, k: &Continuation, base: u32) -> u32 {
        let bonus = |operand| match self.interest(operand) {
            Interest::Function => FUNCTION_BONUS,
            Interest::Data | Interest::Dictionary if self.repeats => DATA_BONUS,
            _ => 0,
        };
        base + k.operands().map(|operand| 2 + bonus(operand)).sum::<u32>().min(3 * FUNCTION_BONUS)
    }

    fn is_given(&self, wanted: Interest, k: &Continuation) -> bool {
        k.operands().any(|operand| self.interest(operand) == wanted)
    }

    fn interest(&self, operand: &Operand) -> Interest {
        let (head, given) = operand.expr().callee();
        let output = match (&*head.kind, operand) {
            (ExprKind::Lam(..), _) if given == 0 => return Interest::Function,
            (ExprKind::Con(_) | ExprKind::Literal(_), _) => return Interest::Data,
            (ExprKind::Global(id), _) => {
                let global = &self.program()[*id];
                let written = || global.written().map_or(0, Expr::arity);
                let arity = if global.span.is_none() { self.arity_of(head) } else { written() };
                return match global.role {
                    Role::Instance => Interest::Dictionary,
                    _ if given < arity => Interest::Function,
                    _ => Interest::Nothing,
                };
            }
            (ExprKind::Local(id), Operand::Done(_)) => *id,
            (ExprKind::Local(id), Operand::Pending(_, frame)) => {
                match self.replacements.get(&(*frame, *id)) {
                    None => *id,
                    Some(Replacement::Renamed(renamed)) => *renamed,
                    Some(Replacement::Moved(Operand::Done(value)) | Replacement::Copied(value))
                        if given == 0 =>
                    {
                        return self.interest(&Operand::Done(value.clone()));
                    }
                    Some(_) => return Interest::Nothing,
                }
            }
            _ => return Interest::Nothing,
        };
        match self.about(output) {
            local if given < local.arity => Interest::Function,
            local if given == 0 && matches!(local.known, Known::Copyable(_)) => Interest::Data,
            _ => Interest::Nothing,
        }
    }

    /// A global's definition as output, if it is a small value that may be inlined now.
    pub(super) fn global_value(&mut self, id: GlobalId, span: Span) -> Option<Expr> {
        if let Some(value) = self.global_values.get(&id) {
            return value.clone();
        }
        let (phase, global) = (self.phase?, &self.program()[id]);
        let (activation, summary) = (global.inlining.activation, self.program().notes.summary(id));
        if summary.breaks_loop || summary.size > LARGEST_VALUE || global.optimised.is_none() {
            return None;
        }
        if !activation.allows(phase) {
            self.await_phase(activation.start());
            return None;
        }
        let version = self.optimiser.version(id, phase);
        let unfolding = self.optimiser.unfolding(id, version);
        let value = (unfolding.form != Form::Thunk).then(|| {
            let site = Site { frame: FrameId(0), span };
            self.quietly(|this| this.enter(unfolding.input.clone(), site, Continuation::default()))
        });
        self.global_values.insert(id, value.clone());
        value
    }

    /// Makes output on the side, leaving calls of globals alone.
    pub(super) fn quietly(&mut self, make: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let before = (self.phase.take(), self.progressed);
        let output = self.scope(make);
        (self.phase, self.progressed) = before;
        output
    }
}
