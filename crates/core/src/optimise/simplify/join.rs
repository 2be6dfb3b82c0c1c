//! Moving a continuation into several branches. What is large in it becomes a *join point*: a
//! local function that is only ever called last, so that a call is a jump.

use super::{Binding, Continuation, FrameId, Operand, Replacement, Select, Simplifier, Site, Step};
use crate::{Alternative, Argument, Binder, Case, Expr, ExprKind, Pattern, Type, builtin};
use kikori_diagnostic::{Span, deeper};

/// An alternative of at most this size is copied, since a jump to it would be no smaller.
const LARGEST_COPIED: u32 = 3;

/// How many expressions are looked at to tell how some branches end.
const SURVEY_EFFORT: u32 = 48;

/// The argument of a join point that needs none; without it, it would be a thunk.
pub(super) fn unit(span: Span) -> Expr {
    Expr::new(ExprKind::Con(builtin::make_tuple(0)), span)
}

/// How some branches end.
#[derive(Default)]
struct Exits {
    /// The number that may give a value.
    live: u32,
    /// One gives a constructor or a literal.
    any_known: bool,
    effort: u32,
}

impl Simplifier<'_, '_> {
    /// Makes `k` fit to be copied into `branches`. If its first `case` would gain nothing there,
    /// that and the rest are taken off and given back, to be put around the branches.
    pub(super) fn share_or_split<'e>(
        &mut self,
        k: &mut Continuation,
        branches: impl Iterator<Item = &'e Expr>,
        frame: FrameId,
    ) -> Continuation {
        let mut outer = Continuation::default();
        if let Some(position) = k.first_selection()
            && let Step::Select(select @ Select { shared: false, .. }) = &k.0[position]
        {
            let mut exits = Exits::default();
            branches.for_each(|branch| self.survey(branch, frame, &mut exits));
            let only_evaluates = matches!(
                select.case().alternatives[..],
                [Alternative { pattern: Pattern::Default, .. }]
            );
            if exits.live > 1 && (only_evaluates || !exits.any_known) {
                outer = Continuation(k.0.drain(..=position).collect());
            }
        }
        self.share(k);
        outer
    }

    fn survey(&self, branch: &Expr, frame: FrameId, exits: &mut Exits) {
        exits.effort += 1;
        match &*branch.erased().kind {
            _ if exits.effort > SURVEY_EFFORT => exits.live += 2,
            _ if self.diverges(branch) => {}
            ExprKind::Case(case) => {
                case.alternatives.iter().for_each(|it| self.survey(&it.body, frame, exits));
            }
            ExprKind::Let(binder, value, body) => {
                self.survey(body, frame, exits);
                if self.usage(binder, frame).jump.is_some() {
                    self.survey(value.parameters().1, frame, exits);
                }
            }
            ExprKind::LetRec(bindings, body) => {
                self.survey(body, frame, exits);
                for (_, value) in
                    bindings.iter().filter(|it| self.usage(&it.0, frame).jump.is_some())
                {
                    self.survey(value.parameters().1, frame, exits);
                }
            }
            _ => {
                exits.live += 1;
                // An action that is yet to be given its `World` is as good as its body.
                let result = branch.parameters().1.callee().0;
                exits.any_known |= matches!(*result.kind, ExprKind::Con(_) | ExprKind::Literal(_));
            }
        }
    }

    fn share(&mut self, k: &mut Continuation) {
        let first = k.first_selection();
        if let Some(position) = first
            && let Step::Select(select @ Select { shared: false, .. }) = k.0[position].clone()
        {
            let mut rest = Continuation(k.0.drain(..=position).collect());
            rest.skip(1);
            let shared = deeper(|| self.share_selection(&select, rest));
            k.0.insert(0, Step::Select(shared));
        }
        for step in &mut k.0 {
            if let Step::Apply(operand, _) = step {
                let value = self.force(operand.clone());
                *operand = Operand::Done(self.name(&value, 1));
            }
        }
    }

    /// Simplifies the alternatives, with the rest of the continuation, and makes them small.
    fn share_selection(&mut self, select: &Select, mut k: Continuation) -> Select {
        let (case, frame) = (select.case(), select.frame);
        let span = self.span(&select.expr, frame);
        let reachable = self.reachable(case);
        if reachable.len() > 1 {
            self.share(&mut k);
        }
        let result = self.result_type(&k, || self.ty(&case.result, frame));
        let binder = self.rename(&case.binder, frame);
        let is_named = self.usage(&case.binder, frame).count > 0;
        let mut alternatives = Vec::new();
        for input in reachable {
            let mut output = self.alternative(input, case, frame, (&binder, is_named), k.clone());
            if output.body.size_within(LARGEST_COPIED).is_none() {
                // A use of the whole value may have become one of any field.
                let is_live = |position: usize| {
                    is_named
                        || input
                            .pattern
                            .binders()
                            .get(position)
                            .is_some_and(|it| self.usage(it, frame).count > 0)
                };
                let live =
                    output.pattern.binders().iter().enumerate().filter(|(at, _)| is_live(*at));
                let parameters = live.map(|(_, field)| field).chain(is_named.then_some(&binder));
                output.body = self.jump_to(&output, parameters.cloned().collect(), &result);
            }
            alternatives.push(output);
        }
        let case = Case { scrutinee: unit(span), binder, result, alternatives };
        let frame = self.open_frame(None, Site { frame, span });
        self.progressed = true;
        Select { expr: Expr::new(ExprKind::Case(case), span), frame, shared: true }
    }

    /// Makes a join point of an alternative's body, and gives a jump to it.
    fn jump_to(
        &mut self,
        alternative: &Alternative,
        mut parameters: Vec<Binder>,
        result: &Type,
    ) -> Expr {
        let span = alternative.body.span;
        let hidden = match &alternative.pattern {
            Pattern::Con(_, hidden, _) => hidden.clone(),
            _ => Vec::new(),
        };
        let mut values: Vec<_> = parameters.iter().map(|it| Expr::local(it.id, span)).collect();
        if parameters.is_empty() {
            parameters.push(self.unit_parameter());
            values.push(unit(span));
        }
        let ty = Type::curried(parameters.iter().map(|it| it.ty.clone()), result.clone());
        let join = self.fresh("join".into(), Type::forall(hidden.iter().copied(), ty));
        let target = Expr::local(join.id, span);
        let function = Expr::lambda(parameters, alternative.body.clone());
        self.define(join, Expr::type_lambda(hidden.iter().copied(), function), 0);
        let types = hidden.into_iter().map(|variable| Argument::Type(Type::Var(variable)));
        target.apply(types.chain(values.into_iter().map(Argument::Value)))
    }

    fn unit_parameter(&mut self) -> Binder {
        self.fresh("_".into(), Type::Con(builtin::tuple(0)))
    }

    /// Simplifies a `let` of join points. The continuation moves into their bodies, so that their
    /// calls, which drop it, stay last.
    pub(super) fn join_points(&mut self, expr: &Expr, frame: FrameId, mut k: Continuation) -> Expr {
        let (binding, body) = Binding::of(expr).expect("the caller found a let");
        let (bindings, is_recursive) = match binding {
            Binding::Plain(binder, value) => (vec![(binder, value)], false),
            Binding::Recursive(bindings) => (bindings, true),
        };
        let is_recursive = is_recursive && self.usage(&bindings[0].0, frame).recursive;
        let outer = self.share_or_split(&mut k, [expr].into_iter(), frame);
        let mark = self.floats.len();
        let mut declared = Vec::new();
        for (binder, value) in &bindings {
            let count = self.usage(binder, frame).jump.unwrap_or_default();
            let (mut parameters, mut inside, mut ty) = (Vec::new(), value, &binder.ty);
            while parameters.len() < count as usize
                && let (ExprKind::Lam(parameter, inner), Some((_, to))) =
                    (&*inside.kind, ty.as_function())
            {
                parameters.push(self.rename(parameter, frame));
                (inside, ty) = (inner, to);
            }
            if count == 0 {
                parameters.push(self.unit_parameter());
            }
            let result = self.result_type(&k, || self.ty(ty, frame));
            let ty = Type::curried(parameters.iter().map(|it| it.ty.clone()), result);
            let join = self.fresh(binder.name.clone(), ty);
            self.replace(binder, frame, Replacement::Jump(join.id, count));
            declared.push((join, parameters, inside));
        }
        let repeats = self.repeats;
        self.repeats |= is_recursive;
        let mut group = Vec::new();
        for (join, parameters, inside) in declared {
            let inside = self.scope(|this| this.simplify(inside, frame, k.clone()));
            group.push((join, Expr::lambda(parameters, inside)));
        }
        self.repeats = repeats;
        if is_recursive {
            self.floats.push(Binding::Recursive(group));
        } else {
            group.into_iter().for_each(|(join, value)| self.define(join, value, 0));
        }
        let body = self.simplify(body, frame, k);
        let joined = self.close(mark, body);
        self.rebuild(joined, outer)
    }
}
