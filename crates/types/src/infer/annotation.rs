//! The types that users write, and their kinds.
//!
//! A kind is a type too: `()` stands for `*`. Its unknowns are at level 0, out of the way.

use super::{Checker, TypeVariable};
use crate::{
    environment::{Entity, Namespace, Synonym},
    error::{Error, Result, suggest},
    resolve::distinct,
    ty::{Node, Ty},
};
use kikori_core::{Name, TyConId, builtin};
use kikori_diagnostic::{Span, deeper};
use kikori_syntax::tree::{Binder, Ident, Type, TypeKind};

impl Checker<'_> {
    pub(super) fn star(&mut self) -> Ty {
        self.types.con(builtin::tuple(0))
    }

    /// A signature, which is polymorphic in the variables that are not in scope, unless it says
    /// `forall` itself.
    pub(super) fn signature(&mut self, written: &Type) -> Result<Ty> {
        let (star, span) = (self.star(), written.span);
        let ty = self.quantified(written, |this, body| this.polytype(body, star))?;
        let scheme = self.types.scheme(ty);
        let decided = self.types.collect(scheme.body, |node| matches!(node, Node::Rigid { .. }));
        for &constraint in &scheme.context {
            let needed = self.types.collect(constraint, |node| matches!(node, Node::Rigid { .. }));
            if needed.iter().any(|it| scheme.variables.contains(it) && !decided.contains(it)) {
                return Err(Error::AmbiguousSignature(self.show(constraint)).at(span));
            }
        }
        Ok(ty)
    }

    /// `forall variables. context => body`, where the variables may be implicit.
    pub(super) fn quantified(
        &mut self,
        written: &Type,
        body: impl FnOnce(&mut Self, &Type) -> Result<Ty>,
    ) -> Result<Ty> {
        let implicit = match **written {
            TypeKind::Forall(..) => Vec::new(),
            _ => self.unbound_variables(written),
        };
        self.scheme(written, &implicit, body)
    }

    fn scheme(
        &mut self,
        written: &Type,
        implicit: &[Binder],
        body: impl FnOnce(&mut Self, &Type) -> Result<Ty>,
    ) -> Result<Ty> {
        self.scoped(|this| {
            let (binders, mut inner) = match &**written {
                TypeKind::Forall(binders, inner) => (&binders[..], inner),
                _ => (implicit, written),
            };
            let (variables, _) = this.bind_rigid(binders, 0)?;
            let mut context = Vec::new();
            while let TypeKind::Qualified(constraints, rest) = &**inner {
                context.extend(this.context(constraints)?);
                inner = rest;
            }
            let body = body(this, inner)?;
            Ok(this.types.forall(variables, context, body))
        })
    }

    /// Brings rigid variables into scope, and gives them and their kinds.
    pub(super) fn bind_rigid(
        &mut self,
        binders: &[Binder],
        level: u32,
    ) -> Result<(Vec<Ty>, Vec<Ty>)> {
        distinct(binders.iter().map(|binder| &binder.name))?;
        let bind = |Binder { name, annotation }: &Binder| {
            let kind = match annotation {
                Some(kind) => self.kind(kind)?,
                None => self.types.unknown(0),
            };
            let ty = self.types.rigid(level, Some(name.name.clone()));
            self.type_variables.push(TypeVariable { name: name.name.clone(), ty, kind });
            Ok((ty, kind))
        };
        binders.iter().map(bind).collect()
    }

    fn type_variable(&self, name: &Name) -> Option<&TypeVariable> {
        self.type_variables.iter().rfind(|variable| variable.name == *name)
    }

    /// The variables of a type that nothing binds, each once, from left to right.
    pub(super) fn unbound_variables(&self, written: &Type) -> Vec<Binder> {
        let mut found: Vec<Binder> = Vec::new();
        visit(written, &mut Vec::new(), &mut |ty, bound| {
            if let TypeKind::Variable(name) = &**ty
                && self.type_variable(name).is_none()
                && !bound.contains(name)
                && found.len() <= crate::LARGEST_TYPE as usize
                && !found.iter().any(|known| known.name.name == *name)
            {
                found.push(Binder { name: Ident::new(name.clone(), ty.span), annotation: None });
            }
        });
        found
    }

    fn kind(&mut self, written: &Type) -> Result<Ty> {
        match &**written {
            TypeKind::Function(from, to) => {
                let (from, to) = deeper(|| (self.kind(from), self.kind(to)));
                Ok(self.types.function(&[from?], to?))
            }
            TypeKind::Constructor(name) if &*name.name == "*" => Ok(self.star()),
            TypeKind::Constructor(name) => match self.frontend.standard_name(self.type_name(name)?)
            {
                "Type" => Ok(self.star()),
                _ => Err(Error::Unsupported("DataKinds").at(written.span)),
            },
            _ => Err(Error::Unsupported("PolyKinds").at(written.span)),
        }
    }

    pub(super) fn type_name(&self, name: &Ident) -> Result<Entity> {
        self.scope.find(self.frontend, Namespace::Types, name, [])
    }

    /// The kind of a type or synonym, or of a class's parameter.
    pub(super) fn kind_of(&mut self, entity: Entity) -> Ty {
        let kind = self.kinds.get(&entity).copied().unwrap_or_else(|| {
            let (declared, arity) = match entity {
                Entity::Synonym(id) => (Some(self.frontend.synonyms[id].kind.clone()), 0),
                Entity::Type(id) => (
                    self.frontend.info(id).kind.clone(),
                    self.frontend.program[id].parameters.len(),
                ),
                Entity::Value(_) | Entity::Constructor(_) => (None, 0),
            };
            let star = self.star();
            let kind = match declared {
                Some(kind) => self.import(&kind, []),
                None => self.types.function(&vec![star; arity], star),
            };
            *self.kinds.entry(entity).or_insert(kind)
        });
        let Some(scheme) = self.types.as_forall(kind) else { return kind };
        let unknowns: Vec<_> = scheme.variables.iter().map(|_| self.types.unknown(0)).collect();
        self.types.specialise(&scheme, &unknowns).1
    }

    pub(super) fn class(&self, name: &Ident) -> Result<TyConId> {
        match self.type_name(name)? {
            Entity::Type(class) if self.frontend.is_class(class) => Ok(class),
            _ => Err(Error::NotAClass(name.name.clone()).at(name.span)),
        }
    }

    pub(super) fn context(&mut self, constraints: &[Type]) -> Result<Vec<Ty>> {
        constraints.iter().map(|constraint| self.constraint(constraint)).collect()
    }

    pub(super) fn constraint(&mut self, written: &Type) -> Result<Ty> {
        let error = match &**written {
            TypeKind::Apply(head, arguments) => match (&**head, &arguments[..]) {
                (TypeKind::Constructor(name), [argument]) => {
                    let class = self.class(name)?;
                    let kind = self.kind_of(Entity::Type(class));
                    let argument = self.monotype(argument, kind)?;
                    return Ok(self.types.construct(class, [argument]));
                }
                (TypeKind::Constructor(name), _) => {
                    self.class(name).map(|_| Error::NotAConstraint)?
                }
                _ => Error::Unsupported("ConstraintKinds"),
            },
            TypeKind::Forall(..) => Error::Unsupported("QuantifiedConstraints"),
            _ => Error::NotAConstraint,
        };
        Err(error.at(written.span))
    }

    /// A type without a `forall` or a context.
    pub(super) fn monotype(&mut self, written: &Type, kind: Ty) -> Result<Ty> {
        let ty = self.polytype(written, kind)?;
        match self.types.any(ty, |node| matches!(node, Node::Forall(_))) {
            true => Err(Error::Unsupported("ImpredicativeTypes").at(written.span)),
            false => self.within_limits(written.span).map(|()| ty),
        }
    }

    pub(super) fn polytype(&mut self, written: &Type, kind: Ty) -> Result<Ty> {
        let (ty, found) = deeper(|| self.kinded(written))?;
        self.unify_kinds(ty, kind, found, written.span)?;
        Ok(ty)
    }

    pub(super) fn unify_kinds(
        &mut self,
        ty: Ty,
        expected: Ty,
        found: Ty,
        span: Span,
    ) -> Result<()> {
        self.types.unify(expected, found).map_err(|_| {
            let mut printer = self.printer();
            let (expected, found) = (printer.show_kind(expected), printer.show_kind(found));
            Error::Kind { ty: printer.show(ty), expected, found }.at(span)
        })
    }

    /// A type and its kind.
    fn kinded(&mut self, written: &Type) -> Result<(Ty, Ty)> {
        let (star, span) = (self.star(), written.span);
        let ty = match &**written {
            TypeKind::Variable(name) => {
                let found = self.type_variable(name).map(|variable| (variable.ty, variable.kind));
                return found.ok_or_else(|| {
                    let error = Error::NotInScope("type variable", name.to_string()).at(span);
                    suggest(error, name, self.type_variables.iter().map(|it| &*it.name))
                });
            }
            TypeKind::Constructor(_) | TypeKind::Apply(..) => return self.applied(written),
            TypeKind::Function(from, to) => {
                let (from, to) = (self.polytype(from, star)?, self.polytype(to, star)?);
                self.types.function(&[from], to)
            }
            TypeKind::Tuple(parts) if parts.len() > builtin::LARGEST_TUPLE => {
                return Err(Error::LargeTuple.at(span));
            }
            TypeKind::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.monotype(part, star));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                self.types.construct(builtin::tuple(parts.len()), parts)
            }
            TypeKind::Forall(..) | TypeKind::Qualified(..) => {
                self.scheme(written, &[], |this, body| this.polytype(body, star))?
            }
            TypeKind::Kinded(inner, kind) => {
                let kind = self.kind(kind)?;
                return Ok((self.polytype(inner, kind)?, kind));
            }
            TypeKind::Wildcard => return Err(Error::Unsupported("PartialTypeSignatures").at(span)),
        };
        Ok((ty, star))
    }

    fn applied(&mut self, written: &Type) -> Result<(Ty, Ty)> {
        let (mut head, mut pending) = (written, Vec::new());
        while let TypeKind::Apply(inner, arguments) = &**head {
            pending.extend(arguments.iter().rev());
            head = inner;
        }
        let (mut ty, mut kind) = match &**head {
            TypeKind::Constructor(name) => self.named_type(name, &mut pending, written.span)?,
            _ => self.kinded(head)?,
        };
        while let Some(argument) = pending.pop() {
            let argument = self.type_argument(ty, &mut kind, argument)?;
            ty = self.types.apply(ty, [argument]);
        }
        Ok((ty, kind))
    }

    /// A type constructor, or a synonym expanded at the arguments that it takes from `pending`.
    fn named_type(
        &mut self,
        name: &Ident,
        pending: &mut Vec<&Type>,
        span: Span,
    ) -> Result<(Ty, Ty)> {
        let entity = self.type_name(name)?;
        let mut kind = self.kind_of(entity);
        match entity {
            Entity::Synonym(id) => {
                let Synonym { parameters, body, .. } = self.frontend.synonyms[id].clone();
                let (star, mut arguments) = (self.star(), Vec::new());
                for _ in &parameters {
                    let too_few =
                        || Error::UnsaturatedSynonym(name.name.clone(), parameters.len()).at(span);
                    arguments.push(self.type_argument(
                        star,
                        &mut kind,
                        pending.pop().ok_or_else(too_few)?,
                    )?);
                }
                let expansion = self.import(&body, parameters.into_iter().zip(arguments.clone()));
                Ok((self.types.alias(name.to_string().into(), arguments, expansion), kind))
            }
            Entity::Type(tycon) if !self.frontend.is_class(tycon) => {
                Ok((self.types.con(tycon), kind))
            }
            _ => Err(Error::ClassAsType(name.name.clone()).at(name.span).note(
                "a constraint goes before `=>`; the extension ConstraintKinds is not supported",
            )),
        }
    }

    /// The next argument of `head`, whose `kind` then becomes that of the application.
    fn type_argument(&mut self, head: Ty, kind: &mut Ty, argument: &Type) -> Result<Ty> {
        let (from, to) = (self.types.unknown(0), self.types.unknown(0));
        let function = self.types.function(&[from], to);
        if self.types.unify(*kind, function).is_err() {
            return Err(Error::TooManyTypeArguments(self.show(head)).at(argument.span));
        }
        *kind = to;
        self.monotype(argument, from)
    }
}

/// Visits every part of a type but its kinds, each with the variables that are bound around it.
pub(super) fn visit(ty: &Type, bound: &mut Vec<Name>, each: &mut dyn FnMut(&Type, &[Name])) {
    each(ty, bound);
    let outer = bound.len();
    let parts: Vec<&Type> = match &**ty {
        TypeKind::Variable(_) | TypeKind::Constructor(_) | TypeKind::Wildcard => return,
        TypeKind::Apply(head, arguments) => [head].into_iter().chain(arguments).collect(),
        TypeKind::Function(from, to) => vec![from, to],
        TypeKind::Tuple(parts) => parts.iter().collect(),
        TypeKind::Qualified(context, body) => context.iter().chain([body]).collect(),
        TypeKind::Kinded(inner, _) => vec![inner],
        TypeKind::Forall(binders, body) => {
            bound.extend(binders.iter().map(|binder| binder.name.name.clone()));
            vec![body]
        }
    };
    parts.into_iter().for_each(|part| deeper(|| visit(part, bound, each)));
    bound.truncate(outer);
}
