//! Expressions.

use super::Resolver;
use crate::{
    error::{Error, Result},
    resolved::{Expr, ExprKind},
};
use kikori_diagnostic::{Span, deeper};
use kikori_syntax::{
    fixity,
    tree::{self, ExprKind as Syntax, Ident, Literal, PatternKind, Piece},
};

impl Resolver<'_> {
    pub(super) fn expr(&mut self, expr: &tree::Expr) -> Result<Expr> {
        deeper(|| self.desugared(expr))
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e tree::Expr>) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn desugared(&mut self, expr: &tree::Expr) -> Result<Expr> {
        let span = expr.span;
        let kind = match &**expr {
            Syntax::Name(name) => return self.name(name),
            Syntax::Literal(literal) => {
                ExprKind::Literal { literal: literal.clone(), negated: false }
            }
            Syntax::Apply(head, arguments) => {
                ExprKind::Apply(self.expr(head)?, self.exprs(arguments)?)
            }
            Syntax::TypeArgument(ty) => ExprKind::TypeArgument(ty.clone()),
            Syntax::Operators(pieces) => return self.operators(pieces),
            Syntax::Parenthesised(inner) => return self.expr(inner),
            Syntax::Lambda(arity, clauses) => {
                ExprKind::Function(*arity, self.clauses(clauses, "lambda", span)?)
            }
            Syntax::Let(block, inner) => {
                return self.scoped(|this| {
                    let (block, inner) = (this.block(block)?, this.expr(inner)?);
                    Ok(this.within(block, inner))
                });
            }
            Syntax::If(test, yes, no) => {
                ExprKind::If(self.expr(test)?, self.expr(yes)?, self.expr(no)?)
            }
            Syntax::Case(scrutinee, clauses) => {
                ExprKind::Case(self.expr(scrutinee)?, self.clauses(clauses, "case", span)?)
            }
            Syntax::Do(statements, last) => return self.do_block(statements, last),
            Syntax::Tuple(parts) => return self.tuple(parts, span),
            Syntax::List(items) => ExprKind::List(self.exprs(items)?),
            Syntax::Range { from, then, to } => {
                let method = match (then, to) {
                    (None, None) => "enumFrom",
                    (None, Some(_)) => "enumFromTo",
                    (Some(_), None) => "enumFromThen",
                    (Some(_), Some(_)) => "enumFromThenTo",
                };
                let bounds = self.exprs([from].into_iter().chain(then).chain(to))?;
                return self.at(span).call(method, bounds);
            }
            Syntax::Comprehension(element, qualifiers) => {
                return self.comprehension(element, qualifiers, span);
            }
            Syntax::Record(head, fields) => {
                return match &**head {
                    Syntax::Name(name) if name.is_constructor() => {
                        self.construction(name, fields, span)
                    }
                    _ => self.update(head, fields, span),
                };
            }
            Syntax::Annotated(inner, ty) => ExprKind::Annotated(self.expr(inner)?, ty.clone()),
            Syntax::Pattern(pattern) => {
                let error = Error::Misplaced("a pattern").at(span);
                return Err(match **pattern {
                    PatternKind::Bang(_) => {
                        error.note("to use `!` as an operator, put a space after it")
                    }
                    PatternKind::Wildcard => error.note("`_` is a hole: fill it with a value"),
                    _ => error,
                });
            }
        };
        Ok(Expr::new(kind, span))
    }

    fn operators(&mut self, pieces: &[Piece<tree::Expr>]) -> Result<Expr> {
        // Each operand has its span with any parentheses; a hole is none.
        let mut operands: Vec<Option<(Expr, Span)>> = Vec::new();
        for piece in fixity::postfix(pieces, |operator| self.fixity(operator))? {
            let mut pop = || operands.pop().flatten();
            let (kind, span) = match piece {
                Piece::Hole => {
                    operands.push(None);
                    continue;
                }
                Piece::Operand(operand) => {
                    operands.push(Some((self.expr(operand)?, operand.span)));
                    continue;
                }
                Piece::Minus(minus) => {
                    let (operand, last) = pop().expect("an operand follows a minus");
                    (self.negation(operand, *minus)?, minus.to(last))
                }
                Piece::Operator(name) => match (pop(), pop(), self.name(name)?) {
                    (Some((right, last)), Some((left, first)), operator) => {
                        (ExprKind::Apply(operator, vec![left, right]), first.to(last))
                    }
                    (None, Some((left, first)), operator) => {
                        (ExprKind::Apply(operator, vec![left]), first.to(name.span))
                    }
                    (Some((right, last)), None, operator) => {
                        (ExprKind::Section(operator, right), name.span.to(last))
                    }
                    (None, None, _) => unreachable!("a section has one hole"),
                },
            };
            operands.push(Some((Expr::new(kind, span), span)));
        }
        Ok(operands.pop().flatten().expect("a run has an operand").0)
    }

    fn negation(&mut self, operand: Expr, minus: Span) -> Result<ExprKind> {
        if let ExprKind::Literal { literal, negated: false } = &*operand
            && let Literal::Integer(_) | Literal::Fraction { .. } = literal
        {
            return Ok(ExprKind::Literal { literal: literal.clone(), negated: true });
        }
        Ok(ExprKind::Apply(self.at(minus).call("negate", [])?, vec![operand]))
    }

    /// A tuple, or a function of the components that are left out, which shares the others.
    fn tuple(&mut self, parts: &[Option<tree::Expr>], span: Span) -> Result<Expr> {
        let constructor = self.constructor(&Ident::tuple(parts.len(), span))?;
        let given = self.exprs(parts.iter().flatten())?;
        let mut build = self.at(span);
        if given.len() == parts.len() {
            return Ok(build.construct(constructor, given));
        }
        let (patterns, components): (Vec<_>, Vec<_>) =
            parts.iter().map(|_| build.variable("x")).unzip();
        let (present, missing): (Vec<_>, Vec<_>) =
            parts.iter().zip(patterns).partition(|(part, _)| part.is_some());
        let missing: Vec<_> = missing.into_iter().map(|(_, pattern)| pattern).collect();
        let function = build.lambda(missing, build.construct(constructor, components));
        let name = |inner, (value, (_, pattern))| build.take_apart(value, pattern, inner);
        Ok(given.into_iter().zip(present).rfold(function, name))
    }
}
