//! Applications of constructors: a newtype's is a cast, and a strict field is evaluated first.

use super::{Desugarer, is_atom};
use kikori_core::{
    Alternative, Argument, Binder, Case, ConId, Expr, ExprKind, Pattern, Shape, Type,
};
use kikori_diagnostic::Span;

impl Desugarer<'_> {
    /// The arguments have all the constructor's types, and any number of its fields.
    pub(super) fn construct(&mut self, id: ConId, arguments: Vec<Argument>, span: Span) -> Expr {
        let (program, constructor) = (&self.frontend.program, &self.frontend.program[id]);
        let is_newtype = matches!(program[constructor.tycon].shape, Shape::Newtype(_));
        if !is_newtype && !constructor.fields.iter().any(|field| field.strict) {
            return self.apply(self.make(ExprKind::Con(id), span), arguments, span);
        }
        let count = program[constructor.tycon].parameters.len();
        let (mut types, mut values, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            match argument {
                Argument::Type(ty) if types.len() < count + constructor.existentials.len() => {
                    types.push(ty)
                }
                Argument::Value(value) if values.len() < constructor.fields.len() => {
                    values.push(value)
                }
                other => rest.push(other),
            }
        }
        let result = Type::Con(constructor.tycon).apply(types[..count].iter().cloned());
        let strict: Vec<_> = constructor.fields.iter().map(|field| field.strict).collect();
        let field_types = program.field_types(id, types.iter().cloned());

        // A partial application is a function of the other fields, which shares those that it has.
        let (mut shared, mut missing) = (Vec::new(), Vec::new());
        if values.len() < field_types.len() {
            for (position, ty) in field_types.iter().enumerate() {
                let binder = self.fresh("x", ty.clone());
                let local = self.local(binder.id, span);
                match values.get_mut(position) {
                    Some(value) if is_atom(value) => {}
                    Some(value) => shared.push((binder, std::mem::replace(value, local))),
                    None => {
                        missing.push(binder);
                        values.push(local);
                    }
                }
            }
        }
        let built = if is_newtype {
            self.make(ExprKind::Cast(values.swap_remove(0), field_types[0].clone(), result), span)
        } else {
            let mut forced = Vec::new();
            for ((value, ty), _) in values.iter_mut().zip(field_types).zip(strict).filter(|it| it.1)
            {
                let binder = self.fresh("x", ty);
                forced.push((std::mem::replace(value, self.local(binder.id, span)), binder));
            }
            let arguments = types
                .into_iter()
                .map(Argument::Type)
                .chain(values.into_iter().map(Argument::Value));
            let built = self.apply(self.make(ExprKind::Con(id), span), arguments, span);
            forced.into_iter().rfold(built, |then, (value, binder)| {
                self.force(value, binder, then, &result, span)
            })
        };
        let share = |inner, (binder, value)| self.make(ExprKind::Let(binder, value, inner), span);
        self.apply(shared.into_iter().rfold(Expr::lambda(missing, built), share), rest, span)
    }

    /// `case scrutinee of binder { _ -> body }`
    pub(super) fn force(
        &self,
        scrutinee: Expr,
        binder: Binder,
        body: Expr,
        result: &Type,
        span: Span,
    ) -> Expr {
        let alternatives = vec![Alternative { pattern: Pattern::Default, body }];
        self.make(
            ExprKind::Case(Case { scrutinee, binder, result: result.clone(), alternatives }),
            span,
        )
    }
}
