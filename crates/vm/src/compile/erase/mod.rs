//! Core to terms. The same walk finds the join points.

mod global;

pub(crate) use global::Definitions;

use super::term::{JoinPoint, Term, TermId, Terms, Test, Variable};
use crate::{
    bytecode::{MOST_ARGUMENTS, Static},
    immediate::Immediate,
};
use kikori_core::{Binder, Case, ConId, Expr, ExprKind, GlobalId, Literal, Pattern, Type, VarId};
use kikori_diagnostic::{Span, deeper};
use kikori_kernel::{Scalar, Type as Lane};
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

/// The terms of a global, and the one that defines it.
pub(super) fn erase(definitions: Definitions, global: GlobalId) -> (Terms, TermId) {
    let mut eraser = Eraser {
        definitions,
        terms: Terms::default(),
        scope: FxHashMap::default(),
        shadowed: Vec::new(),
        calls: Vec::new(),
        merged: Vec::new(),
        span: definitions.program[global].span,
    };
    let root = eraser.definition(global);
    (eraser.terms, root)
}

/// Expressions have one context if the value of either would be that of the same whole.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Context(usize);

struct Eraser<'a> {
    definitions: Definitions<'a>,
    terms: Terms,
    scope: FxHashMap<VarId, Variable>,
    /// What to put back in `scope`, innermost last.
    shadowed: Vec<(VarId, Option<Variable>)>,
    /// For each variable, the context and the number of arguments of its occurrences.
    calls: Vec<Vec<(Context, usize)>>,
    /// For each context, itself or the one that it turned out to be part of.
    merged: Vec<Context>,
    /// The span of the nearest enclosing expression that has one.
    span: Span,
}

/// An expression without the types and casts around it.
fn bare(mut expr: &Expr) -> &Expr {
    while let ExprKind::TyLam(_, inner) | ExprKind::Cast(inner, ..) = &*expr.kind {
        expr = inner;
    }
    expr
}

/// The binder and the body of each leading lambda.
fn lambdas(expr: &Expr) -> impl Iterator<Item = (&Binder, &Expr)> {
    fn outermost(expr: &Expr) -> Option<(&Binder, &Expr)> {
        match &*bare(expr).kind {
            ExprKind::Lam(binder, body) => Some((binder, body)),
            _ => None,
        }
    }
    std::iter::successors(outermost(expr), |(_, body)| outermost(body))
}

fn literal(literal: &Literal) -> Term {
    let immediate = match literal {
        Literal::Scalar(_, scalar) => Immediate::from_scalar(*scalar).ok(),
        Literal::Integer(integer) => integer.to_i64().and_then(Immediate::from_integer),
        Literal::String(text) => text.is_empty().then_some(Immediate::ZERO),
    };
    immediate.map_or_else(|| Term::Static(Static::Literal(literal.clone().into())), Term::Immediate)
}

impl Eraser<'_> {
    fn add(&mut self, term: Term) -> TermId {
        self.terms.add(term, self.span)
    }

    fn variable(&mut self, uses: u32) -> Variable {
        self.terms.uses.push(uses);
        self.calls.push(Vec::new());
        Variable(self.calls.len() - 1)
    }

    fn bind(&mut self, binder: &Binder) -> Variable {
        let variable = self.variable(0);
        self.shadowed.push((binder.id, self.scope.insert(binder.id, variable)));
        variable
    }

    fn unbind(&mut self, count: usize) {
        for (id, outer) in self.shadowed.drain(self.shadowed.len() - count..).rev() {
            match outer {
                Some(outer) => self.scope.insert(id, outer),
                None => self.scope.remove(&id),
            };
        }
    }

    fn context(&mut self) -> Context {
        self.merged.push(Context(self.merged.len()));
        Context(self.merged.len() - 1)
    }

    fn resolved(&self, mut context: Context) -> Context {
        while self.merged[context.0] != context {
            context = self.merged[context.0];
        }
        context
    }

    /// The number of arguments with which a variable is always called in these contexts.
    fn join_arity(&self, variable: Variable, contexts: [Context; 2]) -> Option<usize> {
        let calls = &self.calls[variable.0];
        let arity = calls.first()?.1;
        let is_jump =
            |&(context, count)| count == arity && contexts.contains(&self.resolved(context));
        calls.iter().all(is_jump).then_some(arity)
    }

    /// An expression in a context of its own.
    fn nested(&mut self, expr: &Expr) -> TermId {
        let context = self.context();
        self.term(expr, context)
    }

    fn term(&mut self, expr: &Expr, context: Context) -> TermId {
        let outer = self.span;
        self.span = expr.span.or(outer);
        let term = deeper(|| self.application(expr, context));
        self.span = outer;
        term
    }

    fn application(&mut self, expr: &Expr, context: Context) -> TermId {
        let (mut head, mut types, mut values) = (expr, Vec::new(), Vec::new());
        loop {
            head = bare(head);
            head = match &*head.kind {
                ExprKind::App(function, value) => {
                    values.push(value);
                    function
                }
                ExprKind::TyApp(function, ty) => {
                    types.push(ty);
                    function
                }
                _ => break,
            };
        }
        types.reverse();
        self.span = if values.is_empty() { head.span.or(self.span) } else { self.span };
        let arguments: Vec<_> = values.iter().rev().map(|value| self.nested(value)).collect();
        let own = if arguments.is_empty() { context } else { self.context() };
        let function = match &*head.kind {
            ExprKind::Global(global) => return self.global(*global, &types, arguments),
            ExprKind::Con(constructor) => return self.constructor(*constructor, arguments),
            ExprKind::Local(id) => self.occurrence(*id, context, arguments.len()),
            ExprKind::Literal(constant) => self.add(literal(constant)),
            ExprKind::Let(binder, bound, body) => self.binding(binder, bound, body, own),
            ExprKind::LetRec(bindings, body) => self.recursive_bindings(bindings, body, own),
            ExprKind::Case(case) => self.case(case, own),
            _ => {
                let inner = self.context();
                let (parameters, body) = self.under_lambdas(head, usize::MAX, inner);
                self.lambda(parameters, body)
            }
        };
        self.apply(function, arguments)
    }

    fn occurrence(&mut self, id: VarId, context: Context, arguments: usize) -> TermId {
        let Some(&variable) = self.scope.get(&id) else { return self.add(Term::Stuck) };
        self.terms.uses[variable.0] += 1;
        self.calls[variable.0].push((context, arguments));
        self.add(Term::Variable(variable))
    }

    fn under_lambdas(
        &mut self,
        expr: &Expr,
        most: usize,
        context: Context,
    ) -> (Vec<Variable>, TermId) {
        let (mut parameters, mut body) = (Vec::new(), expr);
        for (binder, rest) in lambdas(expr).take(most) {
            parameters.push(self.bind(binder));
            body = rest;
        }
        let body = self.term(body, context);
        self.unbind(parameters.len());
        (parameters, body)
    }

    fn lambda(&mut self, parameters: Vec<Variable>, body: TermId) -> TermId {
        let groups = parameters.chunks(MOST_ARGUMENTS).rev();
        groups.fold(body, |body, group| self.add(Term::Lambda(group.to_vec(), body)))
    }

    fn apply(&mut self, function: TermId, arguments: Vec<TermId>) -> TermId {
        if arguments.is_empty() { function } else { self.add(Term::Apply(function, arguments)) }
    }

    /// Makes a term of exactly `arity` arguments, under a lambda if there are too few.
    fn saturated(
        &mut self,
        arity: usize,
        mut arguments: Vec<TermId>,
        make: impl FnOnce(&mut Self, Vec<TermId>) -> TermId,
    ) -> TermId {
        if arguments.len() >= arity {
            let extra = arguments.split_off(arity);
            let call = make(self, arguments);
            return self.apply(call, extra);
        }
        let variables: Vec<_> = (0..arity).map(|_| self.variable(1)).collect();
        let uses = variables.iter().map(|&variable| self.add(Term::Variable(variable))).collect();
        let body = make(self, uses);
        let function = self.lambda(variables[arguments.len()..].to_vec(), body);
        let given = variables.into_iter().zip(arguments).rev();
        given.fold(function, |body, (name, argument)| self.add(Term::Let(name, argument, body)))
    }

    fn constructor(&mut self, id: ConId, arguments: Vec<TermId>) -> TermId {
        let constructor = &self.definitions.program[id];
        self.saturated(constructor.fields.len(), arguments, |this, fields| {
            this.add(match fields.len() {
                0 => Term::Immediate(Immediate::tag(constructor.tag)),
                _ => Term::Construct(constructor.tag, fields),
            })
        })
    }

    fn binding(&mut self, binder: &Binder, bound: &Expr, body: &Expr, context: Context) -> TermId {
        let name = self.bind(binder);
        let body = self.term(body, context);
        self.unbind(1);
        if !self.terms.is_used(name) {
            return body;
        }
        let term = match self.join_arity(name, [context; 2]) {
            Some(arity) if lambdas(bound).count() >= arity => {
                let (parameters, rest) = self.under_lambdas(bound, arity, context);
                Term::Join(vec![JoinPoint { name, parameters, body: rest }], body)
            }
            _ => Term::Let(name, self.nested(bound), body),
        };
        self.add(term)
    }

    fn recursive_bindings(
        &mut self,
        bindings: &[(Binder, Expr)],
        body: &Expr,
        context: Context,
    ) -> TermId {
        let names: Vec<_> = bindings.iter().map(|(binder, _)| self.bind(binder)).collect();
        let body = self.term(body, context);
        let inner = self.context();
        let mut points = Vec::new();
        for (name, (_, bound)) in names.into_iter().zip(bindings) {
            let (parameters, body) = self.under_lambdas(bound, usize::MAX, inner);
            points.push(JoinPoint { name, parameters, body });
        }
        self.unbind(points.len());
        // With no parameter it is a value that may need itself, which only a thunk can detect.
        let is_join = |JoinPoint { name, parameters, .. }: &JoinPoint| {
            !parameters.is_empty()
                && self.join_arity(*name, [context, inner]) == Some(parameters.len())
        };
        if points.iter().all(is_join) {
            self.merged[inner.0] = context;
            return self.add(Term::Join(points, body));
        }
        let bound = |point: JoinPoint| (point.name, self.lambda(point.parameters, point.body));
        let bindings = points.into_iter().map(bound).collect();
        self.add(Term::LetRec(bindings, body))
    }

    fn case(&mut self, case: &Case, context: Context) -> TermId {
        let scrutinee = self.nested(&case.scrutinee);
        let binder = self.bind(&case.binder);
        let mut alternatives = Vec::new();
        for alternative in &case.alternatives {
            let test = self.test(&alternative.pattern, &case.binder.ty);
            alternatives.push((test, self.term(&alternative.body, context)));
            self.unbind(alternative.pattern.binders().len());
        }
        self.unbind(1);
        if let [(Test::Constructor(_, fields), body)] = &alternatives[..]
            && let Term::Variable(chosen) = self.terms[*body]
            && let Some(index) = fields.iter().position(|&field| field == chosen)
            && !matches!(self.terms[scrutinee], Term::Act(_))
        {
            return self.add(Term::Field(scrutinee, index as u32));
        }
        self.add(Term::Case(scrutinee, binder, alternatives))
    }

    fn test(&mut self, pattern: &Pattern, ty: &Type) -> Test {
        match pattern {
            Pattern::Default => Test::Default,
            Pattern::Con(constructor, _, fields) => {
                let tag = self.definitions.program[*constructor].tag;
                match fields.len() {
                    0 => Test::Immediate(Immediate::tag(tag)),
                    _ => Test::Constructor(tag, fields.iter().map(|f| self.bind(f)).collect()),
                }
            }
            Pattern::Scalar(bits) => {
                let lane = self.definitions.lane(ty).unwrap_or(Lane::I64);
                let scalar = Scalar::from_bits(lane, *bits);
                let boxed = Literal::Integer(scalar.to_i64().into());
                Immediate::from_scalar(scalar)
                    .map_or(Test::Wide(Static::Literal(boxed.into())), Test::Immediate)
            }
        }
    }
}
