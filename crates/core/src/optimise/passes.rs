//! The passes over one definition, in order.

use super::{
    OptimiseError, Optimiser, Phase, eta,
    prepare::prepare,
    session::Job,
    shape::under_lets,
    simplify::simplify,
    sink::sink,
    strictness::strictness,
    summary::{Fusible, Summary},
    unfolding::{form_of, is_on_vectors},
    usage::Analysed,
};
use crate::{
    Binder, Body, Expr, ExprKind, Global, Inlining, Program, Role, Type, VarId, builtin,
    check_global,
};

/// The most passes of the simplifier in one phase.
const MOST_PASSES: usize = 8;

impl Optimiser<'_> {
    /// Optimises a definition, stores the result, and gives its summary.
    pub(super) fn definition(&mut self, job: &mut Job, written: &Expr) -> Summary {
        let body = self.with_world(job, written);
        let (mut body, mut awaited) = self.simplify_fully(job, body, Phase::Initial);
        if let Some(hoisted) = self.hoist_constants(job, &body) {
            (body, awaited) = self.simplify_fully(job, hoisted, Phase::Initial);
        }
        let early = body.clone();
        while let Some(phase) = awaited.filter(|&phase| phase < Phase::Final) {
            (body, awaited) = self.simplify_fully(job, body, phase);
        }

        body = distinct(self.program, body);
        if let Some(sunk) = sink(&body) {
            self.check(job, "sinking", &sunk);
            (body, awaited) = self.simplify_fully(job, sunk, Phase::Zero);
        }
        if let Some(phase) = awaited {
            body = self.simplify_fully(job, body, phase).0;
        }

        body = distinct(self.program, body);
        let found = strictness(self.program, job.global, &body);
        if let Some(eager) = found.eager {
            self.check(job, "strictness", &eager);
            body = self.simplify_once(job, eager, Phase::Final).0;
        }

        let summary = Summary {
            strict: found.strict,
            diverges: found.diverges,
            ..self.summarise(job, &body)
        };
        self.store(job, early, body);
        summary
    }

    /// Gives an action its `World` from the start, so that one pass sees through a whole `do` block.
    fn with_world(&mut self, job: &Job, written: &Expr) -> Expr {
        let global = &self.program[job.global];
        let (body, unused) = prepare(self.program, written, 0);
        let arity = body.arity();
        // Another constant may run many times, and must share its work between the runs.
        let is_made_for_each_run = arity > 0 || &*global.name == "main";
        if is_made_for_each_run
            && eta::is_action(&eta::parameter_types(self.program, &global.ty), arity)
        {
            let body =
                eta::expand(self.program, &body, &global.ty, arity + 1, &mut || VarId(unused));
            self.program.notes.summary_mut(job.global).arity = body.arity();
            return body;
        }
        body
    }

    /// Repeats the simplifier while that helps. Also gives the next phase that has anything to do.
    fn simplify_fully(
        &mut self,
        job: &mut Job,
        mut body: Expr,
        phase: Phase,
    ) -> (Expr, Option<Phase>) {
        let mut next = None;
        for _ in 0..MOST_PASSES {
            let progressed;
            (body, progressed, next) = self.simplify_once(job, body, phase);
            if !progressed || self.failure.is_some() {
                break;
            }
        }
        (body, next)
    }

    fn simplify_once(
        &mut self,
        job: &mut Job,
        body: Expr,
        phase: Phase,
    ) -> (Expr, bool, Option<Phase>) {
        let simplified = simplify(self, job, body, phase);
        self.check(job, "simplification", &simplified.expr);
        (simplified.expr, simplified.progressed, simplified.awaited)
    }

    /// Turns `f = let c = work in \x -> ...` into two globals, so that `f` is a function.
    fn hoist_constants(&mut self, job: &Job, body: &Expr) -> Option<Expr> {
        let (parameters, _) = under_lets(body).parameters();
        // What an action holds would otherwise stay in memory for the whole run.
        parameters.first().filter(|first| first.ty != Type::Con(builtin::WORLD))?;
        let (mut aliases, mut rest) = (Vec::new(), body);
        while let ExprKind::Let(binder, value, inner) = &*rest.kind {
            let used = value.free_variables();
            let needed =
                aliases.iter().filter(|(binder, _): &&(Binder, _)| used.contains(&binder.id));
            let owner = &self.program[job.global];
            let constant = self.program.add_global(Global {
                name: format!("{}.{}", owner.name, binder.name).into(),
                module: owner.module,
                span: owner.span,
                ty: binder.ty.clone().into(),
                role: Role::Generated,
                inlining: Inlining::default(),
                body: Body::Expr(with_aliases(needed, value).into()),
                optimised: None,
            });
            self.origins.insert(constant, (job.specialisations, job.sees_user_rules));
            aliases.push((binder.clone(), Expr::new(ExprKind::Global(constant), value.span)));
            rest = inner;
        }
        (!aliases.is_empty()).then(|| with_aliases(aliases.iter(), rest))
    }

    fn summarise(&self, job: &Job, body: &Expr) -> Summary {
        let mut summary = Summary {
            form: form_of(self.program, body),
            arity: body.arity(),
            size: body.size(),
            ..self.program.notes.summary(job.global)
        };
        let takes_function = |it: &&Binder| it.ty.result() != &it.ty;
        if body.parameters().0.iter().any(takes_function) {
            let analysed = Analysed::new(self.program, body.clone(), 0);
            for (calls, parameter) in summary.calls.iter_mut().zip(analysed.expr.parameters().0) {
                let usage = analysed.usage(parameter.id);
                if usage.count > 0 && usage.is_at_most_once() {
                    *calls = usage.arguments.try_into().unwrap_or(0);
                }
            }
        }
        summary
    }

    fn store(&mut self, job: &Job, early: Expr, body: Expr) {
        let global = &self.program[job.global];
        if !global.span.is_none()
            && is_on_vectors(self.program, &global.ty)
            && self.spend_fusion(job, early.size())
        {
            let fusible = Fusible { body: early.clone(), depth: job.fusion_depth };
            self.program.notes.fusible.insert(job.global, fusible);
        }
        self.early.insert(job.global, early);
        body.walk(&mut |expr| match *expr.kind {
            ExprKind::Global(id)
                if self.program[id].role == Role::Instance && self.passed.insert(id) =>
            {
                self.methods.extend(self.program[id].written().map_or(Vec::new(), Expr::globals));
            }
            _ => {}
        });
        self.program[job.global].optimised = Some(body.into());
    }

    fn check(&mut self, job: &Job, pass: &'static str, body: &Expr) {
        if self.options.check
            && self.failure.is_none()
            && let Err(error) = check_global(self.program, job.global, body)
        {
            self.failure = Some(OptimiseError::IllFormed { pass, error: Box::new(error) });
        }
    }
}

fn with_aliases<'a>(
    aliases: impl DoubleEndedIterator<Item = &'a (Binder, Expr)>,
    body: &Expr,
) -> Expr {
    aliases.rfold(body.clone(), |body, (binder, global)| {
        Expr::new(ExprKind::Let(binder.clone(), global.clone(), body), global.span)
    })
}

/// The same expression, with no two binders alike.
fn distinct(program: &Program, body: Expr) -> Expr {
    Analysed::new(program, body, 0).expr
}
