//! The declarations that only a module's top level has.

use super::{Dialect, Parser, unqualified};
use crate::{
    error::{Error, Result, unsupported},
    limit, literal,
    token::Kind,
    tree::{
        Binder, Class, Constructor, Data, Field, Foreign, Ident, Rule, Synonym, Type, TypeKind,
    },
};

impl Parser<'_> {
    pub(super) fn data(&mut self) -> Result<Data> {
        let newtype = self.advance().kind == Kind::Newtype;
        if self.has_context() {
            return unsupported("DatatypeContexts", self.token().span);
        }
        let (name, parameters) = self.type_head()?;
        let constructors = match self.peek() {
            Kind::Where => return unsupported("GADTs", self.token().span),
            _ if self.eat(Kind::Equals) => self.separated(Kind::Bar, Self::data_constructor)?,
            _ => Vec::new(),
        };
        let is_wrapper = |only: &Constructor| {
            matches!(only.fields[..], [Field { strict: false, .. }])
                && only.existentials.is_empty()
                && only.context.is_empty()
        };
        if newtype && !matches!(&constructors[..], [only] if is_wrapper(only)) {
            return Err(Error::Newtype.at(name.span));
        }
        let mut deriving = Vec::new();
        if self.eat(Kind::Deriving) {
            self.refuse_strategy()?;
            deriving = match self.peek() {
                Kind::Open => self.parenthesised(Self::constructor)?,
                _ => vec![self.constructor()?],
            };
            self.refuse_strategy()?;
        }
        Ok(Data { newtype, name, parameters, constructors, deriving })
    }

    pub(super) fn refuse_strategy(&self) -> Result<()> {
        if self.at_word("via") {
            return unsupported("DerivingVia", self.token().span);
        }
        match ["stock", "newtype", "anyclass"].iter().any(|word| self.at_word(word)) {
            true => unsupported("DerivingStrategies", self.token().span),
            false => Ok(()),
        }
    }

    /// The name and parameters of a type or class that is being declared.
    fn type_head(&mut self) -> Result<(Ident, Vec<Binder>)> {
        if self.at_word("family") || self.peek() == Kind::Instance {
            return unsupported("TypeFamilies", self.token().span);
        }
        let is_operator = |distance| {
            use Kind::*;
            matches!(self.ahead(distance).kind, Operator | ConstructorOperator | Backquote)
        };
        if self.peek() != Kind::Constructor && (0..3).any(is_operator) {
            return unsupported("TypeOperators", self.token().span);
        }
        let name = unqualified(self.constructor()?)?;
        if self.peek() == Kind::HasType {
            return unsupported("StandaloneKindSignatures", self.token().span);
        }
        Ok((name, self.binders()?))
    }

    /// Whether a context and `=>` come next.
    fn has_context(&self) -> bool {
        use Kind::*;
        let block = self.blocks.last().copied().unwrap_or_default();
        let in_context = |kind| {
            matches!(
                kind,
                Variable | Constructor | Open | Close | OpenBracket | CloseBracket | Comma
            )
        };
        let mut coming = self.tokens[self.position..].iter();
        let after = coming.find(|token| !in_context(token.kind) || token.column <= block);
        after.is_some_and(|token| token.kind == Implies)
    }

    fn optional_context(&mut self) -> Result<Vec<Type>> {
        if !self.has_context() {
            return Ok(Vec::new());
        }
        let context = self.applied_type()?;
        self.expect(Kind::Implies, "`=>`")?;
        Ok(super::ty::constraints(context))
    }

    fn data_constructor(&mut self) -> Result<Constructor> {
        let existentials = self.forall()?.unwrap_or_default();
        let context = self.optional_context()?;
        let prefix_operator =
            self.peek() == Kind::Open && self.ahead(1).kind == Kind::ConstructorOperator;
        let infix = !prefix_operator && self.is_infix_constructor();
        let (name, fields);
        if infix {
            let left = self.field(Self::applied_type)?;
            name = match self.operator()? {
                Some(name) if name.is_constructor() => name,
                _ => return self.expected("a constructor"),
            };
            fields = vec![left, self.field(Self::applied_type)?];
        } else {
            name = self.constructor()?;
            fields = self.fields()?;
            limit::FIELDS.check(fields.len(), name.span)?;
        }
        Ok(Constructor { name: unqualified(name)?, existentials, context, fields, infix })
    }

    /// Whether the constructor that starts here stands between its fields.
    fn is_infix_constructor(&self) -> bool {
        let block = self.blocks.last().copied().unwrap_or_default();
        for token in self.tokens[self.position..].iter().take_while(|token| token.column > block) {
            match token.kind {
                Kind::ConstructorOperator | Kind::Backquote => return true,
                Kind::Bar | Kind::Semicolon | Kind::OpenBrace | Kind::Deriving => break,
                _ => {}
            }
        }
        false
    }

    fn fields(&mut self) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        if self.peek() == Kind::OpenBrace {
            self.braced(|parser| {
                let labels = parser.separated(Kind::Comma, Self::variable)?;
                parser.expect(Kind::HasType, "`::`")?;
                let Field { strict, ty, .. } = parser.field(Self::ty)?;
                for label in labels {
                    fields.push(Field { label: Some(unqualified(label)?), strict, ty: ty.clone() });
                }
                Ok(())
            })?;
        } else {
            while self.starts_type() || self.peek() == Kind::Bang {
                fields.push(self.field(Self::atomic_type)?);
            }
        }
        Ok(fields)
    }

    fn field(&mut self, lazy: fn(&mut Self) -> Result<Type>) -> Result<Field> {
        let strict = self.eat(Kind::Bang);
        Ok(Field {
            label: None,
            strict,
            ty: if strict { self.atomic_type()? } else { lazy(self)? },
        })
    }

    pub(super) fn synonym(&mut self) -> Result<Synonym> {
        self.advance();
        let (name, parameters) = self.type_head()?;
        self.expect(Kind::Equals, "`=`")?;
        Ok(Synonym { name, parameters, ty: self.ty()? })
    }

    pub(super) fn class(&mut self) -> Result<Class> {
        self.advance();
        let context = self.optional_context()?;
        let (name, parameters) = self.type_head()?;
        if self.peek() == Kind::Bar {
            return unsupported("FunctionalDependencies", self.token().span);
        }
        let Ok([parameter]) = <[Binder; 1]>::try_from(parameters) else {
            return unsupported("MultiParamTypeClasses", name.span);
        };
        let body = self.where_block()?;
        limit::FIELDS.check(context.len() + body.signatures.len(), name.span)?;
        Ok(Class { context, name, parameter, body })
    }

    pub(super) fn instance_head(&mut self) -> Result<Type> {
        self.expect(Kind::Instance, "`instance`")?;
        let ty = self.ty()?;
        let mut head = &ty;
        while let TypeKind::Forall(_, body) | TypeKind::Qualified(_, body) = &**head {
            head = body;
        }
        match &**head {
            TypeKind::Apply(..) => Ok(ty),
            _ => Err(Error::NotA("a class applied to a type").at(head.span)),
        }
    }

    pub(super) fn foreign(&mut self) -> Result<Foreign> {
        self.advance();
        self.expect(Kind::Import, "`import`, since `foreign export` is not supported")?;
        let primitive = self.dialect == Dialect::Library && self.eat_word("prim");
        if self.at_word("capi") {
            return unsupported("CApiFFI", self.token().span);
        }
        if !primitive && !self.eat_word("ccall") {
            return self.expected("`ccall`");
        }
        if self.ahead(1).kind != Kind::HasType {
            _ = self.eat_word("safe") || self.eat_word("unsafe");
        }
        let entity = if self.peek() == Kind::String { self.string()? } else { String::new() };
        let name = unqualified(self.variable()?)?;
        self.expect(Kind::HasType, "`::`")?;
        let entity = entity.split_whitespace().rfind(|it| *it != "static" && !it.ends_with(".h"));
        let entity = entity.map_or(name.name.clone(), Into::into);
        Ok(Foreign { primitive, entity, name, ty: self.ty()? })
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let token = self.expect(Kind::String, "a name in double quotes")?;
        literal::string(self.spelling(token)).map_err(|error| error.at(token.span))
    }

    pub(super) fn rules(&mut self, rules: &mut Vec<Rule>) -> Result<()> {
        self.advance();
        loop {
            while self.eat_separator() {}
            if self.eat(Kind::ClosePragma) {
                return Ok(());
            }
            rules.push(self.rule()?);
            if self.peek() != Kind::ClosePragma && !self.eat_separator() {
                return self.expected("`;` or `#-}`");
            }
        }
    }

    fn rule(&mut self) -> Result<Rule> {
        let start = self.token().span;
        let name = self.string()?.into();
        let phase = self.phase()?;
        let first = self.forall()?.unwrap_or_default();
        let (types, variables) = match self.forall()? {
            Some(second) => (first, second),
            None => (Vec::new(), first),
        };
        let left = self.operators()?;
        self.expect(Kind::Equals, "`=`")?;
        let right = self.expr()?;
        Ok(Rule { name, phase, types, variables, left, right, span: self.since(start) })
    }
}
