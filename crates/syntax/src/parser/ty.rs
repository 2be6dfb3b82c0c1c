//! Types and kinds.

use super::{Parser, unqualified};
use crate::{
    error::{Result, unsupported},
    token::Kind,
    tree::{Binder, Ident, Type, TypeKind},
};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.nested(|parser| {
            let start = parser.token().span;
            if let Some(binders) = parser.forall()? {
                let body = parser.ty()?;
                return Ok(parser.node(start, TypeKind::Forall(binders, body)));
            }
            let left = parser.applied_type()?;
            let kind = match parser.peek() {
                _ if parser.eat(Kind::Arrow) => TypeKind::Function(left, parser.ty()?),
                _ if parser.eat(Kind::Implies) => {
                    TypeKind::Qualified(constraints(left), parser.ty()?)
                }
                Kind::Operator | Kind::ConstructorOperator | Kind::Backquote => {
                    return unsupported("TypeOperators", parser.token().span);
                }
                _ => return Ok(left),
            };
            Ok(parser.node(start, kind))
        })
    }

    /// The variables of a `forall`, if one comes next.
    pub(super) fn forall(&mut self) -> Result<Option<Vec<Binder>>> {
        if !self.eat_word("forall") {
            return Ok(None);
        }
        let binders = self.binders()?;
        if self.eat_word(".") { Ok(Some(binders)) } else { self.expected("`.`") }
    }

    pub(super) fn binders(&mut self) -> Result<Vec<Binder>> {
        let mut binders = Vec::new();
        while let Kind::Variable | Kind::Open = self.peek() {
            let annotated = self.eat(Kind::Open);
            let name = unqualified(self.variable()?)?;
            let mut annotation = None;
            if annotated {
                self.expect(Kind::HasType, "`::`")?;
                annotation = Some(self.ty()?);
                self.expect(Kind::Close, "`)`")?;
            }
            binders.push(Binder { name, annotation });
        }
        Ok(binders)
    }

    pub(super) fn starts_type(&self) -> bool {
        use Kind::*;
        matches!(
            self.peek(),
            Variable | Constructor | Open | OpenBracket | Underscore | Integer | String
        )
    }

    pub(super) fn applied_type(&mut self) -> Result<Type> {
        let head = self.atomic_type()?;
        let mut arguments = Vec::new();
        while self.starts_type() {
            arguments.push(self.atomic_type()?);
        }
        if arguments.is_empty() {
            return Ok(head);
        }
        Ok(self.node(head.span, TypeKind::Apply(head, arguments)))
    }

    pub(super) fn atomic_type(&mut self) -> Result<Type> {
        let start = self.token().span;
        let kind = match self.peek() {
            Kind::Variable => TypeKind::Variable(unqualified(self.ident())?.name),
            Kind::Constructor => TypeKind::Constructor(self.ident()),
            Kind::Operator if self.at_word("*") => TypeKind::Constructor(self.ident()),
            Kind::Integer | Kind::String => return unsupported("DataKinds", start),
            _ if self.eat(Kind::Underscore) => TypeKind::Wildcard,
            _ if self.eat(Kind::OpenBracket) => {
                let list = TypeKind::Constructor(Ident::new("[]", start));
                if self.eat(Kind::CloseBracket) {
                    list
                } else {
                    let element = self.ty()?;
                    self.expect(Kind::CloseBracket, "`]`")?;
                    TypeKind::Apply(Type::new(list, start), vec![element])
                }
            }
            Kind::Open => match self.tuple_name() {
                Some(name) => TypeKind::Constructor(name),
                None if self.ahead(1).kind == Kind::Arrow => {
                    self.parenthesised(|parser| parser.expect(Kind::Arrow, "`->`"))?;
                    TypeKind::Constructor(Ident::new("->", self.since(start)))
                }
                None => match <[Type; 1]>::try_from(self.parenthesised(Self::kinded_type)?) {
                    Ok([only]) => return Ok(only),
                    Err(components) => TypeKind::Tuple(components),
                },
            },
            _ => return self.expected("a type"),
        };
        Ok(self.node(start, kind))
    }

    fn kinded_type(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        if !self.eat(Kind::HasType) {
            return Ok(ty);
        }
        let kind = self.ty()?;
        Ok(self.node(ty.span, TypeKind::Kinded(ty, kind)))
    }

    /// `()`, `(,)` and so on, if such a name comes next.
    pub(super) fn tuple_name(&mut self) -> Option<Ident> {
        let start = self.token().span;
        let commas = (1..).take_while(|&at| self.ahead(at).kind == Kind::Comma).count();
        (self.ahead(commas + 1).kind == Kind::Close).then(|| {
            self.position += commas + 2;
            Ident::tuple(commas + 1, self.since(start))
        })
    }
}

/// The constraints of what turned out to be a context.
pub(super) fn constraints(context: Type) -> Vec<Type> {
    match &*context {
        TypeKind::Tuple(constraints) => constraints.clone(),
        TypeKind::Constructor(name) if &*name.name == "()" => Vec::new(),
        _ => vec![context],
    }
}
