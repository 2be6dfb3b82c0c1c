//! The construction and update of records by the names of their fields.

use super::Resolver;
use crate::{
    environment::{Entity, Namespace},
    error::{Error, Result, suggest},
    resolved::{Binding, Clause, Expr, ExprKind, Group, Match, Variable},
};
use kikori_core::{ConId, TyConId};
use kikori_diagnostic::Span;
use kikori_syntax::tree::{self, Ident};

impl Resolver<'_> {
    /// The type that has a field of this name.
    fn record_of(&self, label: &Ident) -> Result<TyConId> {
        match self.scope.find(self.frontend, Namespace::Values, label, [])? {
            Entity::Value(field) => self.frontend.records.get(&field).copied(),
            _ => None,
        }
        .ok_or_else(|| Error::NotAField(label.name.clone()).at(label.span))
    }

    fn position(&self, constructor: ConId, label: &Ident) -> Option<usize> {
        let mut fields = self.frontend.fields(constructor).iter();
        fields.position(|field| field.label.as_ref() == Some(&label.name))
    }

    /// What is given for each field of a constructor.
    pub(super) fn by_position<'t, T>(
        &self,
        constructor: ConId,
        given: &'t [(Ident, T)],
    ) -> Result<Vec<Option<&'t T>>> {
        let (declared, fields) =
            (&self.frontend.program[constructor], self.frontend.fields(constructor));
        let mut found = vec![None; fields.len()];
        for (label, value) in given {
            let missing =
                || Error::NoField(declared.name.clone(), label.name.clone()).at(label.span);
            let labels = fields.iter().flat_map(|field| field.label.as_deref());
            let position = self.position(constructor, label);
            let position = position.ok_or_else(|| suggest(missing(), &label.name, labels))?;
            if self.record_of(label)? != declared.tycon {
                return Err(missing());
            }
            if found[position].replace(value).is_some() {
                return Err(Error::Repeated("value", label.name.clone()).at(label.span));
            }
        }
        Ok(found)
    }

    pub(super) fn construction(
        &mut self,
        name: &Ident,
        given: &[(Ident, tree::Expr)],
        span: Span,
    ) -> Result<Expr> {
        let constructor = self.constructor(name)?;
        let mut values = Vec::new();
        for (field, given) in
            self.frontend.fields(constructor).iter().zip(self.by_position(constructor, given)?)
        {
            let label = field.label.as_ref().unwrap_or(&name.name);
            values.push(match given {
                Some(value) => self.expr(value)?,
                None if field.strict => {
                    return Err(Error::MissingStrictField(label.clone()).at(span));
                }
                None => {
                    self.at(span).failure(&format!("missing field in record construction {label}"))
                }
            });
        }
        Ok(self.at(span).construct(constructor, values))
    }

    /// A `case` with an alternative for each constructor that has all the fields.
    pub(super) fn update(
        &mut self,
        record: &tree::Expr,
        given: &[(Ident, tree::Expr)],
        span: Span,
    ) -> Result<Expr> {
        let record = self.expr(record)?;
        let (first, _) = given.first().ok_or(Error::Misplaced("an empty update").at(span))?;
        let mut constructors = self.frontend.constructors(self.record_of(first)?).to_vec();
        for (label, _) in given {
            self.record_of(label)?;
            constructors.retain(|&constructor| self.position(constructor, label).is_some());
        }
        if constructors.is_empty() {
            return Err(Error::NoConstructorToUpdate.at(span));
        }
        let (mut values, mut shared) = (Vec::new(), Vec::new());
        for (label, value) in given {
            let mut value = self.expr(value)?;
            if constructors.len() > 1 {
                let (variable, name) = (Variable::Local(self.supply.fresh()), label.name.clone());
                let mention = self.mention(variable, value.span);
                let binding = Binding { variable, name, signature: None, restricted: true, value };
                shared.push(Group { recursive: false, steps: vec![vec![binding]] });
                value = mention;
            }
            values.push((label.clone(), value));
        }
        let mut clauses = Vec::new();
        for constructor in constructors {
            let new = self.by_position(constructor, &values)?;
            let mut build = self.at(span);
            let (pattern, old) = build.unpack(constructor);
            let fields = new.into_iter().zip(old).map(|(new, old)| new.cloned().unwrap_or(old));
            let body = build.construct(constructor, fields.collect::<Vec<_>>());
            clauses.push(Clause { patterns: vec![pattern], body });
        }
        let build = self.at(span);
        let otherwise = build.failure("no match in record update");
        let case = build.expr(ExprKind::Case(record, Match { clauses, otherwise }));
        Ok(build.expr(ExprKind::Let(shared, case)))
    }
}
