//! Patterns. They are read as expressions, since only a later `=` or `<-` tells the two apart.

use super::unqualified;
use crate::{
    error::{Error, Result, unsupported},
    limit,
    tree::{Expr, ExprKind, Ident, Literal, Pattern, PatternKind, Piece},
};
use kikori_diagnostic::{Span, deeper};

/// The pattern that is spelt as an expression is.
pub(super) fn of(expr: &Expr) -> Result<Pattern> {
    deeper(|| {
        let kind = match &**expr {
            ExprKind::Pattern(pattern) => return Ok(pattern.clone()),
            ExprKind::Parenthesised(inner) => return of(inner),
            ExprKind::Name(name) if name.is_constructor() => {
                PatternKind::Constructor(name.clone(), Vec::new())
            }
            ExprKind::Name(name) => PatternKind::Variable(unqualified(name.clone())?),
            ExprKind::Literal(literal) => {
                PatternKind::Literal { literal: literal.clone(), negated: false }
            }
            ExprKind::Apply(head, arguments) => {
                PatternKind::Constructor(constructor(head, expr.span)?, of_each(arguments)?)
            }
            ExprKind::Operators(pieces) => of_operators(pieces, expr.span)?,
            ExprKind::Tuple(parts) if parts.iter().all(Option::is_some) => {
                let name = Ident::tuple(parts.len(), expr.span);
                PatternKind::Constructor(name, of_each(parts.iter().flatten())?)
            }
            ExprKind::List(items) => {
                limit::ELEMENTS.check(items.len(), expr.span)?;
                PatternKind::List(of_each(items)?)
            }
            ExprKind::Record(head, fields) => {
                let fields = fields.iter().map(|(label, field)| Ok((label.clone(), of(field)?)));
                PatternKind::Record(constructor(head, expr.span)?, fields.collect::<Result<_>>()?)
            }
            ExprKind::Annotated(inner, ty) => PatternKind::Annotated(of(inner)?, ty.clone()),
            ExprKind::TypeArgument(_) => return unsupported("TypeAbstractions", expr.span),
            _ => return not_a_pattern(expr.span),
        };
        Ok(Pattern::new(kind, expr.span))
    })
}

pub(super) fn of_each<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Result<Vec<Pattern>> {
    exprs.into_iter().map(of).collect()
}

pub(super) fn of_operators(pieces: &[Piece<Expr>], span: Span) -> Result<PatternKind> {
    let (mut converted, mut pieces) = (Vec::new(), pieces.iter());
    while let Some(piece) = pieces.next() {
        converted.push(match piece {
            Piece::Operand(operand) => Piece::Operand(of(operand)?),
            Piece::Operator(name) if name.is_constructor() => Piece::Operator(name.clone()),
            Piece::Minus(minus) => match pieces.next() {
                Some(Piece::Operand(number)) => Piece::Operand(negative(number, *minus)?),
                _ => return not_a_pattern(span),
            },
            Piece::Operator(_) | Piece::Hole => return not_a_pattern(span),
        });
    }
    if converted.is_empty() { not_a_pattern(span) } else { Ok(PatternKind::Operators(converted)) }
}

fn negative(number: &Expr, minus: Span) -> Result<Pattern> {
    let span = minus.to(number.span);
    match &**number {
        ExprKind::Literal(literal @ (Literal::Integer(_) | Literal::Fraction { .. })) => {
            Ok(Pattern::new(PatternKind::Literal { literal: literal.clone(), negated: true }, span))
        }
        _ => not_a_pattern(span),
    }
}

fn constructor(head: &Expr, whole: Span) -> Result<Ident> {
    match &**head {
        ExprKind::Name(name) if name.is_constructor() => Ok(name.clone()),
        _ => not_a_pattern(whole),
    }
}

fn not_a_pattern<T>(span: Span) -> Result<T> {
    Err(Error::NotA("a pattern").at(span))
}
