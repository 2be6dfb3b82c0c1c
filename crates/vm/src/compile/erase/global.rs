//! What a mention of a global becomes, and the definitions of those that have no expression.

use super::{Eraser, lambdas};
use crate::{
    bytecode::{Import, MOST_ARGUMENTS, Operation, Service, Static},
    compile::term::{Term, TermId, Test},
    immediate::Immediate,
    types,
};
use kikori_core::{
    ArrayOp, Body, Effect, Expr, GlobalId, Name, Primitive, Program, Role, Type, builtin,
};
use kikori_kernel::{Plan, Type as Lane};
use std::sync::Arc;

/// A program, and the choice between its optimised bodies and those as written.
#[derive(Clone, Copy)]
pub(crate) struct Definitions<'a> {
    pub program: &'a Program,
    pub as_written: bool,
}

impl<'a> Definitions<'a> {
    fn body(self, global: GlobalId) -> Option<&'a Expr> {
        if self.as_written { self.program[global].written() } else { self.program[global].best() }
    }

    /// The number of arguments that a global's code takes. With none, it is a thunk's.
    pub fn arity(self, global: GlobalId) -> usize {
        let arity = match &self.program[global].body {
            Body::Expr(_) => self.body(global).map_or(0, |e| lambdas(e).count()),
            Body::Primitive(primitive) => primitive.arity(),
            Body::Native(name) => {
                let (import, is_action) = self.import(global, name);
                import.parameters.len() + usize::from(is_action)
            }
            Body::Plan(plan) => plan.arguments.len() + 2,
        };
        arity.min(MOST_ARGUMENTS)
    }

    pub(super) fn lane(self, ty: &Type) -> Option<Lane> {
        types::unwrapped(self.program, ty).lane()
    }

    /// A native's declaration, and whether it is an action.
    fn import(self, global: GlobalId, name: &Name) -> (Import, bool) {
        let mut result = types::unwrapped(self.program, &self.program[global].ty);
        let mut parameters = Vec::new();
        while let Some((parameter, rest)) = result.as_function() {
            parameters.push(parameter.clone());
            result = rest.quantified().1.clone();
        }
        let action = types::argument_of(builtin::IO, &result).cloned();
        let is_action = action.is_some();
        (Import { name: name.clone(), parameters, result: action.unwrap_or(result) }, is_action)
    }

    /// The types of a primitive's first parameter and of its result, at one use.
    fn instantiated(self, global: GlobalId, arguments: &[&Type]) -> (Option<Type>, Type) {
        let general = Type::clone(&self.program[global].ty);
        let ty = arguments.iter().fold(general, |ty, next| ty.instantiate(next).unwrap_or(ty));
        let mut result = &ty;
        while let Some((_, rest)) = result.as_function() {
            result = rest;
        }
        (ty.as_function().map(|(first, _)| first.clone()), result.clone())
    }
}

impl Eraser<'_> {
    pub(super) fn definition(&mut self, global: GlobalId) -> TermId {
        let definitions = self.definitions;
        match (&definitions.program[global].body, definitions.body(global)) {
            (Body::Native(name), _) => self.native(global, name),
            (Body::Plan(plan), _) => self.plan(global, plan),
            (Body::Expr(_), Some(body)) => {
                let term = self.nested(body);
                match self.terms[term] {
                    // It became a function only by erasure, so its users take it for a thunk.
                    Term::Lambda(..) if definitions.arity(global) == 0 => {
                        self.add(Term::Join(Vec::new(), term))
                    }
                    _ => term,
                }
            }
            _ => self.global(global, &[], Vec::new()),
        }
    }

    pub(super) fn global(
        &mut self,
        global: GlobalId,
        types: &[&Type],
        mut arguments: Vec<TermId>,
    ) -> TermId {
        let definition = &self.definitions.program[global];
        let function = match (&definition.body, definition.role) {
            (&Body::Primitive(primitive), _) => {
                return self.saturated(primitive.arity(), arguments, |this, arguments| {
                    this.primitive(primitive, global, types, arguments)
                });
            }
            (_, Role::Selector(field)) if !arguments.is_empty() => {
                Term::Field(arguments.remove(0), field)
            }
            _ => match self.definitions.arity(global) {
                0 => Term::Static(Static::Global(global)),
                // The library may call it later, when only this lambda can say where it came from.
                arity
                    if arguments.len() < arity
                        && definition.span.is_none()
                        && !self.span.is_none() =>
                {
                    return self.saturated(arity, arguments, |this, arguments| {
                        let function = this.add(Term::Function(global, arity));
                        this.apply(function, arguments)
                    });
                }
                arity => Term::Function(global, arity),
            },
        };
        let function = self.add(function);
        self.apply(function, arguments)
    }

    fn primitive(
        &mut self,
        primitive: Primitive,
        global: GlobalId,
        types: &[&Type],
        mut arguments: Vec<TermId>,
    ) -> TermId {
        let definitions = self.definitions;
        let (first, result) = definitions.instantiated(global, types);
        let operand = first.and_then(|ty| definitions.lane(&ty));
        let term = match primitive {
            Primitive::Coerce => return arguments[0],
            Primitive::Effect(Effect::World) => Term::Immediate(Immediate::ZERO),
            _ if primitive.is_action() => {
                let lane = match primitive {
                    Primitive::Array(ArrayOp::New) => types::argument_of(builtin::DONE, &result)
                        .and_then(|array| types::argument_of(builtin::ARRAY, array))
                        .and_then(|element| definitions.lane(element)),
                    _ => operand,
                };
                arguments.pop();
                Term::Act(self.add(Term::Serve(Service::Primitive(primitive, lane), arguments)))
            }
            Primitive::Text(_)
            | Primitive::Array(_)
            | Primitive::Effect(_)
            | Primitive::Tag
            | Primitive::Raise
            | Primitive::Speculate => {
                Term::Serve(Service::Primitive(primitive, operand), arguments)
            }
            Primitive::Integer(_) => {
                let result = definitions.lane(&result);
                Term::Compute(Operation { primitive, operand, result }, arguments)
            }
            _ => match definitions.lane(&result).filter(|_| operand.is_some()) {
                None => Term::Stuck,
                result => Term::Compute(Operation { primitive, operand, result }, arguments),
            },
        };
        self.add(term)
    }

    fn native(&mut self, global: GlobalId, name: &Name) -> TermId {
        let (import, is_action) = self.definitions.import(global, name);
        let count = import.parameters.len();
        self.saturated(count + usize::from(is_action), Vec::new(), |this, mut arguments| {
            arguments.truncate(count);
            // The caller's place says more than the declaration's.
            let call = Term::Serve(Service::Native(Arc::new(import)), arguments);
            let call = this.terms.add(call, kikori_diagnostic::Span::NONE);
            if is_action { this.add(Term::Act(call)) } else { call }
        })
    }

    fn plan(&mut self, global: GlobalId, plan: &Arc<Plan>) -> TermId {
        let count = plan.arguments.len();
        self.saturated(count + 2, Vec::new(), |this, mut arguments| {
            let (plain, continuation) = (arguments[count], arguments[count + 1]);
            arguments.truncate(count);
            let call = this.add(Term::Serve(Service::Plan(global, plan.clone()), arguments));
            let results: Vec<_> = plan.results.iter().map(|_| this.variable(1)).collect();
            let uses = results.iter().map(|&result| this.add(Term::Variable(result))).collect();
            let success = match results.len() {
                0 => Test::Immediate(Immediate::ZERO),
                _ => Test::Constructor(0, results),
            };
            let alternatives =
                vec![(success, this.apply(continuation, uses)), (Test::Default, plain)];
            let outcome = this.variable(0);
            this.add(Term::Case(call, outcome, alternatives))
        })
    }
}
