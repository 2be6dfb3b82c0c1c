//! Type inference: bidirectional, with levels for generalisation and for variables' scopes.
//!
//! Everything is checked against an expected type, and to infer is to check against a hole. A
//! constraint becomes a [`Wanted`] that remembers the givens around it, and is solved when a
//! binding is generalised, when a top-level definition ends, or by defaulting.

mod annotation;
mod application;
mod binding;
mod declaration;
mod expr;
mod instance;
mod module;
mod pattern;
mod rule;
mod solve;
mod specialise;

use crate::{
    Frontend,
    desugar::Desugarer,
    environment::Entity,
    error::{Error, Result},
    resolved::{Supply, Variable},
    scope::Scope,
    ty::{Clash, Node, Printer, Store, Ty},
    typed::{Argument, Binder, Evidence, Generalisation, Parameter},
};
use kikori_core::{ConId, Name, TyVar, Type};
use kikori_diagnostic::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;
use solve::{Givens, Wanted};

pub(crate) struct Checker<'a> {
    frontend: &'a mut Frontend,
    scope: &'a Scope,
    sources: &'a Sources,
    supply: Supply,
    types: Store,
    variables: FxHashMap<Variable, Typing>,
    constructors: FxHashMap<ConId, Ty>,
    kinds: FxHashMap<Entity, Ty>,
    level: u32,
    /// Every scope that has constraints, and the position of the current one.
    scopes: Vec<Givens>,
    givens: Option<usize>,
    /// Those in scope, the innermost last.
    type_variables: Vec<TypeVariable>,
    wanted: Vec<Wanted>,
    evidence: Vec<Evidence>,
    generalisations: Vec<Generalisation>,
    /// The local ones, in the order in which they were completed.
    local_generalisations: Vec<usize>,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Typing {
    ty: Ty,
    origin: Known,
}

/// How a variable's type is known.
#[derive(Clone, Copy)]
enum Known {
    Given,
    /// It is being inferred, as part of this generalisation.
    Inferring(usize),
    Inferred(usize),
}

struct TypeVariable {
    name: Name,
    ty: Ty,
    kind: Ty,
}

impl<'a> Checker<'a> {
    pub fn new(frontend: &'a mut Frontend, scope: &'a Scope, sources: &'a Sources) -> Self {
        Checker {
            frontend,
            scope,
            sources,
            supply: <_>::default(),
            types: <_>::default(),
            variables: <_>::default(),
            constructors: <_>::default(),
            kinds: <_>::default(),
            level: 0,
            scopes: Vec::new(),
            givens: None,
            type_variables: Vec::new(),
            wanted: Vec::new(),
            evidence: Vec::new(),
            generalisations: Vec::new(),
            local_generalisations: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// Ends inference, once every constraint is solved.
    fn desugarer(mut self) -> Desugarer<'a> {
        self.types.close();
        self.specialise_local_bindings();
        let Checker { frontend, scope, sources, supply, types, evidence, generalisations, .. } =
            self;
        Desugarer::new(frontend, scope.module, sources, supply, types, evidence, generalisations)
    }

    /// Runs `inner`, then leaves the scopes of type variables and givens that it entered.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (level, givens, type_variables) = (self.level, self.givens, self.type_variables.len());
        let result = inner(self);
        (self.level, self.givens) = (level, givens);
        self.type_variables.truncate(type_variables);
        result
    }

    /// Checks one top-level thing. If that fails, the error is kept for the end.
    fn attempt<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let first = self.wanted.len();
        let outcome = self.scoped(inner).and_then(|result| self.solve(first).map(|()| result));
        let outcome = match std::mem::take(&mut self.types.overflowed) {
            true => Err(Error::LargeType.at(outcome.err().map_or(span, |error| error.span))),
            false => outcome,
        };
        outcome
            .map_err(|error| {
                self.wanted.truncate(first);
                self.errors.push(error);
            })
            .ok()
    }

    /// Fails if a type has proved too large.
    fn within_limits(&self, span: Span) -> Result<()> {
        if self.types.overflowed { Err(Error::LargeType.at(span)) } else { Ok(()) }
    }

    fn unknown(&mut self) -> Ty {
        self.types.unknown(self.level)
    }

    fn hole(&mut self) -> Ty {
        self.types.hole(self.level)
    }

    fn import(&mut self, ty: &Type, free: impl IntoIterator<Item = (TyVar, Ty)>) -> Ty {
        self.types.import(&self.frontend.program, ty, &mut free.into_iter().collect())
    }

    fn export(&mut self, ty: Ty, span: Span) -> Result<Type> {
        self.types.export(ty).ok_or_else(|| Error::LargeType.at(span))
    }

    fn declare(&mut self, variable: Variable, ty: Ty) {
        self.variables.insert(variable, Typing { ty, origin: Known::Given });
    }

    fn typing(&mut self, variable: Variable) -> Typing {
        if let (None, Variable::Global(id)) = (self.variables.get(&variable), variable) {
            let program = &self.frontend.program;
            let ty = self.types.import(program, &program[id].ty, &mut Vec::new());
            self.declare(variable, ty);
        }
        self.variables[&variable]
    }

    fn constructor_type(&mut self, id: ConId) -> Ty {
        let (program, types) = (&self.frontend.program, &mut self.types);
        let import = || types.import(program, &program.constructor_type(id), &mut Vec::new());
        *self.constructors.entry(id).or_insert_with(import)
    }

    fn binder(&mut self, name: Name, ty: Ty) -> Binder {
        Binder { id: self.supply.fresh(), name, ty }
    }

    /// Enters the outermost `forall` of a type, one level deeper, and gives the type inside it.
    /// Its variables come into scope by name if they are `named`.
    fn open(&mut self, ty: Ty, named: bool, to: &mut Generalisation) -> Ty {
        let scheme = self.types.scheme(ty);
        self.level += 1;
        let mut variables = Vec::new();
        for &bound in &scheme.variables {
            let name = self.types.name(bound);
            let variable = self.types.rigid(self.level, name.clone());
            if let (true, Some(name)) = (named, name) {
                let kind = self.types.unknown(0);
                self.type_variables.push(TypeVariable { name, ty: variable, kind });
            }
            variables.push(variable);
        }
        let (context, body) = self.types.specialise(&scheme, &variables);
        self.abstract_over(&variables, &context, to);
        body
    }

    /// Makes parameters of rigid variables and of constraints, which are then given.
    fn abstract_over(&mut self, variables: &[Ty], context: &[Ty], to: &mut Generalisation) {
        to.parameters.extend(variables.iter().copied().map(Parameter::Type));
        to.own_arguments.extend(variables.iter().copied().map(Argument::Type));
        let mut facts = Vec::new();
        for &constraint in context {
            let binder = self.dictionary_binder(constraint);
            let dictionary = self.dictionary_of(Evidence::Given(binder.id, self.level));
            to.parameters.push(Parameter::Value(binder));
            to.own_arguments.push(Argument::Dictionary(dictionary));
            facts.push((constraint, dictionary));
        }
        self.assume(facts);
    }

    fn dictionary_binder(&mut self, constraint: Ty) -> Binder {
        let (class, _) = self.types.as_constraint(constraint);
        self.binder(format!("d{}", self.frontend.program[class].name).into(), constraint)
    }

    fn printer(&mut self) -> Printer<'_> {
        Printer::new(&mut self.types, &self.frontend.program)
    }

    fn show(&mut self, ty: Ty) -> String {
        self.printer().show(ty)
    }

    fn unify(&mut self, expected: Ty, found: Ty, span: Span) -> Result<()> {
        let outcome = self.types.unify(expected, found);
        self.within_limits(span)?;
        outcome.map_err(|clash| self.mismatch(expected, found, clash, span))
    }

    fn mismatch(&mut self, expected: Ty, found: Ty, clash: Clash, span: Span) -> Diagnostic {
        let rigid = match clash {
            Clash::Different(a, b) => {
                [a, b].into_iter().find(|&it| matches!(self.types.node(it), Node::Rigid { .. }))
            }
            _ => None,
        };
        let lacks_arguments =
            self.types.as_function(found).is_some() && self.types.as_function(expected).is_none();
        let mut printer = self.printer();
        let (expected, found) = (printer.show(expected), printer.show(found));
        let note = match (clash, rigid) {
            (Clash::Infinite, _) => Some("the type would have to contain itself".to_owned()),
            (Clash::Escape(variable), _) => Some(format!(
                "the type `{}` cannot leave the `forall` or the pattern that binds it; \
                 a variable that must be polymorphic needs a signature",
                printer.show(variable)
            )),
            (Clash::Impredicative, _) => Some(
                "a type variable cannot stand for a type with `forall`: \
                 the extension ImpredicativeTypes is not supported"
                    .to_owned(),
            ),
            (_, Some(rigid)) => {
                let rigid = printer.show(rigid);
                Some(format!("`{rigid}` stands for any type, so it matches only itself"))
            }
            _ if lacks_arguments => Some("it may be given too few arguments".to_owned()),
            (Clash::Different(a, b), None) => {
                let (a, b) = (printer.show(a), printer.show(b));
                (a != expected).then(|| format!("`{b}` is not `{a}`"))
            }
        };
        note.into_iter().fold(Error::Mismatch { expected, found }.at(span), Diagnostic::note)
    }
}
