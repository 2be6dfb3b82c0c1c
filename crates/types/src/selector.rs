//! The functions that take a field from a record, or a method or superclass from a dictionary.

use crate::{
    Frontend,
    environment::Entity,
    error::{Error, Result},
};
use kikori_core::{
    Alternative, Argument, Binder, Body, Case, ConId, Expr, ExprKind, GlobalId, Literal, Name,
    Pattern, Shape, TyConId, Type, VarId,
};
use kikori_diagnostic::Span;
use rustc_hash::FxHashMap;

const FAILURE: &str = "patternFailure";

impl Frontend {
    /// Defines the selectors of a type or class whose fields have their types.
    pub(crate) fn define_selectors(&mut self, tycon: TyConId, span: Span) -> Result<()> {
        let info = self.info(tycon);
        let selectors = [&info.superclasses[..], &info.members].concat();
        let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let constructors = match &self.program[tycon].shape {
            Shape::Class(dictionary) => std::slice::from_ref(dictionary),
            _ => self.constructors(tycon),
        };
        for &constructor in constructors {
            for (position, field) in self.program[constructor].fields.iter().enumerate() {
                places.entry(field.label.clone()).or_default().push((constructor, position));
            }
        }
        let total = constructors.len();
        for selector in selectors {
            let places = &places[&Some(self.program[selector].name.clone())];
            self.define_selector(selector, places, places.len() == total, span)?;
        }
        Ok(())
    }

    /// Whether a field's type is one that its constructor hides, so that it has no selector.
    pub(crate) fn is_hidden_field(&self, field: GlobalId) -> bool {
        self.records.contains_key(&field) && matches!(*self.program[field].ty, Type::Con(_))
    }

    fn define_selector(
        &mut self,
        selector: GlobalId,
        places: &[(ConId, usize)],
        total: bool,
        span: Span,
    ) -> Result<()> {
        let (program, name) = (&self.program, &self.program[selector].name);
        let type_at = |&(constructor, at): &(ConId, usize)| &program[constructor].fields[at].ty;
        let (first, result) = (&program[places[0].0], type_at(&places[0]).clone());
        if first.existentials.iter().any(|&hidden| result.mentions(hidden)) {
            return Ok(());
        }
        if !places.iter().all(|place| type_at(place).equivalent(&result)) {
            return Err(Error::FieldTypes(name.clone()).at(span));
        }
        let parameters = program[first.tycon].parameters.clone();
        let whole = Type::Con(first.tycon).apply(parameters.iter().copied().map(Type::Var));
        let x = Name::from("x");
        let binder =
            |id: usize, ty: &Type| Binder { id: VarId(id as u32), name: x.clone(), ty: ty.clone() };
        let expr = |kind| Expr::new(kind, Span::NONE);
        let local = |id: usize| expr(ExprKind::Local(VarId(id as u32)));
        let alternative = |&(constructor, at): &(ConId, usize)| {
            let fields = program[constructor].fields.iter().zip(2..);
            let fields = fields.map(|(field, id)| binder(id, &field.ty)).collect();
            let hidden = program[constructor].existentials.clone();
            Alternative { pattern: Pattern::Con(constructor, hidden, fields), body: local(at + 2) }
        };
        let body = if let Shape::Newtype(_) = program[first.tycon].shape {
            ExprKind::Cast(local(0), whole.clone(), result.clone())
        } else {
            let mut alternatives: Vec<_> = places.iter().map(alternative).collect();
            if !total {
                let cause = format!("no match in record selector {name}");
                let body = self.failure(result.clone(), &cause, span)?;
                alternatives.push(Alternative { pattern: Pattern::Default, body });
            }
            let (binder, result) = (binder(1, &whole), result.clone());
            ExprKind::Case(Case { scrutinee: local(0), binder, result, alternatives })
        };
        let body = Expr::lambda([binder(0, &whole)], expr(body));
        let global = &mut self.program[selector];
        global.body = Body::Expr(Expr::type_lambda(parameters.iter().copied(), body).into());
        global.ty = Type::forall(parameters, Type::function(whole, result)).into();
        Ok(())
    }

    /// Whether Core is a [`failure`](Self::failure), which is as cheap to repeat as to share.
    pub(crate) fn is_failure(&self, expr: &Expr) -> bool {
        let ExprKind::Global(id) = *expr.head().kind else { return false };
        self.standard_name(Entity::Value(id)) == FAILURE
    }

    /// Core that ends the program with a message. It has no span; `span` is for a compile error.
    pub(crate) fn failure(&self, ty: Type, message: &str, span: Span) -> Result<Expr> {
        let raise = ExprKind::Global(self.standard_value(FAILURE, span)?);
        let message = Expr::new(ExprKind::Literal(Literal::String(message.into())), Span::NONE);
        Ok(Expr::new(raise, Span::NONE).apply([Argument::Type(ty), Argument::Value(message)]))
    }
}
