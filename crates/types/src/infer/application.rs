//! Applications. The head's type and the expected result are matched first, so that each argument
//! is checked against all that is known.

use super::{Checker, Known, Typing};
use crate::{
    environment::Entity,
    error::{Error, Result},
    resolved::{Expr, ExprKind, Variable},
    ty::Ty,
    typed::{Argument, Term, TermKind},
};
use kikori_diagnostic::Span;
use kikori_syntax::tree::TypeKind;

impl Checker<'_> {
    pub(super) fn application(&mut self, expr: &Expr, expected: Ty) -> Result<Term> {
        let (head, mut pending) = self.spine(expr);
        let given =
            pending.iter().filter(|it| !matches!(****it, ExprKind::TypeArgument(_))).count();
        let (function, mut ty) = self.head(head)?;
        let (mut arguments, mut values, mut instantiated) = (Vec::new(), Vec::new(), None);
        loop {
            let types = self.type_arguments(&mut pending)?;
            ty = self.instantiate(ty, &types, &mut arguments, head.span)?;
            let whole = *instantiated.get_or_insert(ty);
            let Some(value) = pending.pop() else { break };
            let Some((from, to)) = self.callable(ty) else {
                let error =
                    Error::TooManyArguments { ty: self.show(whole), given, takes: values.len() };
                return Err(error.at(expr.span));
            };
            values.push((arguments.len(), value, from));
            // This holds the value's place until the value has been checked.
            arguments.push(Argument::Type(from));
            ty = to;
        }
        self.unify(expected, ty, expr.span)?;
        for (position, value, ty) in values {
            arguments[position] = Argument::Value(self.check(value, ty)?);
        }
        Ok(apply(function, arguments, expr.span))
    }

    /// The head of an application, and its arguments from right to left. `f $ x` is `f x`, so that
    /// `x` may be polymorphic.
    fn spine<'e>(&self, mut head: &'e Expr) -> (&'e Expr, Vec<&'e Expr>) {
        let mut pending = Vec::new();
        loop {
            match (&**head, &pending[..]) {
                (ExprKind::Apply(function, arguments), _) => {
                    pending.extend(arguments.iter().rev());
                    head = function;
                }
                (&ExprKind::Variable(Variable::Global(id)), &[.., _, function])
                    if self.frontend.standard_name(Entity::Value(id)) == "$"
                        && !matches!(**function, ExprKind::TypeArgument(_)) =>
                {
                    pending.pop();
                    head = function;
                }
                _ => return (head, pending),
            }
        }
    }

    fn head(&mut self, head: &Expr) -> Result<(Term, Ty)> {
        let (kind, ty) = match &**head {
            ExprKind::Variable(variable) => return self.variable(*variable, head.span),
            ExprKind::Constructor(id) => (TermKind::Constructor(*id), self.constructor_type(*id)),
            ExprKind::Annotated(inner, written) => {
                let ty = self.signature(written)?;
                return Ok((self.check_signed(inner, written, ty)?, ty));
            }
            _ => return self.infer(head),
        };
        Ok((Term::new(kind, head.span), ty))
    }

    pub(super) fn variable(&mut self, variable: Variable, span: Span) -> Result<(Term, Ty)> {
        let Typing { mut ty, origin } = self.typing(variable);
        let kind = match origin {
            Known::Given => TermKind::Variable(variable),
            Known::Inferring(group) => TermKind::Generalised(variable, group, None),
            Known::Inferred(group) => {
                let mut arguments = Vec::new();
                ty = self.instantiate(ty, &[], &mut arguments, span)?;
                self.generalisations[group].uses.push(arguments.clone());
                TermKind::Generalised(variable, group, Some(arguments))
            }
        };
        Ok((Term::new(kind, span), ty))
    }

    /// Takes the `@type` arguments that come next.
    fn type_arguments(&mut self, pending: &mut Vec<&Expr>) -> Result<Vec<Ty>> {
        let mut types = Vec::new();
        while let Some(&next) = pending.last()
            && let ExprKind::TypeArgument(written) = &**next
        {
            let kind = self.types.unknown(0);
            types.push(match **written {
                TypeKind::Wildcard => self.unknown(),
                _ => self.monotype(written, kind)?,
            });
            pending.pop();
        }
        Ok(types)
    }

    /// Strips the `forall`s and contexts from the front of a type, adding an argument for each
    /// variable and constraint. The first variables are `types`, and the others are unknown.
    pub(super) fn instantiate(
        &mut self,
        mut ty: Ty,
        types: &[Ty],
        arguments: &mut Vec<Argument>,
        span: Span,
    ) -> Result<Ty> {
        let (whole, mut types) = (ty, types.iter().copied());
        while let Some(scheme) = self.types.as_forall(ty) {
            let chosen =
                scheme.variables.iter().map(|_| types.next().unwrap_or_else(|| self.unknown()));
            let chosen: Vec<_> = chosen.collect();
            let (context, body) = self.types.specialise(&scheme, &chosen);
            self.within_limits(span)?;
            arguments.extend(chosen.into_iter().map(Argument::Type));
            arguments
                .extend(context.into_iter().map(|it| Argument::Dictionary(self.want(it, span))));
            ty = body;
        }
        match types.next() {
            Some(_) => Err(Error::TypeArgument(self.show(whole)).at(span)),
            None => Ok(ty),
        }
    }

    /// The argument and result of a type that is a function's or can be made one.
    fn callable(&mut self, ty: Ty) -> Option<(Ty, Ty)> {
        self.types.as_function(ty).or_else(|| {
            let (from, to) = (self.unknown(), self.unknown());
            let function = self.types.function(&[from], to);
            self.types.unify(ty, function).ok().map(|()| (from, to))
        })
    }
}

pub(super) fn apply(function: Term, arguments: Vec<Argument>, span: Span) -> Term {
    if arguments.is_empty() {
        function
    } else {
        Term::new(TermKind::Apply(function, arguments), span)
    }
}
