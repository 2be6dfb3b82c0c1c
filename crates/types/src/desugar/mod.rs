//! Typed terms to Core, once every type and dictionary is known.

mod constructor;
mod decision;
mod matching;
mod number;

pub(crate) use number::{is_machine_integer, is_primitive_literal};

use crate::{
    Frontend,
    declare::activation,
    error::{Error, Result},
    resolved::{Supply, Variable},
    ty::{Store, Ty},
    typed::{self, Dictionary, Evidence, Generalisation, Parameter, Term, TermKind},
};
use kikori_core::{
    Argument, Binder, Body, Equation, Expr, ExprKind, ModuleId, Rule, Type, VarId, builtin,
};
use kikori_diagnostic::{Sources, Span, deeper};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) struct Desugarer<'a> {
    frontend: &'a mut Frontend,
    module: ModuleId,
    sources: &'a Sources,
    supply: Supply,
    types: Store,
    evidence: Vec<Evidence>,
    generalisations: Rc<[Generalisation]>,
    /// The variables that only name another, or a global or a constant.
    aliases: FxHashMap<VarId, Expr>,
    /// How often each variable has been used, and each fall-through taken.
    uses: FxHashMap<VarId, u32>,
}

/// Local bindings in Core.
struct Bindings {
    recursive: bool,
    values: Vec<(Binder, Expr)>,
}

impl<'a> Desugarer<'a> {
    pub fn new(
        frontend: &'a mut Frontend,
        module: ModuleId,
        sources: &'a Sources,
        supply: Supply,
        types: Store,
        evidence: Vec<Evidence>,
        generalisations: Vec<Generalisation>,
    ) -> Self {
        let (generalisations, aliases, uses) =
            (generalisations.into(), <_>::default(), <_>::default());
        Desugarer {
            frontend,
            module,
            sources,
            supply,
            types,
            evidence,
            generalisations,
            aliases,
            uses,
        }
    }

    /// Gives a global its type and body.
    pub fn define(&mut self, binding: &typed::Binding) -> Result<()> {
        let (ty, body) = self.binding(binding)?;
        if let Variable::Global(id) = binding.variable {
            let global = &mut self.frontend.program[id];
            (global.ty, global.body) = (ty.into(), Body::Expr(body.into()));
        }
        Ok(())
    }

    pub fn add_rule(&mut self, rule: &typed::Rule) -> Result<()> {
        let (syntax, span) = (rule.syntax, rule.syntax.span);
        let left = self.expr(&rule.left)?;
        let free = left.free_variables();
        if let Some(at) = rule.variables.iter().position(|variable| !free.contains(&variable.id)) {
            let unused = &syntax.variables[at].name;
            return Err(
                Error::RuleVariable(syntax.name.clone(), unused.name.clone()).at(unused.span)
            );
        }
        let variables = rule.dictionaries.iter().chain(&rule.variables);
        let equation = Equation {
            variables: variables.map(|it| self.binder(it, span)).collect::<Result<_>>()?,
            types: rule.types.iter().map(|&it| self.types.export_variable(it)).collect(),
            ty: self.ty(rule.ty, span)?,
            right: self.expr(&rule.right)?,
            left,
        };
        self.frontend.program.rules.push(Rule {
            name: syntax.name.clone(),
            module: self.module,
            place: self.sources.place(span).expect("a rule is in a file"),
            span: self.frontend.core_span(self.module, span),
            activation: activation(syntax.phase),
            head: rule.head,
            equation: equation.into(),
        });
        Ok(())
    }

    pub fn ty(&mut self, ty: Ty, span: Span) -> Result<Type> {
        self.types.export(ty).ok_or_else(|| Error::LargeType.at(span))
    }

    fn binder(&mut self, binder: &typed::Binder, span: Span) -> Result<Binder> {
        Ok(Binder { id: binder.id, name: binder.name.clone(), ty: self.ty(binder.ty, span)? })
    }

    fn fresh(&mut self, name: &str, ty: Type) -> Binder {
        Binder { id: self.supply.fresh(), name: name.into(), ty }
    }

    fn make(&self, kind: ExprKind, span: Span) -> Expr {
        Expr::new(kind, self.frontend.core_span(self.module, span))
    }

    fn apply(
        &self,
        function: Expr,
        arguments: impl IntoIterator<Item = Argument>,
        span: Span,
    ) -> Expr {
        arguments.into_iter().fold(function, |function, argument| match argument {
            Argument::Type(ty) => self.make(ExprKind::TyApp(function, ty), span),
            Argument::Value(value) => self.make(ExprKind::App(function, value), span),
        })
    }

    /// A call of the library's function of this name.
    fn call(
        &self,
        name: &'static str,
        arguments: impl IntoIterator<Item = Argument>,
        span: Span,
    ) -> Result<Expr> {
        let function = ExprKind::Global(self.frontend.standard_value(name, span)?);
        Ok(self.apply(self.make(function, span), arguments, span))
    }

    fn local(&mut self, id: VarId, span: Span) -> Expr {
        let kind = self.aliases.get(&id).map_or(ExprKind::Local(id), |atom| (*atom.kind).clone());
        if let ExprKind::Local(id) = kind {
            *self.uses.entry(id).or_default() += 1;
        }
        self.make(kind, span)
    }

    fn variable(&mut self, variable: Variable, span: Span) -> Expr {
        match variable {
            Variable::Local(id) => self.local(id, span),
            Variable::Global(id) => self.make(ExprKind::Global(id), span),
        }
    }

    pub fn expr(&mut self, term: &Term) -> Result<Expr> {
        let span = term.span;
        deeper(|| {
            Ok(match &**term {
                TermKind::Variable(variable) => self.variable(*variable, span),
                TermKind::Generalised(variable, group, given) => {
                    let generalisations = self.generalisations.clone();
                    let own = &generalisations[*group].own_arguments;
                    let arguments = given.as_ref().filter(|_| !own.is_empty()).unwrap_or(own);
                    let (function, arguments) =
                        (self.variable(*variable, span), self.arguments(arguments, span)?);
                    self.apply(function, arguments, span)
                }
                TermKind::Constructor(id) => self.construct(*id, Vec::new(), span),
                TermKind::Dictionary(dictionary) => self.dictionary(*dictionary, span)?,
                TermKind::Literal(literal) => self.make(ExprKind::Literal(literal.clone()), span),
                TermKind::Number(number) => self.number(number, span)?,
                TermKind::Apply(function, arguments) => {
                    let arguments = self.arguments(arguments, span)?;
                    if let TermKind::Constructor(id) = **function {
                        return Ok(self.construct(id, arguments, span));
                    }
                    let function = self.expr(function)?;
                    self.apply(function, arguments, span)
                }
                TermKind::Lambda(parameters, body) => {
                    let body = self.expr(body)?;
                    self.lambda(parameters, body, span)?
                }
                TermKind::List(element, items) => self.list(*element, items, span)?,
                TermKind::Cast(inner, from, to) => {
                    let cast = ExprKind::Cast(
                        self.expr(inner)?,
                        self.ty(*from, span)?,
                        self.ty(*to, span)?,
                    );
                    self.make(cast, span)
                }
                TermKind::Failure(ty, cause) => {
                    let place =
                        self.sources.place(span).map(|it| format!("{it}: ")).unwrap_or_default();
                    let ty = self.ty(*ty, span)?;
                    self.frontend.failure(ty, &(place + cause), span)?
                }
                TermKind::Let(groups, inner) => {
                    let (groups, inner) = (self.groups(groups)?, self.expr(inner)?);
                    self.within(&groups, inner, span)
                }
                TermKind::Choose(ty, _) => self.choose(term, *ty)?,
            })
        })
    }

    fn arguments(&mut self, arguments: &[typed::Argument], span: Span) -> Result<Vec<Argument>> {
        let convert = |argument: &typed::Argument| match argument {
            typed::Argument::Type(ty) => self.ty(*ty, span).map(Argument::Type),
            typed::Argument::Dictionary(it) => self.dictionary(*it, span).map(Argument::Value),
            typed::Argument::Value(value) => self.expr(value).map(Argument::Value),
        };
        arguments.iter().map(convert).collect()
    }

    fn dictionary(&mut self, dictionary: Dictionary, span: Span) -> Result<Expr> {
        deeper(|| match self.evidence[dictionary.0].clone() {
            Evidence::Same(other) => self.dictionary(other, span),
            Evidence::Given(id, _) => Ok(self.local(id, span)),
            Evidence::Apply(global, types, parts) => {
                let types = types.into_iter().map(typed::Argument::Type);
                let arguments: Vec<_> =
                    types.chain(parts.into_iter().map(typed::Argument::Dictionary)).collect();
                let arguments = self.arguments(&arguments, span)?;
                Ok(self.apply(self.make(ExprKind::Global(global), span), arguments, span))
            }
            Evidence::Unsolved => unreachable!("an unsolved constraint is an error"),
        })
    }

    fn lambda(&mut self, parameters: &[Parameter], body: Expr, span: Span) -> Result<Expr> {
        parameters.iter().try_rfold(body, |body, parameter| {
            let kind = match parameter {
                Parameter::Type(variable) => {
                    ExprKind::TyLam(self.types.export_variable(*variable), body)
                }
                Parameter::Value(binder) => ExprKind::Lam(self.binder(binder, span)?, body),
            };
            Ok(self.make(kind, span))
        })
    }

    fn list(&mut self, element: Ty, items: &[Term], span: Span) -> Result<Expr> {
        let element = Argument::Type(self.ty(element, span)?);
        let [cons, nil] =
            [builtin::CONS, builtin::NIL].map(|id| self.construct(id, vec![element.clone()], span));
        items.iter().try_rfold(nil, |rest, item| {
            let fields = [self.expr(item)?, rest].map(Argument::Value);
            Ok(self.apply(cons.clone(), fields, span))
        })
    }

    /// A binding's type and value, with what it is polymorphic in.
    fn binding(&mut self, binding: &typed::Binding) -> Result<(Type, Expr)> {
        let (span, generalisations) = (binding.value.span, self.generalisations.clone());
        let parameters =
            binding.generalisation.map_or(&[][..], |it| &generalisations[it].parameters);
        let inner = self.ty(binding.ty, span)?;
        let ty = parameters.iter().try_rfold(inner, |inner, parameter| match parameter {
            Parameter::Type(variable) => {
                Ok(Type::forall([self.types.export_variable(*variable)], inner))
            }
            Parameter::Value(binder) => {
                self.ty(binder.ty, span).map(|from| Type::function(from, inner))
            }
        })?;
        let value = self.expr(&binding.value)?;
        Ok((ty, self.lambda(parameters, value, span)?))
    }

    fn groups(&mut self, groups: &[typed::Group]) -> Result<Vec<Bindings>> {
        let mut converted = Vec::new();
        for group in groups {
            let mut values = Vec::new();
            for binding in &group.bindings {
                let (ty, value) = self.binding(binding)?;
                if let Variable::Local(id) = binding.variable {
                    values.push((Binder { id, name: binding.name.clone(), ty }, value));
                }
            }
            converted.push(Bindings { recursive: group.recursive, values });
        }
        Ok(converted)
    }

    fn within(&self, groups: &[Bindings], inner: Expr, span: Span) -> Expr {
        groups.iter().rfold(inner, |inner, Bindings { recursive, values }| {
            let kind = match &values[..] {
                [(binder, value)] if !recursive => {
                    ExprKind::Let(binder.clone(), value.clone(), inner)
                }
                _ => ExprKind::LetRec(values.clone(), inner),
            };
            self.make(kind, span)
        })
    }
}

/// Whether an expression costs nothing to repeat.
fn is_atom(expr: &Expr) -> bool {
    use kikori_core::Literal::String;
    match &*expr.kind {
        ExprKind::Literal(literal) => !matches!(literal, String(_)),
        kind => matches!(kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Con(_)),
    }
}
