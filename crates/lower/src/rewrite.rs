//! Finding the loops in ordinary code, and replacing each largest group of them with a plan.

use crate::{
    eval::{Caller, Evaluator, Outer},
    known::{Known, LoopKind},
    plan::assemble,
    reach::Looping,
    refusal::{Reason, Refusal},
    shape::{Part, Shape, Writer},
    splice::{Splice, plan_type},
};
use kikori_core::{
    Argument, Body, Expr, ExprKind, Global, GlobalId, Inlining, ModuleId, Program, Role, Type,
    VarId, builtin,
};
use kikori_diagnostic::{Sources, deeper};
use kikori_kernel::Plan;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// After this many refusals on the way into an expression, only its single loops are tried.
const MOST_ATTEMPTS: u32 = 4;

/// After this many definitions in a chain of calls were too large with all that they call, those
/// below them have only their single loops tried: each would be evaluated to the limit again.
const MOST_TOO_LARGE: u32 = 4;

/// What became of the loops in one definition.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The plans that replace them.
    pub plans: Vec<Arc<Plan>>,
    /// Those left to the VM.
    pub unlowered: Vec<Left>,
    /// The user's other definitions that the VM may run on its behalf.
    calls: Vec<GlobalId>,
}

/// An expression that is left to the VM.
#[derive(Clone, Debug, PartialEq)]
pub struct Left {
    /// Why, and where.
    pub refusal: Refusal,
    /// Whether it makes a vector.
    pub makes_vector: bool,
}

impl Outcome {
    /// That of a function that is one plan.
    pub fn of(plan: Plan) -> Self {
        Self { plans: vec![plan.into()], ..Self::default() }
    }
}

/// The changes that lowering makes to a program.
#[derive(Default)]
pub struct Lowered {
    plans: Vec<Global>,
    bodies: Vec<(GlobalId, Expr)>,
    outcomes: FxHashMap<GlobalId, Outcome>,
}

impl Lowered {
    /// Makes the changes to the program that was lowered, or to a copy of it.
    pub fn apply(&self, program: &mut Program) {
        program.globals.extend(self.plans.iter().cloned());
        for (id, body) in &self.bodies {
            program[*id].optimised = Some(body.clone().into());
        }
    }

    /// What became of the loops that a call of one of the roots may run.
    pub fn outcome(&self, root: GlobalId) -> Outcome {
        let (mut pending, mut seen, mut all) =
            (vec![root], FxHashSet::default(), Outcome::default());
        while let Some(id) = pending.pop() {
            if let Some(outcome) = self.outcomes.get(&id).filter(|_| seen.insert(id)) {
                all.plans.extend(outcome.plans.iter().cloned());
                all.unlowered.extend(outcome.unlowered.iter().cloned());
                pending.extend(outcome.calls.iter().rev());
            }
        }
        all
    }
}

/// Lowers the loops in these optimised definitions, and in those of the user's that they call.
/// The modules before `first_user` are the library's.
pub fn lower_globals(
    program: &Program,
    sources: &Sources,
    first_user: ModuleId,
    roots: &[GlobalId],
) -> Lowered {
    let known = Known::find(program);
    let mut looping = Looping::new(program, known, first_user);
    let mut lowered = Lowered::default();
    let mut pending = Vec::from_iter(roots.iter().map(|&root| (root, 0)));
    while let Some((id, too_large)) = pending.pop() {
        let Some(body) = program[id].best().filter(|_| !lowered.outcomes.contains_key(&id)) else {
            continue;
        };
        let mut rewriter = Rewriter {
            program,
            sources,
            owner: &program[id],
            writer: Writer::new(program, known, program[id].span),
            looping: &mut looping,
            with_loops: FxHashSet::default(),
            plans: &mut lowered.plans,
            outcome: Outcome::default(),
            scope: Vec::new(),
            most_attempts: if too_large < MOST_TOO_LARGE { MOST_ATTEMPTS } else { 0 },
            was_too_large: false,
        };
        rewriter.mark(body);
        let body = rewriter.rewrite(body, 0);
        let goes_on = rewriter.was_too_large || too_large >= MOST_TOO_LARGE;
        let too_large = if goes_on { too_large + 1 } else { 0 };
        let mut outcome = rewriter.outcome;
        if !looping.is_users(id) {
            // The user's call of it has been reported, at its place.
            outcome.unlowered.clear();
        }
        if !outcome.plans.is_empty() {
            lowered.bodies.push((id, body));
        }
        pending.extend(outcome.calls.iter().map(|&callee| (callee, too_large)));
        lowered.outcomes.insert(id, outcome);
    }
    lowered
}

struct Rewriter<'p, 'a> {
    program: &'p Program,
    sources: &'p Sources,
    owner: &'p Global,
    writer: Writer<'p>,
    looping: &'a mut Looping<'p>,
    /// The expressions that mention a global that may loop.
    with_loops: FxHashSet<*const ExprKind>,
    plans: &'a mut Vec<Global>,
    outcome: Outcome,
    scope: Vec<Outer<'p>>,
    most_attempts: u32,
    was_too_large: bool,
}

impl<'p> Rewriter<'p, '_> {
    fn mark(&mut self, expr: &'p Expr) -> bool {
        let mut loops = matches!(&*expr.kind, ExprKind::Global(id) if self.looping.may_loop(*id));
        deeper(|| expr.for_each_child(|child| loops |= self.mark(child)));
        if loops {
            self.with_loops.insert(Arc::as_ptr(&expr.kind));
        }
        loops
    }

    fn rewrite(&mut self, expr: &'p Expr, mut attempts: u32) -> Expr {
        if !self.with_loops.contains(&Arc::as_ptr(&expr.kind)) {
            // A call that runs no loop of its own may still reach one, through a dictionary.
            let calls = expr.globals().into_iter().filter(|&id| self.looping.is_new(id));
            self.outcome.calls.extend(calls);
            return expr.clone();
        }
        let callee = match &*expr.head().kind {
            ExprKind::Global(id) if self.looping.may_loop(*id) => Some(*id),
            _ => None,
        };
        if let Some((kind, for_vm)) = self.form_for_vm(expr) {
            let lowered = (kind == LoopKind::Given).then(|| self.attempt(expr, false).ok());
            let unit = self.writer.expr(ExprKind::Con(builtin::make_tuple(0)));
            let by_parts = || self.rewrite(for_vm, 0).apply([Argument::Value(unit)]);
            return lowered.flatten().unwrap_or_else(by_parts);
        }
        let is_lambda = matches!(&*expr.kind, ExprKind::Lam(..) | ExprKind::TyLam(..));
        if callee
            .map_or(!is_lambda && attempts < self.most_attempts, |id| !self.lowers_itself(id, expr))
        {
            match self.attempt(expr, callee.is_some()) {
                Ok(replacement) => return replacement,
                Err(left) => {
                    attempts += u32::from(!matches!(left.refusal.reason, Reason::Result(_)));
                    self.was_too_large |= left.refusal.reason == Reason::TooLarge;
                    let is_loop = callee.is_some_and(|id| !self.looping.is_users(id));
                    if is_loop
                        && !self.outcome.unlowered.iter().any(|it| it.refusal == left.refusal)
                    {
                        self.outcome.unlowered.push(left);
                    }
                }
            }
        }
        deeper(|| self.rewrite_inside(expr, attempts))
    }

    /// If this is a call that offers two forms of one thing, the last, which suits the VM.
    fn form_for_vm(&self, call: &'p Expr) -> Option<(LoopKind, &'p Expr)> {
        let (ExprKind::App(_, last), (head, arguments)) = (&*call.kind, call.spine()) else {
            return None;
        };
        let ExprKind::Global(id) = *head.kind else { return None };
        let values = arguments.iter().filter(|it| matches!(it, Argument::Value(_))).count();
        let kind = self.writer.known.loop_kind(self.program, id)?;
        (matches!(kind, LoopKind::Search | LoopKind::Given) && values == kind.arity())
            .then_some((kind, last))
    }

    /// Whether this is a call of a user's function that gets its own plans, and gains nothing by
    /// being lowered together with its arguments.
    fn lowers_itself(&self, callee: GlobalId, call: &Expr) -> bool {
        let plain = |argument: &Argument| match argument {
            Argument::Type(_) => false,
            Argument::Value(value) => {
                !self.with_loops.contains(&Arc::as_ptr(&value.kind))
                    && self.type_of(value).is_some_and(|ty| Shape::of(self.program, &ty).is_some())
            }
        };
        self.looping.is_users(callee) && call.spine().1.iter().all(plain)
    }

    fn type_of(&self, expr: &Expr) -> Option<Type> {
        self.program.type_of(expr, &|id| self.outer(id).map(|outer| outer.binder.ty.clone()))
    }

    fn outer(&self, id: VarId) -> Option<&Outer<'p>> {
        self.scope.iter().rfind(|outer| outer.binder.id == id)
    }

    fn rewrite_inside(&mut self, expr: &'p Expr, attempts: u32) -> Expr {
        let around = self.scope.len();
        let bound = |binder, definition, evaluated| Outer { binder, definition, evaluated };
        let mut children = Vec::new();
        match &*expr.kind {
            ExprKind::Global(id) if self.looping.is_new(*id) => self.outcome.calls.push(*id),
            ExprKind::Lam(binder, body) => {
                self.scope.push(bound(binder, None, false));
                children.push(self.rewrite(body, 0));
            }
            ExprKind::Let(binder, definition, body) => {
                children.push(self.rewrite(definition, 0));
                self.scope.push(bound(binder, Some((definition, around)), false));
                children.push(self.rewrite(body, attempts));
            }
            ExprKind::LetRec(bindings, body) => {
                let visible = around + bindings.len();
                self.scope.extend(
                    bindings.iter().map(|(binder, it)| bound(binder, Some((it, visible)), false)),
                );
                children.extend(bindings.iter().map(|(_, definition)| self.rewrite(definition, 0)));
                children.push(self.rewrite(body, attempts));
            }
            ExprKind::Case(case) => {
                children.push(self.rewrite(&case.scrutinee, 0));
                self.scope.push(bound(&case.binder, Some((&case.scrutinee, around)), true));
                for alternative in &case.alternatives {
                    self.scope.extend(
                        alternative.pattern.binders().iter().map(|it| bound(it, None, false)),
                    );
                    children.push(self.rewrite(&alternative.body, attempts));
                    self.scope.truncate(around + 1);
                }
            }
            // The function of an application is no expression of its own: it was tried with the rest.
            ExprKind::App(function, argument) => {
                children.push(deeper(|| self.rewrite_inside(function, attempts)));
                children.push(self.rewrite(argument, 0));
            }
            ExprKind::TyApp(function, _) => children.push(self.rewrite_inside(function, attempts)),
            _ => expr.for_each_child(|child| children.push(self.rewrite(child, attempts))),
        }
        self.scope.truncate(around);
        let mut children = children.into_iter();
        expr.map_children(|child| children.next().unwrap_or_else(|| child.clone()))
    }

    /// Tries to replace an expression with a plan.
    fn attempt(&mut self, expr: &'p Expr, is_call: bool) -> Result<Expr, Left> {
        let span = expr.span.or(self.owner.span);
        let refuse = |reason| Left { refusal: Refusal { span, reason }, makes_vector: false };
        let mut ty = self.type_of(expr).ok_or_else(|| refuse(Reason::NoGain))?;
        self.writer.span = span;

        // A call that lacks arguments is given them, if that repeats no work.
        let (mut parameters, mut call) = (Vec::new(), expr.clone());
        while let Some((parameter, result)) =
            ty.as_function().filter(|_| is_call && does_no_work(expr))
        {
            let (binder, variable) = self.writer.variable("x", parameter.clone());
            parameters.push(binder);
            (call, ty) = (call.apply([Argument::Value(variable)]), result.clone());
        }
        let results =
            Part::whole(call.clone(), ty.clone()).leaves(self.program).filter(|it| !it.is_empty());
        if results.is_none() && !is_call {
            return Err(refuse(Reason::Result(String::new())));
        }
        let makes_vector = results.iter().flatten().any(|part| part.ty.lane().is_none());
        let left = |refusal| Left { refusal, makes_vector };
        let added =
            parameters.iter().map(|binder| Outer { binder, definition: None, evaluated: false });
        let scope: Vec<_> = self.scope.iter().copied().chain(added).collect();
        let evaluator = Evaluator::new(self.program, self.writer.known, Caller::Vm, &scope);
        let evaluated = evaluator.run(&call, span, results.is_some()).map_err(left)?;
        let results = results
            .ok_or_else(|| refuse(Reason::Result(self.program.show_type(&ty).to_string())))?;
        let planned = assemble(evaluated, &self.owner.name, span, self.sources).map_err(left)?;
        if planned.eager {
            return Err(refuse(Reason::NoGain));
        }

        let global = GlobalId((self.program.globals.len() + self.plans.len()) as u32);
        let splice =
            Splice { global, planned: &planned, results: &results, ty: &ty, original: &call };
        let is_evaluated =
            |id| scope.iter().rfind(|it| it.binder.id == id).is_some_and(|it| it.evaluated);
        let replacement = splice.write(&mut self.writer, is_evaluated);
        let shared = planned.arguments.iter().flat_map(|(part, _)| part.whole.globals());
        self.outcome.calls.extend(shared);
        let ty = plan_type(&planned, &results).into();
        let plan = Arc::new(planned.plan);
        self.plans.push(Global {
            name: format!("{}.plan{}", self.owner.name, self.outcome.plans.len() + 1).into(),
            module: self.owner.module,
            span,
            ty,
            role: Role::Generated,
            inlining: Inlining::default(),
            body: Body::Plan(plan.clone()),
            optimised: None,
        });
        self.outcome.plans.push(plan);
        Ok(Expr::lambda(parameters, replacement))
    }
}

/// Whether a call's arguments are values already.
fn does_no_work(call: &Expr) -> bool {
    call.spine().1.iter().all(|argument| match argument {
        Argument::Type(_) => true,
        Argument::Value(value) => {
            let mut value = value;
            while let ExprKind::TyApp(inner, _) | ExprKind::Cast(inner, ..) = &*value.kind {
                value = inner;
            }
            !matches!(
                &*value.kind,
                ExprKind::App(..) | ExprKind::Let(..) | ExprKind::LetRec(..) | ExprKind::Case(_)
            )
        }
    })
}
