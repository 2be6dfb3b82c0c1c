//! The order in which definitions are optimised, and the budgets that each has.
//!
//! A definition is optimised when another first mentions it, so that callers see finished callees.
//! One that is mentioned while it is still under way closes a cycle, and is never inlined.

use super::{
    OptimiseError, Optimiser,
    summary::{Progress, Summary},
    trace::Misses,
};
use crate::{Argument, Body, Expr, GlobalId, ModuleId, Program, Role};
use kikori_diagnostic::{Span, deeper};
use rustc_hash::FxHashSet;
use std::rc::Rc;

// Each budget is a constant, and so much more for each unit of the definition's written size.
const MOST_FIRINGS: (u32, u32) = (30_000, 50);
/// The size of all that is inlined. Past it the code is right, only less simplified.
const MOST_GROWTH: (u32, u32) = (200_000, 400);

/// A definition that took in more than this is not inlined itself, or the growth would multiply.
const MOST_INHERITED_GROWTH: u32 = 20_000;

/// Each level of functions on vectors simplifies all those below it again. So once such functions
/// have reached this size in all, they are taken into each other only so deep. Lowering merges most
/// of the loops that then stay apart.
const FREELY_FUSED: u32 = 100_000;
const DEEPEST_FUSION: u32 = 32;

/// A chain of firings, each stemming from the one before, must shrink an argument in so many steps.
pub(super) const CHAIN_STRETCH: u32 = 500;

/// The work on one definition.
pub(super) struct Job {
    pub global: GlobalId,
    /// For each module, whether its rules apply.
    visible: Rc<[bool]>,
    /// A copy of a library function means what the library says, whatever the user's rules do.
    pub sees_user_rules: bool,
    /// How many copies of overloaded functions led to this one.
    pub specialisations: u32,
    size: u32,
    pub firings: u32,
    /// The sizes of the arguments at the end of the last stretch of a chain.
    milestone: Vec<u32>,
    growth: u32,
    /// How many levels of functions on vectors it has taken in.
    pub fusion_depth: u32,
    pub misses: Misses,
    /// The calls that were inlined, if the trace is wanted.
    pub inlined: Vec<(GlobalId, Span)>,
}

impl Job {
    pub fn sees(&self, program: &Program, rule: usize) -> bool {
        let rule = &program.rules[rule];
        self.visible[rule.module.0 as usize] && (self.sees_user_rules || rule.span.is_none())
    }

    fn budget(&self, (base, per_unit): (u32, u32)) -> u32 {
        base.saturating_add(per_unit.saturating_mul(self.size))
    }

    /// Whether a rule may fire on these arguments, at the end of a chain of this length.
    pub fn spend_firing(&mut self, chain: u32, arguments: &[Argument]) -> bool {
        self.firings += 1;
        if chain.is_multiple_of(CHAIN_STRETCH) {
            let sizes = arguments.iter().filter_map(Argument::value).map(Expr::size).collect();
            let before = std::mem::replace(&mut self.milestone, sizes);
            if chain > CHAIN_STRETCH
                && self.milestone.iter().zip(&before).all(|(now, then)| now >= then)
            {
                return false;
            }
        }
        self.firings <= self.budget(MOST_FIRINGS)
    }

    /// Whether code of this size may be inlined.
    pub fn spend_growth(&mut self, size: u32) -> bool {
        self.growth = self.growth.saturating_add(size);
        self.growth <= self.budget(MOST_GROWTH)
    }
}

/// For each module, whether it is `module` or is imported by it, directly or not.
pub(super) fn visible_modules(program: &Program, module: ModuleId) -> Vec<bool> {
    let (mut visible, mut pending) = (vec![false; program.modules.len()], vec![module]);
    while let Some(module) = pending.pop() {
        if !std::mem::replace(&mut visible[module.0 as usize], true) {
            pending.extend(&program[module].imports);
        }
    }
    visible
}

impl Optimiser<'_> {
    /// Optimises some globals and all that they reach.
    pub(super) fn reach(&mut self, mut pending: Vec<GlobalId>) -> Result<(), OptimiseError> {
        pending.reverse();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            self.summary(id, id);
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            // The simplifier has met all that a definition mentions, but not an instance's methods.
            pending.extend(self.methods.drain(..).filter(|&method| seen.insert(method)));
        }
        Ok(())
    }

    /// What is known of a global that `user` mentions, once it is optimised if it can be.
    pub(super) fn summary(&mut self, id: GlobalId, user: GlobalId) -> Summary {
        match self.program.notes.summary(id).progress {
            Progress::Finished => {}
            Progress::Unseen => deeper(|| self.start(id)),
            Progress::Started => {
                // Either breaks the cycle, and a function marked `INLINE` should not be the one.
                let is_eager = |id: GlobalId| self.program[id].inlining.eager;
                let breaker = if is_eager(id) && !is_eager(user) { user } else { id };
                self.program.notes.summary_mut(breaker).breaks_loop = true;
                return Summary { breaks_loop: true, ..self.program.notes.summary(id) };
            }
        }
        self.program.notes.summary(id)
    }

    /// Whether callers may take in a function on vectors that has reached this size.
    pub(super) fn spend_fusion(&mut self, job: &Job, size: u32) -> bool {
        self.fused = self.fused.saturating_add(size);
        self.fused <= FREELY_FUSED || job.fusion_depth < DEEPEST_FUSION
    }

    fn start(&mut self, id: GlobalId) {
        let global = &self.program[id];
        let summary = match (&global.body, global.role) {
            (Body::Primitive(primitive), _) => Summary::of_primitive(*primitive),
            (_, Role::Selector(_)) => {
                Summary { arity: 1, strict: [0].into_iter().collect(), ..Summary::default() }
            }
            (Body::Expr(body), Role::Declared | Role::Generated) => {
                let body = (**body).clone();
                let mut job = self.job(id, body.size());
                *self.program.notes.summary_mut(id) = Summary {
                    progress: Progress::Started,
                    arity: body.arity(),
                    ..Summary::default()
                };
                let mut summary = self.definition(&mut job, &body);
                summary.breaks_loop |= job.growth > MOST_INHERITED_GROWTH;
                self.trace.near_misses.extend(job.misses.finish(id));
                summary
            }
            _ => Summary::default(),
        };
        *self.program.notes.summary_mut(id) = Summary { progress: Progress::Finished, ..summary };
    }

    fn job(&mut self, global: GlobalId, size: u32) -> Job {
        let module = self.program[global].module;
        let visible = self.visible.entry(module);
        let (specialisations, sees_user_rules) =
            self.origins.get(&global).copied().unwrap_or((0, true));
        Job {
            global,
            visible: visible
                .or_insert_with(|| visible_modules(self.program, module).into())
                .clone(),
            sees_user_rules,
            specialisations,
            size,
            firings: 0,
            milestone: Vec::new(),
            growth: 0,
            fusion_depth: 0,
            misses: Misses::default(),
            inlined: Vec::new(),
        }
    }
}
